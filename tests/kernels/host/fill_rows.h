// A kernel whose GM footprint has gaps.
#pragma once

#include "fixture.h"

/// Each block writes four rows of 8 elements, 16 elements apart.
__global__ __vector__ void fill_rows(__gm__ int* output) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 128);
    Duplicate(buffer.Get<int>(), 1, 32);
    PipeBarrier<PIPE_ALL>();
    GlobalTensor<int> rows;
    rows.SetGlobalBuffer(output + 64 * GetBlockIdx());
    DataCopy(rows, buffer.Get<int>(), DataCopyParams{4, 1, 0, 1});
}
