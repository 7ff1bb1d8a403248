#include <verso/kit/compare.h>
#include <verso/pixels/check.h>

#include "base/fail.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace verso {
namespace {

constexpr int noise = 3;
constexpr uint64_t pixels_per_unexplained = 1000, cluster_limit = 8;

using Pixel = std::array<uint8_t, 4>;
enum class Verdict : uint8_t { equal, explained, unexplained };

/// Calls `visit` with the index of each pixel in the 3x3 neighborhood of one.
template <class Visit>
void around(size_t index, Size size, Visit visit) {
    const size_t x = index % size.width, y = index / size.width;
    for (size_t row = y - (y > 0); row <= y + 1 && row < size.height; ++row)
        for (size_t column = x - (x > 0); column <= x + 1 && column < size.width; ++column)
            visit(row * size.width + column);
}

bool explains(const std::vector<Pixel>& picture, Size size, size_t index, const Pixel& pixel) {
    Pixel low = picture[index], high = low;
    around(index, size, [&](size_t neighbor) {
        for (size_t c = 0; c < 4; ++c)
            low[c] = std::min(low[c], picture[neighbor][c]), high[c] = std::max(high[c], picture[neighbor][c]);
    });
    for (size_t c = 0; c < 4; ++c)
        if (pixel[c] < low[c] - noise || pixel[c] > high[c] + noise) return false;
    return true;
}

struct Judged {
    std::vector<Pixel> a, b;
    std::vector<Verdict> verdicts;
};

Result<Judged> judge(const ImageView& a, const ImageView& b, Tolerance tolerance, Alpha alpha) {
    VERSO_TRY(check_convertible(a, "The first picture"));
    VERSO_TRY(check_convertible(b, "The second picture"));
    if (a.size != b.size)
        return fail(ErrorCode::invalid_argument, "The pictures differ in size: {}x{} and {}x{}. Draw both at one size",
                    a.size.width, a.size.height, b.size.width, b.size.height);
    const size_t count = size_t(a.size.width) * a.size.height;
    const auto pixels_of = [&](const ImageView& image) {
        std::vector<Pixel> pixels(count);
        to_rgba8(image.format, image.bytes, mutable_bytes_of(pixels));
        if (tolerance == Tolerance::gpu && alpha == Alpha::straight) premultiply(mutable_bytes_of(pixels));
        return pixels;
    };
    Judged judged{pixels_of(a), pixels_of(b), std::vector<Verdict>(count)};

    const bool as_stored = tolerance == Tolerance::exact && a.format == b.format;
    const size_t stride = info_of(a.format).block_bytes;
    for (size_t i = 0; i < count; ++i) {
        if (as_stored ? std::memcmp(&a.bytes[i * stride], &b.bytes[i * stride], stride) == 0
                      : judged.a[i] == judged.b[i])
            continue;
        const bool explained = tolerance == Tolerance::gpu && explains(judged.a, a.size, i, judged.b[i]) &&
                               explains(judged.b, a.size, i, judged.a[i]);
        judged.verdicts[i] = explained ? Verdict::explained : Verdict::unexplained;
    }
    return judged;
}

uint64_t largest_cluster(std::vector<Verdict> verdicts, Size size) {
    uint64_t largest = 0;
    std::vector<size_t> frontier;
    const auto claim = [&](size_t index) {
        if (verdicts[index] != Verdict::unexplained) return;
        verdicts[index] = Verdict::equal;
        frontier.push_back(index);
    };
    for (size_t seed = 0; seed < verdicts.size(); ++seed) {
        uint64_t members = 0;
        for (claim(seed); !frontier.empty(); ++members) {
            const size_t index = frontier.back();
            frontier.pop_back();
            around(index, size, claim);
        }
        largest = std::max(largest, members);
    }
    return largest;
}

} // namespace

std::string Comparison::summary() const {
    if (different == 0) return fmt::format("The pictures match: all {} pixels are equal.", pixels);
    if (max_difference == 0) // Floats that round or clamp to the same bytes.
        return fmt::format("The pictures differ: {} of {} pixels are unequal, above 1 or by less than 8 bits can show.",
                           different, pixels);
    return fmt::format("The pictures {}: {} of {} pixels are unequal, by up to {}/255 ({:.1f} dB); {} are unexplained, "
                       "and up to {} of those touch.",
                       matches ? "match" : "differ", different, pixels, max_difference, psnr, unexplained,
                       largest_cluster);
}

Result<Comparison> compare_images(const ImageView& a, const ImageView& b, Tolerance tolerance, Alpha alpha) {
    VERSO_TRY_ASSIGN(Judged judged, judge(a, b, tolerance, alpha));
    Comparison result{.pixels = judged.verdicts.size()};
    uint64_t squared_error = 0;
    for (size_t i = 0; i < result.pixels; ++i) {
        if (judged.verdicts[i] == Verdict::equal) continue;
        ++result.different;
        result.unexplained += judged.verdicts[i] == Verdict::unexplained;
        for (size_t c = 0; c < 4; ++c) {
            const auto difference = uint32_t(std::abs(judged.a[i][c] - judged.b[i][c]));
            result.max_difference = std::max(result.max_difference, difference);
            squared_error += difference * difference;
        }
    }
    result.psnr = squared_error == 0 ? INFINITY
                                     : 10 * std::log10(255.0 * 255 * 4 * double(result.pixels) / double(squared_error));
    result.largest_cluster = largest_cluster(std::move(judged.verdicts), a.size);
    const uint64_t allowed = tolerance == Tolerance::gpu ? result.pixels / pixels_per_unexplained : 0;
    result.matches = result.unexplained <= allowed && result.largest_cluster < cluster_limit;
    return result;
}

Result<Image> diff_image(const ImageView& a, const ImageView& b, Tolerance tolerance, Alpha alpha) {
    VERSO_TRY_ASSIGN(Judged judged, judge(a, b, tolerance, alpha));
    for (size_t i = 0; i < judged.a.size(); ++i) {
        Pixel& pixel = judged.a[i];
        const auto gray = uint8_t((pixel[0] + 2 * pixel[1] + pixel[2]) / 12);
        switch (judged.verdicts[i]) {
        case Verdict::equal: pixel = {gray, gray, gray, 255}; break;
        case Verdict::explained: pixel = {gray, gray, uint8_t(gray + 110), 255}; break;
        case Verdict::unexplained: pixel = {255, 0, 0, 255}; break;
        }
    }
    const Bytes bytes = bytes_of(judged.a);
    return Image{a.size, Format::rgba8, {bytes.begin(), bytes.end()}};
}

} // namespace verso
