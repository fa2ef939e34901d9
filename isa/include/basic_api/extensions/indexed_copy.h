// Copies of bursts whose addresses in GM come from a list of byte offsets in UB.
#pragma once

#include "basic_api/data_copy.h"
#include "davsim/rules.h"
#include "intrinsics/core/indexed_copies.h"

namespace AscendC {

enum class GatherPaddingMode : uint8_t { FIRST_ELEM_EVERY_BRUST, CONSTANT_PADDING_MODE, INVALID };

template <typename T>
struct GatherPadParams {
    using TYPE = typename DataCopyPadExtParams<T>::TYPE;

    GatherPadParams() = default;
    GatherPadParams(GatherPaddingMode mode, T value) : padSel(mode), paddingValue(__builtin_bit_cast(TYPE, value)) {}

    GatherPaddingMode padSel = GatherPaddingMode::FIRST_ELEM_EVERY_BRUST;
    TYPE paddingValue = {};
};

struct GatherParams {
    GatherParams() = default;
    GatherParams(uint16_t count, uint32_t len, uint32_t stride) : offsetNum(count), burstLen(len), dstStride(stride) {}

    uint16_t offsetNum = 1;
    uint32_t burstLen = 0;
    uint32_t dstStride = 0;
};

struct ScatterParams {
    ScatterParams() = default;
    ScatterParams(uint16_t count, uint32_t len, uint32_t stride) : offsetNum(count), burstLen(len), srcStride(stride) {}

    uint16_t offsetNum = 1;
    uint32_t burstLen = 0;
    uint32_t srcStride = 0;
};

}  // namespace AscendC

namespace davsim {

/// The vendor's library encodes every type but int64_t as int32_t, and rejects the others only in its CPU build.
template <typename U>
OffsetType encode_offset_type() {
    if constexpr (!AscendC::SupportType<U, int32_t, int64_t>())
        report_rule_as<rule::kBadParameterOffsetType>(!std::is_same_v<U, uint32_t>);
    return std::is_same_v<U, int64_t> ? kInt64Offsets : kInt32Offsets;
}

}  // namespace davsim

namespace AscendC {

template <typename T, typename U>
void GatherDataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LocalTensor<U>& offset,
                    const GatherParams& params, const GatherPadParams<T>& pad) {
    using namespace davsim;
    const bool pads_with_constant = pad.padSel == GatherPaddingMode::CONSTANT_PADDING_MODE;
    const uint64_t pad_bits = get_bits(pad.paddingValue);
    if (pads_with_constant && pad_bits > UINT8_MAX)
        davsim::report_rule<davsim::rule::kBadParameterPaddingTruncated>(pad_bits);
    set_pad_val_nddma(pad_bits & UINT8_MAX);
    const Transfer load = make_indexed_load(params.offsetNum, params.burstLen, params.dstStride, pads_with_constant);
    issue_copy(dst, src, add_offset_list(load, offset.GetPhyAddr(), encode_offset_type<U>()));
}

template <typename T, typename U>
void ScatterDataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& offset,
                     const ScatterParams& params) {
    using namespace davsim;
    const Transfer store = make_indexed_store(params.offsetNum, params.burstLen, params.srcStride);
    issue_copy(dst, src, add_offset_list(store, offset.GetPhyAddr(), encode_offset_type<U>()));
}

}  // namespace AscendC

template <typename T, typename CacheMode>
void asc_gather_gm2ub(__ubuf__ T* dst, const __gm__ T* src, uint8_t offset_type, bool enable_constant_pad,
                      const __ubuf__ void* offset_addr, CacheMode l2_cache_mode, uint32_t burst_len,
                      uint32_t dst_stride, uint32_t offset_num) {
    gather_gm_to_ubuf(dst, src, 0, offset_type, enable_constant_pad, offset_addr, static_cast<uint8_t>(l2_cache_mode),
                      burst_len, dst_stride, offset_num);
}

template <typename T, typename CacheMode>
void asc_scatter_ub2gm(__gm__ T* dst, const __ubuf__ T* src, uint8_t offset_type, const __ubuf__ void* offset_addr,
                       CacheMode l2_cache_mode, uint32_t burst_len, uint32_t src_stride, uint32_t offset_num) {
    scatter_ubuf_to_gm(dst, src, 0, offset_type, offset_addr, static_cast<uint8_t>(l2_cache_mode), burst_len,
                       src_stride, offset_num);
}
