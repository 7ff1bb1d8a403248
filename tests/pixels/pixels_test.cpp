#include <verso/pixels/convert.h>
#include <verso/pixels/cube.h>
#include <verso/pixels/mips.h>

#include "base/exact_math.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace verso {
namespace {

using Octets = std::vector<uint8_t>;

template <class T>
Octets as_rgba8(Format format, const std::vector<T>& texels) {
    Octets out(bytes_of(texels).size() / info_of(format).block_bytes * 4);
    to_rgba8(format, bytes_of(texels), mutable_bytes_of(out));
    return out;
}

std::vector<float> floats_of(const ImageView& image) {
    std::vector<float> floats(size_t(image.size.width) * image.size.height * 4);
    to_floats(image.format, image.bytes, floats);
    return floats;
}

uint8_t rounded(double value) { return value > 0 ? uint8_t(std::floor(std::min(value, 1.0) * 255 + 0.5)) : 0; }

TEST(ExactMath, AgreesWithTheCLibrary) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> wide(-40, 40), unit(-1, 1);
    for (int i = 0; i < 20000; ++i) {
        const double x = wide(random), y = wide(random), c = unit(random);
        ASSERT_NEAR(exact::sin(x * 1000), std::sin(x * 1000), 1e-14);
        ASSERT_NEAR(exact::cos(x), std::cos(x), 1e-14);
        ASSERT_NEAR(exact::tan(c), std::tan(c), 1e-14);
        ASSERT_NEAR(exact::atan2(y, x), std::atan2(y, x), 1e-14);
        ASSERT_NEAR(exact::acos(c), std::acos(c), 1e-14);
        ASSERT_NEAR(exact::exp2(x) / std::exp2(x), 1, 1e-14);
        ASSERT_NEAR(exact::exp(x) / std::exp(x), 1, 2e-14);
        ASSERT_NEAR(exact::log2(std::exp2(x)), x, 2e-14);
        ASSERT_NEAR(exact::pow(std::abs(x), c) / std::pow(std::abs(x), c), 1, 1e-14);
    }
}

TEST(ExactMath, AMultiplyAddRoundsOnce) {
    const auto expect_once = [](float a, float b, float c) {
        const float ours = exact::fma(a, b, c), right = std::fma(a, b, c);
        if (std::isnan(ours) && std::isnan(right)) return;
        EXPECT_EQ(std::bit_cast<uint32_t>(ours), std::bit_cast<uint32_t>(right)) << a << " * " << b << " + " << c;
    };
    // The product lies halfway between two floats, and the addend is too small for a double to keep.
    for (const float b : {1 + 0x1p-12f, -1 - 0x1p-12f, 1 + 0x3p-12f})
        for (const float c : {0x1p-80f, -0x1p-80f, 0.0f}) expect_once(1 + 0x1p-12f, b, c);
    const std::array ends{0.0f, -0.0f, 0x1p-149f, 0.5f, -1.0f, 0x1.fffffep127f, INFINITY, -INFINITY, NAN};
    for (const float a : ends)
        for (const float b : ends)
            for (const float c : ends) expect_once(a, b, c);
    std::mt19937 random(1);
    const auto any = [&] { return std::bit_cast<float>(uint32_t(random())); };
    for (int i = 0; i < 20000 && !HasFailure(); ++i) {
        const float a = any(), b = any();
        for (const float c : {any(), -a * b}) expect_once(a, b, c);
    }
}

TEST(ExactMath, HandlesTheEnds) {
    EXPECT_EQ(exact::exp2(10), 1024);
    EXPECT_EQ(exact::log2(0.125), -3);
    EXPECT_EQ(exact::pow(0, 2.4), 0);
    EXPECT_EQ(exact::pow(0, 0), 1);
    EXPECT_EQ(exact::exp2(-INFINITY), 0);
    EXPECT_EQ(exact::exp2(5000), INFINITY);
    EXPECT_EQ(exact::atan2(0, 0), 0);
    EXPECT_DOUBLE_EQ(exact::atan2(0, -1), M_PI);
    EXPECT_EQ(exact::acos(1.0001), 0);
    EXPECT_TRUE(std::isnan(exact::sin(INFINITY)));
    EXPECT_LE(std::abs(exact::cos(1e300)), 1);
}

TEST(Formats, TwinsAndDecodedFormatsAreConsistent) {
    for (const FormatInfo& info : all_formats()) {
        if (info.twin != Format::none) {
            EXPECT_EQ(info_of(info.twin).twin, info.format) << info.name;
            EXPECT_NE(info_of(info.twin).encoding, info.encoding) << info.name;
        }
        EXPECT_EQ(info.is_compressed(), is_convertible(info.decoded)) << info.name;
        EXPECT_EQ(info.name.ends_with("_srgb"), info.encoding == Encoding::srgb) << info.name;
    }
}

TEST(Formats, SizesCountPartialBlocksAndNeverWrap) {
    EXPECT_EQ(image_bytes(Format::bc1, {5, 1}), 16);
    EXPECT_EQ(image_bytes(Format::astc_10x6, {11, 13}), 2 * 3 * 16);
    EXPECT_EQ(image_bytes(Format::rgba32f, {1u << 30, 1u << 30}), UINT64_MAX);
}

TEST(Convert, EveryHalfRoundsToTheNearestByte) {
    std::vector<uint16_t> halves(65536);
    std::iota(halves.begin(), halves.end(), 0);
    const Octets bytes = as_rgba8(Format::rgba16f, halves);
    for (uint16_t half : halves) {
        const float value = float_from_half(half);
        ASSERT_EQ(bytes[half], rounded(value)) << half;
        ASSERT_EQ(unorm8_from_float(value), rounded(value)) << half;
        ASSERT_TRUE(std::isnan(value) ? std::isnan(float_from_half(half_from_float(value)))
                                      : half_from_float(value) == half);
    }
}

TEST(Convert, HalvesRoundTiesToEven) {
    EXPECT_EQ(float_from_half(1), 0x1p-24f);
    EXPECT_EQ(float_from_half(0x7bff), max_half);
    for (uint16_t half = 0; half < 0x7bff; ++half) {
        const float tie = (float_from_half(half) + float_from_half(half + 1)) / 2;
        ASSERT_EQ(half_from_float(tie), half + half % 2);
        ASSERT_EQ(half_from_float(std::nextafter(tie, 0.0f)), half);
    }
    EXPECT_EQ(half_from_float(-65520), 0xfc00);
}

TEST(Convert, FloatsOnEitherSideOfATieRoundApart) {
    for (int code = 0; code < 255; ++code) {
        const auto tie = float((code + 0.5) / 255);
        for (float value : {std::nextafter(tie, 0.0f), tie, std::nextafter(tie, 1.0f)})
            ASSERT_EQ(unorm8_from_float(value), rounded(value));
    }
    EXPECT_EQ(as_rgba8(Format::rgba32f, std::vector{NAN, INFINITY, -1.0f, 0.2f}), (Octets{0, 255, 0, 51}));
}

TEST(Convert, SwizzlesWidensAndUnpacks) {
    EXPECT_EQ(as_rgba8(Format::bgra8, Octets{30, 20, 10, 5}), (Octets{10, 20, 30, 5}));
    EXPECT_EQ(as_rgba8(Format::r8, Octets{7, 9}), (Octets{7, 0, 0, 255, 9, 0, 0, 255}));
    EXPECT_EQ(as_rgba8(Format::rg32f, std::vector{0.2f, 2.0f}), (Octets{51, 255, 0, 255}));
    EXPECT_EQ(as_rgba8(Format::rg11b10f, std::vector{0x3c0u | 0x380u << 11 | 0x1a0u << 22}),
              (Octets{255, 128, 64, 255}));
    for (uint32_t red = 0; red < 1024; ++red)
        ASSERT_EQ(as_rgba8(Format::rgb10a2, std::vector{red | 1023u << 20 | 1u << 30}),
                  (Octets{rounded(red / 1023.0), 0, 255, 85}));
}

TEST(Convert, FloatsGoBackToTheSameTexels) {
    std::mt19937 random(2);
    for (const FormatInfo& info : all_formats()) {
        if (!is_convertible(info.format)) continue;
        for (int i = 0; i < 2000; ++i) {
            Octets texel(info.block_bytes), back(info.block_bytes);
            for (uint8_t& byte : texel) byte = uint8_t(random());
            const std::vector<float> floats = floats_of({{1, 1}, info.format, bytes_of(texel)});
            if (std::isnan(floats[0] + floats[1] + floats[2] + floats[3])) continue;
            from_floats(floats, info.format, mutable_bytes_of(back));
            ASSERT_EQ(back, texel) << info.name;
        }
    }
}

TEST(Convert, SrgbBytesAreTheNearest) {
    EXPECT_NEAR(srgb8_to_linear_table()[188], 0.5, 0.003);
    EXPECT_NEAR(linear_from_srgb(srgb_from_linear(0.18f)), 0.18, 1e-7);
    for (int i = 0; i <= 50000; ++i) {
        const float light = float(i) / 50000;
        ASSERT_EQ(srgb8_from_linear(light),
                  rounded(light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(double(light), 1 / 2.4) - 0.055));
    }
    EXPECT_EQ(srgb8_from_linear(NAN), 0);
    EXPECT_EQ(srgb8_from_linear(INFINITY), 255);
}

TEST(Convert, PremultipliedColorSurvivesStraightAlpha) {
    Octets texels;
    for (int alpha = 0; alpha < 256; ++alpha)
        for (int color = 0; color <= alpha; ++color)
            texels.insert(texels.end(), {uint8_t(color), 0, uint8_t(alpha), uint8_t(alpha)});
    Octets copy = texels;
    unpremultiply(mutable_bytes_of(copy));
    EXPECT_EQ(copy[6], 255);
    premultiply(mutable_bytes_of(copy));
    EXPECT_EQ(copy, texels);
}

TEST(Mips, EachLevelKeepsTheMeanAtAnySize) {
    std::mt19937 random(3);
    for (Size size : {Size{7, 5}, {1, 9}, {13, 1}, {16, 6}, {33, 64}}) {
        std::vector<float> texels(size.width * size.height);
        for (float& texel : texels) texel = float(random() % 1000);
        const double mean = std::accumulate(texels.begin(), texels.end(), 0.0) / double(texels.size());
        const MipChain chain = build_mip_chain({size, Format::r32f, bytes_of(texels)}).value();
        ASSERT_EQ(chain.levels.size() + 1, full_level_count(size));
        for (uint32_t i = 0; i < chain.levels.size(); ++i) EXPECT_EQ(chain.levels[i].size, level_size(size, i + 1));
        EXPECT_NEAR(floats_of(chain.levels.back())[0], mean, 1e-3);
    }
}

TEST(Mips, SrgbAveragesInLinearLight) {
    const std::vector<uint32_t> checker{0xffffffff, 0, 0, 0xffffffff};
    const auto smallest = [&](Size size, Format format) {
        const Image level = build_mip_chain({size, format, bytes_of(checker)}).value().levels.back();
        return as_rgba8(format, level.bytes);
    };
    for (Size size : {Size{2, 2}, {4, 1}}) {
        EXPECT_EQ(smallest(size, Format::rgba8_srgb), (Octets{188, 188, 188, 128}));
        EXPECT_EQ(smallest(size, Format::rgba8), (Octets{128, 128, 128, 128}));
    }
}

TEST(Mips, InvisibleColorDoesNotBleed) {
    const Octets texels{255, 0, 0, 255, 0, 255, 0, 0, 0, 0, 200, 0, 0, 0, 100, 0};
    const MipChain chain =
        build_mip_chain({{4, 1}, Format::rgba8, bytes_of(texels)}, {.alpha = Alpha::straight}).value();
    EXPECT_EQ(as_rgba8(Format::rgba8, chain.levels[0].bytes), (Octets{255, 0, 0, 128, 0, 0, 150, 0}));
}

TEST(Mips, ThreadsChangeNothing) {
    std::vector<uint32_t> texels(1024 * 602);
    std::generate(texels.begin(), texels.end(), std::minstd_rand(4));
    const ImageView base{{1024, 602}, Format::rgba8_srgb, bytes_of(texels)};
    const MipChain one = build_mip_chain(base, {.threads = 1}).value(),
                   three = build_mip_chain(base, {.threads = 3}).value();
    for (size_t i = 0; i < one.levels.size(); ++i) EXPECT_TRUE(one.levels[i].bytes == three.levels[i].bytes) << i;
}

TEST(Mips, RefusesWhatItCannotAverage) {
    const Octets texels(16);
    EXPECT_EQ(build_mip_chain({{2, 3}, Format::rgba8, bytes_of(texels)}).error().code, ErrorCode::wrong_byte_length);
    EXPECT_EQ(build_mip_chain({{2, 2}, Format::r32ui, bytes_of(texels)}).error().code, ErrorCode::invalid_argument);
    EXPECT_EQ(build_mip_chain({{4, 4}, Format::bc7, bytes_of(texels)}).error().code, ErrorCode::invalid_argument);
}

TEST(Cube, CamerasAndPointsAgreeWithDirections) {
    const Vector3 eye{1, 2, 3};
    for (uint32_t face = 0; face < cube_face_count; ++face) {
        const Vector3 direction = cube_direction(face, 0.25f, -0.5f);
        const CubePoint point = cube_point(direction);
        EXPECT_TRUE(point.face == face && point.u == 0.25f && point.v == -0.5f) << face;

        const Matrix4 camera = cube_face_camera(face, eye, 1, 5);
        for (float distance : {1.0f, 5.0f}) {
            std::array<float, 4> clip{camera[12], camera[13], camera[14], camera[15]};
            for (size_t i = 0; i < 12; ++i) clip[i % 4] += camera[i] * (eye[i / 4] + direction[i / 4] * distance);
            EXPECT_EQ(clip, (std::array{0.25f * distance, 0.5f * distance, distance == 1 ? 0 : distance, distance}))
                << face;
        }
    }
}

} // namespace
} // namespace verso
