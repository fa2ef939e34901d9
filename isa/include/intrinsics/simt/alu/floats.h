// The floating-point built-ins of SIMT threads. The compiler pass redirects the C library's math functions to davsim
// (davsim/math_functions.def).
#pragma once

#include <math.h>

#include "intrinsics/simt/alu/vectors.h"

namespace davsim {

template <typename T>
using EnableIfHalf = std::enable_if_t<kIsOneOf<T, half, bfloat16_t>, T>;
template <typename T, typename Result = T>
using EnableIfReal = std::enable_if_t<kIsOneOf<T, half, bfloat16_t, float>, Result>;

}  // namespace davsim

// The C library declares the float forms for its own use, which fixes their linkage and exception specification.
#define DAVSIM_FLOAT_BUILTIN(name, formula)                                   \
    template <typename T>                                                     \
    davsim::EnableIfReal<T> name(T x) {                                       \
        using davsim::flush_to_zero;                                          \
        return static_cast<T>(formula);                                       \
    }                                                                         \
    extern "C" inline float name(float x) noexcept { return name<float>(x); } \
    template <typename T>                                                     \
    davsim::ShortVector<T, 2> name(davsim::ShortVector<T, 2> x) {             \
        return {name(x.x), name(x.y)};                                        \
    }
DAVSIM_FLOAT_BUILTIN(__fabsf, fabsf(x))
DAVSIM_FLOAT_BUILTIN(__floorf, floorf(x))
DAVSIM_FLOAT_BUILTIN(__ceilf, ceilf(x))
DAVSIM_FLOAT_BUILTIN(__rintf, rintf(x))
DAVSIM_FLOAT_BUILTIN(__roundf, roundf(x))
DAVSIM_FLOAT_BUILTIN(__sqrtf, sqrtf(sizeof(T) == 2 ? flush_to_zero(x) : x))
DAVSIM_FLOAT_BUILTIN(__expf, sizeof(T) == 2 ? flush_to_zero(T(expf(x))) : expf(x))
DAVSIM_FLOAT_BUILTIN(__logf, logf(x))
#undef DAVSIM_FLOAT_BUILTIN

template <typename T>
davsim::ShortVector<T, 2> __exp(davsim::ShortVector<T, 2> x) {
    return __expf(x);
}
template <typename T>
davsim::ShortVector<T, 2> __log(davsim::ShortVector<T, 2> x) {
    return __logf(x);
}

extern "C" inline float __powf(float x, float y) noexcept {
    using davsim::flush_to_zero;
    return flush_to_zero(powf(flush_to_zero(x), flush_to_zero(y)));
}
extern "C" inline float __fmaxf(float x, float y) noexcept { return davsim::max_number(x, y); }
extern "C" inline float __fminf(float x, float y) noexcept { return davsim::min_number(x, y); }
static inline float __fdividef(float x, float y) { return davsim::divide<true>(x, y); }
static inline float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

/// The type of `x` decides, and the other operands convert to it.
template <typename T>
davsim::EnableIfReal<T> __fma(T x, davsim::EnableIfReal<T> y, davsim::EnableIfReal<T> z) {
    if constexpr (std::is_same_v<T, float>) return fmaf(x, y, z);
    else return static_cast<T>(double(x) * double(y) + double(z));
}
template <typename T>
davsim::EnableIfReal<T> __max(T x, T y) {
    return davsim::max_number(x, y);
}
template <typename T>
davsim::EnableIfReal<T> __min(T x, T y) {
    return davsim::min_number(x, y);
}

template <typename T>
davsim::EnableIfReal<T, bool> __isnan(T x) {
    return __builtin_isnan(float(x));
}
template <typename T>
davsim::EnableIfReal<T, bool> __isinf(T x) {
    return __builtin_isinf(float(x));
}
template <typename T>
davsim::EnableIfReal<T, bool> __isfinite(T x) {
    return __builtin_isfinite(float(x));
}
inline int signbitf(float x) { return __builtin_signbitf(x); }
