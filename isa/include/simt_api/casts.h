// The casts of the SIMT library.
#pragma once

#include "simt_api/floats.h"
#include "simt_api/vectors.h"

namespace davsim {

/// No instruction converts a 64-bit integer to 16 bits, so the vendor's library rounds twice. From unsigned long long
/// to bfloat16, its first rounding ignores `mode`.
template <typename To, Rounding mode, typename From>
To cast_in_steps(From x, bool saturate) {
    if constexpr (std::is_integral_v<From> && sizeof(From) == 8 && sizeof(To) == 2) {
        constexpr bool kIgnoresMode = std::is_unsigned_v<From> && std::is_same_v<To, bfloat16_t>;
        return simt_cast<To, mode>(convert_scalar<float>(x, kIgnoresMode ? Rounding::NearestEven : mode, false),
                                   saturate);
    } else {
        return simt_cast<To, mode>(x, saturate);
    }
}

}  // namespace davsim

// Each cast is a template, so that only the casts that a kernel uses cost compile time.
#define DAVSIM_CAST_AS(name, To, From, mode, saturate)                             \
    template <typename Result = To>                                                \
    Result name(From x) {                                                          \
        return davsim::cast_in_steps<Result, davsim::Rounding::mode>(x, saturate); \
    }
#define DAVSIM_ROUNDINGS(name, To, From, tail, saturate)              \
    DAVSIM_CAST_AS(name##_rn##tail, To, From, NearestEven, saturate)  \
    DAVSIM_CAST_AS(name##_rna##tail, To, From, NearestAway, saturate) \
    DAVSIM_CAST_AS(name##_rz##tail, To, From, Truncate, saturate)     \
    DAVSIM_CAST_AS(name##_rd##tail, To, From, Floor, saturate)        \
    DAVSIM_CAST_AS(name##_ru##tail, To, From, Ceil, saturate)
#define DAVSIM_CASTS(name, To, From) DAVSIM_ROUNDINGS(name, To, From, , false)
#define DAVSIM_NARROWING_CASTS(name, To, From) DAVSIM_CASTS(name, To, From) DAVSIM_ROUNDINGS(name, To, From, _sat, true)
#define DAVSIM_REAL_CASTS(name, T)                      \
    DAVSIM_CASTS(__##name##2##name, T, T)               \
    DAVSIM_CASTS(__##name##2int, int, T)                \
    DAVSIM_CASTS(__##name##2uint, unsigned, T)          \
    DAVSIM_CASTS(__##name##2ll, long long, T)           \
    DAVSIM_CASTS(__##name##2ull, unsigned long long, T) \
    DAVSIM_NARROWING_CASTS(__int2##name, T, int)        \
    DAVSIM_NARROWING_CASTS(__uint2##name, T, unsigned)  \
    DAVSIM_CASTS(__ll2##name, T, long long)             \
    DAVSIM_CASTS(__ull2##name, T, unsigned long long)
#define DAVSIM_SHORT_CASTS(name, T)                                     \
    DAVSIM_CASTS(__##name##2short, short, T)                            \
    DAVSIM_CASTS(__##name##2ushort, unsigned short, T)                  \
    DAVSIM_CASTS(__short2##name, T, short)                              \
    DAVSIM_CASTS(__ushort2##name, T, unsigned short)                    \
    DAVSIM_CAST_AS(__##name##2char_rz, signed char, T, Truncate, false) \
    DAVSIM_CAST_AS(__##name##2uchar_rz, unsigned char, T, Truncate, false)
#define DAVSIM_SATURATING_CAST(name, To, From, mode) \
    DAVSIM_CAST_AS(name, To, From, mode, false) DAVSIM_CAST_AS(name##_sat, To, From, mode, true)

DAVSIM_REAL_CASTS(float, float)
DAVSIM_REAL_CASTS(half, half)
DAVSIM_REAL_CASTS(bfloat16, bfloat16_t)
DAVSIM_SHORT_CASTS(half, half)
DAVSIM_SHORT_CASTS(bfloat16, bfloat16_t)
DAVSIM_NARROWING_CASTS(__float2half, half, float)
// The built-in __float22half2_rz takes precedence over the template of that name.
DAVSIM_NARROWING_CASTS(__float22half2, half2, float2)
DAVSIM_NARROWING_CASTS(__float2bfloat16, bfloat16_t, float)
DAVSIM_NARROWING_CASTS(__float22bfloat162, bfloat16x2_t, float2)
DAVSIM_NARROWING_CASTS(__bfloat162half, half, bfloat16_t)
DAVSIM_CASTS(__half2bfloat16, bfloat16_t, half)
DAVSIM_SATURATING_CAST(__float2half_ro, half, float, Odd)
DAVSIM_SATURATING_CAST(__float22half2_ro, half2, float2, Odd)
DAVSIM_SATURATING_CAST(__float22hif82_rna, hifloat8x2_t, float2, NearestAway)
DAVSIM_SATURATING_CAST(__float22hif82_rh, hifloat8x2_t, float2, Hybrid)
DAVSIM_SATURATING_CAST(__half22hif82_rna, hifloat8x2_t, half2, NearestAway)
DAVSIM_SATURATING_CAST(__half22hif82_rh, hifloat8x2_t, half2, Hybrid)
DAVSIM_CAST_AS(__float2half, half, float, NearestEven, false)
DAVSIM_CAST_AS(__float2bfloat16, bfloat16_t, float, NearestEven, false)
DAVSIM_CAST_AS(__hif822float2, float2, hifloat8x2_t, NearestEven, false)
DAVSIM_CAST_AS(__hif822half2, half2, hifloat8x2_t, NearestEven, false)
DAVSIM_CAST_AS(__e4m3x22float2, float2, float8_e4m3x2_t, NearestEven, false)
DAVSIM_CAST_AS(__e5m2x22float2, float2, float8_e5m2x2_t, NearestEven, false)
#undef DAVSIM_SATURATING_CAST
#undef DAVSIM_SHORT_CASTS
#undef DAVSIM_REAL_CASTS
#undef DAVSIM_NARROWING_CASTS
#undef DAVSIM_CASTS
#undef DAVSIM_ROUNDINGS
#undef DAVSIM_CAST_AS

inline float __half2float(half x) { return x; }
inline float __bfloat162float(bfloat16_t x) { return x; }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8_storage_t = unsigned char;
using __asc_fp8x2_storage_t = unsigned short;

inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate,
                                                       __asc_fp8_interpretation_t format) {
    using namespace davsim;
    return format == __ASC_E4M3 ? get_bits(simt_cast<float8_e4m3x2_t, Rounding::NearestEven>(x, saturate))
                                : get_bits(simt_cast<float8_e5m2x2_t, Rounding::NearestEven>(x, saturate));
}

inline __asc_fp8_storage_t __asc_cvt_float_to_fp8(float x, __asc_saturation_t saturate,
                                                  __asc_fp8_interpretation_t format) {
    return static_cast<__asc_fp8_storage_t>(__asc_cvt_float2_to_fp8x2({x, 0}, saturate, format));
}

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

template <typename T, typename U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
T Cast(U x) {
    return davsim::simt_cast<T, davsim::get_rounding(roundMode)>(x, satMode == SatMode::SAT);
}

}  // namespace AscendC::Simt
