// Pixels as TGA and BMP store them: indices into a palette, or little-endian words that hold each channel under a mask.
#pragma once

#include <verso/image/decode.h>

#include <array>

namespace verso::image {

/// Of red, green, blue and alpha. A color with no mask is 0, and such an alpha is opaque.
using ChannelMasks = std::array<uint32_t, 4>;
constexpr ChannelMasks bgr555{0x7c00, 0x3e0, 0x1f, 0}, bgra8{0xff0000, 0xff00, 0xff, 0xff000000},
    bgr8{0xff0000, 0xff00, 0xff, 0};

struct PackedPixels {
    Bytes bytes; ///< All the rows, of which the last needs no padding.
    Size size;
    uint32_t bits = 0; ///< Of a pixel: 1, 2 or 4, with the first pixel in a byte's high bits, or whole bytes up to 32.
    size_t row_stride = 0;
    bool bottom_up = false, right_to_left = false;
    ChannelMasks masks{};
    Bytes palette{};          ///< RGBA8. If there is one, pixels are indices, and those past it are black.
    uint32_t first_index = 0; ///< That of the palette's first color.
};

/// Writers leave every alpha 0 where they mean none, so such a picture is opaque.
Image unpack(const PackedPixels& pixels);

/// Up to four bytes, the least first.
inline uint32_t number_at(Bytes bytes, size_t offset, size_t length) {
    uint32_t number = 0;
    for (size_t index = 0; index < length; ++index) number |= uint32_t(bytes[offset + index]) << 8 * index;
    return number;
}

} // namespace verso::image
