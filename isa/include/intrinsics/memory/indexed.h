// Gathers and scatters, whose addresses come from a register.
#pragma once

#include "intrinsics/memory/addressing.h"

namespace davsim {

/// Returns a gather or scatter that moves `byte_count` bytes in the low part of each lane of `lane_bytes`. A lane's
/// index has `index_bytes` and counts elements of `element_size` bytes.
constexpr Operation make_indexed_operation(Opcode code, uint32_t lane_bytes, uint32_t index_bytes,
                                           uint32_t element_size, uint32_t byte_count, uint8_t flags = 0) {
    return make_move_operation(code, lane_bytes, index_bytes, flags, element_size | byte_count << 8U);
}

/// Returns a gather or scatter of whole `T` elements, with one `Index` in each lane.
template <typename T, typename Index>
constexpr Operation make_indexed_operation(Opcode code) {
    return make_indexed_operation(code, sizeof(Index), sizeof(Index), sizeof(T), sizeof(T));
}

/// The first eight lanes of `offsets` are the byte offsets of the blocks, and those of `mask` select them.
inline void record_block_gather(Register& dst, uint64_t address, const Register& offsets, RegisterId mask) {
    record_operation(make_move_operation(Opcode::GatherBlocks, 4), dst, kNoRegister, offsets.id, mask, address);
}

/// The index type of a gather or scatter of `T`. Bytes are in the low halves of 16-bit lanes.
template <typename T>
using IndexType = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;

template <typename R, typename T>
constexpr bool can_gather_into() {
    using Lane = LaneType<R>;
    return holds_element_type<R, T>() || (__is_same(Lane, int16_t) && __is_same(const T, const int8_t)) ||
           (__is_same(Lane, uint16_t) && __is_same(const T, const uint8_t));
}

}  // namespace davsim

#define DAVSIM_REQUIRE_INDICES(intrinsic, Indices, T)                                                          \
    static_assert(                                                                                             \
        sizeof(T) <= 4 && __is_same(davsim::LaneType<std::remove_reference_t<Indices>>, davsim::IndexType<T>), \
        #intrinsic ": 8-bit and 16-bit elements need uint16_t indices, and 32-bit elements uint32_t indices")

/// Bytes are zero-extended, even if they are signed.
template <typename R, typename T, typename Indices>
void vgather2(R& dst, __ubuf__ T* base, Indices&& indices, const vector_bool& mask) {
    static_assert(davsim::can_gather_into<R, T>(),
                  "vgather2: the vector register must have the element type of the pointer, or its 16-bit form");
    DAVSIM_REQUIRE_INDICES(vgather2, Indices, T);
    davsim::record_operation(davsim::make_indexed_operation<T, davsim::IndexType<T>>(davsim::Opcode::Gather), dst,
                             davsim::kNoRegister, davsim::get_register_id(indices), mask.id, davsim::get_address(base));
}

/// Gathers with 32-bit indices. A 16-bit element is zero-extended into the lane of its index.
template <typename R, typename T, typename Indices>
void vgather2_bc(R& dst, __ubuf__ T* base, Indices&& indices, const vector_bool& mask) {
    DAVSIM_REQUIRE_POINTER(vgather2_bc, R, T);
    DAVSIM_REQUIRE_TYPE(vgather2_bc, davsim::LaneType<R>, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_FLOATS);
    static_assert(__is_same(davsim::LaneType<std::remove_reference_t<Indices>>, uint32_t),
                  "vgather2_bc: the indices must be uint32_t");
    davsim::record_operation(davsim::make_indexed_operation<T, uint32_t>(davsim::Opcode::Gather), dst,
                             davsim::kNoRegister, davsim::get_register_id(indices), mask.id, davsim::get_address(base));
}

template <typename R, typename T, typename Offsets>
void vgatherb(R& dst, __ubuf__ T* base, Offsets&& offsets,
              const vector_bool& mask = {davsim::Register(davsim::kFullMask)}) {
    DAVSIM_REQUIRE_POINTER(vgatherb, R, T);
    static_assert(__is_same(davsim::LaneType<std::remove_reference_t<Offsets>>, uint32_t),
                  "vgatherb: the offsets must be uint32_t");
    davsim::record_block_gather(dst, davsim::get_address(base), offsets, mask.id);
}

template <typename R, typename T, typename Indices>
void vscatter(R&& src, __ubuf__ T* base, Indices&& indices, const vector_bool& mask) {
    DAVSIM_REQUIRE_POINTER(vscatter, R, T);
    DAVSIM_REQUIRE_INDICES(vscatter, Indices, T);
    davsim_record_effect(davsim::make_indexed_operation<T, davsim::IndexType<T>>(davsim::Opcode::Scatter),
                         davsim::get_register_id(src), davsim::get_register_id(indices), mask.id,
                         davsim::get_address(base));
}

#undef DAVSIM_REQUIRE_INDICES
