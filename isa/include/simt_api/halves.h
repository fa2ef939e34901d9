// The SIMT library for half and bfloat16, single and in pairs.
#pragma once

#include "simt_api/casts.h"

namespace davsim {

template <typename T>
using HalfPair = ShortVector<T, 2>;

}  // namespace davsim

#define DAVSIM_HALVES(single, pair, formula)          \
    template <typename T>                             \
    davsim::EnableIfHalf<T> single(T x) {             \
        return static_cast<T>(formula);               \
    }                                                 \
    template <typename T>                             \
    davsim::HalfPair<T> pair(davsim::HalfPair<T> x) { \
        return {single(x.x), single(x.y)};            \
    }
DAVSIM_HALVES(hsin, h2sin, sinf(x))
DAVSIM_HALVES(hcos, h2cos, cosf(x))
DAVSIM_HALVES(htanh, h2tanh, tanhf(x))
DAVSIM_HALVES(hexp, h2exp, __expf(x))
DAVSIM_HALVES(hexp2, h2exp2, exp2f(x))
DAVSIM_HALVES(hexp10, h2exp10, exp10f(x))
DAVSIM_HALVES(hlog, h2log, __logf(x))
DAVSIM_HALVES(hlog2, h2log2, log2f(x))
DAVSIM_HALVES(hlog10, h2log10, log10f(x))
DAVSIM_HALVES(hsqrt, h2sqrt, __sqrtf(x))
DAVSIM_HALVES(hrsqrt, h2rsqrt, rsqrtf(x))
DAVSIM_HALVES(hrcp, h2rcp, davsim::divide(T(1), x))
DAVSIM_HALVES(hfloor, h2floor, __floorf(x))
DAVSIM_HALVES(hceil, h2ceil, __ceilf(x))
DAVSIM_HALVES(hrint, h2rint, __rintf(x))
DAVSIM_HALVES(htrunc, h2trunc, truncf(x))
#undef DAVSIM_HALVES

template <typename T>
davsim::EnableIfHalf<T> __habs(T x) {
    return __fabsf(x);
}
template <typename T>
T __hfma(T x, davsim::EnableIfHalf<T> y, davsim::EnableIfHalf<T> z) {
    return __fma(x, y, z);
}
template <typename T>
T __hmax(T x, davsim::EnableIfHalf<T> y) {
    return __max(x, y);
}
template <typename T>
T __hmin(T x, davsim::EnableIfHalf<T> y) {
    return __min(x, y);
}
inline bool __hisnan(float x) { return __isnan(x); }
inline bool __hisinf(float x) { return __isinf(x); }

#define DAVSIM_PAIRS(T, Pair, name)                                                                   \
    inline T __ushort_as_##name(unsigned short x) { return __builtin_bit_cast(T, x); }                \
    inline T __short_as_##name(short x) { return __builtin_bit_cast(T, x); }                          \
    inline unsigned short __##name##_as_ushort(T x) { return __builtin_bit_cast(unsigned short, x); } \
    inline short __##name##_as_short(T x) { return __builtin_bit_cast(short, x); }                    \
    inline T __low2##name(Pair x) { return x.x; }                                                     \
    inline T __high2##name(Pair x) { return x.y; }                                                    \
    inline float __low2float(Pair x) { return x.x; }                                                  \
    inline float __high2float(Pair x) { return x.y; }                                                 \
    inline Pair __low2##name##2(Pair x) { return {x.x, x.x}; }                                        \
    inline Pair __high2##name##2(Pair x) { return {x.y, x.y}; }                                       \
    inline Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }                                      \
    inline Pair __lows2##name##2(Pair x, Pair y) { return {x.x, y.x}; }                               \
    inline Pair __highs2##name##2(Pair x, Pair y) { return {x.y, y.y}; }                              \
    inline Pair __halves2##name##2(T x, T y) { return {x, y}; }                                       \
    inline Pair __##name##2##name##2(T x) { return {x, x}; }                                          \
    inline Pair __floats2##name##2_rn(float x, float y) { return __float22##name##2_rn({x, y}); }     \
    inline Pair __float2##name##2_rn(float x) { return __float22##name##2_rn({x, x}); }
DAVSIM_PAIRS(half, half2, half)
DAVSIM_PAIRS(bfloat16_t, bfloat16x2_t, bfloat16)
#undef DAVSIM_PAIRS
inline float2 __bfloat1622float2(bfloat16x2_t x) { return {x.x, x.y}; }

#define ASCRT_INF_FP16 half(ASCRT_INF_F)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7fff)
#define ASCRT_MAX_NORMAL_FP16 half(65504.0F)
#define ASCRT_MIN_DENORM_FP16 half(0x1p-24F)
#define ASCRT_NEG_ZERO_FP16 half(-0.0F)
#define ASCRT_ZERO_FP16 half(0.0F)
#define ASCRT_ONE_FP16 half(1.0F)
#define ASCRT_INF_BF16 bfloat16_t(ASCRT_INF_F)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define ASCRT_MAX_NORMAL_BF16 bfloat16_t(0x1.fep127F)
#define ASCRT_MIN_DENORM_BF16 bfloat16_t(0x1p-133F)
#define ASCRT_NEG_ZERO_BF16 bfloat16_t(-0.0F)
#define ASCRT_ZERO_BF16 bfloat16_t(0.0F)
#define ASCRT_ONE_BF16 bfloat16_t(1.0F)
