// Loads with `enablePreReadIgnoreSync`, which may read GM before the preceding waits on MTE2 end. Their write to UB
// still follows those waits.
#pragma once

#include "basic_api/c/overloads.h"
#include "basic_api/layout_copy.h"
#include "basic_api/nd_copy.h"

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopy(dst, src, params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count, bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopy(dst, src, count);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& enhancedParams, bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopy(dst, src, params, enhancedParams);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSliceInfo[],
              const SliceInfo srcSliceInfo[], uint32_t dimValue, bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopy(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, dim>& params,
              bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopy<T, dim, config>(dst, src, params);
}

/// The vendor's library drops the flag when the destination is in UB.
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              bool /*enablePreReadIgnoreSync*/) {
    DataCopy<T, enableSmallC0>(dst, src, params);
}

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& /*dst*/, const GlobalTensor<T>& /*src*/, const Dn2NzParams& /*params*/,
              bool /*enablePreReadIgnoreSync*/) {
    davsim_abort_unsupported("a copy to the cube core's memory");
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad, bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopyPad<T, mode>(dst, src, params, pad);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad, bool enablePreReadIgnoreSync) {
    const davsim::PreReadScope scope(enablePreReadIgnoreSync);
    DataCopyPad<T, mode>(dst, src, params, pad);
}

}  // namespace AscendC

template <typename T, typename CacheMode>
void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ void* src, uint32_t burst_count, uint32_t burst_len,
                          uint8_t left_padding_num, uint8_t right_padding_num, bool enable_constant_pad,
                          bool enable_pre_load_ignore_sync, CacheMode l2_cache_mode, uint64_t src_stride,
                          uint32_t dst_stride, bool enable_retry) {
    copy_gm_to_ubuf_align_v2(dst, src, 0, burst_count, burst_len, left_padding_num, right_padding_num,
                             enable_constant_pad, enable_pre_load_ignore_sync, static_cast<uint8_t>(l2_cache_mode),
                             src_stride, dst_stride, enable_retry);
}

inline void asc_copy_gm2ub(__ubuf__ void* dst, const __gm__ void* src, uint32_t burst_count, uint32_t burst_len,
                           bool enable_pre_load_ignore_sync, uint64_t src_stride, uint32_t dst_stride,
                           bool enable_retry) {
    asc_copy_gm2ub_align(static_cast<__ubuf__ uint8_t*>(dst), src, burst_count, burst_len, 0, 0, false,
                         enable_pre_load_ignore_sync, 0, src_stride, dst_stride, enable_retry);
}

template <typename T, typename CacheMode>
void asc_ndim_copy_gm2ub(__ubuf__ T* dst, const __gm__ void* src, uint32_t loop0_size, uint32_t loop1_size,
                         uint32_t loop2_size, uint32_t loop3_size, uint32_t loop4_size, uint8_t loop0_lp_count,
                         uint8_t loop0_rp_count, bool padding_mode, bool enable_pre_load_ignore_sync,
                         CacheMode l2_cache_mode) {
    davsim::copy_nd_elements(dst, src, loop0_size, loop1_size, loop2_size, loop3_size, loop4_size, loop0_lp_count,
                             loop0_rp_count, padding_mode, enable_pre_load_ignore_sync,
                             static_cast<uint8_t>(l2_cache_mode));
}
