// NDDMA: a copy from GM to UB with a stride and padding in each of up to five dimensions.
#pragma once

#include "basic_api/data_copy.h"
#include "intrinsics/core/nd_copies.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig;

template <uint8_t dim>
struct MultiCopyLoopInfo {
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};
template <uint8_t dim>
using NdDmaLoopInfo = MultiCopyLoopInfo<dim>;

template <typename T, uint8_t dim>
struct MultiCopyParams {
    MultiCopyLoopInfo<dim> loopInfo;
    T constantValue;
};
template <typename T, uint8_t dim>
using NdDmaParams = MultiCopyParams<T, dim>;

}  // namespace AscendC

namespace AscendC {

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, dim>& params) {
    using namespace davsim;
    static_assert(dim >= 1 && dim <= Transfer::kMaxLoopCount, "NDDMA has one to five dimensions");
    static_assert(sizeof(T) < 8 || !config.isNearestValueMode, "NDDMA pads 64-bit elements only with a constant");
    // The vendor's library copies a 64-bit element as two 32-bit ones, and always pads those with 0.
    const uint64_t pad_bits = get_bits(params.constantValue);
    set_pad_val_nddma(sizeof(T) < 8 ? pad_bits : 0);
    bool has_padding = false;
    NdAxis axes[dim];
    const MultiCopyLoopInfo<dim>& info = params.loopInfo;
    for (uint32_t i = 0; i < dim; ++i) {
        if (info.loopSize[i] > 1) {
            require_range("loopDstStride", info.loopDstStride[i], 0, kMaxNdField);
            require_range("loopSrcStride", static_cast<int64_t>(info.loopSrcStride[i]), 0, kMaxGmStride);
        }
        axes[i] = {info.loopSize[i],
                   (info.loopSrcStride[i] << 20U) | (info.loopDstStride[i] & kMaxNdField),
                   {config.loopLpSize == NdDmaConfig::unsetPad ? uint32_t{info.loopLpSize[i]} : config.loopLpSize,
                    config.loopRpSize == NdDmaConfig::unsetPad ? uint32_t{info.loopRpSize[i]} : config.loopRpSize}};
        has_padding = has_padding || axes[i].padding.left + axes[i].padding.right > 0;
    }
    // Below five dimensions the two halves are an inner loop, which the padding of `config` then misplaces.
    if constexpr (sizeof(T) == 8 && dim < Transfer::kMaxLoopCount) {
        for (const uint16_t count : {config.loopLpSize, config.loopRpSize}) {
            if (count != NdDmaConfig::unsetPad)
                require_range("the NdDmaConfig padding of 64-bit elements", count, 0, 0);
        }
    }
    if (sizeof(T) == 8 && has_padding && pad_bits != 0) report_rule<rule::kBadParameterPaddingValue>();
    issue_nd_load(dst.GetPhyAddr(), get_address(src.GetPhyAddr()), get_storage_type<T>(), axes, dim,
                  config.isNearestValueMode, bypasses_l2(src));
}

}  // namespace AscendC
