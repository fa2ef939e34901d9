#include "isa/math_functions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

namespace davsim::elementary {
namespace {

using std::numbers::pi;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;

/// Returns `count` coefficients with c[0] = 1 and c[k] = `next(c[k - 1], k)`.
template <size_t count, typename Next>
constexpr std::array<double, count> make_series(Next next) {
    std::array<double, count> terms{1};
    for (size_t k = 1; k < count; ++k) terms[k] = next(terms[k - 1], static_cast<double>(k));
    return terms;
}

template <size_t count>
double evaluate_polynomial(const std::array<double, count>& terms, double x) {
    // Evaluates odd and even powers separately, which halves the dependency chain.
    static_assert(count % 2 == 0);
    double even = 0;
    double odd = 0;
#pragma GCC unroll 32
    for (size_t k = count; k > 0; k -= 2) {
        odd = odd * (x * x) + terms[k - 1];
        even = even * (x * x) + terms[k - 2];
    }
    return even + odd * x;
}

constexpr auto kExpm1 = make_series<12>([](double previous, double k) { return previous / (k + 1); });
constexpr auto kAtanh = make_series<10>([](double /*previous*/, double k) { return 1 / (2 * k + 1); });
constexpr auto kSine = make_series<8>([](double previous, double k) { return -previous / (2 * k * (2 * k + 1)); });
constexpr auto kCosine = make_series<8>([](double previous, double k) { return -previous / (2 * k * (2 * k - 1)); });
constexpr auto kScaledErf = make_series<40>([](double previous, double k) { return 2 * previous / (2 * k + 1); });
/// erf uses the `kScaledErf` series below this magnitude, and a continued fraction above it.
constexpr double kErfTail = 2.5;

/// Requires |x| < 2^51.
double round_to_nearest(double x) { return x + 0x1.8p52 - 0x1.8p52; }
bool is_integral(double x) { return std::floor(x) == x; }
bool is_odd(double x) { return is_integral(x) && !is_integral(x / 2); }

}  // namespace

double exp(double x) {
    if (!(x > -700 && x < 700)) return x < 0 ? 0 : x * kInfinity;
    const double n = round_to_nearest(x * std::numbers::log2e);
    const double remainder = x - n * 0x1.62e42feep-1 - n * 0x1.a39ef35793c76p-33;
    return (1 + remainder * evaluate_polynomial(kExpm1, remainder)) *
           std::bit_cast<double>((static_cast<int64_t>(n) + 1023) << 52);
}

double expm1(double x) { return std::abs(x) < 0.35 ? x * evaluate_polynomial(kExpm1, x) : exp(x) - 1; }

double log(double x) {
    if (x == 0) return -kInfinity;
    if (!(x > 0 && x < kInfinity)) return x < 0 ? kNan : x;
    const auto bits = std::bit_cast<int64_t>(x);
    const int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> 52;
    const auto mantissa = std::bit_cast<double>(bits - (exponent << 52));
    const double s = (mantissa - 1) / (mantissa + 1);
    return static_cast<double>(exponent) * std::numbers::ln2 + 2 * s * evaluate_polynomial(kAtanh, s * s);
}

double log1p(double x) {
    const double rounded = 1 + x;
    return rounded == 1 || rounded == kInfinity ? x : log(rounded) * (x / (rounded - 1));
}

double pow(double x, double y) {
    if (y == 0 || x == 1 || (x == -1 && std::isinf(y))) return 1;
    if (x < 0 && x > -kInfinity && !is_integral(y)) return kNan;
    const double magnitude = exp(y * log(std::abs(x)));
    return std::signbit(x) && is_odd(y) ? -magnitude : magnitude;
}

double atan(double x) {
    if (std::abs(x) > 1) return std::copysign(pi / 2, x) - atan(1 / x);
    for (int halving = 0; halving < 2; ++halving) x /= 1 + std::sqrt(1 + x * x);
    return 4 * x * evaluate_polynomial(kAtanh, -x * x);
}

double atan2(double y, double x) {
    if (std::isnan(x) || std::isnan(y)) return kNan;
    const double slope = std::isinf(x) && std::isinf(y) ? 1 : std::abs(y / x);
    const double acute = y == 0 ? 0 : atan(slope);
    return std::copysign(std::signbit(x) ? pi - acute : acute, y);
}

Angle Angle::from_radians(float x) {
    if (!std::isfinite(x)) return {0, kNan};
    if (std::abs(x) < 0.75F) return {0, x};
    if (std::abs(x) < 1e5F) {
        const double n = round_to_nearest(x * (2 / pi));
        return {static_cast<int>(n), x - n * 0x1.921fb544p0 - n * 0x1.0b4611a626331p-34};
    }
    // Each product with 24 bits of 2/pi is exact, and is reduced modulo 4 quadrants before it is added.
    int quadrant = 0;
    double remainder = 0;
    double scaled = x;
    for (const int digits :
         {0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163}) {
        scaled *= 0x1p-24;
        remainder += scaled * digits - 4 * std::trunc(scaled * digits / 4);
        quadrant += static_cast<int>(round_to_nearest(remainder));
        remainder -= round_to_nearest(remainder);
    }
    return {quadrant, remainder * (pi / 2)};
}

Angle Angle::from_half_turns(double x) {
    if (!std::isfinite(x)) return {0, kNan};
    const double reduced = std::fmod(x, 2);
    const double n = round_to_nearest(2 * reduced);
    return {static_cast<int>(n), (reduced - n / 2) * pi};
}

double Angle::sin() const {
    const double magnitude = (quadrant & 1) == 0 ? remainder * evaluate_polynomial(kSine, remainder * remainder)
                                                 : evaluate_polynomial(kCosine, remainder * remainder);
    return (quadrant & 2) == 0 ? magnitude : 0 - magnitude;
}

double erf(double x) {
    if (std::abs(x) >= kErfTail) return std::copysign(1 - erfc(std::abs(x)), x);
    return kErfSlope * x * exp(-x * x) * evaluate_polynomial(kScaledErf, x * x);
}

double erfc(double x) { return x >= kErfTail ? exp(-x * x) * erfcx(x) : 1 - erf(x); }

double erfcx(double x) {
    if (!(x >= kErfTail)) return exp(x * x) * erfc(x);
    double fraction = x;
    for (int k = 32; k > 0; --k) fraction = x + k / (2 * fraction);
    return std::numbers::inv_sqrtpi / fraction;
}

double erfinv(double x) {
    if (std::abs(x) > 0.5) return std::copysign(1.0, x) * erfcinv(1 - std::abs(x));
    double root = x / kErfSlope;
    for (int step = 0; step < 4; ++step) root -= (erf(root) - x) * exp(root * root) / kErfSlope;
    return root;
}

double erfcinv(double x) {
    if (x > 1.5) return -erfcinv(2 - x);
    if (x >= 0.5) return erfinv(1 - x);
    if (x == 0) return kInfinity;
    // Newton's method on the logarithm, which is concave.
    double root = std::sqrt(-log(x));
    for (int step = 0; step < 5; ++step) root += (log(erfcx(root) / x) - root * root) * erfcx(root) / kErfSlope;
    return root;
}

double lgamma(double x) {
    if (x == 1 || x == 2) return 0;
    if (std::isinf(x) || (x <= 0 && is_integral(x))) return kInfinity;
    if (x < 0) return log(pi / std::abs(Angle::from_half_turns(x).sin())) - lgamma(1 - x);
    double product = 1;
    while (x < 10) product *= x++;
    constexpr std::array kStirling = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
    return (x - 0.5) * log(x) - x + evaluate_polynomial(kStirling, 1 / (x * x)) / x + log(std::sqrt(2 * pi) / product);
}

double tgamma(double x) {
    if (x == 0) return 1 / x;
    if (x < 0 && is_integral(x)) return kNan;
    return x < 0 && is_odd(std::floor(x)) ? -exp(lgamma(x)) : exp(lgamma(x));
}

double bessel_i(int order, double x) {
    double term = order == 0 ? 1 : x / 2;
    double total = term;
    for (double k = 1; std::abs(term) > 1e-14 * std::abs(total); ++k) total += term *= x * x / (4 * k * (k + order));
    return total;
}

namespace {

struct Bessel {
    double j;
    double y;
};

/// Hankel's expansion, for orders 0 and 1.
constexpr double kAsymptoticThreshold = 20;
Bessel compute_bessel_asymptotic(int order, float x) {
    std::array<double, 4> by_phase = {1, 0, 0, 0};
    double term = 1;
    for (int k = 1; k < 32; ++k)
        by_phase[k % 4] += term *= (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k * x);
    const double p = by_phase[0] - by_phase[2];
    const double q = by_phase[1] - by_phase[3];
    Angle angle = Angle::from_radians(x);
    angle.quadrant -= order;
    const double cosine = angle.cos() + angle.sin();
    const double sine = angle.sin() - angle.cos();
    return {(p * cosine - q * sine) / std::sqrt(pi * x), (p * sine + q * cosine) / std::sqrt(pi * x)};
}

/// Miller's downward recurrence gives J, and Neumann's series over the same terms gives Y of orders 0 and 1.
Bessel compute_bessel_by_recurrence(int order, double x) {
    double next_term = 0;
    double current_term = 1e-30;
    double order_term = 0;
    double norm = 0;
    double neumann = 0;
    const double top = std::max<double>(order, x);
    for (auto n = static_cast<int64_t>(top + 30 + 8 * std::sqrt(top)); n > 0; --n) {
        const int64_t k = n / 2;
        const double weight = k == 0 ? 0 : (k % 2 == 0 ? current_term : -current_term) / static_cast<double>(k);
        if (n == order) order_term = current_term;
        if (n % 2 == 0) norm += 2 * current_term;
        if (n % 2 == order)
            neumann += order == 0 ? 2 * weight : weight * static_cast<double>(n) / static_cast<double>(k + 1);
        next_term = std::exchange(current_term, 2 * static_cast<double>(n) / x * current_term - next_term);
        if (std::abs(current_term) < 1e100) continue;
        for (double* value : {&next_term, &current_term, &order_term, &norm, &neumann}) *value *= 1e-100;
    }
    norm += current_term;
    const double logarithm = log(x / 2) + std::numbers::egamma;
    if (order == 0) return {current_term / norm, 2 / pi * (logarithm * current_term - neumann) / norm};
    return {order_term / norm, 2 / pi * ((logarithm - 1) * order_term - current_term / x - neumann) / norm};
}

double apply_forward_recurrence(int order, double x, double zeroth, double first) {
    for (int n = 1; n <= order && std::isfinite(zeroth); ++n)
        zeroth = std::exchange(first, 2.0 * n / x * first - zeroth);
    return zeroth;
}

}  // namespace

double bessel_j(int order, float x) {
    if (order < 0 || std::isnan(x)) return kNan;
    if (x < 0) return order % 2 == 0 ? bessel_j(order, -x) : -bessel_j(order, -x);
    if (x == 0 || std::isinf(x)) return x == 0 && order == 0 ? 1 : 0;
    if (x < std::max<double>(kAsymptoticThreshold, order)) return compute_bessel_by_recurrence(order, x).j;
    return apply_forward_recurrence(order, x, compute_bessel_asymptotic(0, x).j, compute_bessel_asymptotic(1, x).j);
}

double bessel_y(int order, float x) {
    if (order < 0 || !(x >= 0)) return kNan;
    if (x == 0 || std::isinf(x)) return x == 0 ? -kInfinity : 0;
    if (x < kAsymptoticThreshold)
        return apply_forward_recurrence(order, x, compute_bessel_by_recurrence(0, x).y,
                                        compute_bessel_by_recurrence(1, x).y);
    return apply_forward_recurrence(order, x, compute_bessel_asymptotic(0, x).y, compute_bessel_asymptotic(1, x).y);
}

}  // namespace davsim::elementary
