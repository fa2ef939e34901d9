#include "../rope_common/rope.h"

extern "C" __global__ __aicore__ void apply_rotary_pos_emb(GM_ADDR query, GM_ADDR key, GM_ADDR cos, GM_ADDR sin,
                                                           GM_ADDR queryOut, GM_ADDR keyOut, GM_ADDR workspace,
                                                           GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ApplyRopeTiling);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    examples::Rope<DTYPE_QUERY, false> rope(pipe, tilingData.query);
    rope.Run({queryOut, query, cos, sin}, tilingData.query);
    rope.Run({keyOut, key, cos, sin}, tilingData.key);
}
