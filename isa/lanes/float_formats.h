// Encoders and decoders for each floating-point format. They process one element and are branch-free, so that loops
// over them vectorize.
#pragma once

#include <algorithm>
#include <cmath>

#include "isa/lanes/number.h"

namespace davsim::number {

/// A format with an IEEE 754 layout. `max_finite`, `infinity` and `nan` are codes without the sign bit.
struct FloatFormat {
    int32_t fraction_bits;
    int32_t bias;
    uint32_t sign;
    uint32_t max_finite;
    uint32_t infinity;  ///< the code that represents infinity, or that replaces it
    uint32_t nan;
};

/// E6M2 has neither zero nor subnormals, so it is modeled as a format that has them, with the first four codes removed.
constexpr uint32_t kE6M2Offset = 4;

constexpr FloatFormat get_float_format(DType type) {
    switch (type) {
        case DType::F16: return {10, 15, 0x8000, 0x7bff, 0x7c00, 0x7fff};
        case DType::BF16: return {7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fff};
        case DType::F8E4M3: return {3, 7, 0x80, 0x7e, 0x7f, 0x7f};
        case DType::F8E5M2: return {2, 15, 0x80, 0x7b, 0x7c, 0x7f};
        case DType::F8E6M2: return {2, 49, 0, 0xfe + kE6M2Offset, 0xff + kE6M2Offset, 0xff + kE6M2Offset};
        case DType::HiF8: return {0, 0, 0x80, 0x6e, 0x6f, 0x80};
        case DType::F4E2M1x2: return {1, 1, 8, 7, 7, 0};
        case DType::HiF4x2:
        case DType::F4E1M2x2: return {2, 1, 8, 7, 7, 0};
        default: return {23, 127, 0x80000000, 0x7f7fffff, 0x7f800000, 0x7fffffff};
    }
}

constexpr uint32_t kFloatInfinity = 0x7f800000;
constexpr uint32_t kFloatNan = 0x7fffffff;

DAVSIM_LANE float compute_power_of_two(int32_t exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

/// Decodes `code`. Every subnormal of `format` must be a normal float.
DAVSIM_LANE float decode_float(uint32_t code, FloatFormat format) {
    const uint32_t magnitude = code & ~format.sign;
    const uint32_t normal = (magnitude << (23 - format.fraction_bits)) + ((127 - format.bias) << 23);
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) *
                                                   compute_power_of_two(1 - format.bias - format.fraction_bits));
    const uint32_t finite = magnitude >> format.fraction_bits == 0 ? subnormal : normal;
    const uint32_t special = magnitude == format.infinity && magnitude != format.nan ? kFloatInfinity : kFloatNan;
    return std::bit_cast<float>((magnitude > format.max_finite ? special : finite) |
                                (magnitude != code ? 1U << 31U : 0));
}

/// In hifloat8, a prefix encodes the exponent's width. The first exponent bit is its sign, and the other bits follow a
/// hidden 1.
DAVSIM_LANE float decode_hifloat(uint32_t code) {
    const auto magnitude = static_cast<int32_t>(code & 0x7fU);
    const int32_t exponent_bits = magnitude < 32 ? magnitude / 16 : magnitude / 32 + 1;
    const int32_t fraction_bits = std::min(3, 5 - exponent_bits);
    const int32_t hidden_bit = 1 << exponent_bits >> 1;
    const int32_t field = magnitude >> fraction_bits;
    const int32_t abs_exponent = hidden_bit == 0 ? 0 : hidden_bit | (field & (hidden_bit - 1));
    const int32_t exponent = (field & hidden_bit) != 0 ? -abs_exponent : abs_exponent;
    const uint32_t normal = (exponent + 127) << 23 | (magnitude << (23 - fraction_bits) & 0x7fffff);
    const uint32_t subnormal = magnitude == 0 ? 0 : (magnitude - 23 + 127) << 23;
    const uint32_t finite = magnitude < 8 ? subnormal : normal;
    const uint32_t bits = (magnitude == 0x6f ? kFloatInfinity : finite) | code >> 7U << 31U;
    return std::bit_cast<float>(code == 0x80 ? kFloatNan : bits);
}

/// The sign, exponent and significand of a float or double.
template <typename Float>
struct FloatParts {
    using Word = std::make_signed_t<Bits<sizeof(Float)>>;
    static constexpr Word kFractionBits = std::numeric_limits<Float>::digits - 1;
    static constexpr Word kBias = std::numeric_limits<Float>::max_exponent - 1;

    DAVSIM_LANE explicit FloatParts(Float x) : negative(std::bit_cast<Word>(x) < 0) {
        const auto magnitude = std::bit_cast<Word>(std::abs(x));
        exponent = std::max<Word>(magnitude >> kFractionBits, 1) - kBias;
        significand = magnitude - ((exponent + kBias - 1) << kFractionBits);
    }

    /// Returns the significand rounded to `fraction_bits` bits after the binary point. `fraction_bits` may be negative.
    template <Rounding mode>
    DAVSIM_LANE Word round_significand(Word fraction_bits) const {
        const Word dropped_bits = std::min(kFractionBits - fraction_bits, kFractionBits + 2);
        const Word truncated = significand >> dropped_bits;
        const Word twice_remainder = (significand - (truncated << dropped_bits)) * 2;
        const Word unit = Word{1} << dropped_bits;
        if constexpr (mode == Rounding::NearestEven)
            return truncated + (twice_remainder + (truncated & 1) > unit ? 1 : 0);
        if constexpr (mode == Rounding::NearestAway) return truncated + (twice_remainder >= unit ? 1 : 0);
        if constexpr (mode == Rounding::Odd) return truncated | (twice_remainder != 0 ? 1 : 0);
        return truncated + (twice_remainder != 0 && rounds_away_from_zero<mode>() ? 1 : 0);
    }

    template <Rounding mode>
    DAVSIM_LANE bool rounds_away_from_zero() const {
        if constexpr (mode == Rounding::Floor || mode == Rounding::Ceil) return negative == (mode == Rounding::Floor);
        return mode != Rounding::Truncate && mode != Rounding::Odd;
    }
    bool is_finite() const { return exponent <= kBias; }

    bool negative;
    Word exponent;
    Word significand;
};

template <Rounding mode, typename Float>
DAVSIM_LANE uint32_t encode_float(Float x, FloatFormat format) {
    using Word = FloatParts<Float>::Word;
    const FloatParts parts(x);
    const Word exponent_above_min = parts.exponent + format.bias - 1;
    const Word magnitude =
        (std::max<Word>(exponent_above_min, 0) << format.fraction_bits) +
        parts.template round_significand<mode>(format.fraction_bits + std::min<Word>(exponent_above_min, 0));
    const uint32_t overflow_code =
        parts.template rounds_away_from_zero<mode>() || !parts.is_finite() ? format.infinity : format.max_finite;
    const uint32_t code =
        magnitude > static_cast<Word>(format.max_finite) ? overflow_code : static_cast<uint32_t>(magnitude);
    // E4M3 overflows to NaN, which has no sign on the chip (PTO's tests expect this).
    const bool is_nan = __builtin_isnan(x) || (code > format.max_finite && code == format.nan);
    return is_nan ? format.nan : code | (parts.negative ? format.sign : 0);
}

DAVSIM_LANE int32_t get_hifloat_fraction_bits(int32_t exponent) {
    const int32_t abs_exponent = std::abs(exponent);
    return (abs_exponent < 4 ? 1 : 0) + (abs_exponent < 8 ? 1 : 0) + (abs_exponent < 16 ? 1 : 0);
}

/// Hybrid rounding: for magnitudes far from 1, the low bits of the source value serve as the random threshold.
DAVSIM_LANE int32_t round_stochastically(FloatParts<float> parts, int32_t fraction_bits, bool from_half) {
    const int32_t dropped_bits = 23 - std::max(fraction_bits, -2);
    const int32_t remainder = parts.significand >> (dropped_bits - 14) & 0x3fff;
    const int32_t half_lsb = parts.significand >> (13 + std::clamp(-14 - parts.exponent, 0, 11)) & 1;
    const int32_t threshold = from_half ? (2 * half_lsb + 1) << 12 : parts.significand & 0x3fff;
    const int32_t stochastic = (parts.significand >> dropped_bits) + (remainder >= threshold ? 1 : 0);
    return fraction_bits == 3 || fraction_bits < -1 ? parts.round_significand<Rounding::NearestAway>(fraction_bits)
                                                    : stochastic;
}

template <Rounding mode>
DAVSIM_LANE uint32_t encode_hifloat(float x, FloatFormat format, bool from_half) {
    constexpr int32_t kMinExponent = -22;
    const FloatParts parts(x);
    const int32_t kept_bits = get_hifloat_fraction_bits(parts.exponent) + std::min(parts.exponent - kMinExponent, 0);
    const int32_t rounded = mode == Rounding::Hybrid ? round_stochastically(parts, kept_bits, from_half)
                                                     : parts.template round_significand<mode>(kept_bits);
    const float value = static_cast<float>(rounded) * compute_power_of_two(std::min(parts.exponent - kept_bits, 20));

    const FloatParts result(value);
    const int32_t fraction_bits = get_hifloat_fraction_bits(result.exponent);
    const int32_t abs_exponent = std::abs(result.exponent);
    const int32_t hidden_bit = abs_exponent < 2 ? abs_exponent : 1 << (4 - fraction_bits);
    const int32_t prefix = abs_exponent < 2 ? 8 << abs_exponent : (4 - fraction_bits) << 5;
    const int32_t field = result.exponent < 0 ? abs_exponent : abs_exponent - hidden_bit;
    const int32_t normal = prefix | field << fraction_bits | (result.significand & 0x7fffff) >> (23 - fraction_bits);
    const uint32_t finite = result.exponent < -15 ? result.exponent + 23 : normal;
    const uint32_t code = (value > 0x1p15F ? format.infinity : finite) | (parts.negative ? format.sign : 0);
    const uint32_t number = rounded == 0 ? 0 : code;
    return __builtin_isnan(x) ? format.nan : number;
}

}  // namespace davsim::number
