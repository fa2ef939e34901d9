// Mathematical functions of float lanes. They are davsim's own approximations, so their last bits differ from the
// chip's.
#pragma once

#include "adv_api/configs.h"
#include "basic_api/tensor/lanes.h"

namespace davsim::library {

constexpr float kPi = 3.14159265358979f;
constexpr float kLn2 = 0.693147180559945f;
constexpr float kInfinity = __builtin_inff();
constexpr float kNan = __builtin_nanf("");
constexpr uint32_t kSignBit = 0x80000000;
constexpr uint32_t kExponentBits = 0x7f800000;

/// `coefficients` starts with the constant term.
template <size_t count>
Floats evaluate_polynomial(const Floats& x, const float (&coefficients)[count]) {
    Floats sum = coefficients[count - 1];
    for (size_t i = count - 1; i-- > 0;) sum = fma(sum, x, coefficients[i]);
    return sum;
}

/// `value`, negated where `sign` is negative.
inline Floats multiply_by_sign(const Floats& value, const Floats& sign) {
    return (value.as<uint32_t>() ^ (sign.as<uint32_t>() & kSignBit)).as<float>();
}

inline Floats divide_keeping_subnormals(const Floats& a, const Floats& b) {
    return apply_opcode<Floats>(Opcode::Div, a, b, Operation::kKeepSubnormals);
}

/// An extended-precision number, represented as `high + low`.
struct DoubleFloat {
    Floats high, low;
};

inline DoubleFloat compute_two_sum(const Floats& a, const Floats& b) {
    Floats sum = a + b;
    const Floats part = sum - a;
    Floats error = (a - (sum - part)) + (b - part);
    return {std::move(sum), std::move(error)};
}

inline DoubleFloat compute_two_product(const Floats& a, const Floats& b) {
    Floats product = a * b;
    Floats error = fma(a, b, -product);
    return {std::move(product), std::move(error)};
}

/// x = mantissa * 2^exponent, with the mantissa in [1, 2). x is positive and finite.
struct MantissaExponent {
    explicit MantissaExponent(const Floats& x) {
        const Mask subnormal = x < 0x1p-126f;
        const Floats normal = select(subnormal, x * 0x1p24f, x);
        mantissa = ((normal.as<uint32_t>() & 0x7fffff) | 0x3f800000).as<float>();
        exponent = convert_lanes<float>(normal.as<int32_t>() >> 23) - select(subnormal, 151, 127);
    }
    Floats mantissa, exponent;
};

/// An angle of `quadrant * pi / 2 + remainder`, where `remainder` is within pi / 4 of zero.
struct ReducedAngle {
    Ints quadrant;
    Floats remainder;

    /// Accurate for `x` up to about 100,000 radians.
    static ReducedAngle reduce_cody_waite(const Floats& x) {
        const Floats quadrant = round(x * (2 / kPi));
        Floats remainder = fma(quadrant, -0x1.921fb6p0f, x);
        remainder = fma(quadrant, 0x1.777a5cp-25f, std::move(remainder));
        return {convert_lanes<int32_t>(quadrant), fma(quadrant, 0x1.ee59dap-50f, std::move(remainder))};
    }

    /// Accurate for any `x`: multiplies by 192 bits of 2/pi, and reduces each exact partial product modulo 4.
    static ReducedAngle reduce_payne_hanek(const Floats& x) {
        constexpr uint32_t kDigits[] = {0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041};
        Floats scaled = x, high = 0, low = 0;
        const auto accumulate_term = [&](const Floats& term) {
            DoubleFloat sum = compute_two_sum(high, term - round(term * 0.25f) * 4);
            high = std::move(sum.high);
            low = low + sum.low;
        };
        for (const uint32_t digit : kDigits) {
            const DoubleFloat product = compute_two_product(scaled, digit * 0x1p-24f);
            accumulate_term(product.high);
            accumulate_term(product.low);
            scaled = scaled * 0x1p-24f;
        }
        const Floats quadrant = round(high);
        return {convert_lanes<int32_t>(quadrant), select(abs(x) < 0.5f, x, ((high - quadrant) + low) * (kPi / 2))};
    }

    Floats sin(int32_t quadrant_offset = 0) const {
        const Floats square = remainder * remainder;
        const Floats sine =
            remainder * evaluate_polynomial(square, {1, -1.f / 6, 1.f / 120, -1.f / 5040, 1.f / 362880});
        const Floats cosine =
            evaluate_polynomial(square, {1, -0.5f, 1.f / 24, -1.f / 720, 1.f / 40320, -1.f / 3628800});
        const Ints shifted_quadrant = quadrant + quadrant_offset;
        return multiply_by_sign(select((shifted_quadrant & 1) == 0, sine, cosine),
                                (shifted_quadrant << 30).as<float>());
    }
    Floats cos() const { return sin(1); }
    Floats tan() const { return sin() / cos(); }
};

inline Floats atan(const Floats& x) {
    const Floats magnitude = abs(x);
    const Mask large = magnitude > 2.4142135f, medium = magnitude > 0.41421356f;
    const Floats t = select(large, -1, select(medium, magnitude - 1, magnitude)) /
                     select(large, magnitude, select(medium, magnitude + 1, 1));
    const Floats series =
        evaluate_polynomial(t * t, {1, -1.f / 3, 1.f / 5, -1.f / 7, 1.f / 9, -1.f / 11, 1.f / 13, -1.f / 15, 1.f / 17});
    return multiply_by_sign(fma(t, series, select(large, kPi / 2, select(medium, kPi / 4, 0))), x);
}

inline Floats asin(const Floats& x) { return atan(x / sqrt(fma(x, -x, 1))); }
inline Floats acos(const Floats& x) { return atan(sqrt((Floats(1) - x) / (x + 1))) * 2; }

inline Floats log1p(const Floats& x) {
    const Floats sum = x + 1;
    return select((sum == 1) | (sum == kInfinity), x, ln(sum) * (x / (sum - 1)));
}

/// Returns e^|x| / 2, without overflowing where only e^|x| would.
inline Floats compute_half_exp(const Floats& x) {
    const Floats root = exp(abs(x) * 0.5f);
    return root * 0.5f * root;
}

inline Floats cosh(const Floats& x) {
    const Floats large = compute_half_exp(x);
    return large + Floats(0.25f) / large;
}

inline Floats sinh(const Floats& x) {
    const Floats large = compute_half_exp(x);
    return select(abs(x) < 1,
                  x * evaluate_polynomial(x * x, {1, 1.f / 6, 1.f / 120, 1.f / 5040, 1.f / 362880, 1.f / 39916800}),
                  multiply_by_sign(large - Floats(0.25f) / large, x));
}

inline Floats tanh(const Floats& x) {
    return select(abs(x) < 0.3f,
                  x * evaluate_polynomial(x * x, {1, -1.f / 3, 2.f / 15, -17.f / 315, 62.f / 2835, -1382.f / 155925}),
                  multiply_by_sign(Floats(1) - Floats(2) / (exp(abs(x) * 2) + 1), x));
}

inline Floats asinh(const Floats& x) {
    const Floats magnitude = abs(x);
    return multiply_by_sign(
        select(magnitude > 1e6f, ln(magnitude) + kLn2, log1p(magnitude + x * x / (sqrt(fma(x, x, 1)) + 1))), x);
}

inline Floats acosh(const Floats& x) {
    const Floats excess = x - 1;
    return select(x < 1, kNan, select(x > 1e6f, ln(x) + kLn2, log1p(excess + sqrt(excess * (x + 1)))));
}

inline Floats atanh(const Floats& x) {
    const Floats magnitude = abs(x);
    return multiply_by_sign(log1p(magnitude * 2 / (Floats(1) - magnitude)) * 0.5f, x);
}

/// erfc(|x|). The polynomial is a least-squares fit of (1 + 2x) e^(x^2) erfc(x) in (x - 2) / (x + 2).
inline Floats compute_erfc_of_abs(const Floats& x) {
    const Floats magnitude = select(abs(x) > 11, 11, abs(x));
    const DoubleFloat square = compute_two_product(magnitude, magnitude);
    const Floats fit =
        evaluate_polynomial((magnitude - 2) / (magnitude + 2),
                            {1.2769784f, -0.092763882f, -0.166031597f, 0.164052556f, -0.0542025141f, -0.00803838191f,
                             0.00863048763f, 0.00125092988f, -0.00125179431f, -0.000338635366f, 3.96210965e-05f});
    return fit / fma(magnitude, 2, 1) * (Floats(1) - square.low) * exp(-square.high);
}

inline Floats erfc(const Floats& x) {
    const Floats tail = compute_erfc_of_abs(x);
    return select(x < 0, Floats(2) - tail, tail);
}

inline Floats erf(const Floats& x) {
    const Floats series =
        evaluate_polynomial(x * x, {1, -1.f / 3, 1.f / 10, -1.f / 42, 1.f / 216, -1.f / 1320, 1.f / 9360});
    return select(abs(x) < 0.5f, x * 1.12837917f * series, multiply_by_sign(Floats(1) - compute_erfc_of_abs(x), x));
}

/// Returns the angle pi * x, modulo pi.
inline ReducedAngle reduce_pi_multiple(const Floats& x) {
    return ReducedAngle::reduce_cody_waite((x - round(x)) * kPi);
}

/// A small `x` is first shifted by recurrence into the range of Stirling's series. A negative `x` uses the reflection
/// formula.
inline Floats lgamma(const Floats& x) {
    const Floats magnitude = abs(x);
    Floats z = magnitude, product = 1;
    for (int i = 0; i < 4; ++i) {
        const Mask small = z < 4;
        product = select(small, product * z, product);
        z = select(small, z + 1, z);
    }
    const Floats inverse = reciprocal(z);
    const Floats stirling =
        fma(z - 0.5f, ln(z) - 1, 0.418938533f) - ln(product) +
        inverse * evaluate_polynomial(inverse * inverse, {1.f / 12, -1.f / 360, 1.f / 1260, -1.f / 1680});
    const Floats reflected = ln(Floats(kPi) / abs(reduce_pi_multiple(x).sin())) - ln(magnitude) - stirling;
    return select(
        (x == 1) | (x == 2), 0,
        select((magnitude == kInfinity) | ((x <= 0) & (x == round(x))), kInfinity, select(x < 0, reflected, stirling)));
}

inline Floats digamma(const Floats& x) {
    Floats z = select(x < 0, Floats(1) - x, x), sum = 0;
    for (int i = 0; i < 5; ++i) {
        const Mask small = z < 5;
        sum = select(small, sum + reciprocal(z), sum);
        z = select(small, z + 1, z);
    }
    const Floats inverse = reciprocal(z), square = inverse * inverse;
    const Floats value =
        ln(z) - inverse * 0.5f - square * evaluate_polynomial(square, {1.f / 12, -1.f / 120, 1.f / 252}) - sum;
    return select(x < 0, select(x == round(x), kNan, value - Floats(kPi) / reduce_pi_multiple(x).tan()), value);
}

inline Floats hypot(const Floats& x, const Floats& y) {
    const Floats large = max(abs(x), abs(y));
    const Floats ratio = select(large == 0, 0, divide_keeping_subnormals(min(abs(x), abs(y)), large));
    return select((abs(x) == kInfinity) | (abs(y) == kInfinity), kInfinity, large * sqrt(fma(ratio, ratio, 1)));
}

/// ln x = e ln 2 + 2 atanh((m - 1) / (m + 1)), for positive and finite x.
inline DoubleFloat compute_precise_ln(const Floats& x) {
    const MantissaExponent parts(x);
    const Mask upper = parts.mantissa > 1.41421356f;
    const Floats m = select(upper, parts.mantissa * 0.5f, parts.mantissa);
    const Floats e = select(upper, parts.exponent + 1, parts.exponent);
    const DoubleFloat divisor = compute_two_sum(m, 1);
    const Floats s = (m - 1) / divisor.high;
    const Floats s_low = fma(-s, divisor.low, fma(-s, divisor.high, m - 1)) / divisor.high;
    const Floats remainder = s * s * s * evaluate_polynomial(s * s, {2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9, 2.f / 11});
    const DoubleFloat leading = compute_two_sum(e * 0x1.62ep-1f, s * 2);
    return compute_two_sum(leading.high, leading.low + fma(e, 0x1.0bfbe8p-15f, fma(s_low, 2, remainder)));
}

inline Floats pow(const Floats& x, const Floats& y) {
    const Floats magnitude = abs(x);
    const DoubleFloat logarithm = compute_precise_ln(magnitude);
    const DoubleFloat product = compute_two_product(y, logarithm.high);
    const Floats approximate_exponent = y * ln(magnitude);
    Floats value = select(abs(approximate_exponent) < 110, exp(product.high) * (fma(y, logarithm.low, product.low) + 1),
                          exp(approximate_exponent));
    value = select((y == 0) | (x == 1) | ((x == -1) & (y == y)), 1, value);
    const Mask odd = abs(y - round(y * 0.5f) * 2) == 1;
    return select((x < 0) & (x > -kInfinity) & (y != round(y)), kNan, select(odd, multiply_by_sign(value, x), value));
}

/// Exponentiation by squaring. A negative `exponent` gives the truncated reciprocal.
template <typename T>
Lanes<T> compute_integer_power(Lanes<T> base, const Lanes<T>& exponent) {
    const Lanes<T> unit_power = select<T>((exponent & 1) == 0, 1, base);
    const Mask is_unit = (base == 1) | (base == -1);
    Lanes<T> result = 1;
    for (uint32_t bit = 0; bit < 8 * sizeof(T); ++bit, base = base * base)
        result = select<T>((exponent & (uint64_t{1} << bit)) == 0, result, result * base);
    return select<T>(exponent < 0, select<T>(is_unit, unit_power, 0), result);
}

/// FmodAlgo::NORMAL. It rounds the quotient once, so it is inexact where that is large or just below an integer.
inline Floats compute_single_step_fmod(const Floats& x, const Floats& y) {
    const Mask keeps_dividend = ((abs(y) == kInfinity) & (abs(x) != kInfinity)) | ((x == 0) & (abs(y) > 0));
    return select(keeps_dividend, x, fma(-round(x / y, Rounding::Truncate), y, x));
}

/// The result is exact: each iteration removes at least 21 bits of the quotient, by dividing by a power-of-two multiple
/// of `y`.
inline Floats compute_exact_fmod(const Floats& x, const Floats& y, uint32_t iteration_count) {
    // With fewer iterations the vendor's result is inexact for large quotients.
    if (iteration_count != AscendC::FMOD_ITERATION_NUM_MAX)
        davsim_abort_unsupported("Fmod with an iterationNum other than FMOD_ITERATION_NUM_MAX");
    constexpr uint32_t kIterationCount = 14;
    const Floats divisor = abs(y);
    const Floats step = MantissaExponent(divisor).mantissa * 0x1p-22f;
    Floats remainder = abs(x);
    for (uint32_t i = 0; i < kIterationCount; ++i) {
        const Floats multiple = max((remainder.as<uint32_t>() & kExponentBits).as<float>() * step, divisor);
        remainder =
            fma(-round(divide_keeping_subnormals(remainder, multiple), Rounding::Truncate), multiple, remainder);
        remainder = select(remainder < 0, remainder + multiple, remainder);
    }
    return select(abs(x) < divisor, x, select(divisor == 0, kNan, multiply_by_sign(remainder, x)));
}

inline Floats sigmoid(const Floats& x) { return reciprocal(exp(-x) + 1); }
inline Floats swish(const Floats& x, float beta) { return x / (exp(x * -beta) + 1); }

/// The tanh approximation of GELU.
inline Floats gelu(const Floats& x) { return x / (exp(fma(x * x * x, 0.044715f, x) * -1.59576912f) + 1); }

/// GELU with the vendor's quadratic approximation of the normal CDF.
inline Floats compute_parabolic_gelu(const Floats& x) {
    const Floats distance = min(abs(x * 0.7071f), 1.769f) - 1.769f;
    return x * (multiply_by_sign(fma(distance * distance, -0.1444f, 0.5f), x) + 0.5f);
}

}  // namespace davsim::library
