// Copies x to y with no flag between the copies, so that its report has a race, a witness and a fix.
#include "kernel_operator.h"

__global__ void relay(__gm__ float* x, __gm__ float* unused, __gm__ float* y, uint32_t count) {
    AscendC::GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x);
    to.SetGlobalBuffer(y);
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECIN, 0, TILE);
    AscendC::DataCopy(tile, from, count);
    AscendC::DataCopy(to, tile, count);
}
