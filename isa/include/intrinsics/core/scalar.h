// The scalar unit's bit operations and conversions. Its atomics, min and max are those of SIMT threads.
#pragma once

#include "davsim/language.h"

namespace davsim {

/// Converts a whole number with saturation. NaN gives 0.
inline int32_t saturate_to_int32(float value) {
    if (value != value) return 0;
    return value >= 0x1p31f ? INT32_MAX : value <= -0x1p31f ? INT32_MIN : static_cast<int32_t>(value);
}

}  // namespace davsim

constexpr uint64_t sbitset0(uint64_t x, int64_t idx) { return x & ~(1ULL << (idx & 63)); }
constexpr uint64_t sbitset1(uint64_t x, int64_t idx) { return x | 1ULL << (idx & 63); }
inline int64_t bcnt0(uint64_t x) { return __builtin_popcountll(~x); }
inline int64_t bcnt1(uint64_t x) { return __builtin_popcountll(x); }
inline int64_t clz(uint64_t x) { return __builtin_clzg(x, 64); }

/// The position of the lowest 0 bit, or -1.
inline int64_t sff0(uint64_t x) { return __builtin_ffsll(~x) - 1; }
/// The position of the lowest 1 bit, or -1.
inline int64_t sff1(uint64_t x) { return __builtin_ffsll(x) - 1; }
/// The number of bits after the sign bit that equal it, or -1 if all do.
inline int64_t sflbits(int64_t x) { return x == 0 || x == -1 ? -1 : __builtin_clrsbll(x); }

constexpr int32_t get_repeat_ceiling(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

// The suffix is the rounding mode: nearest with ties away from zero, ceiling, floor, nearest even, or odd.
inline int32_t conv_f322s32a(float x) { return davsim::saturate_to_int32(__builtin_roundf(x)); }
inline int32_t conv_f322s32c(float x) { return davsim::saturate_to_int32(__builtin_ceilf(x)); }
inline int32_t conv_f322s32f(float x) { return davsim::saturate_to_int32(__builtin_floorf(x)); }
inline int32_t conv_f322s32r(float x) { return davsim::saturate_to_int32(__builtin_rintf(x)); }
inline half conv_f322f16o(float x) {
    const auto nearest = static_cast<half>(x);
    const auto bits = __builtin_bit_cast(uint16_t, nearest);
    if (nearest == x || x != x || bits % 2 == 1) return nearest;
    return __builtin_bit_cast(half,
                              static_cast<uint16_t>(bits + (__builtin_fabsf(nearest) < __builtin_fabsf(x) ? 1 : -1)));
}
