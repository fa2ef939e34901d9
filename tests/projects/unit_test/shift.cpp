// Key 1 adds the shift, key 2 also lacks a flag, key 3 hangs, and key 4 reads UB through a pointer.
#include "kernel_operator.h"
#include "shift_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void shift(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ShiftTiling);
    GET_TILING_DATA(data, tiling);
    GlobalTensor<DTYPE_X> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x + GetBlockIdx() * data.count);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y + GetBlockIdx() * data.count);
    const LocalTensor<DTYPE_X> tile = LocalMemAllocator<Hardware::UB>().Alloc<DTYPE_X, 64>();
    DataCopy(tile, xGm, data.count);
    PipeBarrier<PIPE_ALL>();
    if (TILING_KEY_IS(3)) WaitFlag<HardEvent::MTE2_V>(0);
    Adds(tile, tile, TILING_KEY_IS(4) ? GetFirstElement((__ubuf__ int32_t*)tile.GetPhyAddr()) : data.shift, data.count);
    if (!TILING_KEY_IS(2)) PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, tile, data.count);
}
