// The functions of davsim/math_functions.def. The Ascend C API reference specifies which of them flush subnormals.
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "davsim/abi.h"
#include "davsim/simt_abi.h"
#include "isa/math_functions.h"
#include "sim/machine/core/core.h"

namespace {

namespace e = davsim::elementary;
using e::Angle;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::sqrt2;

/// Canonicalizes NaN, because hosts produce different NaN bit patterns.
float narrow_to_float(double x) { return std::isnan(x) ? std::bit_cast<float>(0x7fffffff) : static_cast<float>(x); }

float flush_subnormal(double x) {
    const float narrowed = narrow_to_float(x);
    if (std::fpclassify(narrowed) != FP_SUBNORMAL) return narrowed;
    return davsim_flushes_subnormals() != 0 ? std::copysign(0.0F, narrowed) : narrowed;
}

int64_t saturate_to_int64(float x) {
    if (std::abs(x) < 0x1p63F) return static_cast<int64_t>(x);
    if (std::isnan(x)) return 0;
    return x > 0 ? INT64_MAX : INT64_MIN;
}

/// `destination` may point to UB or GM.
template <typename T>
void store_result(T* destination, T value) {
    *static_cast<T*>(
        davsim_access(destination, sizeof(T), davsim::kWrites | davsim::encode_alignment(sizeof(T)), nullptr)) = value;
}

void store_result(Angle angle, float* sine, float* cosine) {
    store_result(sine, narrow_to_float(angle.sin()));
    store_result(cosine, narrow_to_float(angle.cos()));
}

double compute_cbrt(double x) { return std::copysign(e::exp(e::log(std::abs(x)) / 3), x); }
double compute_sqrt_one_minus_square(double x) { return std::sqrt((1 - x) * (1 + x)); }

double compute_tanh(double x) {
    const double excess = e::expm1(-2 * std::abs(x));
    return std::copysign(excess / (excess + 2), x);
}

double compute_asinh(double x) {
    return std::isinf(x) ? x : std::copysign(e::log1p(std::abs(x) + x * x / (1 + std::sqrt(1 + x * x))), x);
}

}  // namespace

extern "C" {

int32_t davsim_flushes_subnormals() {
    const davsim::machine::Core* const core = davsim::machine::Core::get_current();
    return core == nullptr || !core->get_launch().subnormals.keeps_in_simt ? 1 : 0;
}

float davsim_sqrtf(float x) { return flush_subnormal(std::sqrt(flush_subnormal(x))); }
float davsim_rsqrtf(float x) { return narrow_to_float(1 / std::sqrt(double{flush_subnormal(x)})); }
float davsim_cbrtf(float x) { return narrow_to_float(compute_cbrt(x)); }
float davsim_rcbrtf(float x) { return narrow_to_float(1 / compute_cbrt(x)); }
float davsim_expf(float x) { return flush_subnormal(e::exp(x)); }
float davsim_exp2f(float x) { return narrow_to_float(e::exp(x * ln2)); }
float davsim_exp10f(float x) { return narrow_to_float(e::exp(x * ln10)); }
float davsim_expm1f(float x) { return narrow_to_float(e::expm1(x)); }
float davsim_logf(float x) { return narrow_to_float(e::log(x)); }
float davsim_log2f(float x) { return narrow_to_float(e::log(x) / ln2); }
float davsim_log10f(float x) { return narrow_to_float(e::log(x) / ln10); }
float davsim_log1pf(float x) { return narrow_to_float(e::log1p(x)); }
float davsim_powf(float x, float y) { return narrow_to_float(e::pow(x, y)); }

float davsim_sinf(float x) { return narrow_to_float(Angle::from_radians(x).sin()); }
float davsim_cosf(float x) { return narrow_to_float(Angle::from_radians(x).cos()); }
float davsim_tanf(float x) { return narrow_to_float(Angle::from_radians(x).tan()); }
void davsim_sincosf(float x, float* sine, float* cosine) { store_result(Angle::from_radians(x), sine, cosine); }
float davsim_sinpif(float x) { return narrow_to_float(Angle::from_half_turns(x).sin()); }
float davsim_cospif(float x) { return narrow_to_float(Angle::from_half_turns(x).cos()); }
float davsim_tanpif(float x) { return narrow_to_float(Angle::from_half_turns(x).tan()); }
void davsim_sincospif(float x, float* sine, float* cosine) { store_result(Angle::from_half_turns(x), sine, cosine); }
float davsim_asinf(float x) { return narrow_to_float(e::atan2(x, compute_sqrt_one_minus_square(x))); }
float davsim_acosf(float x) { return narrow_to_float(e::atan2(compute_sqrt_one_minus_square(x), x)); }
float davsim_atanf(float x) { return narrow_to_float(e::atan(x)); }
float davsim_atan2f(float y, float x) { return narrow_to_float(e::atan2(y, x)); }

float davsim_sinhf(float x) { return narrow_to_float((e::expm1(x) - e::expm1(-x)) / 2); }
float davsim_coshf(float x) { return narrow_to_float((e::exp(x) + e::exp(-x)) / 2); }
float davsim_tanhf(float x) { return narrow_to_float(compute_tanh(x)); }
float davsim_asinhf(float x) { return narrow_to_float(compute_asinh(x)); }
float davsim_acoshf(float x) { return narrow_to_float(e::log(x + std::sqrt(x - 1.0) * std::sqrt(x + 1.0))); }
float davsim_atanhf(float x) { return narrow_to_float((e::log1p(x) - e::log1p(-x)) / 2); }

float davsim_erff(float x) { return narrow_to_float(e::erf(x)); }
float davsim_erfcf(float x) { return narrow_to_float(e::erfc(x)); }
float davsim_erfcxf(float x) { return narrow_to_float(e::erfcx(x)); }
float davsim_erfinvf(float x) { return narrow_to_float(e::erfinv(x)); }
float davsim_erfcinvf(float x) { return narrow_to_float(e::erfcinv(x)); }
float davsim_normcdff(float x) { return narrow_to_float(e::erfc(-x / sqrt2) / 2); }
float davsim_normcdfinvf(float x) { return narrow_to_float(0 - sqrt2 * e::erfcinv(2.0 * x)); }
float davsim_tgammaf(float x) { return narrow_to_float(e::tgamma(x)); }
float davsim_lgammaf(float x) { return narrow_to_float(e::lgamma(x)); }

float davsim_cyl_bessel_i0f(float x) { return narrow_to_float(std::isnan(x) ? x : e::bessel_i(0, x)); }
float davsim_cyl_bessel_i1f(float x) { return narrow_to_float(e::bessel_i(1, x)); }
float davsim_jnf(int n, float x) { return narrow_to_float(e::bessel_j(n, x)); }
float davsim_ynf(int n, float x) { return narrow_to_float(e::bessel_y(n, x)); }
float davsim_j0f(float x) { return davsim_jnf(0, x); }
float davsim_j1f(float x) { return davsim_jnf(1, x); }
float davsim_y0f(float x) { return davsim_ynf(0, x); }
float davsim_y1f(float x) { return davsim_ynf(1, x); }

float davsim_hypotf(float x, float y) {
    if (std::isinf(x) || std::isinf(y)) return std::numeric_limits<float>::infinity();
    return narrow_to_float(std::sqrt(double{x} * x + double{y} * y));
}

float davsim_fmodf(float x, float y) { return narrow_to_float(std::fmod(x, y)); }

float davsim_modff(float x, float* integral_part) {
    store_result(integral_part, std::trunc(x));
    return narrow_to_float(std::copysign(std::isinf(x) ? 0 : x - std::trunc(x), x));
}

float davsim_frexpf(float x, int* exponent) {
    int exponent_value = 0;
    const float mantissa = std::frexp(x, &exponent_value);
    store_result(exponent, std::isfinite(x) ? exponent_value : 0);
    return narrow_to_float(mantissa);
}

/// C guarantees only three bits of `quotient`, but the Ascend C API reference specifies the full value.
float davsim_remquof(float x, float y, int* quotient) {
    const float remainder = std::remainder(x, y);
    store_result(quotient,
                 static_cast<int>(saturate_to_int64(narrow_to_float(std::rint((double{x} - remainder) / y)))));
    return narrow_to_float(remainder);
}

int64_t davsim_lroundf(float x) { return saturate_to_int64(std::round(x)); }
int64_t davsim_llroundf(float x) { return davsim_lroundf(x); }
int64_t davsim_lrintf(float x) { return saturate_to_int64(std::rint(x)); }
int64_t davsim_llrintf(float x) { return davsim_lrintf(x); }
int davsim_ilogbf(float x) { return x == 0 || std::isnan(x) ? INT32_MIN : std::ilogb(x); }
}
