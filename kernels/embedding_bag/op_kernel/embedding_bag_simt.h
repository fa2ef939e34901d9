// The SIMT path, for narrow rows, and the bookkeeping that both paths need.
#pragma once

#include "embedding_bag_tiling.h"
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

namespace examples {

/// A thread for each offset. Indices after a closing offset get a bag number past the last.
template <typename Index, typename Offset>
__simt_vf__ __launch_bounds__(kBagThreads) inline void CountBags(__gm__ int32_t* offset2bag, __gm__ int32_t* bagSize,
                                                                 __gm__ Index* indices, __gm__ Offset* offsets,
                                                                 int32_t bags, int32_t offsetCount, int32_t indexCount,
                                                                 int32_t paddingIdx) {
    for (int64_t bag = blockIdx.x * blockDim.x + threadIdx.x; bag < offsetCount; bag += gridDim.x * blockDim.x) {
        const int32_t end = bag + 1 < offsetCount ? offsets[bag + 1] : indexCount;
        int32_t size = 0;
        for (int32_t i = offsets[bag]; i < end; ++i) {
            offset2bag[i] = bag;
            size += indices[i] != paddingIdx;
        }
        if (bag < bags) bagSize[bag] = size;
    }
}

/// A thread for each element of y, so that neighbouring threads read neighbouring weights.
template <typename T, typename Index, typename Offset>
__simt_vf__ __launch_bounds__(kBagThreads) inline void ReduceBags(__gm__ T* y, __gm__ int32_t* maxIndices,
                                                                  __gm__ T* weight, __gm__ Index* indices,
                                                                  __gm__ Offset* offsets, __gm__ T* factors,
                                                                  int64_t columns, int32_t bags, int32_t offsetCount,
                                                                  int32_t indexCount, int32_t paddingIdx,
                                                                  uint32_t mode) {
    for (int64_t at = blockIdx.x * blockDim.x + threadIdx.x; at < bags * columns; at += gridDim.x * blockDim.x) {
        const int64_t bag = at / columns, column = at % columns;
        const int32_t end = bag + 1 < offsetCount ? offsets[bag + 1] : indexCount;
        float total = 0;
        int32_t size = 0, winner = -1;
        for (int32_t i = offsets[bag]; i < end; ++i) {
            const int32_t row = indices[i];
            if (row == paddingIdx) continue;
            const float value = static_cast<float>(weight[row * columns + column]);
            if (mode != kBagMax) {
                total += factors == nullptr ? value : value * static_cast<float>(factors[i]);
            } else if (size == 0 || value > total) {
                total = value;
                winner = row;
            }
            ++size;
        }
        y[at] = static_cast<T>(mode == kBagMean && size > 0 ? total / size : total);
        if (mode == kBagMax) maxIndices[at] = winner;
    }
}

}  // namespace examples
