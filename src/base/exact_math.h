// Functions for host code that feeds pictures. They use IEEE arithmetic alone, so every machine gets the same bits,
// which the C library does not promise. Each is good to about 1e-14: narrow the result where a float will do.
#pragma once

namespace verso::exact {

/// In radians. Full accuracy holds up to a million of them.
double sin(double angle);
double cos(double angle);
double tan(double angle);

double atan2(double y, double x);
/// Clamps `cosine` to [-1, 1].
double acos(double cosine);

double exp2(double exponent);
double exp(double exponent);
double log2(double value);
/// For a `base` that is not negative.
double pow(double base, double exponent);

/// a * b + c, rounded once, as the instruction does. MinGW's `std::fma` rounds several times.
float fma(float a, float b, float c);

} // namespace verso::exact
