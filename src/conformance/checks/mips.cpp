// Mip chains that the kit builds on the device, against those of the host.
#include "conformance/check.h"

#include <verso/kit/mip_builder.h>
#include <verso/pixels/convert.h>
#include <verso/pixels/mips.h>

#include <algorithm>

namespace verso::conformance {
namespace {

constexpr Usage drawn_and_sampled = Usage::sampled | Usage::target;

/// A device may round a level the other way, and the next level again.
bool is_near(std::byte a, std::byte b) { return std::abs(int(a) - int(b)) <= 2; }

Task<void> expect_the_hosts_chain(Trial& t, TextureDesc desc, Alpha alpha = Alpha::premultiplied) {
    desc.levels = full_level_count(desc.size);
    desc.usage = drawn_and_sampled;
    const Texture texture = t.texture(desc);
    std::vector<MipChain> expected;
    for (uint32_t layer = 0; layer < texture.handle().info.layers; ++layer) {
        const Blob base = noise(image_bytes(desc.format, desc.size), layer + 1);
        t.device.write_texture(texture, {.layer = layer}, base).value();
        expected.push_back(build_mip_chain({desc.size, desc.format, base}, {alpha}).value());
    }
    MipBuilder(t.device).build(texture, alpha).value();
    for (TexturePart part; part.layer < expected.size(); ++part.layer)
        for (part.level = 1; part.level < desc.levels; ++part.level) {
            t.about("level", part.level);
            const Blob texels = co_await t.bytes(t.device.read_texels(texture, part));
            t.expect(std::ranges::equal(texels, expected[part.layer].levels[part.level - 1].bytes, is_near),
                     "the texels of the host's chain");
        }
}

Task<void> are_right_at_even_and_odd_sizes(Trial& t) { return expect_the_hosts_chain(t, {.size = {22, 13}}); }

Task<void> are_right_when_thin(Trial& t) { return expect_the_hosts_chain(t, {.size = {1, 12}, .format = Format::r8}); }

Task<void> average_srgb_in_linear_light(Trial& t) {
    return expect_the_hosts_chain(t, {.size = {8, 8}, .format = Format::rgba8_srgb});
}

Task<void> weigh_color_by_straight_alpha(Trial& t) {
    return expect_the_hosts_chain(t, {.size = {8, 8}}, Alpha::straight);
}

Task<void> fill_every_layer(Trial& t) {
    return expect_the_hosts_chain(t, {.size = {8, 4}, .type = TextureType::array, .layers = 3});
}

Task<void> fill_every_face(Trial& t) { return expect_the_hosts_chain(t, {.size = {4, 4}, .type = TextureType::cube}); }

Task<void> average_the_slices_of_a_volume(Trial& t) {
    const Texture volume =
        t.texture({.size = {2, 2}, .type = TextureType::volume, .layers = 5, .levels = 2, .usage = drawn_and_sampled});
    const auto gray = [](uint32_t level) { return Rgba{uint8_t(level), uint8_t(level), uint8_t(level), 255}; };
    for (uint32_t slice = 0; slice < 5; ++slice)
        t.device.write_texture(volume, {.layer = slice}, filled({2, 2}, gray(50 * slice)).bytes()).value();
    MipBuilder(t.device).build(volume).value();
    // Each of the two covers two slices and half of the middle one.
    const std::array expected{strip({gray(40)}), strip({gray(160)})};
    for (TexturePart part{.level = 1}; part.layer < 2; ++part.layer)
        co_await t.expect_read(t.device.read_texels(volume, part), expected[part.layer], 1);
}

Task<void> keep_the_range_of_half_floats(Trial& t) {
    const Texture volume = t.texture({.size = {2, 2},
                                      .format = Format::r16f,
                                      .type = TextureType::volume,
                                      .layers = 5,
                                      .levels = 2,
                                      .usage = drawn_and_sampled});
    for (uint32_t slice = 0; slice < 5; ++slice) {
        const std::vector<uint16_t> texels(4, half_from_float(100.0f * float(slice)));
        t.device.write_texture(volume, {.layer = slice}, bytes_of(texels)).value();
    }
    MipBuilder(t.device).build(volume).value();
    constexpr std::array<double, 2> means{80, 320}, tolerances{0.1, 0.3};
    for (TexturePart part{.level = 1}; part.layer < 2; ++part.layer) {
        const Blob texel = co_await t.bytes(t.device.read_texels(volume, part));
        std::array<float, 4> rgba{};
        to_floats(Format::r16f, texel, rgba);
        t.expect_near(rgba[0], means[part.layer], tolerances[part.layer], "the mean of its slices");
    }
}

void refuse_what_cannot_be_averaged_or_drawn(Trial& t) {
    MipBuilder builder(t.device);
    const Texture only_sampled = t.texture({.size = {4, 4}, .levels = 3});
    const Texture ids = t.texture({.size = {4, 4}, .format = Format::r32ui, .levels = 3, .usage = drawn_and_sampled});
    t.expect_error(builder.build(only_sampled), ErrorCode::missing_usage, "Usage::target");
    t.expect_error(builder.build(ids), ErrorCode::invalid_argument, "r32ui");
    t.expect_error(builder.build({}), ErrorCode::stale_handle);
}

} // namespace

Chapter mip_checks() {
    const Features cubes{Feature::cube_textures}, views{Feature::texture_views};
    return {"mips",
            {
                VERSO_CHECK(are_right_at_even_and_odd_sizes),
                VERSO_CHECK(are_right_when_thin),
                VERSO_CHECK(average_srgb_in_linear_light),
                VERSO_CHECK(weigh_color_by_straight_alpha),
                VERSO_CHECK(fill_every_layer),
                VERSO_CHECK(fill_every_face, .needs = cubes),
                {.name = "fill_every_layer_without_views", .body = fill_every_layer, .disabled = views},
                {.name = "fill_every_face_without_views", .body = fill_every_face, .needs = cubes, .disabled = views},
                VERSO_CHECK(average_the_slices_of_a_volume),
                VERSO_CHECK(keep_the_range_of_half_floats, .needs = {Feature::float_targets}),
                VERSO_CHECK(refuse_what_cannot_be_averaged_or_drawn),
            }};
}

} // namespace verso::conformance
