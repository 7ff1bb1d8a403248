// Basis Universal's two forms in KTX2, which are made to be turned into whatever blocks a GPU has. Verso decodes both
// to RGBA8, so that every back end samples the same bytes.
//
// UASTC is a subset of ASTC 4x4 in a simpler layout, after the Khronos Data Format Specification. ETC1S is a subset of
// ETC1 whose blocks are each two indices, into *codebooks* of colors and of texel patterns that the whole file shares.
// BasisLZ is the entropy coding of those, after the KTX 2.0 specification's appendices.
#pragma once

#include "base/ranges.h"

#include <verso/base/bytes.h>
#include <verso/base/geometry.h>
#include <verso/base/result.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace verso::image::basis {

/// Row by row. Red is a texel's lowest byte.
using Texels = std::array<uint32_t, 16>;

constexpr Size blocks_in(Size size) { return {divide_up(size.width, 4u), divide_up(size.height, 4u)}; }

/// Fills a tight picture with `texels_of(block)`, for each block's index in turn.
template <class TexelsOf>
void paint_blocks(Size size, std::byte* picture, const TexelsOf& texels_of) {
    const size_t stride = size_t(size.width) * 4;
    for (size_t y = 0, block = 0; y < size.height; y += 4) {
        const size_t rows = std::min<size_t>(size.height - y, 4);
        for (size_t x = 0; x < size.width; x += 4) {
            const Texels texels = texels_of(block++);
            std::byte* corner = picture + y * stride + x * 4;
            if (const size_t columns = size.width - x; rows == 4 && columns >= 4) [[likely]]
                for (size_t row = 0; row < 4; ++row) std::memcpy(corner + row * stride, &texels[4 * row], 16);
            else
                for (size_t row = 0; row < rows; ++row)
                    std::memcpy(corner + row * stride, &texels[4 * row], 4 * std::min<size_t>(columns, 4));
        }
    }
}

/// `blocks` holds 16 bytes for each. Any bits are safe: an invalid block is magenta.
void decode_uastc(Bytes blocks, Size size, std::byte* picture);

} // namespace verso::image::basis
