// Transposes of sixteen blocks, and the address registers that select the blocks.
#pragma once

#include "intrinsics/core/sort.h"

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace davsim {

/// The registers VA0 to VA7, each with the UB pointers of eight blocks.
constexpr uint32_t kBlocksPerAddressRegister = 8;
__BLOCK_LOCAL__ inline uint64_t block_addresses[(VA7 + 1) * kBlocksPerAddressRegister];

/// Returns the block addresses of `register_count` consecutive registers, from `first`.
inline uint64_t* get_block_addresses(ub_addr8_t first, uint32_t register_count) {
    const uint32_t last_valid = VA7 + 1 - register_count;
    require_range("the VA register", first, VA0, last_valid);
    return block_addresses + (first <= last_valid ? first : last_valid) * kBlocksPerAddressRegister;
}

/// Transposes 16 rows of one block each, held in the two registers `halves`. An element has `width` bytes.
inline void transpose_rows(uint32_t width, Register (&halves)[2]) {
    // Each interleave rotates the bits of an element's index by one.
    for (int stage = 0; stage < 4; ++stage) {
        const auto interleave = [&](Shuffle kind) {
            return record_to_new_register(make_move_operation(Opcode::Move, width, kind), halves[0].id, halves[1].id);
        };
        Register low = interleave(Shuffle::ZipLow);
        halves[1] = interleave(Shuffle::ZipHigh);
        halves[0] = static_cast<Register&&>(low);
    }
}

/// Transposes a contiguous 16 x 16 matrix of 16-bit elements.
inline void transpose_matrix(uint64_t dst, uint64_t src) {
    const VectorScope scope(true);
    Register halves[2];
    for (uint32_t i = 0; i < 2; ++i)
        record_operation(make_move_operation(Opcode::Load, 2), halves[i], kNoRegister, kNoRegister, kFullMask,
                         src + i * kVectorBytes);
    transpose_rows(2, halves);
    for (uint32_t i = 0; i < 2; ++i)
        davsim_record_effect(make_move_operation(Opcode::Store, 2), halves[i].id, kNoRegister,
                             get_prefix_mask(2, kVectorBytes / 2), dst + i * kVectorBytes);
}

/// Transposes the 16 blocks at `src_list` into the 16 at `dst_list`. The strides are in blocks. The two flags select a
/// half of each block, and apply only if `width` is 1.
inline void transpose_blocks(uint32_t width, const uint64_t* dst_list, const uint64_t* src_list, uint32_t repeat_count,
                             uint32_t dst_stride, uint32_t src_stride, bool dst_high_half, bool src_high_half) {
    // For 8-bit elements a column is half a block, and only one of the two registers is stored.
    const uint32_t column_bytes = width == 1 ? kBlockBytes / 2 : kBlockBytes;
    for (uint32_t i = 0; i < 16 && repeat_count > 0; ++i) require_alignment(dst_list[i], kBlockBytes);
    const VectorScope scope(true);
    for (uint32_t repeat = 0; repeat < repeat_count; ++repeat) {
        // If `repeat_count` is 1, the only repeat starts at an offset of one stride.
        const uint32_t step = (repeat_count == 1 ? 1 : repeat) * kBlockBytes;
        Register halves[2], row;
        for (uint32_t i = 16; i-- > 0;) {
            record_operation(make_move_operation(Opcode::Load, 1, Shuffle::Block, i % 8 == 7 ? 0 : Operation::kPaired),
                             row, kNoRegister, kNoRegister, kFullMask,
                             restore_ub_pointer(src_list[i]) + step * src_stride);
            record_operation(make_move_operation(Opcode::Select, 1, 0, Operation::kPaired), halves[i / 8], row.id,
                             halves[i / 8].id, get_prefix_mask(1, (i % 8 + 1) * kBlockBytes));
        }
        transpose_rows(width, halves);
        for (uint32_t i = 0; i < 16; ++i) {
            const uint32_t begin = i * column_bytes % kVectorBytes;
            const uint8_t flags = Operation::kUnaligned | (begin == 0 ? 0 : Operation::kPaired);
            davsim_record_effect(make_move_operation(Opcode::StoreBlocks, 1, begin, flags, 1),
                                 halves[width == 1 ? src_high_half : i / 8].id, kNoRegister,
                                 get_prefix_mask(1, begin + column_bytes),
                                 restore_ub_pointer(dst_list[i]) + step * dst_stride +
                                     (dst_high_half ? kBlockBytes - column_bytes : 0) - begin);
        }
    }
}

}  // namespace davsim

template <typename T>
void vtranspose(__ubuf__ T* dst, __ubuf__ T* src) {
    static_assert(sizeof(T) == 2, "vtranspose: an element must have 2 bytes");
    davsim::transpose_matrix(davsim::get_address(dst), davsim::get_address(src));
}

inline void set_va_reg_sb(ub_addr8_t dst, const uint64_t* addresses) {
    __builtin_memcpy(davsim::get_block_addresses(dst, 1), addresses,
                     davsim::kBlocksPerAddressRegister * sizeof(uint64_t));
}

/// Loads eight 16-bit block indices from the low or the high half of the block at `address`, on the V pipe.
inline void ldva(ub_addr8_t dst, uint64_t address, bool high_half) {
    using namespace davsim;
    require_alignment(address, kBlockBytes);
    const VectorScope scope(true);
    const HostArray<uint16_t> indices(address + (high_half ? kBlockBytes / 2 : 0), kBlocksPerAddressRegister);
    uint64_t* const addresses = get_block_addresses(dst, 1);
    for (uint32_t i = 0; i < kBlocksPerAddressRegister; ++i) addresses[i] = indices[i] * kBlockBytes;
}

// `dst` and `src` each name the first of two address registers.

inline void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                 uint16_t src_stride, bool dst_high_half, bool src_high_half) {
    davsim::transpose_blocks(1, davsim::get_block_addresses(dst, 2), davsim::get_block_addresses(src, 2), repeat,
                             dst_stride, src_stride, dst_high_half, src_high_half);
}

inline void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                  uint16_t src_stride) {
    davsim::transpose_blocks(2, davsim::get_block_addresses(dst, 2), davsim::get_block_addresses(src, 2), repeat,
                             dst_stride, src_stride, false, false);
}

inline void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                  uint16_t src_stride) {
    davsim::transpose_blocks(4, davsim::get_block_addresses(dst, 2), davsim::get_block_addresses(src, 2), repeat,
                             dst_stride, src_stride, false, false);
}
