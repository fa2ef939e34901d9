// The element types of tensors and registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "davsim/abi.h"

using half = _Float16;
using float16_t = half;
using float32_t = float;
using bfloat16_t = __bf16;

namespace davsim {

/// A storage-only element type. Scalar code can convert it, but not compute with it.
template <DType type>
struct EncodedScalar {
    static constexpr DType kType = type;

    EncodedScalar() = default;
    template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, double>>>
    constexpr EncodedScalar(Number value) : bits(value == 0 ? 0 : encode_value(static_cast<double>(value))) {}
    explicit operator float() const {
        const uint64_t wide = davsim_convert_element(bits, type, DType::F32, Rounding::NearestEven, false);
        return __builtin_bit_cast(float, static_cast<uint32_t>(wide));
    }

    uint8_t bits;

private:
    static uint8_t encode_value(double value) {
        const Rounding rounding = type == DType::HiF8 ? Rounding::NearestAway : Rounding::NearestEven;
        return static_cast<uint8_t>(
            davsim_convert_element(__builtin_bit_cast(uint64_t, value), DType::F64, type, rounding, false));
    }
};

/// An integer of fewer than 8 bits. It is packed in a tensor, but occupies a whole byte as a scalar.
template <int kBits, bool kSigned>
struct SmallInteger {
    static constexpr DType kType = kBits == 4 ? DType::I4x2 : DType::U8;

    SmallInteger() = default;
    constexpr SmallInteger(int32_t value) : storage(static_cast<uint8_t>(value & ((1 << kBits) - 1))) {}
    constexpr operator int8_t() const {
        return static_cast<int8_t>(kSigned && storage >> (kBits - 1) != 0 ? storage - (1 << kBits) : storage);
    }

    uint8_t storage;
};

template <typename T>
constexpr DType get_dtype() {
    using Unqualified = std::remove_cv_t<T>;
    if constexpr (std::is_same_v<Unqualified, bool>) return DType::Bool;
    else if constexpr (std::is_same_v<Unqualified, half>) return DType::F16;
    else if constexpr (std::is_same_v<Unqualified, bfloat16_t>) return DType::BF16;
    else if constexpr (std::is_same_v<Unqualified, float>) return DType::F32;
    else if constexpr (std::is_same_v<Unqualified, double>) return DType::F64;
    else if constexpr (std::is_integral_v<Unqualified>) {
        // In DType, each signed type immediately precedes the unsigned type of the same size.
        return static_cast<DType>(static_cast<int>(get_unsigned_type(sizeof(T))) -
                                  (std::is_signed_v<Unqualified> ? 1 : 0));
    } else return Unqualified::kType;
}

}  // namespace davsim

using fp8_e4m3fn_t = davsim::EncodedScalar<davsim::DType::F8E4M3>;
using fp8_e5m2_t = davsim::EncodedScalar<davsim::DType::F8E5M2>;
using fp8_e8m0_t = davsim::EncodedScalar<davsim::DType::F8E8M0>;
using hifloat8_t = davsim::EncodedScalar<davsim::DType::HiF8>;
using fp4x2_e2m1_t = davsim::EncodedScalar<davsim::DType::F4E2M1x2>;
using fp4x2_e1m2_t = davsim::EncodedScalar<davsim::DType::F4E1M2x2>;
using fp8_e6m2_t = davsim::EncodedScalar<davsim::DType::F8E6M2>;
using hifloat4x2_t = davsim::EncodedScalar<davsim::DType::HiF4x2>;
using int4x2_t = davsim::EncodedScalar<davsim::DType::I4x2>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float8_e6m2_t = fp8_e6m2_t;
using hif4x2_t = hifloat4x2_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

// With --devkit, the vendor's library defines the rest.
#ifndef DAVSIM_DEVKIT

using int4b_t = davsim::SmallInteger<4, true>;

struct hif4_scale {
    static constexpr davsim::DType kType = davsim::DType::HiF4Scale;
    uint32_t value = 0;
};

namespace AscendC {

using ::fp8_e8m0_t;
using ::hif4_scale;
using ::int4b_t;
using uint1b_t = davsim::SmallInteger<1, false>;

template <typename T>
struct Complex {
    using EleType = T;
    static constexpr davsim::DType kType = sizeof(T) == 2 ? davsim::DType::Complex32 : davsim::DType::Complex64;

    constexpr Complex() = default;
    constexpr Complex(T realPart, T imagPart) : real(realPart), imag(imagPart) {}
    template <typename U, typename = std::enable_if_t<std::is_convertible_v<U, T>>>
    constexpr Complex(U realPart) : real(static_cast<T>(realPart)) {}
    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }

    T real = 0;
    T imag = 0;
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

#endif
