// Each function shrinks its argument until a few terms of a Taylor series are enough. The library calls that remain
// (floor, fmod, sqrt, frexp, ldexp) have one right answer.
#include "base/exact_math.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace verso::exact {
namespace {

using std::numbers::pi;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

constexpr auto inverse_factorials = [] {
    std::array<double, 18> values{1};
    for (size_t n = 1; n < values.size(); ++n) values[n] = values[n - 1] / double(n);
    return values;
}();

constexpr auto inverse_odds = [] {
    std::array<double, 12> values{};
    for (size_t n = 0; n < values.size(); ++n) values[n] = 1 / double(2 * n + 1);
    return values;
}();

/// The sum of x^k times every `stride`th coefficient from `first` on.
template <size_t Count>
double series(double x, const std::array<double, Count>& coefficients, size_t first = 0, size_t stride = 1) {
    double sum = 0;
    for (size_t k = (Count - first + stride - 1) / stride; k-- > 0;) sum = sum * x + coefficients[first + k * stride];
    return sum;
}

double sine_after_quarter_turns(double angle, int quarter_turns) {
    if (!std::isfinite(angle)) return not_a_number;
    if (std::abs(angle) > 1e6) angle = std::fmod(angle, 2 * pi);
    // The first part of pi/2 has 33 bits, so that its product with the count is exact.
    constexpr double half_pi_high = 0x1.921fb544p+0, half_pi_low = 0x1.0b4611a626331p-34;
    const double count = std::floor(angle * (2 / pi) + 0.5);
    const double rest = angle - count * half_pi_high - count * half_pi_low;
    const int quadrant = (int(count) + quarter_turns) & 3;
    const double value = quadrant % 2 == 0 ? rest * series(-rest * rest, inverse_factorials, 1, 2)
                                           : series(-rest * rest, inverse_factorials, 0, 2);
    return quadrant < 2 ? value : -value;
}

/// For a slope in [0, 1].
double atan(double slope) {
    // Measures from the nearest of three known angles.
    constexpr double tan_eighth_pi = std::numbers::sqrt2 - 1;
    const int eighths = (slope > 0.2) + (slope > 0.67);
    const double known = eighths == 0 ? 0 : eighths == 1 ? tan_eighth_pi : 1;
    const double rest = (slope - known) / (1 + slope * known);
    return eighths * (pi / 8) + rest * series(-rest * rest, inverse_odds);
}

} // namespace

double sin(double angle) { return sine_after_quarter_turns(angle, 0); }
double cos(double angle) { return sine_after_quarter_turns(angle, 1); }
double tan(double angle) { return sin(angle) / cos(angle); }

double atan2(double y, double x) {
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    const double across = std::abs(x), up = std::abs(y);
    double angle = 0;
    if (up == across)
        angle = up == 0 ? 0 : pi / 4;
    else
        angle = up < across ? atan(up / across) : pi / 2 - atan(across / up);
    return std::copysign(std::signbit(x) ? pi - angle : angle, y);
}

double acos(double cosine) {
    cosine = std::clamp(cosine, -1.0, 1.0);
    return atan2(std::sqrt((1 - cosine) * (1 + cosine)), cosine);
}

double exp2(double exponent) {
    if (std::isnan(exponent)) return not_a_number;
    exponent = std::clamp(exponent, -1100.0, 1100.0);
    const double whole = std::floor(exponent + 0.5);
    return std::ldexp(series((exponent - whole) * std::numbers::ln2, inverse_factorials), int(whole));
}

double exp(double exponent) { return exp2(exponent * std::numbers::log2e); }

double log2(double value) {
    if (!(value > 0)) return value == 0 ? -infinity : not_a_number;
    if (value == infinity) return infinity;
    int exponent = 0;
    double mantissa = std::frexp(value, &exponent);
    if (mantissa < 1 / std::numbers::sqrt2) mantissa *= 2, --exponent;
    const double ratio = (mantissa - 1) / (mantissa + 1);
    return exponent + 2 * std::numbers::log2e * ratio * series(ratio * ratio, inverse_odds);
}

double pow(double base, double exponent) { return exponent == 0 || base == 1 ? 1 : exp2(log2(base) * exponent); }

/// A product of floats is exact as a double. If the sum is rounded to odd, rounding it again to a float gives what
/// rounding once would (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
float fma(float a, float b, float c) {
    const double product = double(a) * b, sum = product + c;
    const double added = sum - product, lost = (product - (sum - added)) + (c - added);
    if (!(std::abs(lost) > 0)) return float(sum);
    const uint64_t toward_zero = std::bit_cast<uint64_t>(sum) - ((lost < 0) != (sum < 0));
    return float(std::bit_cast<double>(toward_zero | 1));
}

} // namespace verso::exact
