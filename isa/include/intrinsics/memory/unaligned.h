// Loads and stores at addresses that are aligned only to their element. An integer offset or count is in elements.
#pragma once

#include "intrinsics/memory/masks.h"
#include "intrinsics/memory/unaligned_register.h"

namespace davsim {

/// The hardware moves 64-bit elements as pairs of 32-bit ones.
template <typename T>
constexpr uint32_t kMovedWidth = sizeof(T) < 4 ? sizeof(T) : 4;

/// Loads at `offset`, and advances `offset` by `step` elements.
template <typename T>
void load_unaligned_at(Register& dst, UnalignedRegister& buffer, T* base, AddressRegister& offset, uint32_t step) {
    buffer.load(dst, get_address(base, offset), kMovedWidth<T>, 0, kVectorBytes);
    offset.byte_offset += static_cast<int32_t>(step * sizeof(T));
}

/// Stores a whole register at `offset`.
template <Post post, typename T>
void store_unaligned_at(T* base, AddressRegister& offset, const Register& src, UnalignedRegister& buffer) {
    buffer.store(get_address(base, offset), src.id, kMovedWidth<T>, kVectorBytes);
    if constexpr (post == POST_UPDATE) offset.byte_offset += int32_t{kVectorBytes};
}

}  // namespace davsim

using vector_align = davsim::UnalignedRegister;

template <typename T>
void vldas(vector_align& buffer, __ubuf__ T* base) {
    buffer.preload_block(davsim::get_address(base));
}

template <typename T>
void vlda(vector_align& buffer, __ubuf__ T* base, vector_address offset) {
    buffer.preload_block(davsim::get_address(base, offset));
}

template <typename R, typename T>
void vldus(R& dst, vector_align& buffer, __ubuf__ T* base) {
    DAVSIM_REQUIRE_POINTER(vldus, R, T);
    // The vendor's 64-bit Select steps this form by 8 bytes, so any step up to a register is accepted.
    buffer.load(dst, davsim::get_address(base), davsim::kMovedWidth<T>, 0, davsim::kVectorBytes);
}

template <typename R, typename T, Post post>
void vldus(R& dst, vector_align& buffer, __ubuf__ T*& base, uint32_t step,
           std::integral_constant<Post, post> /*post*/) {
    DAVSIM_REQUIRE_POINTER(vldus, R, T);
    const auto step_bytes = static_cast<int32_t>(step * sizeof(T));
    buffer.load(dst, davsim::get_address(davsim::apply_post_update<post>(base, step_bytes)), davsim::kMovedWidth<T>,
                step_bytes, step_bytes);
}

template <typename R, typename T>
void vldu(R& dst, vector_align& buffer, vector_address& offset, __ubuf__ T* base, uint32_t step) {
    DAVSIM_REQUIRE_POINTER(vldu, R, T);
    davsim::load_unaligned_at(dst, buffer, base, offset, step);
}

template <typename R, typename T>
void vstus(vector_align& buffer, uint32_t count, R&& src, __ubuf__ T* base) {
    DAVSIM_REQUIRE_POINTER(vstus, R, T);
    buffer.store(davsim::get_address(base), davsim::get_register_id(src), davsim::kMovedWidth<T>, count * sizeof(T));
}

template <typename R, typename T, Post post>
void vstus(vector_align& buffer, uint32_t count, R&& src, __ubuf__ T*& base,
           std::integral_constant<Post, post> /*post*/) {
    vstus(buffer, count, src, davsim::apply_post_update<post>(base, static_cast<uint32_t>(count * sizeof(T))));
}

template <typename R, typename T, Post post>
void vstu(vector_align& buffer, vector_address& offset, R&& src, __ubuf__ T* base,
          std::integral_constant<Post, post> /*post*/) {
    DAVSIM_REQUIRE_POINTER(vstu, R, T);
    davsim::store_unaligned_at<post>(base, offset, src, buffer);
}

/// Stores one bit for each lane of `sizeof(T)` bytes, and advances `base` past them.
template <typename T>
void pstu(vector_align& buffer, const vector_bool& src, __ubuf__ T*& base) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "pstu: the pointer's elements must have 2 or 4 bytes");
    constexpr uint32_t kByteCount = davsim::kBlockBytes / sizeof(T);
    buffer.store(davsim::get_address(davsim::post_increment_pointer(base, kByteCount)),
                 davsim::pack_mask_bits(src, sizeof(T)).id, 8, kByteCount);
}

template <typename T>
void vstas(vector_align& buffer, __ubuf__ T* base, int32_t offset) {
    buffer.finish_store(davsim::get_address(base + offset));
}

template <typename T, Post post>
void vstas(vector_align& buffer, __ubuf__ T*& base, int32_t step, std::integral_constant<Post, post> /*post*/) {
    vstas(buffer, davsim::apply_post_update<post>(base, step * int64_t{sizeof(T)}), 0);
}

template <typename T>
void vsta(vector_align& buffer, __ubuf__ T* base, vector_address offset) {
    buffer.finish_store(davsim::get_address(base, offset));
}
