#include "../rope_common/rope.h"

extern "C" __global__ __aicore__ void rotary_position_embedding_grad(GM_ADDR dy, GM_ADDR cos, GM_ADDR sin, GM_ADDR x,
                                                                     GM_ADDR dx, GM_ADDR dcos, GM_ADDR dsin,
                                                                     GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RopeTiling);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    examples::Rope<DTYPE_DY, true>(pipe, tilingData).Run({dx, dy, cos, sin, x, dcos, dsin}, tilingData);
}
