// The AR register, and the stores that append the results of vsqz at the byte offset that it holds.
#pragma once

#include "intrinsics/memory/aligned.h"
#include "intrinsics/memory/unaligned.h"

enum class Spr { SPR_AR_VALUE = 74 };
inline constexpr davsim::Tag<Spr::SPR_AR_VALUE> SPR_AR;

namespace davsim {

/// Appends the elements that the last vsqz with MODE_STORED selected.
template <Post post>
void append_squeezed_elements(uint64_t base, const Register& src, UnalignedRegister& buffer, uint32_t width) {
    ControlRegisters& state = *davsim_get_registers();
    if (state.squeezed_bytes < 0) return report_rule<rule::kBadParameterMissingSqueeze>();
    const uint32_t byte_count = state.squeezed_bytes;
    state.squeezed_bytes = -1;
    buffer.store(base + state.append_offset, src.id, width, byte_count);
    if constexpr (post == POST_UPDATE) state.append_offset += byte_count;
}

}  // namespace davsim

template <typename R, typename T, Post post>
void vstur(vector_align& buffer, R&& src, __ubuf__ T* base, std::integral_constant<Post, post> /*post*/) {
    DAVSIM_REQUIRE_POINTER(vstur, R, T);
    davsim::append_squeezed_elements<post>(davsim::get_address(base), src, buffer, davsim::kMovedWidth<T>);
}

template <typename T>
void vstar(vector_align& buffer, __ubuf__ T* base) {
    buffer.finish_store(davsim::get_address(base) + davsim_get_registers()->append_offset);
}

inline void sprclr(decltype(SPR_AR) /*spr*/) { davsim_get_registers()->append_offset = 0; }

/// V computes AR, so the scalar unit waits for V. This is inferred: the vendor reads AR with no V_S flag.
inline int64_t get_ar() {
    davsim_sync_pipes(davsim::Pipe::V, davsim::Pipe::S);
    return davsim_get_registers()->append_offset;
}

/// Stores AR as 32 bits. `offset` counts bytes.
template <typename T>
void sprsts(decltype(SPR_AR) /*spr*/, __ubuf__ T* base, int32_t offset) {
    static_assert(sizeof(T) == 4, "sprsts: the pointer's elements must have 4 bytes");
    using davsim::Operation;
    const davsim::Register value = davsim::record_to_new_register(
        davsim::make_move_operation(davsim::Opcode::Splat, 4, 0, Operation::kScalar | Operation::kPaired),
        davsim::kNoRegister, davsim::kNoRegister, davsim::kFullMask, davsim_get_registers()->append_offset);
    davsim::store_first_elements(davsim::get_address(base) + offset, value, 4, 1);
}

template <typename T, Post post>
void sprsts(decltype(SPR_AR) spr, __ubuf__ T*& base, int32_t step, std::integral_constant<Post, post> /*post*/) {
    sprsts(spr, davsim::apply_post_update<post>(base, step), 0);
}
