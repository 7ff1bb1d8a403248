// Sampling: filters, wrap modes, levels, comparisons and the kinds of texture.
#include "conformance/check.h"

#include <algorithm>
#include <cmath>

namespace verso::conformance {
namespace {

constexpr Filter nearest = Filter::nearest, linear = Filter::linear;
constexpr Rgba red_and_green{128, 128, 0, 255};

float center(int texel, int side) { return (float(texel) + 0.5f) / float(side); }

Texture sampled(Trial& t, const TextureHandle& texture, const SamplerDesc& sampler, const std::vector<Vec4>& places,
                std::string_view fragment = "sample_flat.frag") {
    return t.probe(fragment, {{.texture = texture, .sampler = t.sampler(sampler)}}, places);
}

/// 8x8, with levels of red, green, blue and white.
Texture colored_chain(Trial& t) {
    Texture texture = t.texture({.size = {8, 8}, .levels = 4});
    for (uint32_t level = 0; level < 4; ++level) {
        Picture picture = filled(level_size({8, 8}, level), std::array{red, green, blue, white}[level]);
        t.device.write_texture(texture, {.level = level}, picture.bytes()).value();
    }
    return texture;
}

std::vector<Vec4> at_levels(std::initializer_list<float> levels) {
    std::vector<Vec4> places;
    for (float level : levels) places.push_back({0.5f, 0.5f, 0, level});
    return places;
}

Task<void> coordinates_count_from_the_top_left(Trial& t) {
    Texture rgba = t.upload(pattern(canvas)), bgra = t.upload(pattern(canvas).blue_first(), Format::bgra8);
    PipelineHandle pipeline = t.pipeline({.fragment = shader("sample_implicit.frag")});
    for (const TextureHandle& texture : {rgba.handle(), bgra.handle()}) {
        t.about(name_of(texture.format()));
        Texture seen = t.drawn({{.pipeline = pipeline,
                                 .groups = {t.group({{.texture = texture, .sampler = t.sampler()}})},
                                 .mesh = t.mesh(mapped())}});
        co_await t.expect_texture(seen, pattern(canvas));
    }
}

Task<void> nearest_takes_one_texel(Trial& t) {
    Texture seen = sampled(t, t.upload(sketch("rg/bw")), {nearest, nearest},
                           {{0.49f, 0.49f}, {0.51f, 0.49f}, {0.01f, 0.51f}, {0.99f, 0.99f}});
    co_await t.expect_texture(seen, sketch("rgbw"));
}

Task<void> linear_weighs_four_texels(Trial& t) {
    Texture seen =
        sampled(t, t.upload(sketch("rg/b.")), {}, {{0.5f, 0.5f}, {0.375f, 0.25f}, {0.25f, 0.625f}, {0.375f, 0.625f}});
    Picture expected = strip({{64, 64, 64, 191}, {191, 64, 0, 255}, {64, 0, 191, 255}, {48, 16, 143, 207}});
    co_await t.expect_texture(seen, expected, 1);
}

Task<void> srgb_is_decoded_before_it_is_filtered(Trial& t) {
    Texture seen = sampled(t, t.upload(sketch("rg"), Format::rgba8_srgb), {}, {{0.5f, 0.5f}});
    co_await t.expect_texture(seen, filled({1, 1}, red_and_green), 1);
}

Task<void> half_floats_are_filtered(Trial& t) {
    std::array<uint16_t, 2> texels{0xbc00, 0x4000}; // -1 and 2.
    Texture seen = sampled(t, t.upload({2, 1}, Format::r16f, bytes_of(texels)), {}, {{0.5f, 0.5f}});
    co_await t.expect_texture(seen, filled({1, 1}, {128, 0, 0, 255}), 1);
}

Task<void> wide_floats_are_filtered(Trial& t) {
    std::array texels{-1.0f, 2.0f};
    Texture seen = sampled(t, t.upload({2, 1}, Format::r32f, bytes_of(texels)), {}, {{0.5f, 0.5f}});
    co_await t.expect_texture(seen, filled({1, 1}, {128, 0, 0, 255}), 1);
}

uint32_t wrapped(int texel, int side, Wrap wrap) {
    if (wrap == Wrap::clamp) return std::clamp(texel, 0, side - 1);
    int in_two = (texel + 8 * side) % (2 * side);
    return in_two < side ? in_two : wrap == Wrap::repeat ? in_two - side : 2 * side - 1 - in_two;
}

Task<void> every_wrap_mode_on_every_axis(Trial& t) {
    Texture volume = t.texture({.size = {3, 4}, .type = TextureType::volume, .layers = 5});
    for (uint32_t z = 0; z < 5; ++z) t.device.write_texture(volume, {.layer = z}, pattern({3, 4}, z).bytes()).value();
    Texture flat = t.upload(pattern({3, 4}));
    for (int mode = 0; mode < 3; ++mode) {
        t.about("wrap_u", mode);
        SamplerDesc sampler{nearest, nearest, nearest, Wrap(mode), Wrap((mode + 1) % 3), Wrap((mode + 2) % 3)};
        std::vector<Vec4> places;
        std::vector<Rgba> in_flat, in_volume;
        for (int texel = -11; texel < 16; ++texel) {
            places.push_back({center(texel, 3), center(texel, 4), center(texel, 5)});
            uint32_t x = wrapped(texel, 3, sampler.wrap_u), y = wrapped(texel, 4, sampler.wrap_v);
            in_flat.push_back(pattern({3, 4}).at(x, y));
            in_volume.push_back(pattern({3, 4}, wrapped(texel, 5, sampler.wrap_w)).at(x, y));
        }
        co_await t.expect_texture(sampled(t, flat, sampler, places), strip(in_flat));
        co_await t.expect_texture(sampled(t, volume, sampler, places, "sample_volume.frag"), strip(in_volume));
    }
}

Task<void> linear_filtering_wraps_at_the_edges(Trial& t) {
    Texture texture = t.upload(sketch("rbg"));
    const std::vector<Vec4> edges{{0, 0.5f}, {1, 0.5f}, {-2, 0.5f}};
    for (Wrap wrap : {Wrap::clamp, Wrap::repeat, Wrap::mirror}) {
        t.about("wrap_u", uint64_t(wrap));
        Texture seen = sampled(t, texture, {.wrap_u = wrap}, edges);
        Picture expected = wrap == Wrap::repeat ? filled({3, 1}, red_and_green) : sketch("rgr");
        co_await t.expect_texture(seen, expected, 1);
    }
}

Task<void> nearest_mips_take_one_level(Trial& t) {
    Texture seen = sampled(t, colored_chain(t), {.mip = nearest}, at_levels({-1, 0.4f, 0.6f, 2, 3, 9}));
    co_await t.expect_texture(seen, sketch("rrgbww"));
}

Task<void> linear_mips_weigh_two_levels(Trial& t) {
    Texture seen = sampled(t, colored_chain(t), {}, at_levels({0.5f, 1, 1.5f}));
    Picture expected = strip({red_and_green, green, {0, 128, 128, 255}});
    co_await t.expect_texture(seen, expected, 2);
}

Task<void> level_clamps_bound_the_level(Trial& t) {
    Texture seen = sampled(t, colored_chain(t), {.min_level = 1, .max_level = 2}, at_levels({0, 1, 2, 3}));
    Texture unbounded = sampled(t, colored_chain(t), {.min_level = 1, .max_level = INFINITY}, at_levels({0, 3}));
    co_await t.expect_texture(seen, sketch("ggbb"));
    co_await t.expect_texture(unbounded, sketch("gw"));
}

Task<void> a_binding_may_hold_some_levels(Trial& t) {
    Texture chain = colored_chain(t);
    std::vector<Binding> middle{{.texture = chain, .sampler = t.sampler(), .first_level = 1, .levels = 2}};
    Texture part = t.probe("sample_flat.frag", middle, at_levels({0, 1, 2}));
    Texture sizes = t.probe("sample_size.frag", middle, at_levels({0}));
    Texture all = sampled(t, chain, {}, at_levels({0, 3}));
    co_await t.expect_texture(part, sketch("gbb"));
    co_await t.expect_texture(sizes, filled({1, 1}, {4, 4, 0, 255}));
    co_await t.expect_texture(all, sketch("rw"));
}

/// The colored chain over the canvas, at so many texels a pixel.
Texture minified(Trial& t, std::string_view fragment, const SamplerDesc& sampler, float across, float down) {
    return t.drawn({{.pipeline = t.pipeline({.fragment = shader(fragment)}),
                     .groups = {t.group({{.texture = colored_chain(t), .sampler = t.sampler(sampler)}})},
                     .mesh = t.mesh(mapped(across, down / 2))}});
}

Task<void> the_level_follows_the_steeper_derivative(Trial& t) {
    SamplerDesc sampler{.mip = nearest, .wrap_u = Wrap::repeat, .wrap_v = Wrap::repeat};
    co_await t.expect_texture(minified(t, "sample_implicit.frag", sampler, 1, 1), filled(canvas, red));
    co_await t.expect_texture(minified(t, "sample_implicit.frag", sampler, 2, 1), filled(canvas, green));
    co_await t.expect_texture(minified(t, "sample_implicit.frag", sampler, 1, 4), filled(canvas, blue));
    co_await t.expect_texture(minified(t, "sample_biased.frag", sampler, 2, 2), filled(canvas, blue));
}

Task<void> given_gradients_choose_the_level(Trial& t) {
    Texture seen = sampled(t, colored_chain(t), {.mip = nearest},
                           {{0.5f, 0.5f, 0.125f, 0.125f}, {0.5f, 0.5f, 0.25f, 0}, {0.5f, 0.5f, 0.125f, 0.5f}},
                           "sample_gradient.frag");
    co_await t.expect_texture(seen, sketch("rgb"));
}

Task<void> magnifying_and_minifying_have_their_own_filters(Trial& t) {
    Texture texture = t.upload(sketch("rg"));
    const std::vector<Vec4> closer_and_farther{{0.375f, 0.5f, 0, -1}, {0.375f, 0.5f, 0, 1}};
    constexpr Rgba mixed{191, 64, 0, 255};
    Picture blocky_close = strip({red, mixed}), blocky_far = strip({mixed, red});
    co_await t.expect_texture(sampled(t, texture, {nearest, linear}, closer_and_farther), blocky_close, 1);
    co_await t.expect_texture(sampled(t, texture, {linear, nearest}, closer_and_farther), blocky_far, 1);
}

Task<void> anisotropy_is_lowered_to_the_limit(Trial& t) {
    SamplerDesc sampler{.wrap_u = Wrap::repeat, .wrap_v = Wrap::repeat, .anisotropy = 1000};
    Picture seen = co_await t.picture(t.device.readback(minified(t, "sample_implicit.frag", sampler, 4, 1)));
    if (t.device.adapter().limits.anisotropy >= 4)
        t.expect(seen.at(3, 1).b < 64, "a slanted surface to keep a finer level");
    else
        t.expect(seen.at(3, 1).r < 64, "a slanted surface to take a coarser level");
}

Task<void> offsets_move_by_whole_texels(Trial& t) {
    Texture seen = sampled(t, t.upload(pattern(canvas)), {}, {{center(3, 8), center(1, 4)}}, "sample_offset.frag");
    co_await t.expect_texture(seen, pattern(canvas).crop({2, 3, 1, 1}));
}

Task<void> shaders_measure_each_level(Trial& t) {
    Texture seen = sampled(t, t.texture({.size = {13, 3}, .levels = 3}), {}, at_levels({0, 1, 2}), "sample_size.frag");
    Picture expected = strip({{13, 3, 0, 255}, {6, 1, 0, 255}, {3, 1, 0, 255}});
    co_await t.expect_texture(seen, expected);
}

Texture three_layers(Trial& t, TextureType type) {
    Texture texture = t.texture({.size = {1, 1}, .type = type, .layers = 3});
    for (uint32_t layer = 0; layer < 3; ++layer)
        t.device.write_texture(texture, {.layer = layer}, bytes_of(std::array{red, green, blue}[layer])).value();
    return texture;
}

Task<void> arrays_round_and_clamp_the_layer(Trial& t) {
    Texture seen = sampled(t, three_layers(t, TextureType::array), {},
                           {{0, 0, -3}, {0, 0, 0.4f}, {0, 0, 0.6f}, {0, 0, 2}, {0, 0, 7}}, "sample_array.frag");
    co_await t.expect_texture(seen, sketch("rrgbb"));
}

Task<void> an_array_may_have_one_layer(Trial& t) {
    Texture array = t.texture({.size = {1, 1}, .type = TextureType::array});
    t.device.write_texture(array, {}, bytes_of(green)).value();
    Texture seen = sampled(t, array, {}, {Vec4{}}, "sample_array.frag");
    co_await t.expect_texture(seen, sketch("g"));
}

Task<void> volumes_filter_between_slices(Trial& t) {
    Texture seen = sampled(t, three_layers(t, TextureType::volume), {},
                           {{0, 0, 0}, {0, 0, 1 / 3.0f}, {0, 0, 0.5f}, {0, 0, 1}}, "sample_volume.frag");
    Picture expected = strip({red, red_and_green, green, blue});
    co_await t.expect_texture(seen, expected, 2);
}

Task<void> one_layer_or_face_samples_as_2d(Trial& t) {
    Texture array = three_layers(t, TextureType::array), cube = t.texture({.size = {1, 1}, .type = TextureType::cube});
    t.device.write_texture(cube, {.layer = 4}, bytes_of(yellow)).value();
    Texture layer = t.probe("sample_flat.frag", {{.texture = array, .sampler = t.sampler(), .layer = 1}}, {Vec4{}});
    Texture face = t.probe("sample_flat.frag", {{.texture = cube, .sampler = t.sampler(), .layer = 4}}, {Vec4{}});
    co_await t.expect_texture(layer, sketch("g"));
    co_await t.expect_texture(face, sketch("y"));
}

/// Two texels: a depth of 0.5, and of 1.
Texture shadow_map(Trial& t, Format format) {
    Texture depth = t.target({2, 1}, format);
    t.render({.depth = {depth, 1.0f}}, {{.pipeline = t.pipeline({.color = {}, .depth = {format}}),
                                         .mesh = t.mesh(rectangle({0, 0, 4, 4}, red, 0.5f))}});
    return depth;
}

Task<void> every_depth_comparison(Trial& t) {
    constexpr std::array passing{"kkk", "rkk", "krk", "rrk", "kkr", "rkr", "krr", "rrr"};
    const std::vector<Vec4> less_equal_greater{{0, 0, 0.25f}, {0, 0, 0.5f}, {0, 0, 0.75f}};
    Texture depth = shadow_map(t, Format::depth32f);
    for (size_t compare = 0; compare < 8; ++compare) {
        t.about("comparison", compare);
        SamplerDesc sampler{.magnify = nearest, .minify = nearest, .mip = nearest, .compare = Compare(compare)};
        co_await t.expect_texture(sampled(t, depth, sampler, less_equal_greater, "sample_shadow.frag"),
                                  sketch(passing[compare]));
    }
}

Task<void> comparisons_are_filtered_in_every_depth_format(Trial& t) {
    const std::vector<Vec4> across{{0, 0, 0.75f}, {0.5f, 0, 0.75f}, {1, 0, 0.75f}};
    Picture expected = strip({black, {128, 0, 0, 255}, red});
    for (Format format : {Format::depth16, Format::depth32f, Format::depth24_stencil8}) {
        t.about(name_of(format));
        Texture seen = sampled(t, shadow_map(t, format), {.compare = Compare::less}, across, "sample_shadow.frag");
        co_await t.expect_texture(seen, expected, 2);
    }
}

Task<void> depth_samples_as_a_number(Trial& t) {
    for (Format format : {Format::depth16, Format::depth32f, Format::depth24_stencil8}) {
        t.about(name_of(format));
        Texture target = sampled(t, shadow_map(t, format), {nearest, nearest, nearest}, {{0, 0}, {1, 0}});
        Picture seen = co_await t.picture(t.device.readback(target));
        t.expect_near(seen.at(0, 0).r, 127.5, 0.5, "the near depth");
        t.expect_equal(seen.at(1, 0).r, 255, "the far depth");
    }
}

Task<void> one_texture_takes_two_separate_samplers(Trial& t) {
    Texture texture = t.upload(sketch("rg"));
    Texture seen = t.probe("sample_separate.frag",
                           {{.slot = 0, .texture = texture},
                            {.slot = 1, .sampler = t.nearest_sampler()},
                            {.slot = 2, .sampler = t.sampler()}},
                           {{0.375f, 0.5f}, {0.375f, 0.5f}});
    Picture expected = strip({red, {191, 64, 0, 255}});
    co_await t.expect_texture(seen, expected, 1);
}

Task<void> integers_take_a_separate_sampler(Trial& t) {
    Texture numbers = t.upload(sketch("rg/bw"), Format::rgba8ui);
    Texture seen = t.probe("sample_separate_numbers.frag",
                           {{.slot = 0, .texture = numbers}, {.slot = 1, .sampler = t.nearest_sampler()}},
                           {{0.49f, 0.49f}, {0.51f, 0.49f}, {0.01f, 0.51f}, {0.99f, 0.99f}});
    co_await t.expect_texture(seen, sketch("rgbw"));
}

void integers_are_sampled_one_level_at_a_time(Trial& t) {
    Texture numbers = t.texture({.size = {2, 2}, .format = Format::rgba8ui, .levels = 2}), target = t.target();
    auto draw_with = [&](uint32_t levels) {
        return t.try_render(onto(target),
                            {{.pipeline = t.pipeline({.fragment = shader("sample_separate_numbers.frag")}),
                              .groups = {t.group({{.slot = 0, .texture = numbers, .levels = levels},
                                                  {.slot = 1, .sampler = t.nearest_sampler()}})},
                              .mesh = t.mesh(mapped())}});
    };
    t.expect_error(draw_with(2), ErrorCode::invalid_argument);
    draw_with(1).value();
}

Task<void> one_depth_texture_is_compared_and_sampled(Trial& t) {
    Texture depths = t.target({2, 2}, Format::depth32f);
    t.render({.depth = {.texture = depths, .clear = 0.4f}});
    Texture seen = t.probe("sample_blockers.frag",
                           {{.slot = 0, .texture = depths},
                            {.slot = 1, .sampler = t.nearest_sampler()},
                            {.slot = 2, .sampler = t.sampler({.compare = Compare::less})}},
                           {{0.5f, 0.5f, 0.3f}, {0.5f, 0.5f, 0.5f}});
    Picture expected = strip({{255, 102, 102, 255}, {0, 102, 102, 255}});
    co_await t.expect_texture(seen, expected);
}

Task<void> vertex_shaders_sample(Trial& t) {
    Texture texture = t.upload(sketch("rg/by"));
    Texture seen =
        t.drawn({{.pipeline = t.pipeline({.vertex = shader("sampling.vert"), .vertex_buffers = {vertex_layout()}}),
                  .groups = {t.group({{.texture = texture, .sampler = t.sampler()}})},
                  .mesh = t.mesh(rectangle({0, 0, 4, 4}, red) + rectangle({4, 0, 4, 4}, green))}});
    co_await t.expect_texture(seen, sketch("ggggbbbb/ggggbbbb/ggggbbbb/ggggbbbb"));
}

} // namespace

Chapter sampler_checks() {
    return {"samplers",
            {
                VERSO_CHECK(coordinates_count_from_the_top_left),
                VERSO_CHECK(nearest_takes_one_texel),
                VERSO_CHECK(linear_weighs_four_texels),
                VERSO_CHECK(srgb_is_decoded_before_it_is_filtered),
                VERSO_CHECK(half_floats_are_filtered),
                VERSO_CHECK(wide_floats_are_filtered, .needs = {Feature::float32_filtering}),
                VERSO_CHECK(every_wrap_mode_on_every_axis),
                VERSO_CHECK(linear_filtering_wraps_at_the_edges),
                VERSO_CHECK(nearest_mips_take_one_level),
                VERSO_CHECK(linear_mips_weigh_two_levels),
                VERSO_CHECK(level_clamps_bound_the_level),
                VERSO_CHECK(a_binding_may_hold_some_levels),
                VERSO_CHECK(the_level_follows_the_steeper_derivative),
                VERSO_CHECK(given_gradients_choose_the_level),
                VERSO_CHECK(magnifying_and_minifying_have_their_own_filters),
                VERSO_CHECK(anisotropy_is_lowered_to_the_limit),
                VERSO_CHECK(offsets_move_by_whole_texels),
                VERSO_CHECK(shaders_measure_each_level),
                VERSO_CHECK(arrays_round_and_clamp_the_layer),
                VERSO_CHECK(an_array_may_have_one_layer),
                VERSO_CHECK(volumes_filter_between_slices),
                VERSO_CHECK(one_layer_or_face_samples_as_2d, .needs = {Feature::texture_views, Feature::cube_textures}),
                VERSO_CHECK(every_depth_comparison),
                VERSO_CHECK(comparisons_are_filtered_in_every_depth_format),
                VERSO_CHECK(depth_samples_as_a_number),
                VERSO_CHECK(one_texture_takes_two_separate_samplers),
                VERSO_CHECK(integers_take_a_separate_sampler),
                VERSO_CHECK(integers_are_sampled_one_level_at_a_time),
                VERSO_CHECK(one_depth_texture_is_compared_and_sampled),
                VERSO_CHECK(vertex_shaders_sample),
            }};
}

} // namespace verso::conformance
