#include "image/made_basis.h"

#include <gtest/gtest.h>

#include <cstring>

namespace verso {
namespace {

using Rgba = std::array<uint8_t, 4>;
constexpr Rgba magenta{255, 0, 255, 255};

std::vector<Rgba> texels_in(const Ktx2& file) {
    return values_of<Rgba>(decode_texture(bytes_of(file.file())).value().bytes);
}

std::string refusal_of(const Ktx2& file) {
    const Result<TextureImage> texture = decode_texture(bytes_of(file.file()));
    return !texture && texture.error().code == ErrorCode::bad_file ? texture.error().message : "";
}

// UASTC.

/// Where a mode's fields start, from the specification's summary of its bits. `choice` is a pattern or a channel.
struct Layout {
    uint32_t mode, code, choice, digits, endpoints, weights;
    uint32_t channels, subsets, planes, weight_bits;
};
const std::vector<Layout> layouts{{0, 0x01, 19, 19, 29, 65, 3, 1, 1, 4},  {1, 0x35, 21, 21, 21, 69, 3, 1, 1, 2},
                                  {2, 0x1d, 20, 25, 25, 73, 3, 2, 1, 3},  {3, 0x03, 20, 24, 53, 89, 3, 3, 1, 2},
                                  {4, 0x13, 20, 25, 53, 89, 3, 2, 1, 2},  {5, 0x0b, 20, 20, 20, 68, 3, 1, 1, 3},
                                  {6, 0x1b, 20, 22, 36, 66, 3, 1, 2, 2},  {7, 0x07, 20, 25, 53, 89, 3, 2, 1, 2},
                                  {9, 0x0f, 28, 33, 33, 97, 4, 2, 1, 2},  {10, 0x02, 20, 20, 33, 65, 4, 1, 1, 4},
                                  {11, 0x00, 19, 21, 34, 66, 4, 1, 2, 2}, {12, 0x06, 20, 20, 33, 81, 4, 1, 1, 3},
                                  {13, 0x1f, 28, 30, 30, 94, 4, 1, 2, 1}, {14, 0x0d, 28, 28, 28, 92, 4, 1, 1, 2},
                                  {15, 0x05, 30, 30, 30, 62, 2, 1, 1, 4}, {16, 0x15, 29, 34, 34, 98, 2, 2, 1, 2},
                                  {17, 0x25, 29, 29, 29, 61, 2, 1, 2, 2}, {18, 0x09, 19, 19, 19, 49, 3, 1, 1, 5}};

const Layout& layout_of(uint32_t mode) { return *std::ranges::find(layouts, mode, &Layout::mode); }

/// A block up to its weights. Endpoint value n is 255 if bit n of `bright` is set, and otherwise 0.
BitWriter block_with(const Layout& layout, uint32_t choice, uint32_t bright, uint64_t digits = 0) {
    BitWriter block;
    block.put(layout.code, layout.choice);
    block.put(choice, layout.digits - layout.choice);
    block.put(digits, layout.endpoints - layout.digits);
    const uint32_t values = 2 * layout.channels * layout.subsets, white = layout.digits == layout.endpoints ? 255 : 1;
    for (uint32_t value = 0; value < values; ++value)
        block.put((bright >> value & 1) * white, (layout.weights - layout.endpoints) / values);
    return block;
}

std::vector<Rgba> decoded(BitWriter block, bool fill = false) {
    while (block.length < 128) block.put(fill, 1);
    return texels_in(uastc_file({4, 4}, block.bytes));
}

TEST(Uastc, EachModeHasItsEndpointsWhereTheSpecificationSays) {
    for (const Layout& layout : layouts) {
        for (uint32_t value = 0; value < 2 * layout.channels * layout.subsets; ++value) {
            // Weights of all zeros give the low endpoints, and of all ones the high. The last texel is never an anchor.
            const std::vector<Rgba> texels = decoded(block_with(layout, 0, 1u << value), value % 2 == 1);
            const uint32_t channel = value / 2 % layout.channels, subset = value / 2 / layout.channels;
            const std::array<size_t, 3> places = layout.mode == 3   ? std::array<size_t, 3>{1, 12, 15}
                                                 : layout.mode == 7 ? std::array<size_t, 3>{15, 5}
                                                                    : std::array<size_t, 3>{12, 15};
            Rgba expected{0, 0, 0, uint8_t(layout.channels == 3 ? 255 : 0)};
            if (layout.channels == 2)
                expected = channel == 0 ? Rgba{255, 255, 255, 0} : Rgba{0, 0, 0, 255};
            else
                expected[channel] = 255;
            EXPECT_EQ(texels[places[subset]], expected) << "mode " << layout.mode << ", value " << value;
        }
    }
}

TEST(Uastc, WeightsMixTheEndpointsInEachPlane) {
    const std::vector<std::vector<int>> weights{{0, 64},
                                                {0, 21, 43, 64},
                                                {0, 9, 18, 27, 37, 46, 55, 64},
                                                {0, 4, 8, 12, 17, 21, 25, 29, 35, 39, 43, 47, 52, 56, 60, 64},
                                                {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                                                 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62, 64}};
    std::mt19937 random(1);
    for (const Layout& layout : layouts) {
        for (uint32_t choice = 0; choice < 4 && layout.subsets == 1; ++choice) {
            BitWriter block = block_with(layout, choice, 0xaa);
            std::vector<Rgba> expected(16);
            for (size_t at = 0; at < 16; ++at) {
                for (uint32_t plane = 0; plane < layout.planes; ++plane) {
                    const uint32_t width = layout.weight_bits - (at == 0), step = random() % (1u << width);
                    block.put(step, width);
                    const auto mixed = uint8_t((0xffff * weights[layout.weight_bits - 1][step] + 32) >> 14);
                    if (plane == 0) expected[at].fill(mixed);
                    if (plane == 1) expected[at][layout.channels == 2 ? 3 : choice] = mixed;
                }
                if (layout.channels == 3) expected[at][3] = 255;
            }
            EXPECT_EQ(decoded(block), expected) << "mode " << layout.mode;
        }
    }
}

TEST(Uastc, TritsAndQuintsAreTheDigitsOfTheirGroups) {
    // Red, green and blue's low endpoints are values 0, 2 and 4.
    EXPECT_EQ(decoded(block_with(layout_of(3), 0, 0, 1 + 2 * 9))[0], (Rgba{23, 46, 0, 255}));
    EXPECT_EQ(decoded(block_with(layout_of(3), 0, 0, (2 * 3 + 27) << 8 | 81))[8], (Rgba{46, 23, 0, 255}));
    EXPECT_EQ(decoded(block_with(layout_of(3), 0, 0, 1 << 24 | 2 * 9 << 16))[10], (Rgba{46, 0, 0, 255}));
    EXPECT_EQ(decoded(block_with(layout_of(7), 0, 0, 4 + 3 * 25 + (2 * 5 << 7)))[0], (Rgba{26, 19, 13, 255}));
    EXPECT_EQ(decoded(block_with(layout_of(6), 0, 0, 127))[0], (Rgba{3, 0, 0, 255}));
    EXPECT_EQ(decoded(block_with(layout_of(10), 0, 0, 2 * 81 + (3 << 8)))[0], (Rgba{0, 0, 11, 5}));
}

TEST(Uastc, EachPatternHasTheSpecificationsAnchors) {
    // A subset's anchor, as one hexadecimal digit for each.
    const std::vector<std::pair<uint32_t, std::vector<uint32_t>>> anchors{
        {4, {0x02, 0x03, 0x10, 0x03, 0x70, 0x02, 0x30, 0x70, 0x0b, 0x20, 0x07, 0xb0, 0x30, 0x80, 0x04,
             0xc0, 0x10, 0x80, 0x01, 0x02, 0x04, 0x80, 0x10, 0x02, 0x40, 0x01, 0x40, 0x10, 0x40, 0x10}},
        {7,
         {0x04, 0x02, 0x20, 0x07, 0x80, 0x01, 0x03, 0x01, 0x20, 0x01, 0x08, 0x20, 0x01, 0x07, 0xc0, 0x20, 0x90, 0x02,
          0x40}},
        {3, {0x08a, 0x80c, 0x40c, 0x804, 0x302, 0x013, 0x021, 0x190, 0x120, 0x408, 0x062}}};
    for (const auto& [mode, patterns] : anchors) {
        // Subset n runs from black to channel n. With every bit set, only an anchor falls short of that.
        const auto texels_of = [&](uint32_t pattern) {
            return decoded(block_with(layout_of(mode), pattern, 1 << 1 | 1 << 9 | 1 << 17), true);
        };
        for (uint32_t pattern = 0; pattern < patterns.size(); ++pattern) {
            uint32_t found = 0;
            for (uint32_t at = 0; const Rgba& texel : texels_of(pattern)) {
                for (uint32_t subset = 0; subset < layout_of(mode).subsets; ++subset)
                    if (texel[subset] % 255 != 0) found += at << 4 * (layout_of(mode).subsets - 1 - subset);
                ++at;
            }
            EXPECT_EQ(found, patterns[pattern]) << "mode " << mode << ", pattern " << pattern;
        }
        EXPECT_EQ(texels_of(patterns.size()), std::vector(16, magenta));
    }
}

Octets solid_block(const Rgba& color) {
    BitWriter block;
    block.put(0x17, 5), block.put(std::bit_cast<uint32_t>(color), 32);
    block.bytes.resize(16);
    return block.bytes;
}

TEST(Uastc, BlocksAreClippedToTheirLevelsUnderZstandard) {
    const Rgba solid{1, 2, 3, 4}, small{9, 8, 7, 6};
    Octets blocks = solid_block(solid);
    blocks.resize(32), blocks[16] = 0x45; // The reserved mode.
    Ktx2 file = uastc_file({5, 2}, blocks);
    file.scheme = 2, file.levels.push_back(solid_block(small));
    EXPECT_EQ(texels_in(file),
              (std::vector{solid, solid, solid, solid, magenta, solid, solid, solid, solid, magenta, small, small}));
    EXPECT_EQ(decode_image(bytes_of(file.file())).value().bytes.size(), 5u * 2 * 4);
}

TEST(Uastc, TheDescriptorSaysWhatTheChannelsAre) {
    Ktx2 file = uastc_file({1, 1}, solid_block({10, 10, 10, 200}), 5);
    EXPECT_EQ(texels_in(file)[0], (Rgba{10, 200, 0, 255}));
    EXPECT_EQ(describe_texture(bytes_of(file.file())).value().format, Format::rgba8);
    file.metadata = "KTXswizzle\0rrrg\0"s, file.descriptor[14] = 2;
    EXPECT_EQ(texels_in(file)[0], (Rgba{10, 10, 10, 200}));
    EXPECT_EQ(describe_texture(bytes_of(file.file())).value().format, Format::rgba8_srgb);
}

// ETC1S.

using Slice = Etc1s::Slice;
using Blocks = std::vector<std::pair<int, int>>; ///< The endpoint and the selector of each.
using enum Etc1s::Prediction;

Rgba color_of(int endpoint, int selector) {
    constexpr int shifts[4][4]{{-8, -2, 2, 8}, {-17, -5, 5, 17}, {-29, -9, 9, 29}, {-42, -13, 13, 42}};
    Rgba color{0, 0, 0, 255};
    for (size_t c = 0; const int five : Etc1s::color_of(endpoint))
        color[c++] = uint8_t(std::clamp((five << 3 | five >> 2) + shifts[endpoint][selector], 0, 255));
    return color;
}

/// Knows each block by the color of its second texel.
Blocks blocks_in(const Ktx2& file) {
    const std::vector<Rgba> texels = texels_in(file);
    Blocks blocks;
    for (size_t row = 0; row < texels.size(); row += 4 * file.width)
        for (size_t x = 1; x < file.width; x += 4)
            for (int both = 0; both < 16; ++both)
                if (std::memcmp(&texels[row + x], color_of(both / 4, both % 4).data(), 3) == 0)
                    blocks.emplace_back(both / 4, both % 4);
    return blocks;
}

TEST(Etc1s, ABlockIsItsEndpointsColorsInItsSelectorsPattern) {
    const Slice slice = Slice().predict(step).endpoint(3).selector(2);
    for (const bool plain : {false, true}) {
        std::vector expected(3 * 2, color_of(3, 2));
        expected[0] = color_of(3, 0);
        EXPECT_EQ(texels_in(Etc1s{.size = {3, 2}, .plain_selectors = plain, .pictures = {{0, slice}}}.ktx2()),
                  expected);
    }
    const uint8_t gray = color_of(3, 2)[0];
    EXPECT_EQ(texels_in(Etc1s{.gray = true, .pictures = {{0, slice}}}.ktx2())[1], (Rgba{gray, gray, gray, 255}));
}

TEST(Etc1s, ASecondSliceIsAlphaOrGreen) {
    const Etc1s::Picture both{0, Slice().predict(step).endpoint(1).selector(1),
                              Slice().predict(step).endpoint(2).selector(3)};
    const auto [red, green, blue, opaque] = color_of(1, 1);
    const uint8_t second = color_of(2, 3)[1];
    EXPECT_EQ(texels_in(Etc1s{.channels = {0, 15}, .pictures = {both}}.ktx2())[1], (Rgba{red, green, blue, second}));
    EXPECT_EQ(texels_in(Etc1s{.channels = {3, 4}, .pictures = {both}}.ktx2())[1], (Rgba{red, second, 0, opaque}));
}

TEST(Etc1s, EndpointsArePredictedFromNeighbors) {
    Slice slice;
    slice.predict(step, step, above, above_left).endpoint(1).selector(0).endpoint(2).selector(0);
    slice.predict(step, left, step, above).endpoint(3).selector(0).selector(0);
    slice.selector(0).selector(0).endpoint(3).selector(0).selector(0);
    EXPECT_EQ(blocks_in(Etc1s{.size = {16, 8}, .pictures = {{0, slice}}}.ktx2()),
              (Blocks{{1, 0}, {3, 0}, {2, 0}, {2, 0}, {1, 0}, {1, 0}, {0, 0}, {2, 0}}));
}

TEST(Etc1s, SelectorsComeFromTheirHistoryAndInRuns) {
    // The history goes 0000, 0010, 0012, 0032, 0230 and 2030, and a run repeats its first.
    Slice slice;
    slice.predict(step).endpoint(1).selector(1).selector(2);
    slice.repeat_prediction(3).endpoint(1).selector(3).selector(4 + 3).endpoint(1).selector(4 + 1).selector(8).run(0);
    slice.endpoint(1);
    slice.predict(left).selector(4 + 2).selector(8).run(63).put(0x80, 8), slice.put(1, 8);
    slice.predict(left);
    EXPECT_EQ(blocks_in(Etc1s{.size = {48, 4}, .pictures = {{0, slice}}}.ktx2()),
              (Blocks{{1, 1}, {1, 2}, {2, 3}, {2, 2}, {3, 2}, {3, 2}, {0, 2}, {0, 2}, {0, 3}, {0, 2}, {0, 2}, {0, 2}}));
}

TEST(Etc1s, AFrameOfAVideoKeepsBlocksOfTheLast) {
    EXPECT_EQ(blocks_in(etc1s_video()), (Blocks{{2, 3}, {3, 1}, {2, 3}, {1, 2}}));
}

TEST(Etc1s, DamageIsNamed) {
    const auto with = [](const Slice& slice, uint32_t flags = 0) { return Etc1s{.pictures = {{flags, slice}}}.ktx2(); };
    const auto names = [](const Ktx2& file, const char* words) {
        return refusal_of(file).find(words) != std::string::npos;
    };
    for (const Etc1s::Prediction outside : {left, above, above_left})
        EXPECT_TRUE(names(with(Slice().predict(outside).selector(0)), "ETC1S color"));
    EXPECT_TRUE(names(with(Slice().predict(step).endpoint(0).selector(9)), "ETC1S color"));
    EXPECT_TRUE(names(with(Slice()), "ETC1S color"));

    const Slice good = Slice().predict(step).endpoint(0).selector(0);
    EXPECT_TRUE(names(with(good, 2), "ETC1S frames"));
    Ktx2 file = with(good);
    file.global_data.pop_back();
    EXPECT_TRUE(names(file, "ETC1S header"));
    file.scheme = 0;
    EXPECT_TRUE(names(file, "BasisLZ"));
}

} // namespace
} // namespace verso
