// One block at a time, after the Khronos Data Format Specification. Texels come row by row.
#pragma once

#include <verso/pixels/blocks.h>

#include <array>

namespace verso::pixels {

template <class Texel>
using Block = std::array<Texel, 16>;
using Rgba8 = std::array<uint8_t, 4>;

Block<Rgba8> decode_bc1(const std::byte* block);
Block<Rgba8> decode_bc2(const std::byte* block);
Block<Rgba8> decode_bc3(const std::byte* block);
Block<uint8_t> decode_bc4(const std::byte* block);
Block<std::array<uint16_t, 4>> decode_bc6h(const std::byte* block);
Block<Rgba8> decode_bc7(const std::byte* block);

Block<Rgba8> decode_etc2_rgb8(const std::byte* block);
Block<Rgba8> decode_etc2_rgb8a1(const std::byte* block);
Block<Rgba8> decode_etc2_rgba8(const std::byte* block);
Block<float> decode_eac_r11(const std::byte* block);
/// The colors of an ETC1 half block, by pixel index, from a color of five bits a channel and a table from 0 to 7.
std::array<Rgba8, 4> etc1_palette(const std::array<int, 3>& color, int table);

/// Takes what `decode_blocks` does.
void decode_astc(Format format, Bytes blocks, size_t block_row_stride, Size size, std::byte* texels,
                 size_t texel_row_stride);

} // namespace verso::pixels
