// Each value of FAULT adds one kind of fault to a copy of x to y.
#include "kernel_operator.h"

using namespace AscendC;

__global__ void copy(__gm__ float* x, __gm__ float* y) {
    GlobalTensor<float> input, output;
    input.SetGlobalBuffer(x);
    output.SetGlobalBuffer(y);
    TPipe pipe;
    TBuf<> buffer, unwritten;
    pipe.InitBuffer(buffer, 256);
    pipe.InitBuffer(unwritten, 256);
    const LocalTensor<float> tile = buffer.Get<float>();
    DataCopy(tile, input, 64);
    if (FAULT != 1) PipeBarrier<PIPE_ALL>();
    DataCopy(output, FAULT == 2 ? unwritten.Get<float>() : tile, FAULT == 3 ? 32 : 64);
    PipeBarrier<PIPE_ALL>();
    if (FAULT == 4) Duplicate(unwritten.Get<float>(), 1.F, 128);
    if (FAULT == 5) Duplicate(tile[1], 1.F, 8);
    if (FAULT == 6) SetFlag<HardEvent::V_S>(0);
    if (FAULT == 7) WaitFlag<HardEvent::MTE2_V>(0);
    if (FAULT == 8) SetAtomicAdd<float>();
    if (FAULT == 9) y[0] = x[0] + 1;
    if (FAULT == 10) assert(x[0] > 9);
#ifdef NEW_FAULT
    Abs(tile, tile, 128, 1, {1, 1, 8, 8});
#endif
}
