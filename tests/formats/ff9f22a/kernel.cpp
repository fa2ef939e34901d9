// y = x * factor + bias + kOffset, with 16 elements for each block. Block 0 prints the last element of x.
#include "kernel_operator.h"
#include "offset.h"

template <int kSign>
__global__ void scale(__gm__ float* x, __gm__ float* bias, __gm__ float* unused, __gm__ float* y, int32_t factor) {
    const int index = AscendC::GetBlockIdx();
    for (int i = 16 * index; i < 16 * index + 16; ++i) y[i] = kSign * x[i] * factor + bias[i % 2] + kOffset + EXTRA;
    if (index == 0) AscendC::printf("%f %d\n", x[31], unused == nullptr);
}
