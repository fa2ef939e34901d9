// Short vectors, such as float4 and half2.
#pragma once

#include "intrinsics/simt/atomics.h"

namespace davsim {

// The vendor's vectors are built-in types, so kernels subscript them and assign them through volatile pointers. The
// assignments are templates so that a vector stays a trivially copyable aggregate.
#define DAVSIM_VECTOR_OPERATORS                                                              \
    T& operator[](int index) { return reinterpret_cast<T*>(this)[index]; }                   \
    const T& operator[](int index) const { return reinterpret_cast<const T*>(this)[index]; } \
    template <typename Source, typename = std::enable_if_t<std::is_volatile_v<Source>>>      \
    ShortVector& operator=(Source& source) {                                                 \
        return *this = const_cast<const ShortVector&>(source);                               \
    }                                                                                        \
    template <typename = void>                                                               \
    void operator=(const ShortVector& source) volatile {                                     \
        const_cast<ShortVector&>(*this) = source;                                            \
    }                                                                                        \
    template <typename Source, typename = std::enable_if_t<std::is_volatile_v<Source>>>      \
    void operator=(Source& source) volatile {                                                \
        const_cast<ShortVector&>(*this) = const_cast<const ShortVector&>(source);            \
    }

template <typename T>
struct ShortVector<T, 1> {
    T x;
    DAVSIM_VECTOR_OPERATORS
};
template <typename T>
struct alignas(2 * sizeof(T)) ShortVector<T, 2> {
    T x, y;
    DAVSIM_VECTOR_OPERATORS
};
template <typename T>
struct ShortVector<T, 3> {
    T x, y, z;
    DAVSIM_VECTOR_OPERATORS
};
template <typename T>
struct alignas(4 * sizeof(T)) ShortVector<T, 4> {
    T x, y, z, w;
    DAVSIM_VECTOR_OPERATORS
};
#undef DAVSIM_VECTOR_OPERATORS

/// Applies `function` to each component.
template <typename Function, typename T, int count, typename... Rest>
auto map_components(Function function, ShortVector<T, count> first, Rest... rest) {
    ShortVector<decltype(function(first.x, rest.x...)), count> result{function(first.x, rest.x...)};
    if constexpr (count > 1) result.y = function(first.y, rest.y...);
    if constexpr (count > 2) result.z = function(first.z, rest.z...);
    if constexpr (count > 3) result.w = function(first.w, rest.w...);
    return result;
}

/// Replaces a subnormal `x` by zero of the same sign. Unless `always_flushes`, the build's options can turn that off.
template <bool always_flushes = false, typename T>
T flush_to_zero(T x) {
    const float min_normal = std::is_same_v<T, half> ? 0x1p-14F : 0x1p-126F;
    const bool is_subnormal = x != 0 && __builtin_fabsf(x) < min_normal;
    return is_subnormal && (always_flushes || davsim_flushes_subnormals() != 0) ? x * T(0) : x;
}

/// The operator `/` of SIMT code. The compiler pass gives it the same behavior in user code.
template <bool always_flushes = false, typename T>
T divide(T a, T b) {
    if constexpr (!kIsOneOf<T, half, bfloat16_t, float>) return a / b;
    else return flush_to_zero<always_flushes, T>(flush_to_zero<always_flushes>(a) / flush_to_zero<always_flushes>(b));
}

#define DAVSIM_OPERATOR(op, formula)                                                      \
    template <typename T, int count>                                                      \
    ShortVector<T, count> operator op(ShortVector<T, count> a, ShortVector<T, count> b) { \
        return map_components([](T p, T q) -> T { return formula; }, a, b);               \
    }                                                                                     \
    template <typename T, int count>                                                      \
    ShortVector<T, count> operator op(ShortVector<T, count> a, std::remove_cv_t<T> b) {   \
        return map_components([q = b](T p) -> T { return formula; }, a);                  \
    }                                                                                     \
    template <typename T, int count>                                                      \
    ShortVector<T, count> operator op(std::remove_cv_t<T> a, ShortVector<T, count> b) {   \
        return map_components([p = a](T q) -> T { return formula; }, b);                  \
    }                                                                                     \
    template <typename T, int count, typename Other>                                      \
    ShortVector<T, count>& operator op## = (ShortVector<T, count> & a, Other b) {         \
        return a = a op b;                                                                \
    }
DAVSIM_OPERATOR(+, p + q)
DAVSIM_OPERATOR(-, p - q)
DAVSIM_OPERATOR(*, (p * q))
DAVSIM_OPERATOR(/, divide(p, q))
#undef DAVSIM_OPERATOR

template <typename T, int count>
ShortVector<T, count> operator-(ShortVector<T, count> a) {
    return map_components([](T p) -> T { return -p; }, a);
}

// For the atomics, which update the two components of a pair independently.
template <typename T>
ShortVector<T, 2> max_number(ShortVector<T, 2> a, ShortVector<T, 2> b) {
    return {max_number(a.x, b.x), max_number(a.y, b.y)};
}
template <typename T>
ShortVector<T, 2> min_number(ShortVector<T, 2> a, ShortVector<T, 2> b) {
    return {min_number(a.x, b.x), min_number(a.y, b.y)};
}

}  // namespace davsim

#define DAVSIM_VECTORS(name, T)                \
    using name##1 = davsim::ShortVector<T, 1>; \
    using name##2 = davsim::ShortVector<T, 2>; \
    using name##3 = davsim::ShortVector<T, 3>; \
    using name##4 = davsim::ShortVector<T, 4>
DAVSIM_VECTORS(char, signed char);
DAVSIM_VECTORS(uchar, unsigned char);
DAVSIM_VECTORS(short, short);
DAVSIM_VECTORS(ushort, unsigned short);
DAVSIM_VECTORS(uint, unsigned);
DAVSIM_VECTORS(long, long);
DAVSIM_VECTORS(ulong, unsigned long);
DAVSIM_VECTORS(longlong, long long);
DAVSIM_VECTORS(ulonglong, unsigned long long);
DAVSIM_VECTORS(float, float);
#undef DAVSIM_VECTORS

using int1 = davsim::ShortVector<int, 1>;
using int2 = davsim::ShortVector<int, 2>;
using int3 = davsim::ShortVector<int, 3>;
// Kernels redeclare int4 for 128-bit moves, which is legal only if it is the same type as in the vendor's compiler.
using int4 = int __attribute__((ext_vector_type(4)));

using half2 = davsim::ShortVector<half, 2>;
using bfloat16x2_t = davsim::ShortVector<bfloat16_t, 2>;
using hifloat8x2_t = davsim::ShortVector<hifloat8_t, 2>;
using float8_e4m3x2_t = davsim::ShortVector<fp8_e4m3fn_t, 2>;
using float8_e5m2x2_t = davsim::ShortVector<fp8_e5m2_t, 2>;
using float8_e6m2x2_t = davsim::ShortVector<fp8_e6m2_t, 2>;
using float8_e8m0x2_t = davsim::ShortVector<fp8_e8m0_t, 2>;
