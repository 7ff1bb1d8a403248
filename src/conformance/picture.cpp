#include "conformance/picture.h"

#include <algorithm>
#include <array>

namespace verso::conformance {

Rgba rounded(double r, double g, double b, double a) {
    auto nearest = [](double channel) { return uint8_t(uint32_t(std::clamp(channel, 0.0, 1.0) * 510 + 1) / 2); };
    return {nearest(r), nearest(g), nearest(b), nearest(a)};
}

Rgba numbered(uint32_t number) { return {uint8_t(number), uint8_t(number >> 8), uint8_t(number >> 16), 255}; }

Picture Picture::crop(Region region) const {
    Picture part{region.size()};
    for (uint32_t y = 0; y < region.height; ++y)
        for (uint32_t x = 0; x < region.width; ++x) part.pixels.push_back(at(region.x + x, region.y + y));
    return part;
}

Picture Picture::with(const Picture& patch, uint32_t x, uint32_t y) const {
    Picture patched = *this;
    for (uint32_t row = 0; row < patch.size.height; ++row)
        std::copy_n(&patch.pixels[row * patch.size.width], patch.size.width, &patched.at(x, y + row));
    return patched;
}

Picture Picture::blue_first() const {
    Picture swapped = *this;
    for (Rgba& pixel : swapped.pixels) std::swap(pixel.r, pixel.b);
    return swapped;
}

Picture filled(Size size, Rgba color) { return {size, std::vector<Rgba>(size_t(size.width) * size.height, color)}; }

Picture strip(std::vector<Rgba> pixels) { return {{uint32_t(pixels.size()), 1}, std::move(pixels)}; }

Picture sketch(std::string_view rows) {
    constexpr std::string_view letters = ".kwyrgb";
    constexpr std::array colors{blank, black, white, yellow, red, green, blue};
    Picture picture;
    for (char letter : rows)
        if (letter != '/') picture.pixels.push_back(colors.at(letters.find(letter)));
    auto height = uint32_t(std::ranges::count(rows, '/') + 1);
    picture.size = {uint32_t(picture.pixels.size()) / height, height};
    return picture;
}

Picture pattern(Size size, uint32_t seed) {
    Picture picture = filled(size, blank);
    for (uint32_t y = 0; y < size.height; ++y)
        for (uint32_t x = 0; x < size.width; ++x)
            picture.at(x, y) = {uint8_t(10 + 10 * x), uint8_t(10 + 10 * y), uint8_t(125 + 6 * seed),
                                uint8_t(255 - x / 128 - y / 128 * 16)};
    return picture;
}

Blob blob_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

Blob counting(size_t size, size_t first) {
    Blob blob(size);
    for (size_t i = 0; i < size; ++i) blob[i] = std::byte((first + i) % 251);
    return blob;
}

Blob noise(size_t size, uint32_t seed) {
    Blob blob(size);
    uint64_t state = seed;
    for (std::byte& byte : blob) {
        state = state * 6364136223846793005 + 1442695040888963407; // Knuth's MMIX generator.
        byte = std::byte(state >> 56);
    }
    return blob;
}

Blob untouched(size_t size) { return Blob(size, std::byte{0xAA}); }

Blob with(Blob blob, Bytes patch, size_t offset) {
    std::ranges::copy(patch, &blob[offset]);
    return blob;
}

Blob crop(Bytes texels, uint32_t width, size_t texel_bytes, Region region) {
    Blob part;
    for (size_t y = region.y; y < region.y + region.height; ++y) {
        Bytes row = texels.subspan((y * width + region.x) * texel_bytes, region.width * texel_bytes);
        part.insert(part.end(), row.begin(), row.end());
    }
    return part;
}

} // namespace verso::conformance
