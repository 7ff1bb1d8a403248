#pragma once

#include <verso/verso.h>

#include <array>
#include <vector>

namespace verso {

/// Red is 7 times each pixel's column, and green 9 times its row.
inline Texture make_picture(Device& device, Size size, Format format, uint8_t blue) {
    std::vector<std::array<uint8_t, 4>> pixels;
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x) {
            pixels.push_back({uint8_t(x * 7), uint8_t(y * 9), blue, 255});
            if (info_of(format).blue_first) std::swap(pixels.back()[0], pixels.back()[2]);
        }
    }
    return device.create_texture_from_pixels({.size = size, .format = format, .pixels = bytes_of(pixels)}).value();
}

} // namespace verso
