#include "general/bc7.h"

#include <algorithm>

namespace bench {
namespace {

using Texel = std::array<int, 4>;

class BitWriter {
public:
    explicit BitWriter(std::vector<uint8_t>& bytes) : bytes_(bytes) {}

    void put(int value, int bits) {
        for (int bit = 0; bit < bits; ++bit, ++written_) {
            if (written_ % 8 == 0) bytes_.push_back(0);
            bytes_.back() |= (value >> bit & 1) << written_ % 8;
        }
    }

private:
    std::vector<uint8_t>& bytes_;
    size_t written_ = 0;
};

/// Mode 6: two RGBA endpoints of 7 bits and a shared low bit each, then a 4-bit weight for each texel.
void encode_block(const std::array<Texel, 16>& texels, BitWriter& out) {
    Texel from = texels[0], to = texels[0];
    for (const Texel& texel : texels)
        for (int c = 0; c < 4; ++c) {
            from[c] = std::min(from[c], texel[c]);
            to[c] = std::max(to[c], texel[c]);
        }
    auto weight = [&](const Texel& texel) {
        int along = 0, length = 1;
        for (int c = 0; c < 4; ++c) {
            along += (texel[c] - from[c]) * (to[c] - from[c]);
            length += (to[c] - from[c]) * (to[c] - from[c]);
        }
        return 16 * along / length;
    };
    if (weight(texels[0]) > 7) std::swap(from, to); // The first weight has no top bit.

    out.put(1 << 6, 7);
    for (int c = 0; c < 4; ++c) out.put(from[c] >> 1 | to[c] >> 1 << 7, 14);
    out.put(0b11, 2);
    out.put(std::min(weight(texels[0]), 7), 3);
    for (int i = 1; i < 16; ++i) out.put(weight(texels[i]), 4);
}

} // namespace

Texture encode_bc7(Texture texture) {
    for (int side = texture.size; std::vector<uint8_t> & level : texture.levels) {
        std::vector<uint8_t> blocks;
        BitWriter out(blocks);
        for (int top = 0; top < side; top += 4)
            for (int left = 0; left < side; left += 4) {
                std::array<Texel, 16> texels{};
                for (int i = 0; i < 16; ++i) {
                    const int x = std::min(left + i % 4, side - 1), y = std::min(top + i / 4, side - 1);
                    std::copy_n(&level[(y * side + x) * 4], 4, texels[i].begin());
                }
                encode_block(texels, out);
            }
        level = std::move(blocks);
        side /= 2;
    }
    return texture;
}

} // namespace bench
