// Pictures and bytes for checks to upload and to expect.
#pragma once

#include <verso/base/bytes.h>
#include <verso/base/geometry.h>

#include <string_view>
#include <vector>

namespace verso::conformance {

struct Rgba {
    uint8_t r = 0, g = 0, b = 0, a = 0;
    bool operator==(const Rgba&) const = default;
};

constexpr Rgba blank{}, black{0, 0, 0, 255}, white{255, 255, 255, 255}, yellow{255, 255, 0, 255};
constexpr Rgba red{255, 0, 0, 255}, green{0, 255, 0, 255}, blue{0, 0, 255, 255};

/// The nearest color to channels in [0, 1].
Rgba rounded(double r, double g, double b, double a);
/// A color of its own for each number below 2^24.
Rgba numbered(uint32_t number);

struct Picture {
    Size size;
    std::vector<Rgba> pixels;

    Rgba& at(uint32_t x, uint32_t y) { return pixels[y * size.width + x]; }
    Rgba at(uint32_t x, uint32_t y) const { return pixels[y * size.width + x]; }
    Bytes bytes() const { return bytes_of(pixels); }

    Picture crop(Region region) const;
    Picture with(const Picture& patch, uint32_t x, uint32_t y) const;
    Picture blue_first() const;
};

Picture filled(Size size, Rgba color);
/// One row of pixels.
Picture strip(std::vector<Rgba> pixels);
/// Rows between slashes, top row first, as in "rr../..gg". The letters are r, g, b, y, w, k for black, and . for blank.
Picture sketch(std::string_view rows);
/// Red follows x, green follows y and blue follows `seed`, so a wrong pixel tells where it came from.
Picture pattern(Size size, uint32_t seed = 0);

using Blob = std::vector<std::byte>;

Blob blob_of(Bytes bytes);
/// Byte i is (first + i) % 251, whose period lines up with no power of two.
Blob counting(size_t size, size_t first = 0);
Blob noise(size_t size, uint32_t seed);
/// What a destination holds before a read that should leave some of it alone.
Blob untouched(size_t size);
Blob with(Blob blob, Bytes patch, size_t offset);
/// The texels of `region`, from tight rows that are `width` texels long.
Blob crop(Bytes texels, uint32_t width, size_t texel_bytes, Region region);

} // namespace verso::conformance
