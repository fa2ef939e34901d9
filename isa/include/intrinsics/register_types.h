// The compiler's vector and mask register types, and the constraints that intrinsics place on them.
#pragma once

#include "davsim/form_terms.h"
#include "davsim/language.h"
#include "davsim/loop_hooks.h"

namespace davsim {

/// A handle that holds only a register ID, allocated at the first write. Every register type derives from it and adds
/// no member, because kernels cast references between those types.
class Register {
public:
    Register() = default;
    explicit Register(RegisterId register_id) : id(register_id) {}
    Register(const Register& other) { *this = other; }
    Register(Register&& other) noexcept : id(other.id) { other.id = kNoRegister; }
    ~Register() {
        if (id >= kFirstAllocated) davsim_release_register(id);
    }

    Register& operator=(const Register& other) {
        if (other.id < kFirstWritable) return *this = Register(other.id);
        if (this != &other)
            id = davsim_record_instruction({Opcode::Move, DType::U8}, id, other.id, other.id, kFullMask, 0);
        return *this;
    }
    Register& operator=(Register&& other) noexcept {
        const RegisterId old = id;
        id = other.id;
        other.id = old;
        return *this;
    }

    RegisterId id = kNoRegister;
};

template <typename T>
struct VectorRegister : Register {
    using ActualT = T;

    VectorRegister() = default;
    /// A cast between vector types keeps the bits.
    explicit VectorRegister(const Register& other) : Register(other) {}
};

struct MaskRegister : Register {};

/// The overloads for the vector types follow their declarations below.
void deduce_lane_type(...);

}  // namespace davsim

using vector_bool = davsim::MaskRegister;

#define DAVSIM_VECTOR_TYPE(suffix, T)                  \
    using vector_##suffix = davsim::VectorRegister<T>; \
    namespace davsim {                                 \
    T deduce_lane_type(const vector_##suffix& vector); \
    }
DAVSIM_VECTOR_TYPE(s8, int8_t)
DAVSIM_VECTOR_TYPE(u8, uint8_t)
DAVSIM_VECTOR_TYPE(s16, int16_t)
DAVSIM_VECTOR_TYPE(u16, uint16_t)
DAVSIM_VECTOR_TYPE(s32, int32_t)
DAVSIM_VECTOR_TYPE(u32, uint32_t)
DAVSIM_VECTOR_TYPE(s64, int64_t)
DAVSIM_VECTOR_TYPE(u64, uint64_t)
DAVSIM_VECTOR_TYPE(f16, half)
DAVSIM_VECTOR_TYPE(bf16, bfloat16_t)
DAVSIM_VECTOR_TYPE(f32, float)
DAVSIM_VECTOR_TYPE(hif8, hifloat8_t)
DAVSIM_VECTOR_TYPE(f8e4m3, fp8_e4m3fn_t)
DAVSIM_VECTOR_TYPE(f8e5m2, fp8_e5m2_t)
DAVSIM_VECTOR_TYPE(f8e6m2, fp8_e6m2_t)
DAVSIM_VECTOR_TYPE(f8e8m0, fp8_e8m0_t)
DAVSIM_VECTOR_TYPE(f4e2m1x2, fp4x2_e2m1_t)
DAVSIM_VECTOR_TYPE(f4e1m2x2, fp4x2_e1m2_t)
DAVSIM_VECTOR_TYPE(hif4x2, hifloat4x2_t)
DAVSIM_VECTOR_TYPE(s4x2, int4x2_t)
#undef DAVSIM_VECTOR_TYPE

namespace davsim {

/// Template argument deduction ignores conversions, so this uses overload resolution, once for each `R`.
template <typename R>
struct VectorTraits {
    using LaneType = decltype(deduce_lane_type(std::declval<R&>()));
};

/// The element type of the vector type that `R` converts to, or void if there is none.
template <typename R>
using LaneType = typename VectorTraits<std::remove_const_t<R>>::LaneType;

/// The vector type that `R` converts to. A parameter of this type takes no part in deduction, so its argument converts.
template <typename R>
using VectorOf = VectorRegister<LaneType<R>>;

/// Whether `R` converts to a vector type. A mask does not.
template <typename R>
constexpr bool kIsVector = !std::is_void_v<LaneType<R>>;

template <typename T, typename... Supported>
constexpr bool kIsOneOf = (__is_same(T, Supported) || ...);
template <auto value, auto... supported>
constexpr bool kEqualsOneOf = ((value == supported) || ...);

}  // namespace davsim

/// Constrains the type `T` of `intrinsic` to a list, which may use the terms of davsim/form_terms.h.
#define DAVSIM_REQUIRE_TYPE(intrinsic, T, ...)        \
    static_assert(::davsim::kIsOneOf<T, __VA_ARGS__>, \
                  #intrinsic ": the element type must be one of: " DAVSIM_STRINGIFY(__VA_ARGS__))
