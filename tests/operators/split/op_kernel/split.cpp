// Output tensor i gets i + 1 elements. `extra_record_count` further shape records are written out of bounds.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void split(GM_ADDR x, GM_ADDR parts, GM_ADDR rest, GM_ADDR shapes, GM_ADDR workspace,
                                            GM_ADDR tiling) {
    AscendC::ListTensorDesc list(parts);
    const int64_t part_count = list.GetSize();
    for (int64_t i = 0; i <= part_count; ++i) {
        auto* const output = i < part_count ? list.GetDataPtr<int32_t>(i) : reinterpret_cast<__gm__ int32_t*>(rest);
        for (int64_t j = 0; j <= i; ++j) output[j] = j;
    }
    const int64_t extra_record_count = *reinterpret_cast<__gm__ int64_t*>(tiling);
    for (int64_t i = 0; i <= part_count + extra_record_count; ++i) {
        auto* const record = reinterpret_cast<__gm__ uint64_t*>(shapes) + 9 * i;
        record[0] = 1;
        record[1] = i + 1;
    }
}
