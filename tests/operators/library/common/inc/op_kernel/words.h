#pragma once

__aicore__ inline uint64_t load_uint64_word(GM_ADDR address, uint64_t index) {
    return ((__gm__ uint64_t*)address)[index];
}
