// The copies of the 960s whose bursts take their addresses in GM from a list of byte offsets in UB.
#pragma once

#include "intrinsics/core/nd_copies.h"

namespace davsim {

/// The instruction's `offset_type` field.
enum OffsetType : uint8_t { kInt32Offsets, kInt64Offsets };

inline Transfer add_offset_list(Transfer transfer, uint64_t list_address, uint8_t offset_type) {
    if (!kHasIndexedCopy) report_missing_on_soc("a copy with a list of offsets");
    require_range("offset_type", offset_type, kInt32Offsets, kInt64Offsets);
    transfer.offset_list = list_address;
    transfer.offset_bytes = offset_type == kInt64Offsets ? 8 : 4;
    return transfer;
}

/// Lengths and strides are in bytes, and a stride runs from the start of one burst to the start of the next.
inline Transfer make_indexed_load(uint32_t burst_count, uint32_t burst_bytes, uint32_t dst_stride,
                                  bool pads_with_constant) {
    Transfer transfer = make_burst_transfer(burst_count, burst_bytes, 0, dst_stride);
    transfer.pad_value = davsim_get_registers()->nddma_pad_value;
    transfer.compact = dst_stride == burst_bytes;
    if (transfer.compact || dst_stride % kBlockBytes == 0)
        transfer.fill = pads_with_constant ? Transfer::kValue : Transfer::kFirstElement;
    return transfer;
}

inline Transfer make_indexed_store(uint32_t burst_count, uint32_t burst_bytes, uint32_t src_stride) {
    Transfer transfer = make_burst_transfer(burst_count, burst_bytes, src_stride, 0);
    transfer.is_scatter = true;
    return transfer;
}

}  // namespace davsim

template <typename T>
void gather_gm_to_ubuf(__ubuf__ T* dst, const __gm__ T* src, uint8_t /*sid*/, uint8_t offset_type,
                       bool constant_padding_ctl, const __ubuf__ void* offsets, uint8_t l2_cache_ctl,
                       uint32_t burst_len, uint32_t dst_stride, uint32_t offset_num) {
    using namespace davsim;
    Transfer load = add_offset_list(make_indexed_load(offset_num, burst_len, dst_stride, constant_padding_ctl),
                                    get_address(offsets), offset_type);
    issue_transfer(Pipe::MTE2, load, get_address(dst), get_gm_address(src), get_storage_type<T>(),
                   decode_l2_bypass(l2_cache_ctl));
}

template <typename T>
void scatter_ubuf_to_gm(__gm__ T* dst, const __ubuf__ T* src, uint8_t /*sid*/, uint8_t offset_type,
                        const __ubuf__ void* offsets, uint8_t l2_cache_ctl, uint32_t burst_len, uint32_t src_stride,
                        uint32_t offset_num) {
    using namespace davsim;
    Transfer store =
        add_offset_list(make_indexed_store(offset_num, burst_len, src_stride), get_address(offsets), offset_type);
    issue_transfer(Pipe::MTE3, store, get_gm_address(dst), get_address(src), get_storage_type<T>(),
                   decode_l2_bypass(l2_cache_ctl));
}
