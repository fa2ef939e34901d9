// For the tests of the unaligned register count.
#pragma once

#include "../fixture.h"

__aicore__ inline void load_unaligned(Reg::RegTensor<float>& value, Reg::UnalignRegForLoad& unaligned,
                                      __ubuf__ float* address) {
    Reg::LoadUnAlignPre(unaligned, address);
    Reg::LoadUnAlign(value, unaligned, address);
}

/// Stores the first 3 lanes of `value`.
__aicore__ inline void store_unaligned(Reg::RegTensor<float>& value, Reg::UnalignRegForStore& unaligned,
                                       __ubuf__ float* address) {
    Reg::StoreUnAlign(address, value, unaligned, 3);
    Reg::StoreUnAlignPost(address, unaligned, 0);
}
