#include "../rope_common/rope.h"

extern "C" __global__ __aicore__ void rotary_position_embedding(GM_ADDR x, GM_ADDR cos, GM_ADDR sin, GM_ADDR y,
                                                                GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RopeTiling);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    examples::Rope<DTYPE_X, false>(pipe, tilingData).Run({y, x, cos, sin}, tilingData);
}
