// The float functions of the SIMT library. The compiler pass redirects the C library's math functions to davsim
// (davsim/math_functions.def).
#pragma once

#include <math.h>

#include "simt_api/integers.h"

extern "C" {
float rsqrtf(float x) noexcept;
float rcbrtf(float x) noexcept;
float sinpif(float x) noexcept;
float cospif(float x) noexcept;
float tanpif(float x) noexcept;
void sincospif(float x, float* s, float* c) noexcept;
float erfcxf(float x) noexcept;
float erfinvf(float x) noexcept;
float erfcinvf(float x) noexcept;
float normcdff(float x) noexcept;
float normcdfinvf(float x) noexcept;
float cyl_bessel_i0f(float x) noexcept;
float cyl_bessel_i1f(float x) noexcept;
}

namespace davsim {

/// An infinite component takes precedence over a NaN.
inline double compute_euclidean_norm(int count, const float* components) {
    double sum_of_squares = 0;
    for (int i = 0; i < count; ++i) {
        const double component = components[i];
        if (isinf(component)) return fabs(component);
        sum_of_squares += component * component;
    }
    return sqrt(sum_of_squares);
}

template <int count>
double compute_euclidean_norm(const float (&components)[count]) {
    return compute_euclidean_norm(count, components);
}

}  // namespace davsim

inline float normf(int n, const float* a) { return davsim::compute_euclidean_norm(n, a); }
inline float rnormf(int n, const float* a) { return 1 / davsim::compute_euclidean_norm(n, a); }
inline float rhypotf(float x, float y) { return 1 / davsim::compute_euclidean_norm({x, y}); }
inline float norm3df(float a, float b, float c) { return davsim::compute_euclidean_norm({a, b, c}); }
inline float rnorm3df(float a, float b, float c) { return 1 / davsim::compute_euclidean_norm({a, b, c}); }
inline float norm4df(float a, float b, float c, float d) { return davsim::compute_euclidean_norm({a, b, c, d}); }
inline float rnorm4df(float a, float b, float c, float d) { return 1 / davsim::compute_euclidean_norm({a, b, c, d}); }
inline float fdividef(float x, float y) { return davsim::divide(x, y); }
inline float __fmaf_ieee_rn(float x, float y, float z) { return __fma(x, y, z); }

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("0x3fffff")
#define ASCRT_MIN_DENORM_F 0x1p-149F
#define ASCRT_MAX_NORMAL_F 0x1.fffffep127F
#define ASCRT_NORM_HUGE_F ASCRT_MAX_NORMAL_F
#define ASCRT_NEG_ZERO_F (-0.0F)
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_THIRD_F (1.0F / 3)
#define ASCRT_SQRT_TWO_F float(M_SQRT2)
#define ASCRT_SQRT_HALF_F float(M_SQRT1_2)
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F float(M_SQRT1_2 - ASCRT_SQRT_HALF_F)
#define ASCRT_PI_F float(M_PI)
#define ASCRT_PIO2_F float(M_PI_2)
#define ASCRT_PIO4_F float(M_PI_4)
#define ASCRT_3PIO4_F float(3 * M_PI_4)
#define ASCRT_2_OVER_PI_F float(M_2_PI)
#define ASCRT_SQRT_2_OVER_PI_F float(M_2_SQRTPI * M_SQRT1_2)
#define ASCRT_L2E_F float(M_LOG2E)
#define ASCRT_L2T_F float(M_LN10 / M_LN2)
#define ASCRT_LG2_F float(M_LN2 / M_LN10)
#define ASCRT_LGE_F float(M_LOG10E)
#define ASCRT_LN2_F float(M_LN2)
#define ASCRT_LNT_F float(M_LN10)
#define ASCRT_LNPI_F 1.1447299F
#define ASCRT_TWO_TO_M126_F 0x1p-126F
#define ASCRT_TWO_TO_126_F 0x1p126F
#define ASCRT_TWO_TO_23_F 0x1p23F
#define ASCRT_TWO_TO_24_F 0x1p24F
#define ASCRT_TWO_TO_31_F 0x1p31F
#define ASCRT_TWO_TO_32_F 0x1p32F
#define ASCRT_REMQUO_BITS_F 3U
#define ASCRT_REMQUO_MASK_F 7U
#define ASCRT_PIO8_F 0.3926990817F
#define ASCRT_SCALAR_LN2_F 0.6931471806F
#define ASCRT_2OPI_F 0.63661975F
#define ASCRT_MINUS_PIO2_HI_F (-1.5707964F)
#define ASCRT_MINUS_PIO2_LO_F 4.371139e-8F
#define ASCRT_MAN_BIT_FLOAT_U 0x7fffffU
#define ASCRT_EXP_BIT_FLOAT_U 0x7f800000U
#define ASCRT_NEG_SIGN_BIT_U 0x80000000U
#define ASCRT_INF_U 0x7f800000U
#define ASCRT_INT32_INF_S 0x7f800000
#define ASCRT_TRIG_PLOSS_F 105615.0F
#define ASCRT_MIN_VAL_S 0x80000000
#define ASCRT_MAX_VAL_S INT32_MAX

namespace AscendC::Simt {

#define DAVSIM_REAL(Name, name, ...)                      \
    template <typename T, typename... Rest>               \
    T Name(T x, Rest... rest) {                           \
        DAVSIM_CHECK_SIMT(Name, __VA_ARGS__);             \
        return static_cast<T>(::name(float(x), rest...)); \
    }
#define DAVSIM_FLOAT(Name, name) DAVSIM_REAL(Name, name, float)
// The vendor builds these on __expf and __powf, so they flush subnormals although the C functions do not.
#define DAVSIM_FLUSHING(Name, name)              \
    template <typename T>                        \
    T Name(T x) {                                \
        DAVSIM_CHECK_SIMT(Name, float);          \
        return davsim::flush_to_zero(::name(x)); \
    }
DAVSIM_FLOAT(Sqrt, sqrtf)
DAVSIM_FLOAT(Rsqrt, rsqrtf)
DAVSIM_FLOAT(Cbrt, cbrtf)
DAVSIM_FLOAT(Rcbrt, rcbrtf)
DAVSIM_FLOAT(Exp, expf)
DAVSIM_FLUSHING(Exp2, exp2f)
DAVSIM_FLUSHING(Exp10, exp10f)
DAVSIM_FLUSHING(Expm1, expm1f)
DAVSIM_FLOAT(Log, logf)
DAVSIM_FLOAT(Log2, log2f)
DAVSIM_FLOAT(Log10, log10f)
DAVSIM_FLOAT(Log1p, log1pf)
DAVSIM_FLOAT(Logb, logbf)
DAVSIM_FLOAT(Pow, __powf)
DAVSIM_FLOAT(Sin, sinf)
DAVSIM_FLOAT(Cos, cosf)
DAVSIM_FLOAT(Tan, tanf)
DAVSIM_FLOAT(Sinpi, sinpif)
DAVSIM_FLOAT(Cospi, cospif)
DAVSIM_FLOAT(Tanpi, tanpif)
DAVSIM_FLOAT(Asin, asinf)
DAVSIM_FLOAT(Acos, acosf)
DAVSIM_FLOAT(Atan, atanf)
DAVSIM_FLOAT(Atan2, atan2f)
DAVSIM_FLOAT(Sinh, sinhf)
DAVSIM_FLOAT(Cosh, coshf)
DAVSIM_FLOAT(Tanh, tanhf)
DAVSIM_FLOAT(Asinh, asinhf)
DAVSIM_FLOAT(Acosh, acoshf)
DAVSIM_FLOAT(Atanh, atanhf)
DAVSIM_FLOAT(Erf, erff)
DAVSIM_FLUSHING(Erfc, erfcf)
DAVSIM_FLOAT(Erfcx, erfcxf)
DAVSIM_FLOAT(Erfinv, erfinvf)
DAVSIM_FLOAT(Erfcinv, erfcinvf)
DAVSIM_FLOAT(Normcdf, normcdff)
DAVSIM_FLOAT(Tgamma, tgammaf)
DAVSIM_FLOAT(Lgamma, lgammaf)
DAVSIM_FLOAT(J0, j0f)
DAVSIM_FLOAT(J1, j1f)
DAVSIM_FLOAT(Y0, y0f)
DAVSIM_FLOAT(Y1, y1f)
DAVSIM_FLOAT(Hypot, hypotf)
DAVSIM_FLOAT(Rhypot, rhypotf)
DAVSIM_FLOAT(Norm3d, norm3df)
DAVSIM_FLOAT(Rnorm3d, rnorm3df)
DAVSIM_FLOAT(Norm4d, norm4df)
DAVSIM_FLOAT(Rnorm4d, rnorm4df)
DAVSIM_FLOAT(Fdim, fdimf)
DAVSIM_FLOAT(RemQuo, remquof)
DAVSIM_FLOAT(Remainder, remainderf)
DAVSIM_FLOAT(CopySign, copysignf)
DAVSIM_FLOAT(NearbyInt, nearbyintf)
DAVSIM_FLOAT(NextAfter, nextafterf)
DAVSIM_FLOAT(ScaLbn, scalbnf)
DAVSIM_FLOAT(Ldexp, ldexpf)
DAVSIM_REAL(Round, roundf, float, half, bfloat16_t)
DAVSIM_REAL(Rint, rintf, float, half, bfloat16_t)
DAVSIM_REAL(Floor, floorf, float, half, bfloat16_t)
DAVSIM_REAL(Ceil, ceilf, float, half, bfloat16_t)
DAVSIM_REAL(Trunc, truncf, float, half, bfloat16_t)
DAVSIM_FLOAT(Mod, fmodf)
DAVSIM_FLOAT(CylBesselI0, cyl_bessel_i0f)
DAVSIM_FLOAT(CylBesselI1, cyl_bessel_i1f)
#undef DAVSIM_FLOAT
#undef DAVSIM_FLUSHING
#undef DAVSIM_REAL

inline void Sincos(float x, float& s, float& c) { sincosf(x, &s, &c); }
inline void Sincospi(float x, float& s, float& c) { sincospif(x, &s, &c); }
inline float Frexp(float x, int& exp) { return frexpf(x, &exp); }
inline float Norm(int n, const float* a) { return normf(n, a); }
inline float Rnorm(int n, const float* a) { return rnormf(n, a); }
inline float Jn(int n, float x) { return jnf(n, x); }
inline float Yn(int n, float x) { return ynf(n, x); }
inline int Ilogb(float x) { return ilogbf(x); }
inline bool IsFinite(float x) { return isfinite(x); }
inline bool IsNan(float x) { return isnan(x); }
inline bool IsInf(float x) { return isinf(x); }

template <typename T>
T Abs(T x) {
    DAVSIM_CHECK_SIMT(Abs, int32_t, int64_t, half, float);
    if constexpr (std::is_integral_v<T>) return x < 0 ? -x : x;
    else return static_cast<T>(fabsf(x));
}

template <typename T>
T Fma(T x, T y, T z) {
    DAVSIM_CHECK_SIMT(Fma, half, float);
    return __fma(x, y, z);
}

}  // namespace AscendC::Simt
