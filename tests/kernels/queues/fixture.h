// For the tests of the buffer count.
#pragma once

#include "../fixture.h"

/// Allocates `count` buffers from `source`, which is a TPipe or a TBufPool.
template <typename Source>
__aicore__ void add_buffers(Source& source, int count) {
    for (int i = 0; i < count; ++i) {
        TBuf<> buffer;
        source.InitBuffer(buffer, 32);
    }
}
