#include "kernel_operator.h"

__global__ __aicore__ void tabled(__gm__ float* x, GM_ADDR bits, GM_ADDR axes, __gm__ int32_t* count, __gm__ float* y,
                                  GM_ADDR flipped, GM_ADDR workspace, __gm__ int64_t* words) {
    AscendC::printf("step %d, axis %d, deterministic %d %d, inner %d, rank %d, bits %d\n", (int)words[0], (int)words[1],
                    (int)words[2], DETERMINISTIC_MODE, (int)words[3], (int)words[4], (int)words[5]);
    y[0] = -x[0];
    for (int i = 0; i < 2; ++i) flipped[i] = ~bits[i];
    *count += words[0];
}
