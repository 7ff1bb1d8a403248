// Blending and write masks.
#include "conformance/check.h"

#include <algorithm>

namespace verso::conformance {
namespace {

// Dim enough that no sum is clamped, and unlike enough that each factor gives its own answer.
constexpr Rgba source{120, 40, 90, 100}, target{30, 110, 70, 140}, constant{200, 60, 150, 30};
constexpr size_t factor_count = size_t(BlendFactor::source_alpha_saturated) + 1;

double weight(BlendFactor factor, size_t channel) {
    Vec4 s = value_of(source), d = value_of(target), c = value_of(constant);
    switch (factor) {
    case BlendFactor::zero: return 0;
    case BlendFactor::one: return 1;
    case BlendFactor::source: return s[channel];
    case BlendFactor::one_minus_source: return 1 - s[channel];
    case BlendFactor::source_alpha: return s[3];
    case BlendFactor::one_minus_source_alpha: return 1 - s[3];
    case BlendFactor::target: return d[channel];
    case BlendFactor::one_minus_target: return 1 - d[channel];
    case BlendFactor::target_alpha: return d[3];
    case BlendFactor::one_minus_target_alpha: return 1 - d[3];
    case BlendFactor::constant: return c[channel];
    case BlendFactor::one_minus_constant: return 1 - c[channel];
    case BlendFactor::source_alpha_saturated: break;
    }
    return channel == 3 ? 1 : std::min(s[3], 1 - d[3]);
}

double blended(BlendEquation equation, size_t channel) {
    double s = value_of(source)[channel], d = value_of(target)[channel];
    if (equation.op == BlendOp::min) return std::min(s, d);
    if (equation.op == BlendOp::max) return std::max(s, d);
    s *= weight(equation.source, channel);
    d *= weight(equation.target, channel);
    return equation.op == BlendOp::add ? s + d : equation.op == BlendOp::subtract ? s - d : d - s;
}

/// Draws one pixel with each blend.
Task<void> expect_blends(Trial& t, std::span<const Blend> blends, Format format = Format::rgba8) {
    Mesh mesh = t.mesh(cover(source));
    std::vector<Draw> draws;
    std::vector<Rgba> expected;
    for (const Blend& blend : blends) {
        draws.push_back({.pipeline = t.pipeline({.color = {{format, blend}}}),
                         .mesh = mesh,
                         .scissor = Region{uint32_t(draws.size()), 0, 1, 1},
                         .blend_constant = value_of(constant)});
        expected.push_back(rounded(blended(blend.color, 0), blended(blend.color, 1), blended(blend.color, 2),
                                   blended(blend.alpha, 3)));
    }
    Texture seen = t.target({uint32_t(blends.size()), 1}, format);
    t.render(onto(seen, target), draws);
    co_await t.expect_read(t.device.read_pixels(seen), strip(expected), 1);
}

Task<void> every_factor_in_every_place(Trial& t) {
    auto factor = [](size_t index) { return BlendFactor(index % factor_count); };
    std::vector<Blend> blends(factor_count);
    for (size_t i = 0; i < factor_count; ++i) blends[i] = {{factor(i), factor(i + 5)}, {factor(i + 3), factor(i + 10)}};
    co_await expect_blends(t, blends);
}

Task<void> every_operation(Trial& t) {
    std::vector<Blend> blends(5);
    for (int op = 0; op < 5; ++op)
        blends[op] = {{BlendFactor::constant, BlendFactor::target_alpha, BlendOp(op)},
                      {BlendFactor::one, BlendFactor::source_alpha, BlendOp((op + 1) % 5)}};
    co_await expect_blends(t, blends);
}

constexpr std::array<Blend, 2> usual_blends{blend_over, {{BlendFactor::constant, BlendFactor::source}, {}}};

Task<void> into_bgra(Trial& t) { return expect_blends(t, usual_blends, Format::bgra8); }
Task<void> into_half_floats(Trial& t) { return expect_blends(t, usual_blends, Format::rgba16f); }
Task<void> into_32_bit_floats(Trial& t) { return expect_blends(t, usual_blends, Format::rgba32f); }

Task<void> floats_add_past_one(Trial& t) {
    Texture sum = t.target({1, 1}, Format::rgba16f);
    t.render({.color = {{.texture = sum, .clear = Color{0.5, -3, 0.25, 999}}}},
             {{.pipeline = t.pipeline({.color = {{Format::rgba16f, blend_add}}}), .mesh = t.mesh(cover(yellow))}});
    std::array<uint16_t, 4> expected{0x3e00, 0xc000, 0x3400, 0x63d0};
    co_await t.expect_read(t.device.read_texels(sum), bytes_of(expected));
}

Task<void> srgb_blends_in_linear_light(Trial& t) {
    Texture seen = t.target(canvas, Format::rgba8_srgb);
    t.render(onto(seen, white), {{.pipeline = t.pipeline({.color = {{Format::rgba8_srgb, blend_over}}}),
                                  .mesh = t.mesh(cover({64, 0, 0, 127}))}});
    co_await t.expect_texture(seen.linear_view(), filled(canvas, {225, 188, 188, 255}), 1);
}

Task<void> a_target_without_alpha_counts_as_opaque(Trial& t) {
    constexpr BlendEquation under{BlendFactor::one_minus_target_alpha, BlendFactor::target_alpha};
    Texture seen = t.target(canvas, Format::rg8);
    t.render(onto(seen, target), {{.pipeline = t.pipeline({.color = {{Format::rg8, Blend{under, under}}}}),
                                   .mesh = t.mesh(cover(source))}});
    co_await t.expect_read(t.device.read_pixels(seen), filled(canvas, {target.r, target.g, 0, 255}));
}

Task<void> follows_the_order_of_primitives_and_draws(Trial& t) {
    Draw blend{.pipeline = t.pipeline({.color = {{.blend = blend_over}}}),
               .mesh = t.mesh(cover({0, 102, 0, 102}) + cover({0, 0, 51, 51}))};
    PipelineHandle opaque = t.pipeline();
    Texture seen = t.drawn({{.pipeline = opaque, .mesh = t.mesh(cover(red))},
                            blend,
                            {.pipeline = opaque, .mesh = t.mesh(rectangle({0, 0, 2, 1}, white))}});
    co_await t.expect_texture(seen, filled(canvas, {122, 82, 51, 255}).with(sketch("ww"), 0, 0), 1);
}

Task<void> write_masks_choose_channels(Trial& t) {
    Picture expected = strip({{255, 0, 0, 0}, {0, 255, 0, 0}, {0, 0, 255, 0}, {0, 0, 0, 255}, blank});
    Mesh mesh = t.mesh(cover(white));
    for (Format format : readback_formats) {
        t.about(name_of(format));
        std::vector<Draw> draws;
        for (uint8_t mask : {1, 2, 4, 8, 0})
            draws.push_back({.pipeline = t.pipeline({.color = {{format, {}, mask}}}),
                             .mesh = mesh,
                             .scissor = Region{uint32_t(draws.size()), 0, 1, 1}});
        Texture seen = t.target(expected.size, format);
        t.render(onto(seen), draws);
        co_await t.expect_texture(seen, expected);
    }
}

Task<void> each_target_may_have_its_own(Trial& t) {
    Texture first = t.target(), second = t.target();
    t.render({.color = {onto(first, green).color[0], onto(second, Rgba{9, 9, 9, 9}).color[0]}},
             {{.pipeline = t.pipeline(
                   {.fragment = shader("two_targets.frag"), .color = {{.blend = blend_add}, {.write_mask = 0b0011}}}),
               .mesh = t.mesh(cover(red))}});
    co_await t.expect_texture(first, filled(canvas, yellow));
    co_await t.expect_texture(second, filled(canvas, {0, 255, 9, 9}));
}

void integer_targets_refuse_it(Trial& t) {
    t.expect_error(t.try_pipeline({.fragment = shader("write_uint.frag"), .color = {{Format::r32ui, blend_add}}}),
                   ErrorCode::invalid_argument, "r32ui");
}

} // namespace

Chapter blend_checks() {
    return {"blending",
            {
                VERSO_CHECK(every_factor_in_every_place),
                VERSO_CHECK(every_operation),
                VERSO_CHECK(into_bgra),
                VERSO_CHECK(into_half_floats, .needs = {Feature::float_targets}),
                VERSO_CHECK(into_32_bit_floats, .needs = {Feature::float_targets, Feature::float32_blending}),
                VERSO_CHECK(floats_add_past_one, .needs = {Feature::float_targets}),
                VERSO_CHECK(srgb_blends_in_linear_light),
                VERSO_CHECK(a_target_without_alpha_counts_as_opaque),
                VERSO_CHECK(follows_the_order_of_primitives_and_draws),
                VERSO_CHECK(write_masks_choose_channels),
                VERSO_CHECK(each_target_may_have_its_own, .needs = {Feature::per_target_blending}),
                VERSO_CHECK(integer_targets_refuse_it),
            }};
}

} // namespace verso::conformance
