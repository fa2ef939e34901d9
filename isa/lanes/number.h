// Arithmetic on one element, without branches or library calls, so that loops over it vectorize.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "utils/scalar_types.h"

#define DAVSIM_LANE [[gnu::always_inline]] inline

namespace davsim::number {

template <size_t width>
using Bits =
    std::conditional_t<width == 1, uint8_t,
                       std::conditional_t<width == 2, uint16_t, std::conditional_t<width == 4, uint32_t, uint64_t>>>;

template <typename T>
constexpr bool kIsFloat = !std::is_integral_v<T>;

/// Floating-point elements are stored as bit patterns and computed as float.
template <typename T>
using Stored = std::conditional_t<kIsFloat<T>, Bits<sizeof(T)>, T>;
template <typename T>
using Computed = std::conditional_t<kIsFloat<T>, float, T>;

template <typename T>
DAVSIM_LANE Computed<T> decode_element(Stored<T> stored) {
    if constexpr (std::is_same_v<T, bfloat16_t>) return std::bit_cast<float>(uint32_t{stored} << 16U);
    // These bits are already zero. Clearing them stops the optimizer from narrowing the arithmetic back to half, which
    // x86 does not vectorize.
    else if constexpr (std::is_same_v<T, half>)
        return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<half>(stored))) &
                                    ~0x1fffU);
    else return static_cast<Computed<T>>(std::bit_cast<T>(stored));
}

/// Rounds to nearest even. Every NaN becomes the chip's canonical NaN, because hosts propagate payloads differently.
template <typename T>
DAVSIM_LANE Stored<T> encode_element(Computed<T> value) {
    if constexpr (kIsFloat<T>) {
        const auto bits = std::bit_cast<uint32_t>(value);
        Stored<T> rounded;
        if constexpr (std::is_same_v<T, bfloat16_t>) rounded = (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
        else rounded = std::bit_cast<Stored<T>>(static_cast<T>(value));
        return __builtin_isnan(value) ? std::numeric_limits<Stored<T>>::max() / 2 : rounded;
    } else {
        return value;
    }
}

template <typename T>
DAVSIM_LANE Stored<T> flush_subnormal(Stored<T> stored) {
    constexpr Stored<T> kSign = Stored<T>{1} << (8 * sizeof(T) - 1);
    constexpr Stored<T> kExponent = std::is_same_v<T, half> ? 0x7c00U : 0x7f800000U >> (32 - 8 * sizeof(T));
    return (stored & kExponent) == 0 ? stored & kSign : stored;
}

/// a * b + c with a single rounding to T.
template <typename T>
DAVSIM_LANE Computed<T> fused_multiply_add(Computed<T> a, Computed<T> b, Computed<T> c) {
    if constexpr (std::is_same_v<T, half>) {
        // The product is exact in float. Rounding the sum to odd keeps the later rounding to half correct.
        const float product = a * b;
        const float sum = product + c;
        const float from_c = sum - product;
        const float error = (product - (sum - from_c)) + (c - from_c);
        const auto bits = std::bit_cast<uint32_t>(sum);
        const uint32_t toward_zero = bits - ((bits ^ std::bit_cast<uint32_t>(error)) >> 31U);
        return __builtin_fabsf(error) > 0 ? std::bit_cast<float>(toward_zero | 1U) : sum;
    } else if constexpr (kIsFloat<T>) {
        return __builtin_fmaf(a, b, c);
    } else {
        return a * b + c;
    }
}

/// Returns the maximum if `is_max`, else the minimum. NaN propagates, and -0 is less than +0.
template <bool is_max, typename V>
DAVSIM_LANE V select_min_max(V a, V b) {
    const V chosen = (is_max ? a > b : a < b) ? a : b;
    if constexpr (kIsFloat<V>) {
        const auto x = std::bit_cast<uint32_t>(a);
        const auto y = std::bit_cast<uint32_t>(b);
        const V ordered = a == b ? std::bit_cast<V>(is_max ? x & y : x | y) : chosen;
        return __builtin_isnan(a) ? a : ordered;
    }
    return chosen;
}

/// A floating-point type that represents every value of the integer type `V`, so that quotients and overflow checks are
/// exact.
template <typename V>
using EnclosingFloat = std::conditional_t<sizeof(V) <= 2, float, double>;

/// Division by zero gives all ones, and the quotient that overflows wraps (both assumed).
template <typename V>
DAVSIM_LANE V divide_elements(V a, V b) {
    if constexpr (kIsFloat<V>) {
        return a / b;
    } else {
        const bool negates = std::is_signed_v<V> && b == static_cast<V>(-1);
        const V divisor = b == 0 || negates ? 1 : b;
        using Wide = std::conditional_t<sizeof(V) == 8, V, EnclosingFloat<V>>;
        const auto quotient = static_cast<V>(static_cast<Wide>(a) / static_cast<Wide>(divisor));
        const V signed_quotient = negates ? -quotient : quotient;
        return b == 0 ? static_cast<V>(-1) : signed_quotient;
    }
}

/// `distance` is read as signed, and a negative one reverses the direction. A magnitude of at least the bit width
/// shifts out all bits.
template <bool is_left, typename V>
DAVSIM_LANE V shift_bits(V value, V distance) {
    using Unsigned = Bits<sizeof(V)>;
    constexpr unsigned kBits = 8 * sizeof(V);
    const bool is_negative = static_cast<std::make_signed_t<V>>(distance) < 0;
    const auto bits = static_cast<Unsigned>(distance);
    const auto magnitude = static_cast<Unsigned>(is_negative ? -bits : bits);
    const V sign_fill = value < 0 ? -1 : 0;
    const V left = magnitude >= kBits ? 0 : value << (magnitude & (kBits - 1));
    const V right = magnitude >= kBits ? sign_fill : value >> (magnitude & (kBits - 1));
    return is_left == is_negative ? right : left;
}

DAVSIM_LANE float compute_exp(float x) {
    constexpr float kRoundingBias = 0x1.8p23F;
    const float lower_clamped = x < -104.0F ? -104.0F : x;
    const float clamped = lower_clamped > 89.0F ? 89.0F : lower_clamped;
    const float shifted = __builtin_fmaf(clamped, 0x1.715476p0F, kRoundingBias);
    const float n = shifted - kRoundingBias;
    const float r = __builtin_fmaf(n, 0x1.05c61p-29F, __builtin_fmaf(n, -0x1.62e43p-1F, clamped));
    float polynomial = 1.0F / 5040;
    for (const float coefficient : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
        polynomial = __builtin_fmaf(polynomial, r, coefficient);
    // Two factors, since 2^n alone may not be a normal float.
    const int32_t power = std::bit_cast<int32_t>(shifted) - std::bit_cast<int32_t>(kRoundingBias);
    const int32_t half_power = power >> 1;
    return polynomial * std::bit_cast<float>((half_power + 127) << 23) *
           std::bit_cast<float>((power - half_power + 127) << 23);
}

/// The natural logarithm times `scale`.
DAVSIM_LANE float compute_log(float x, double scale = 1) {
    // x = m * 2^e with m between sqrt(1/2) and sqrt(2); then ln m = 2 atanh((m - 1) / (m + 1)).
    const bool is_subnormal = x < 0x1p-126F;
    const auto bits = std::bit_cast<int32_t>(is_subnormal ? x * 0x1p23F : x);
    const int32_t exponent = (bits - 0x3f3504f3) >> 23;
    const double m = std::bit_cast<float>(bits - (exponent << 23));
    const double s = (m - 1) / (m + 1);
    double polynomial = 2.0 / 11;
    for (const double coefficient : {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0})
        polynomial = polynomial * (s * s) + coefficient;
    const auto finite =
        static_cast<float>(((exponent - (is_subnormal ? 23 : 0)) * 0x1.62e42fefa39efp-1 + s * polynomial) * scale);
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    const float positive = x < kInfinity ? finite : x;
    const float non_positive = x == 0 ? -kInfinity : std::numeric_limits<float>::quiet_NaN();
    return x > 0 ? positive : non_positive;
}

}  // namespace davsim::number
