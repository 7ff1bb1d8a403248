// BC1 to BC5: two endpoints and an index a texel. Values between endpoints round to nearest.
#include "pixels/block_decoders.h"

#include <cstring>

namespace verso::pixels {
namespace {

uint64_t load_bits(const std::byte* block) {
    uint64_t bits = 0;
    std::memcpy(&bits, block, sizeof(bits));
    return bits;
}

uint8_t mix(uint32_t from, uint32_t to, uint32_t step, uint32_t steps) {
    return uint8_t((from * (steps - step) + to * step + steps / 2) / steps);
}

Rgba8 color_from_565(uint32_t packed) {
    const uint32_t red = packed >> 11, green = packed >> 5 & 63, blue = packed & 31;
    return {uint8_t(red << 3 | red >> 2), uint8_t(green << 2 | green >> 4), uint8_t(blue << 3 | blue >> 2), 255};
}

Block<Rgba8> decode_colors(const std::byte* block, bool may_be_transparent) {
    const uint64_t bits = load_bits(block);
    const uint32_t first = bits & 0xffff, second = bits >> 16 & 0xffff;
    std::array<Rgba8, 4> palette{color_from_565(first), color_from_565(second)};
    const bool three_colors = may_be_transparent && first <= second;
    for (size_t c = 0; c < 4; ++c) {
        palette[2][c] =
            three_colors ? mix(palette[0][c], palette[1][c], 1, 2) : mix(palette[0][c], palette[1][c], 1, 3);
        palette[3][c] = three_colors ? 0 : mix(palette[0][c], palette[1][c], 2, 3);
    }
    Block<Rgba8> texels;
    for (size_t i = 0; i < 16; ++i) texels[i] = palette[bits >> (32 + 2 * i) & 3];
    return texels;
}

} // namespace

Block<Rgba8> decode_bc1(const std::byte* block) { return decode_colors(block, true); }

Block<Rgba8> decode_bc2(const std::byte* block) {
    Block<Rgba8> texels = decode_colors(block + 8, false);
    const uint64_t alphas = load_bits(block);
    for (size_t i = 0; i < 16; ++i) texels[i][3] = uint8_t((alphas >> 4 * i & 15) * 17);
    return texels;
}

Block<Rgba8> decode_bc3(const std::byte* block) {
    Block<Rgba8> texels = decode_colors(block + 8, false);
    const Block<uint8_t> alphas = decode_bc4(block);
    for (size_t i = 0; i < 16; ++i) texels[i][3] = alphas[i];
    return texels;
}

Block<uint8_t> decode_bc4(const std::byte* block) {
    const uint64_t bits = load_bits(block);
    const auto first = uint8_t(bits), second = uint8_t(bits >> 8);
    std::array<uint8_t, 8> palette{first, second, 0, 0, 0, 0, 0, 255};
    if (first > second) {
        for (uint32_t step = 1; step < 7; ++step) palette[step + 1] = mix(first, second, step, 7);
    } else {
        for (uint32_t step = 1; step < 5; ++step) palette[step + 1] = mix(first, second, step, 5);
    }
    Block<uint8_t> texels;
    for (size_t i = 0; i < 16; ++i) texels[i] = palette[bits >> (16 + 3 * i) & 7];
    return texels;
}

} // namespace verso::pixels
