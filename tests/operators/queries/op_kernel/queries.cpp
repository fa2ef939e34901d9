#include "kernel_operator.h"

extern "C" __global__ __aicore__ void queries(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {
    const auto* results = reinterpret_cast<__gm__ int64_t*>(tiling);
    AscendC::printf("soc %ld l1 %ld l0c %ld bias %ld rates %ld %ld cores %ld chip %ld offset %ld\n", results[0],
                    results[1], results[2], results[3], results[4], results[5], results[6], results[7], results[8]);
}
