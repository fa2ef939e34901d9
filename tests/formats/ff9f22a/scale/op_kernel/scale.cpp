// y = x * factor. Block 0 does all the work.
#include "kernel_operator.h"

struct ScaleTilingData {
    int64_t count;
    int64_t factor;
    int64_t axis_count;
    int64_t is_deterministic;
    int64_t label;
};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(ScaleTilingData, data, tiling);
    if (AscendC::GetBlockIdx() != 0) return;
    auto* const input = reinterpret_cast<__gm__ int32_t*>(x);
    for (int64_t i = 0; i < data.count; ++i) reinterpret_cast<__gm__ int32_t*>(y)[i] = input[i] * data.factor;
    if (TILING_KEY_IS(1)) {
        AscendC::printf("key 1\n");
    } else if (TILING_KEY_IS(2)) {
        AscendC::printf("key 2: %d %d\n", input[0], bias == nullptr);
    }
}
