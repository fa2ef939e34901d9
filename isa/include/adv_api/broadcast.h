// Broadcasts of up to nine axes. None uses scratch memory on this architecture.
#pragma once

#include "basic_api/data_copy.h"
#include "basic_api/system.h"
#include "basic_api/tensor/rearrange.h"
#include "davsim/rules.h"

namespace AscendC {

struct BroadcastTiling {
    uint32_t oriRank = 0;
    uint32_t oriSrcShape[9];
    uint32_t oriDstShape[9];
};

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool /*srcInnerPad*/,
                            BroadcastTiling& tiling) {
    if (rank > 9) return davsim::report_rule<davsim::rule::kBadParameterBroadcastRank>(rank);
    tiling.oriRank = rank;
    for (uint32_t i = 0; i < rank; ++i) {
        tiling.oriDstShape[i] = dstShape[i];
        tiling.oriSrcShape[i] = srcShape[i];
    }
}

/// Uses the shapes in `tiling`, and ignores `dstShape` and `srcShape`.
template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* /*dstShape*/,
               const uint32_t* /*srcShape*/, const BroadcastTiling* tiling) {
    const uint32_t* const src_shape = tiling->oriSrcShape;
    const uint32_t* const dst_shape = tiling->oriDstShape;
    uint32_t strides[9], src_size = 1, dst_size = 1;
    for (uint32_t i = tiling->oriRank; i-- > 0; src_size *= src_shape[i], dst_size *= dst_shape[i])
        strides[i] = src_shape[i] == 1 ? 0 : src_size;
    if (dst_size == 0) return;
    // If no axis is broadcast, the vendor's code copies whole blocks.
    if (src_size == dst_size) return DataCopy(dst, src, AlignUp(dst_size, ONE_BLK_SIZE / sizeof(T)));
    davsim::library::StridedView view;
    for (uint32_t i = 0; i < tiling->oriRank; ++i) view.add_axis({dst_shape[i], strides[i]});
    view.copy_elements(dst, src);
}

template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               const LocalTensor<uint8_t>& /*sharedTmpBuffer*/ = {}) {
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<T>(dim, dstShape, srcShape, false, tiling);
    Broadcast(dst, src, dstShape, srcShape, &tiling);
}

template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>
void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               const LocalTensor<uint8_t>& /*sharedTmpBuffer*/ = {}) {
    Broadcast<T, dim, axis>(dst, src, dstShape, srcShape);
}

}  // namespace AscendC
