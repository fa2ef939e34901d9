// NDDMA: a copy from GM to UB with a stride and padding in each of up to five dimensions.
#pragma once

#include "intrinsics/core/copies.h"

namespace davsim {

struct Padding {
    uint32_t left = 0;
    uint32_t right = 0;
};

/// Merges contiguous loops of `transfer` into the burst, and removes loops with one iteration.
inline Transfer coalesce_loops(const Transfer& transfer) {
    Transfer result = transfer;
    for (Transfer::Loop& loop : result.loops) loop = {};
    uint32_t loop_count = 0;
    for (const Transfer::Loop& loop : transfer.loops) {
        if (loop.count == 1) continue;
        if (loop.count > 0 && result.burst_bytes > 0 && loop.src_stride == result.burst_bytes &&
            loop.dst_stride == result.burst_bytes)
            result.burst_bytes *= loop.count;
        else result.loops[loop_count++] = loop;
    }
    return result;
}

/// Issues the data and each padding region as separate transfers. Dimensions at index `rank` and above are already
/// handled.
inline void issue_padded_transfer(Transfer transfer, const Padding* pads, uint32_t rank, bool nearest) {
    if (rank == 0) {
        transfer = coalesce_loops(transfer);
        return davsim_issue_transfer(Pipe::MTE2, &transfer);
    }
    const uint32_t axis = rank - 1;
    const Transfer::Loop loop = transfer.loops[axis];
    const auto issue_padding = [&](uint32_t count, int64_t dst_index, int64_t src_index) {
        if (count == 0) return;
        Transfer padding = transfer;
        padding.dst += dst_index * loop.dst_stride;
        padding.src += src_index * loop.src_stride;
        padding.loops[axis] = {count, 0, loop.dst_stride};
        if (nearest) return issue_padded_transfer(padding, pads, axis, true);
        for (uint32_t i = 0; i < axis; ++i) padding.loops[i].count += pads[i].left + pads[i].right;
        padding.left_pad = std::exchange(padding.burst_bytes, 0);
        padding.fill = Transfer::kValue;
        issue_padded_transfer(padding, pads, 0, false);
    };
    issue_padding(pads[axis].left, 0, 0);
    issue_padding(pads[axis].right, pads[axis].left + loop.count, int64_t{loop.count} - 1);
    transfer.dst += pads[axis].left * loop.dst_stride;
    issue_padded_transfer(transfer, pads, axis, nearest);
}

/// The limit of a loop's size and of its destination stride.
constexpr uint32_t kMaxNdField = 0xfffff;

struct NdAxis {
    uint32_t size;
    uint64_t strides;  ///< in elements: 20 bits for the destination, then 40 bits for the source
    Padding padding;
};

/// `axes` starts with the innermost dimension. Unless `nearest` is set, the padding is the NDDMA pad register.
inline void issue_nd_load(uint64_t dst, uint64_t src, DType type, const NdAxis* axes, uint32_t rank, bool nearest,
                          bool bypass_l2) {
    const uint32_t width = get_element_size(type);
    Transfer transfer{};
    transfer.dst = dst;
    transfer.src = src;
    transfer.burst_bytes = width;
    transfer.type = type;
    transfer.nddma = true;
    transfer.bypass_l2 = bypass_l2;
    transfer.pad_value = davsim_get_registers()->nddma_pad_value;
    Padding pads[Transfer::kMaxLoopCount];
    for (uint32_t i = 0; i < rank; ++i) {
        require_range("loopSize", axes[i].size, 0, kMaxNdField);
        transfer.loops[i] = {axes[i].size & kMaxNdField,
                             static_cast<int64_t>(extract_field(axes[i].strides, 20, 40) * width),
                             static_cast<int64_t>(extract_field(axes[i].strides, 0, 20) * width)};
        pads[i] = axes[i].padding;
    }
    issue_padded_transfer(transfer, pads, rank, nearest);
}

struct NdRegisters {
    uint64_t strides[Transfer::kMaxLoopCount];
    uint64_t pad_counts;  ///< for each of the loops 1 to 4, a byte for the left padding and a byte for the right
};
__BLOCK_LOCAL__ inline NdRegisters nd_registers;

}  // namespace davsim

inline void set_loop0_stride_nddma(uint64_t config) { davsim::nd_registers.strides[0] = config; }
inline void set_loop1_stride_nddma(uint64_t config) { davsim::nd_registers.strides[1] = config; }
inline void set_loop2_stride_nddma(uint64_t config) { davsim::nd_registers.strides[2] = config; }
inline void set_loop3_stride_nddma(uint64_t config) { davsim::nd_registers.strides[3] = config; }
inline void set_loop4_stride_nddma(uint64_t config) { davsim::nd_registers.strides[4] = config; }
inline void set_pad_cnt_nddma(uint64_t config) { davsim::nd_registers.pad_counts = config; }
inline void set_pad_val_nddma(uint64_t config) { davsim_get_registers()->nddma_pad_value = config; }

namespace davsim {

template <DType type>
void issue_nd_instruction(uint64_t dst, uint64_t src, const uint32_t (&sizes)[Transfer::kMaxLoopCount],
                          Padding inner_padding, bool pads_with_constant, uint8_t l2_cache_ctl) {
    NdAxis axes[Transfer::kMaxLoopCount] = {{sizes[0], nd_registers.strides[0], inner_padding}};
    for (uint32_t i = 1; i < Transfer::kMaxLoopCount; ++i) {
        const auto counts = static_cast<uint32_t>(extract_field(nd_registers.pad_counts, 16 * (i - 1), 16));
        axes[i] = {sizes[i], nd_registers.strides[i], {counts & 0xffU, counts >> 8U}};
    }
    issue_nd_load(dst, src, type, axes, Transfer::kMaxLoopCount, !pads_with_constant, decode_l2_bypass(l2_cache_ctl));
}

}  // namespace davsim

// The overload with `pre_read` is the form of the 960s.
#define DAVSIM_NDDMA(bits)                                                                                           \
    inline void nddma_out_to_ub_b##bits(__ubuf__ void* dst, const __gm__ void* src, uint8_t /*sid*/, uint32_t size0, \
                                        uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4,              \
                                        uint8_t left_count, uint8_t right_count, bool constant_padding_ctl,          \
                                        uint8_t l2_cache_ctl) {                                                      \
        davsim::issue_nd_instruction<davsim::DType::U##bits>(                                                        \
            davsim::get_address(dst), davsim::get_gm_address(src), {size0, size1, size2, size3, size4},              \
            {left_count, right_count}, constant_padding_ctl, l2_cache_ctl);                                          \
    }                                                                                                                \
    inline void nddma_out_to_ub_b##bits(__ubuf__ void* dst, const __gm__ void* src, uint8_t sid, uint32_t size0,     \
                                        uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4,              \
                                        uint8_t left_count, uint8_t right_count, bool constant_padding_ctl,          \
                                        bool pre_read, uint8_t l2_cache_ctl) {                                       \
        const davsim::PreReadScope scope(pre_read);                                                                  \
        nddma_out_to_ub_b##bits(dst, src, sid, size0, size1, size2, size3, size4, left_count, right_count,           \
                                constant_padding_ctl, l2_cache_ctl);                                                 \
    }
DAVSIM_NDDMA(8)
DAVSIM_NDDMA(16)
DAVSIM_NDDMA(32)
#undef DAVSIM_NDDMA
