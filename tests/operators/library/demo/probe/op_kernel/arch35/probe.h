#pragma once

// As in the installed layout, where the library's shared headers lie beside each operator.
#include "../inc/words.h"

#if __CCE_AICORE__ == 310
#define PROBE_RANK 2
#endif
#if __NPU_ARCH__ >= 3510
#define PROBE_NAME "list"
#endif

__aicore__ inline void PrintList(GM_ADDR list) {
    GM_ADDR second = (GM_ADDR)load_uint64_word(list, load_uint64_word(list, 0) / 8 + 1);
    AscendC::printf(PROBE_NAME " of %d, the second has %d rows and starts with %d\n",
                    (int)(load_uint64_word(list, 1) >> 32), (int)load_uint64_word(list, 3 + PROBE_RANK), *second);
}
