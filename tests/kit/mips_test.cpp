// Mip chains that are built on the device, against those of the host.
#include <verso/kit/mip_builder.h>
#include <verso/pixels/mips.h>

#include "kit/on_each_backend.h"

#include <random>

namespace verso {
namespace {

constexpr Usage drawn_and_sampled = Usage::sampled | Usage::target;

class Mips : public OnEachBackend {
protected:
    /// Fills each layer with noise. Where the device rounds a level the other way, the next may be one step off too.
    void expect_the_hosts_chain(Device& on, TextureDesc desc, Alpha alpha = Alpha::premultiplied, int tolerance = 2) {
        desc.levels = full_level_count(desc.size);
        desc.usage = drawn_and_sampled;
        const Texture texture = on.create_texture(desc).value();
        std::mt19937 random(desc.size.width);
        std::vector<MipChain> expected;
        for (uint32_t layer = 0; layer < texture.handle().info.layers; ++layer) {
            std::vector<uint8_t> base(image_bytes(desc.format, desc.size));
            for (uint8_t& byte : base) byte = uint8_t(random());
            on.write_texture(texture, {.layer = layer}, bytes_of(base)).value();
            expected.push_back(build_mip_chain({desc.size, desc.format, bytes_of(base)}, {alpha}).value());
        }
        MipBuilder(on).build(texture, alpha).value();
        for (uint32_t layer = 0; layer < expected.size(); ++layer)
            for (uint32_t level = 1; level < desc.levels; ++level) {
                const Readback ticket = on.read_texels(texture, {.level = level, .layer = layer}).value();
                ticket.wait();
                const auto is_near = [&](std::byte a, std::byte b) { return std::abs(int(a) - int(b)) <= tolerance; };
                EXPECT_TRUE(
                    std::ranges::equal(ticket.bytes().value(), expected[layer].levels[level - 1].bytes, is_near))
                    << name_of(desc.format) << ", level " << level << " of layer " << layer;
            }
    }
};

TEST_P(Mips, MatchTheHostsAtEvenOddAndThinSizes) {
    expect_the_hosts_chain(device(), {.size = {22, 13}});
    expect_the_hosts_chain(device(), {.size = {1, 12}, .format = Format::r8});
}

TEST_P(Mips, AverageSrgbInLinearLightAndWeighStraightAlpha) {
    expect_the_hosts_chain(device(), {.size = {8, 8}, .format = Format::rgba8_srgb});
    expect_the_hosts_chain(device(), {.size = {8, 8}}, Alpha::straight);
}

TEST_P(Mips, FillEveryLayerAndFaceWithOrWithoutViews) {
    Device without_views =
        open_device({.backend = GetParam().first, .disabled_features = {Feature::texture_views}}).value();
    for (Device* on : {&device(), &without_views}) {
        expect_the_hosts_chain(*on, {.size = {8, 4}, .type = TextureType::array, .layers = 3});
        expect_the_hosts_chain(*on, {.size = {4, 4}, .type = TextureType::cube});
    }
}

TEST_P(Mips, AverageTheSlicesOfAVolume) {
    const Texture volume = device()
                               .create_texture({.size = {2, 2},
                                                .format = Format::r16f,
                                                .type = TextureType::volume,
                                                .layers = 5,
                                                .levels = 2,
                                                .usage = drawn_and_sampled})
                               .value();
    for (uint32_t slice = 0; slice < 5; ++slice) {
        const std::vector<uint16_t> texels(4, half_from_float(100.0f * float(slice)));
        device().write_texture(volume, {.layer = slice}, bytes_of(texels)).value();
    }
    MipBuilder(device()).build(volume).value();
    EXPECT_NEAR(float_from_half(download<uint16_t>(volume, {.level = 1}).at(0)), 80, 0.1);
    EXPECT_NEAR(float_from_half(download<uint16_t>(volume, {.level = 1, .layer = 1}).at(0)), 320, 0.3);
}

TEST_P(Mips, RefuseWhatCannotBeAveragedOrDrawn) {
    MipBuilder builder(device());
    const Texture only_sampled = device().create_texture({.size = {4, 4}, .levels = 3}).value();
    const Texture ids =
        device()
            .create_texture({.size = {4, 4}, .format = Format::r32ui, .levels = 3, .usage = drawn_and_sampled})
            .value();
    EXPECT_EQ(builder.build(only_sampled).error().code, ErrorCode::missing_usage);
    EXPECT_EQ(builder.build(ids).error().code, ErrorCode::invalid_argument);
    EXPECT_EQ(builder.build({}).error().code, ErrorCode::stale_handle);
}

INSTANTIATE_TEST_SUITE_P(Each, Mips, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso
