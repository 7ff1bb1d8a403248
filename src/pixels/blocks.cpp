#include "pixels/block_decoders.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace verso {
namespace {

/// Two blocks of one channel, side by side.
template <auto decode_channel>
auto decode_pair(const std::byte* block) {
    const auto red = decode_channel(block), green = decode_channel(block + 8);
    pixels::Block<std::array<typename decltype(red)::value_type, 2>> texels;
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = {red[i], green[i]};
    return texels;
}

} // namespace

void decode_blocks(Format format, Bytes blocks, size_t block_row_stride, Size size, std::byte* texels,
                   size_t texel_row_stride) {
    const FormatInfo& info = info_of(format);
    assert(info.is_compressed());
    const auto decode_all = [&](auto decode_block) {
        for (size_t y = 0; y < size.height; y += 4) {
            for (size_t x = 0; x < size.width; x += 4) {
                const auto block = decode_block(&blocks[y / 4 * block_row_stride + x / 4 * info.block_bytes]);
                constexpr size_t texel_bytes = sizeof(block[0]);
                for (size_t row = 0; row < std::min<size_t>(4, size.height - y); ++row) {
                    std::byte* out = texels + (y + row) * texel_row_stride + x * texel_bytes;
                    if (x + 4 <= size.width)
                        std::memcpy(out, &block[4 * row], 4 * texel_bytes);
                    else
                        std::memcpy(out, &block[4 * row], (size.width - x) * texel_bytes);
                }
            }
        }
    };
    using namespace pixels;
    switch (info.encoding == Encoding::srgb ? info.twin : format) {
    case Format::bc1: return decode_all(decode_bc1);
    case Format::bc2: return decode_all(decode_bc2);
    case Format::bc3: return decode_all(decode_bc3);
    case Format::bc4: return decode_all(decode_bc4);
    case Format::bc5: return decode_all(decode_pair<decode_bc4>);
    case Format::bc6h: return decode_all(decode_bc6h);
    case Format::bc7: return decode_all(decode_bc7);
    case Format::etc2_rgb8: return decode_all(decode_etc2_rgb8);
    case Format::etc2_rgb8a1: return decode_all(decode_etc2_rgb8a1);
    case Format::etc2_rgba8: return decode_all(decode_etc2_rgba8);
    case Format::eac_r11: return decode_all(decode_eac_r11);
    case Format::eac_rg11: return decode_all(decode_pair<decode_eac_r11>);
    default: return decode_astc(format, blocks, block_row_stride, size, texels, texel_row_stride);
    }
}

Image decode_blocks(const ImageView& compressed) {
    assert(compressed.bytes.size() == image_bytes(compressed.format, compressed.size));
    Image image{compressed.size, info_of(compressed.format).decoded};
    image.bytes.resize(image_bytes(image.format, image.size));
    decode_blocks(compressed.format, compressed.bytes, row_bytes(compressed.format, image.size.width), image.size,
                  image.bytes.data(), row_bytes(image.format, image.size.width));
    return image;
}

} // namespace verso
