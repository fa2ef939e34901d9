// Math functions for arguments in the range of float, built only from operations that IEEE 754 specifies exactly. They
// compute in double, so a result rounded to float is within 1 ulp and identical on every host.
#pragma once

namespace davsim::elementary {

double exp(double x);
double expm1(double x);
double log(double x);
double log1p(double x);
double pow(double x, double y);
double atan(double x);
double atan2(double y, double x);

/// A range-reduced angle: `quadrant` * pi/2 + `remainder`, with |remainder| <= pi/4.
struct Angle {
    static Angle from_radians(float x);
    static Angle from_half_turns(double x);

    double sin() const;
    double cos() const { return Angle{quadrant + 1, remainder}.sin(); }
    double tan() const { return sin() / cos(); }

    int quadrant;
    double remainder;
};

double erf(double x);
double erfc(double x);
double erfcx(double x);
double erfinv(double x);
double erfcinv(double x);
double lgamma(double x);
double tgamma(double x);
/// `order` must be 0 or 1.
double bessel_i(int order, double x);
double bessel_j(int order, float x);
double bessel_y(int order, float x);

}  // namespace davsim::elementary
