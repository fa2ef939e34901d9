// Loads and stores of eight 32-byte blocks at a constant stride.
#pragma once

#include "intrinsics/memory/addressing.h"

namespace davsim {

/// `block_stride` counts blocks. `mask` selects elements of `width` bytes.
inline void record_block_load(Register& dst, uint64_t address, uint32_t width, uint32_t block_stride, RegisterId mask) {
    record_operation(make_move_operation(Opcode::LoadBlocks, width, 0, 0, block_stride), dst, kNoRegister, kNoRegister,
                     mask, address);
}

inline void record_block_store(uint64_t address, const Register& src, uint32_t width, uint32_t block_stride,
                               RegisterId mask) {
    davsim_record_effect(make_move_operation(Opcode::StoreBlocks, width, 0, 0, block_stride), src.id, kNoRegister, mask,
                         address);
}

/// The `config` operand has the block stride in its high half and the repeat stride in its low half. Both are signed
/// and count blocks.
constexpr uint32_t get_block_stride(uint32_t config) { return static_cast<int16_t>(config >> 16U); }
constexpr int64_t get_repeat_stride_bytes(uint32_t config) {
    return static_cast<int16_t>(config) * int64_t{kBlockBytes};
}

}  // namespace davsim

// The repeat stride is an offset from `base`, or with a post mode the step of `base`.
template <typename R, typename T>
void vsldb(R& dst, __ubuf__ T* base, uint32_t config, const vector_bool& mask) {
    DAVSIM_REQUIRE_POINTER(vsldb, R, T);
    davsim::record_block_load(dst, davsim::get_address(base) + davsim::get_repeat_stride_bytes(config), sizeof(T),
                              davsim::get_block_stride(config), mask.id);
}

template <typename R, typename T, Post post>
void vsldb(R& dst, __ubuf__ T*& base, uint32_t config, const vector_bool& mask,
           std::integral_constant<Post, post> /*post*/) {
    vsldb(dst, davsim::apply_post_update<post>(base, davsim::get_repeat_stride_bytes(config)), config & 0xffff0000U,
          mask);
}

template <typename R, typename T>
void vsstb(R&& src, __ubuf__ T* base, uint32_t config, const vector_bool& mask) {
    DAVSIM_REQUIRE_POINTER(vsstb, R, T);
    davsim::record_block_store(davsim::get_address(base) + davsim::get_repeat_stride_bytes(config), src, sizeof(T),
                               davsim::get_block_stride(config), mask.id);
}

template <typename R, typename T, Post post>
void vsstb(R&& src, __ubuf__ T*& base, uint32_t config, const vector_bool& mask,
           std::integral_constant<Post, post> /*post*/) {
    vsstb(src, davsim::apply_post_update<post>(base, davsim::get_repeat_stride_bytes(config)), config & 0xffff0000U,
          mask);
}
