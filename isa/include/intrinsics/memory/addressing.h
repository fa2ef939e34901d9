// How loads and stores form their addresses: an offset, a pointer that advances, or an address register.
#pragma once

#include "intrinsics/recording.h"
#include "intrinsics/tags.h"

namespace davsim {

/// An address offset, evaluated while the vector function is recorded.
struct AddressRegister {
    int32_t byte_offset = 0;
};

/// The compiler pass replaces each index with the counter of its loop. The last is that of the innermost loop.
__attribute__((annotate("davsim.address_register"))) inline uint32_t compute_loop_offset(
    uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1, uint16_t index2, uint32_t stride2,
    uint16_t index3, uint32_t stride3) {
    return index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
}

/// One loop of an address register. `index` is used only if the vector function has no such loop.
struct LoopStride {
    uint32_t stride = 0;
    uint16_t index = 0;
};

/// The strides count elements of `width` bytes. `loop0` is the innermost loop.
inline AddressRegister make_address_register(uint32_t width, LoopStride loop0, LoopStride loop1 = {},
                                             LoopStride loop2 = {}, LoopStride loop3 = {}) {
    return {static_cast<int32_t>(width * compute_loop_offset(loop3.index, loop3.stride, loop2.index, loop2.stride,
                                                             loop1.index, loop1.stride, loop0.index, loop0.stride))};
}

template <typename T>
uint64_t get_address(T* base, AddressRegister offset) {
    return get_address(base) + offset.byte_offset;
}

template <typename T>
T* add_byte_offset(T* pointer, int64_t byte_offset) {
    return reinterpret_cast<T*>(get_address(pointer) + byte_offset);
}

/// Advances `pointer` by `byte_offset` and returns its old value.
template <typename T>
T* post_increment_pointer(T*& pointer, int64_t byte_offset) {
    T* const old = pointer;
    pointer = add_byte_offset(pointer, byte_offset);
    return old;
}

/// Like `post_increment_pointer`, for an instruction that takes a post mode but supports only POST_UPDATE.
template <Post post, typename T>
T* apply_post_update(T*& pointer, int64_t byte_offset) {
    if constexpr (post != POST_UPDATE) report_rule<rule::kBadParameterPostMode>();
    return post_increment_pointer(pointer, byte_offset);
}

/// Whether the register `R` can be loaded from, or stored to, elements of type `T`. A type that has no vector type of
/// its own, such as bool, uses one of the same size.
template <typename R, typename T>
constexpr bool holds_element_type() {
    using Lane = LaneType<std::remove_reference_t<R>>;
    using Element = std::remove_cv_t<T>;
    if constexpr (std::is_void_v<Lane>) return false;
    else return __is_same(Lane, Element) || (sizeof(Lane) == sizeof(T) && !kIsVector<VectorRegister<Element>>);
}

}  // namespace davsim

#define DAVSIM_REQUIRE_POINTER(intrinsic, R, T)         \
    static_assert(::davsim::holds_element_type<R, T>(), \
                  #intrinsic ": the pointer must have the element type of the vector register")

using vector_address = davsim::AddressRegister;

// The first stride belongs to the outermost loop.
#define DAVSIM_ADDRESS_GENERATOR(name, width)                                                              \
    inline vector_address name(uint32_t stride) { return davsim::make_address_register(width, {stride}); } \
    inline vector_address name(uint32_t stride0, uint32_t stride1) {                                       \
        return davsim::make_address_register(width, {stride1}, {stride0});                                 \
    }                                                                                                      \
    inline vector_address name(uint32_t stride0, uint32_t stride1, uint32_t stride2) {                     \
        return davsim::make_address_register(width, {stride2}, {stride1}, {stride0});                      \
    }                                                                                                      \
    inline vector_address name(uint32_t stride0, uint32_t stride1, uint32_t stride2, uint32_t stride3) {   \
        return davsim::make_address_register(width, {stride3}, {stride2}, {stride1}, {stride0});           \
    }
DAVSIM_ADDRESS_GENERATOR(vag_b8, 1)
DAVSIM_ADDRESS_GENERATOR(vag_b16, 2)
DAVSIM_ADDRESS_GENERATOR(vag_b32, 4)
#undef DAVSIM_ADDRESS_GENERATOR
