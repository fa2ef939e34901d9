// Copies between GM and UB and within UB, and the loop and padding registers that they read. No copy uses `sid`, the
// stream ID of the address translation.
#pragma once

#include "intrinsics/core/operands.h"
#include "intrinsics/extension_flags.h"

namespace davsim {

/// The limit of a copy whose lengths are in blocks, and of every DataCopy and DataCopyPad.
constexpr int64_t kMaxBurstCount = 4095;
/// The limit of the burst count, the burst length and the UB stride of a copy whose lengths are in bytes.
constexpr int64_t kMaxCopyField = (1 << 21) - 1;
constexpr int64_t kMaxGmStride = (1LL << 40) - 1;

template <typename T>
constexpr DType get_storage_type() {
    if constexpr (std::is_void_v<T>) return DType::U8;
    else if constexpr (std::is_class_v<T>) return get_unsigned_type(sizeof(T));
    else return get_dtype<T>();
}

/// A load pads in elements of 1, 2 or 4 bytes. Any other pointer converts to `void*`, whose overload pads in bytes.
template <typename T>
constexpr DType get_padding_type() {
    return get_element_size(get_storage_type<T>()) > 4 ? DType::U8 : get_storage_type<T>();
}

/// Strides are in bytes, from the start of one burst to the start of the next.
inline Transfer make_burst_transfer(uint32_t count, uint32_t byte_count, int64_t src_stride, int64_t dst_stride) {
    Transfer transfer{};
    transfer.burst_bytes = byte_count;
    transfer.loops[0] = {count, src_stride, dst_stride};
    return transfer;
}

/// `length` and the gaps between bursts are in blocks.
inline Transfer make_block_transfer(uint32_t count, int64_t length, int64_t src_gap, int64_t dst_gap) {
    if (length > 0) require_range("blockCount", count, 0, kMaxBurstCount);
    return make_burst_transfer(count, length * kBlockBytes, (length + src_gap) * kBlockBytes,
                               (length + dst_gap) * kBlockBytes);
}

/// `pads_with_constant` selects between the pad register and the first element of the burst.
inline void set_load_padding(Transfer& transfer, uint32_t left_bytes, uint32_t right_bytes, bool pads_with_constant,
                             bool compact) {
    const ControlRegisters& registers = *davsim_get_registers();
    transfer.left_pad = left_bytes;
    transfer.right_pad = right_bytes;
    transfer.compact = compact;
    transfer.pad_value = registers.pad_value;
    if (pads_with_constant) transfer.fill = Transfer::kValue;
    else if (left_bytes == 0 && right_bytes == 0) transfer.fill = Transfer::kFirstElement;
    else transfer.fill = registers.has_pad_value ? Transfer::kValue : Transfer::kArbitrary;
}

inline void issue_transfer(Pipe pipe, Transfer& transfer, uint64_t dst, uint64_t src, DType type,
                           bool bypass_l2 = false) {
    transfer.dst = dst;
    transfer.src = src;
    transfer.type = type;
    transfer.bypass_l2 = bypass_l2;
    davsim_issue_transfer(pipe, &transfer);
}

/// Decodes an `l2_cache_ctl` field. The modes from 4 up do not allocate in L2.
inline bool decode_l2_bypass(uint8_t l2_cache_ctl) {
    if (l2_cache_ctl == 3) davsim_abort_unsupported("a prefetch to L2");
    return l2_cache_ctl >= 4;
}

/// Checks the fields of a copy whose lengths are in bytes. `loops` are the loop registers of its direction, and
/// `ub_stride` selects their stride in UB.
inline void check_byte_copy(const Transfer& transfer, const Transfer::Loop (&loops)[2],
                            int64_t Transfer::Loop::* ub_stride, int64_t Transfer::Loop::* gm_stride) {
    const Transfer::Loop& bursts = transfer.loops[0];
    if (bursts.count == 0 || transfer.burst_bytes == 0) return;
    require_range("burst_num", bursts.count, 0, kMaxCopyField);
    require_range("burst_len", transfer.burst_bytes, 0, kMaxCopyField);
    if (bursts.count > 1) {
        require_range("the burst stride in UB", bursts.*ub_stride, 0, kMaxCopyField);
        require_range("the burst stride in GM", bursts.*gm_stride, 0, kMaxGmStride);
        if (bursts.*ub_stride % kBlockBytes != 0 && bursts.*ub_stride != transfer.burst_bytes)
            report_rule<rule::kMisalignedLoopStride>(bursts.*ub_stride);
    }
    for (const Transfer::Loop& loop : loops) {
        if (loop.count > 1 && loop.*ub_stride % kBlockBytes != 0)
            report_rule<rule::kMisalignedLoopStride>(loop.*ub_stride);
    }
}

inline void set_loop_sizes(Transfer::Loop (&loops)[2], uint64_t config) {
    loops[0].count = extract_field(config, 0, 21);
    loops[1].count = extract_field(config, 21, 22);
}

/// In either direction, the low 40 bits of `config` are the stride in GM, and the next 21 are the stride in UB.
inline void unpack_strides(uint64_t config, int64_t& gm_stride, int64_t& ub_stride) {
    gm_stride = extract_field(config, 0, 40);
    ub_stride = extract_field(config, 40, 21);
}

/// Sets Transfer::pre_read in the copies that are issued during its lifetime. They may read GM before the preceding
/// waits on MTE2 end. Their write to UB still follows those waits.
struct PreReadScope {
    explicit PreReadScope(bool enabled) {
        if (!kHasPreRead) report_missing_on_soc("a load with the pre-read flag");
        davsim_get_registers()->pre_read = enabled;
    }
    PreReadScope(const PreReadScope&) = delete;
    ~PreReadScope() { davsim_get_registers()->pre_read = false; }
};

}  // namespace davsim

/// The register has 32 bits.
inline void set_mov_pad_val(uint64_t config) {
    davsim::ControlRegisters& registers = *davsim_get_registers();
    registers.has_pad_value = true;
    registers.pad_value = (config & UINT32_MAX) | config << 32U;
}
inline void set_pad_val_outtoub(uint64_t config) { set_mov_pad_val(config); }

inline void set_loop_size_outtoub(uint64_t config) {
    davsim::set_loop_sizes(davsim_get_registers()->load_loops, config);
}
inline void set_loop_size_ubtoout(uint64_t config) {
    davsim::set_loop_sizes(davsim_get_registers()->store_loops, config);
}

#define DAVSIM_LOOP_STRIDE(number)                                                      \
    inline void set_loop##number##_stride_outtoub(uint64_t config) {                    \
        davsim::Transfer::Loop& loop = davsim_get_registers()->load_loops[number - 1];  \
        davsim::unpack_strides(config, loop.src_stride, loop.dst_stride);               \
    }                                                                                   \
    inline void set_loop##number##_stride_ubtoout(uint64_t config) {                    \
        davsim::Transfer::Loop& loop = davsim_get_registers()->store_loops[number - 1]; \
        davsim::unpack_strides(config, loop.dst_stride, loop.src_stride);               \
    }
DAVSIM_LOOP_STRIDE(1)
DAVSIM_LOOP_STRIDE(2)
#undef DAVSIM_LOOP_STRIDE

/// Lengths and strides are in bytes, and the padding counts are in elements. If `dst_stride` equals `burst_len`, the
/// bursts are contiguous in UB and only the last one is padded.
template <typename T>
void copy_gm_to_ubuf_align_v2(__ubuf__ T* dst, const __gm__ void* src, uint8_t /*sid*/, uint32_t burst_num,
                              uint32_t burst_len, uint8_t left_padding_count, uint8_t right_padding_count,
                              bool constant_padding_ctl, uint8_t l2_cache_ctl, uint64_t src_stride,
                              uint32_t dst_stride) {
    using namespace davsim;
    constexpr DType kType = get_padding_type<T>();
    const bool bypass_l2 = decode_l2_bypass(l2_cache_ctl);
    const uint32_t left_bytes = left_padding_count * get_element_size(kType);
    const uint32_t right_bytes = right_padding_count * get_element_size(kType);
    Transfer transfer = make_burst_transfer(burst_num, burst_len, src_stride, dst_stride);
    check_byte_copy(transfer, davsim_get_registers()->load_loops, &Transfer::Loop::dst_stride,
                    &Transfer::Loop::src_stride);
    require_range("the left padding in bytes", left_bytes, 0, kBlockBytes);
    require_range("the right padding in bytes", right_bytes, 0, kBlockBytes);
    // Bursts of whole blocks have no padding, so neither mode applies to them.
    const bool has_padding = left_bytes + right_bytes > 0;
    if (has_padding || burst_len % kBlockBytes != 0)
        set_load_padding(transfer, left_bytes, right_bytes, constant_padding_ctl,
                         !has_padding && dst_stride == burst_len);
    issue_transfer(Pipe::MTE2, transfer, get_address(dst), get_gm_address(src), kType, bypass_l2);
}

/// The form of the 960s. `non_eod_ctrl` retries a failed bus transaction, so it has no effect here.
template <typename T>
void copy_gm_to_ubuf_align_v2(__ubuf__ T* dst, const __gm__ void* src, uint8_t sid, uint32_t burst_num,
                              uint32_t burst_len, uint8_t left_padding_count, uint8_t right_padding_count,
                              bool constant_padding_ctl, bool pre_read, uint8_t l2_cache_ctl, uint64_t src_stride,
                              uint32_t dst_stride, bool /*non_eod_ctrl*/) {
    const davsim::PreReadScope scope(pre_read);
    copy_gm_to_ubuf_align_v2(dst, src, sid, burst_num, burst_len, left_padding_count, right_padding_count,
                             constant_padding_ctl, l2_cache_ctl, src_stride, dst_stride);
}

/// The packed form. No public source shows where `config` holds the padding and cache fields.
template <typename T>
void copy_gm_to_ubuf_align_v2(__ubuf__ T* dst, const __gm__ void* src, uint64_t config, uint64_t strides) {
    using davsim::extract_field;
    if (config >> 46U != 0) davsim_abort_unsupported("a packed copy_gm_to_ubuf_align_v2 with bits above bit 45");
    int64_t src_stride, dst_stride;
    davsim::unpack_strides(strides, src_stride, dst_stride);
    copy_gm_to_ubuf_align_v2(dst, src, 0, extract_field(config, 4, 21), extract_field(config, 25, 21), 0, 0, false, 0,
                             src_stride, dst_stride);
}

inline void copy_ubuf_to_gm_align_v2(__gm__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, uint32_t burst_num,
                                     uint32_t burst_len, uint8_t l2_cache_ctl, uint64_t dst_stride,
                                     uint32_t src_stride) {
    using namespace davsim;
    Transfer transfer = make_burst_transfer(burst_num, burst_len, src_stride, dst_stride);
    check_byte_copy(transfer, davsim_get_registers()->store_loops, &Transfer::Loop::src_stride,
                    &Transfer::Loop::dst_stride);
    issue_transfer(Pipe::MTE3, transfer, get_gm_address(dst), get_address(src), DType::U8,
                   decode_l2_bypass(l2_cache_ctl));
}

/// The form of the 960s. The `rsw` fields configure a write to another chip.
inline void copy_ubuf_to_gm_align_v2(__gm__ void* dst, const __ubuf__ void* src, uint8_t sid, uint32_t burst_num,
                                     uint32_t burst_len, bool rsw_ctrl, bool rsw_packet_ctrl, uint8_t rsw_buffer_size,
                                     uint8_t l2_cache_ctl, uint64_t dst_stride, uint32_t src_stride,
                                     bool /*non_eod_ctrl*/) {
    if (!davsim::kHasUnmodeledCalls || rsw_ctrl || rsw_packet_ctrl || rsw_buffer_size != 0)
        davsim::reject_unmodeled_mode("a store with the remote write fields");
    copy_ubuf_to_gm_align_v2(dst, src, sid, burst_num, burst_len, l2_cache_ctl, dst_stride, src_stride);
}

// The lengths and gaps of these copies are in blocks.

inline void copy_gm_to_ubuf(__ubuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, uint16_t burst_num,
                            uint16_t burst_len, uint16_t src_gap, uint16_t dst_gap) {
    using namespace davsim;
    Transfer transfer = make_block_transfer(burst_num, burst_len, src_gap, dst_gap);
    issue_transfer(Pipe::MTE2, transfer, get_address(dst), get_gm_address(src), DType::U8);
}

inline void copy_ubuf_to_gm(__gm__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, uint16_t burst_num,
                            uint16_t burst_len, uint16_t src_gap, uint16_t dst_gap) {
    using namespace davsim;
    Transfer transfer = make_block_transfer(burst_num, burst_len, src_gap, dst_gap);
    issue_transfer(Pipe::MTE3, transfer, get_gm_address(dst), get_address(src), DType::U8);
}

inline void copy_ubuf_to_ubuf(__ubuf__ void* dst, const __ubuf__ void* src, uint16_t burst_num, uint16_t burst_len,
                              uint16_t src_gap, uint16_t dst_gap) {
    using namespace davsim;
    Transfer transfer = make_block_transfer(burst_num, burst_len, src_gap, dst_gap);
    issue_transfer(Pipe::V, transfer, get_address(dst), get_address(src), DType::U8);
}

inline void copy_ubuf_to_ubuf(__ubuf__ void* dst, const __ubuf__ void* src, uint8_t /*sid*/, uint16_t burst_num,
                              uint16_t burst_len, uint16_t src_gap, uint16_t dst_gap) {
    copy_ubuf_to_ubuf(dst, src, burst_num, burst_len, src_gap, dst_gap);
}

namespace __cce_scalar {
using ::copy_ubuf_to_ubuf;
}
