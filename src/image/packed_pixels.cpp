#include "image/packed_pixels.h"

#include "image/codecs.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace verso::image {
namespace {

/// Takes a channel's highest eight bits, and widens one that has fewer.
class Channel {
public:
    Channel(uint32_t mask, std::byte if_absent) {
        if (mask == 0) {
            bytes_[0] = if_absent;
            return;
        }
        shift_ = std::max(std::countr_zero(mask), int(std::bit_width(mask)) - 8);
        mask_ = mask >> shift_;
        for (uint32_t value = 0; value <= mask_; ++value) bytes_[value] = std::byte((value * 255 + mask_ / 2) / mask_);
    }

    std::byte of(uint32_t word) const { return bytes_[word >> shift_ & mask_]; }

private:
    int shift_ = 0;
    uint32_t mask_ = 0;
    std::array<std::byte, 256> bytes_{};
};

void read_words(Bytes row, uint32_t bits, std::span<uint32_t> words) {
    const auto read_whole_bytes = [&](auto length) {
        for (size_t x = 0; x < words.size(); ++x) words[x] = number_at(row, x * length, length);
    };
    switch (bits) {
    case 32: return read_whole_bytes(std::integral_constant<size_t, 4>());
    case 24: return read_whole_bytes(std::integral_constant<size_t, 3>());
    case 16: return read_whole_bytes(std::integral_constant<size_t, 2>());
    default:
        for (size_t x = 0; x < words.size(); ++x)
            words[x] = uint32_t(row[x * bits / 8]) >> (8 - bits - x * bits % 8) & ((1u << bits) - 1);
    }
}

void look_up(std::span<const uint32_t> indices, const PackedPixels& pixels, std::byte* rgba) {
    static constexpr std::array<uint8_t, 4> black{0, 0, 0, 255};
    for (const uint32_t index : indices) {
        const size_t offset = size_t(index - pixels.first_index) * 4;
        std::memcpy(rgba, offset < pixels.palette.size() ? &pixels.palette[offset] : bytes_of(black).data(), 4);
        rgba += 4;
    }
}

void make_opaque_if_all_clear(MutableBytes rgba) {
    for (size_t alpha = 3; alpha < rgba.size(); alpha += 4)
        if (rgba[alpha] != std::byte{0}) return;
    for (size_t alpha = 3; alpha < rgba.size(); alpha += 4) rgba[alpha] = std::byte{255};
}

} // namespace

Image unpack(const PackedPixels& pixels) {
    const auto [width, height] = pixels.size;
    const Channel red(pixels.masks[0], {}), green(pixels.masks[1], {}), blue(pixels.masks[2], {}),
        alpha(pixels.masks[3], std::byte{255});
    Image image = allocate_image(pixels.size, Format::rgba8);
    std::vector<uint32_t> words(width);
    for (size_t y = 0; y < height; ++y) {
        read_words(pixels.bytes.subspan(y * pixels.row_stride), pixels.bits, words);
        if (pixels.right_to_left) std::ranges::reverse(words);
        std::byte* rgba = &image.bytes[(pixels.bottom_up ? height - 1 - y : y) * width * 4];
        if (!pixels.palette.empty())
            look_up(words, pixels, rgba);
        else
            for (const uint32_t word : words)
                rgba = std::ranges::copy(std::array{red.of(word), green.of(word), blue.of(word), alpha.of(word)}, rgba)
                           .out;
    }
    make_opaque_if_all_clear(image.bytes);
    return image;
}

} // namespace verso::image
