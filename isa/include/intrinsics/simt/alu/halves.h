// The built-ins for half and bfloat16, single and in pairs.
#pragma once

#include "intrinsics/simt/alu/floats.h"

#define DAVSIM_COMPARISON(T, Pair, name, formula)                                                            \
    static inline bool __h##name(T x, T y) { return formula; }                                               \
    static inline bool __hb##name##x2(Pair x, Pair y) { return __h##name(x.x, y.x) && __h##name(x.y, y.y); } \
    static inline Pair __h##name##x2(Pair x, Pair y) {                                                       \
        return {T(__h##name(x.x, y.x) ? 1.0F : 0.0F), T(__h##name(x.y, y.y) ? 1.0F : 0.0F)};                 \
    }                                                                                                        \
    static inline unsigned __h##name##x2_mask(Pair x, Pair y) {                                              \
        return (__h##name(x.x, y.x) ? 0xffffU : 0) | (__h##name(x.y, y.y) ? 0xffff0000U : 0);                \
    }
#define DAVSIM_BINARY(T, Pair, single, pair, formula)    \
    static inline T single(T x, T y) { return formula; } \
    static inline Pair pair(Pair x, Pair y) { return {single(x.x, y.x), single(x.y, y.y)}; }
#define DAVSIM_HALF_BUILTINS(T, Pair)                                                                            \
    DAVSIM_COMPARISON(T, Pair, eq, x == y)                                                                       \
    DAVSIM_COMPARISON(T, Pair, ne, __builtin_islessgreater(x, y))                                                \
    DAVSIM_COMPARISON(T, Pair, le, x <= y)                                                                       \
    DAVSIM_COMPARISON(T, Pair, ge, x >= y)                                                                       \
    DAVSIM_COMPARISON(T, Pair, lt, x < y)                                                                        \
    DAVSIM_COMPARISON(T, Pair, gt, x > y)                                                                        \
    DAVSIM_COMPARISON(T, Pair, equ, !__builtin_islessgreater(x, y))                                              \
    DAVSIM_COMPARISON(T, Pair, neu, x != y)                                                                      \
    DAVSIM_COMPARISON(T, Pair, leu, !(x > y))                                                                    \
    DAVSIM_COMPARISON(T, Pair, geu, !(x < y))                                                                    \
    DAVSIM_COMPARISON(T, Pair, ltu, !(x >= y))                                                                   \
    DAVSIM_COMPARISON(T, Pair, gtu, !(x <= y))                                                                   \
    DAVSIM_BINARY(T, Pair, __hadd, __haddx2, x + y)                                                              \
    DAVSIM_BINARY(T, Pair, __hsub, __hsubx2, x - y)                                                              \
    DAVSIM_BINARY(T, Pair, __hmul, __hmulx2, (x * y))                                                            \
    DAVSIM_BINARY(T, Pair, __hdiv, __hdivx2, davsim::divide(x, y))                                               \
    DAVSIM_BINARY(T, Pair, __hmax_nan, __hmaxx2_nan, x != x || y != y ? x + y : __max(x, y))                     \
    DAVSIM_BINARY(T, Pair, __hmin_nan, __hminx2_nan, x != x || y != y ? x + y : __min(x, y))                     \
    static inline T __hneg(T x) { return -x; }                                                                   \
    static inline T __hfma_relu(T x, T y, T z) { return __hmax_nan(__fma(x, y, z), T(0)); }                      \
    static inline Pair __hnegx2(Pair x) { return {__hneg(x.x), __hneg(x.y)}; }                                   \
    static inline Pair __habsx2(Pair x) { return __fabsf(x); }                                                   \
    static inline Pair __isnanx2(Pair x) { return __hneux2(x, x); }                                              \
    static inline Pair __hmaxx2(Pair x, Pair y) { return {__max(x.x, y.x), __max(x.y, y.y)}; }                   \
    static inline Pair __hminx2(Pair x, Pair y) { return {__min(x.x, y.x), __min(x.y, y.y)}; }                   \
    static inline Pair __hfmax2(Pair x, Pair y, Pair z) { return {__fma(x.x, y.x, z.x), __fma(x.y, y.y, z.y)}; } \
    static inline Pair __hfmax2_relu(Pair x, Pair y, Pair z) { return __hmaxx2_nan(__hfmax2(x, y, z), Pair{}); } \
    static inline Pair __hcmadd(Pair x, Pair y, Pair z) {                                                        \
        return {__fma(T(-x.y), y.y, __fma(x.x, y.x, z.x)), __fma(x.y, y.x, __fma(x.x, y.y, z.y))};               \
    }
DAVSIM_HALF_BUILTINS(half, half2)
DAVSIM_HALF_BUILTINS(bfloat16_t, bfloat16x2_t)
#undef DAVSIM_HALF_BUILTINS
#undef DAVSIM_BINARY
#undef DAVSIM_COMPARISON
