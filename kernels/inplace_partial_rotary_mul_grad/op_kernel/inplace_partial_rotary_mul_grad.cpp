#include "../rope_common/rope.h"

extern "C" __global__ __aicore__ void inplace_partial_rotary_mul_grad(GM_ADDR dy, GM_ADDR cos, GM_ADDR sin, GM_ADDR dx,
                                                                      GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RopeTiling);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    examples::Rope<DTYPE_DY, true>(pipe, tilingData).Run({dx, dy, cos, sin}, tilingData);
}
