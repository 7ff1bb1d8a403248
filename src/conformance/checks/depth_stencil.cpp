// The depth and stencil tests.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

constexpr Format with_stencil = Format::depth24_stencil8;
constexpr std::array depth_formats{Format::depth16, Format::depth32f, with_stencil};

/// A column for each Compare, in order, and rows for a new value that is less, equal and greater.
constexpr std::string_view comparisons = ".r.r.r.r/..rr..rr/....rrrr/........";

/// A blank canvas after these draws, with depth and stencil starting as given.
Texture drawn_against(Trial& t, Format format, float depth, uint8_t stencil, const std::vector<Draw>& draws) {
    Texture target = t.target(), attachment = t.target(canvas, format);
    t.render(onto(target, {attachment, depth, info_of(format).stencil ? std::optional(stencil) : std::nullopt}), draws);
    return target;
}

Task<void> the_nearest_surface_wins_in_every_format(Trial& t) {
    Mesh mesh = t.mesh(rectangle({0, 0, 6, 4}, green, 0.5f) + cover(blue, 0.75f) + rectangle({0, 0, 8, 1}, red, 0.25f));
    for (Format format : depth_formats) {
        t.about(name_of(format));
        Texture seen = drawn_against(t, format, 1, 0, {{.pipeline = t.pipeline({.depth = {format}}), .mesh = mesh}});
        co_await t.expect_texture(seen, sketch("rrrrrrrr/ggggggbb/ggggggbb/ggggggbb"));
    }
}

Task<void> every_depth_comparison(Trial& t) {
    Mesh rows = t.mesh(rectangle({0, 0, 8, 1}, red, 0.25f) + rectangle({0, 1, 8, 1}, red, 0.5f) +
                       rectangle({0, 2, 8, 1}, red, 0.75f));
    std::vector<Draw> draws(8);
    for (uint32_t x = 0; x < 8; ++x)
        draws[x] = {.pipeline = t.pipeline({.depth = {Format::depth32f, Compare(x)}}),
                    .mesh = rows,
                    .scissor = Region{x, 0, 1, 4}};
    Texture seen = drawn_against(t, Format::depth32f, 0.5f, 0, draws);
    co_await t.expect_texture(seen, sketch(comparisons));
}

Task<void> depth_may_be_tested_and_not_written(Trial& t) {
    constexpr Format format = Format::depth32f;
    Texture seen =
        drawn_against(t, format, 0.75f, 0,
                      {{.pipeline = t.pipeline({.depth = {format, Compare::less, false}}),
                        .mesh = t.mesh(cover(red, 0.25f) + rectangle({0, 0, 8, 1}, green, 0.5f) + cover(blue, 1))}});
    co_await t.expect_texture(seen, sketch("gggggggg/rrrrrrrr/rrrrrrrr/rrrrrrrr"));
}

Task<void> a_depth_only_pass_serves_a_later_one(Trial& t) {
    constexpr Format format = Format::depth32f;
    Texture target = t.target(), depth = t.target(canvas, format);
    Mesh scene = t.mesh(ramp(0.1f, 0.9f) + cover(green, 0.5f));
    t.render({.depth = {depth, 1.0f}}, {{.pipeline = t.pipeline({.color = {}, .depth = {format}}), .mesh = scene}});
    t.render(onto(target, {depth}),
             {{.pipeline = t.pipeline({.depth = {format, Compare::equal, false}}), .mesh = scene}});
    co_await t.expect_texture(target, sketch("rrrrgggg/rrrrgggg/rrrrgggg/rrrrgggg"));
}

Task<std::vector<float>> depths_after(Trial& t, const Draw& draw) {
    Texture depth = t.target(canvas, Format::depth32f);
    t.render({.depth = {depth, 1.0f}}, {draw});
    return t.floats(t.device.read_texels(depth));
}

Task<void> the_viewport_scales_depth(Trial& t) {
    Draw draw{.pipeline = t.pipeline({.color = {}, .depth = {Format::depth32f}}),
              .mesh = t.mesh(ramp(0, 1)),
              .viewport = Viewport{whole(canvas), 0.25f, 0.75f}};
    std::vector<float> depths = co_await depths_after(t, draw);
    for (int x = 0; x < 8; ++x) t.expect_near(depths.at(x), 0.25 + (x + 0.5) / 16, 1e-6, "depth");
}

Task<void> slope_bias_follows_the_steepness(Trial& t) {
    Draw draw{.pipeline = t.pipeline({.color = {}, .depth = {.format = Format::depth32f, .slope_bias = 2}}),
              .mesh = t.mesh(ramp(0, 0.5f))};
    std::vector<float> depths = co_await depths_after(t, draw);
    for (int x = 0; x < 8; ++x) t.expect_near(depths.at(x), (x + 2.5) / 16, 1e-4, "depth");
}

Task<void> constant_bias_settles_a_tie(Trial& t) {
    Mesh mesh = t.mesh(cover(red, 0.5f));
    for (Format format : depth_formats) {
        t.about(name_of(format));
        Texture seen = drawn_against(t, format, 0.5f, 0,
                                     {{.pipeline = t.pipeline({.depth = {format, Compare::less, true, -8}}),
                                       .mesh = mesh,
                                       .scissor = Region{0, 0, 8, 1}},
                                      {.pipeline = t.pipeline({.depth = {format, Compare::greater, true, 8}}),
                                       .mesh = mesh,
                                       .scissor = Region{0, 0, 8, 2}}});
        co_await t.expect_texture(seen, sketch("rrrrrrrr/rrrrrrrr/......../........"));
    }
}

Task<void> a_shader_may_set_depth(Trial& t) {
    constexpr Format format = Format::depth32f;
    Texture seen = drawn_against(
        t, format, 0.5f, 0,
        {{.pipeline = t.pipeline({.fragment = shader("frag_depth.frag"), .depth = {format}}),
          .mesh = t.mesh(cover(red, 1))},
         {.pipeline = t.pipeline({.depth = {format}}), .mesh = t.mesh(rectangle({0, 0, 8, 1}, green, 0.375f))}});
    co_await t.expect_texture(seen, sketch("rrrrgggg/rrrr..../rrrr..../rrrr...."));
}

Task<void> a_discarded_fragment_writes_nothing(Trial& t) {
    StencilState marking{.front = {.pass = StencilOp::increment}}, unmarked{.front = {Compare::equal}};
    Texture seen = drawn_against(
        t, with_stencil, 1, 0,
        {{.pipeline = t.pipeline({.fragment = shader("cutout.frag"), .depth = {with_stencil}, .stencil = marking}),
          .mesh = t.mesh(cover(red, 0.25f))},
         {.pipeline = t.pipeline({.depth = {with_stencil}, .stencil = unmarked}),
          .mesh = t.mesh(rectangle({0, 0, 8, 2}, green, 0.5f))}});
    co_await t.expect_texture(seen, sketch("ggggrrrr/ggggrrrr/....rrrr/....rrrr"));
}

PipelineHandle stencil_only(Trial& t, StencilState stencil, uint8_t write_mask = 0b1111) {
    return t.pipeline(
        {.color = {{.write_mask = write_mask}}, .depth = {with_stencil, Compare::less, false}, .stencil = stencil});
}

Task<void> every_stencil_comparison(Trial& t) {
    Mesh mesh = t.mesh(cover(red));
    std::vector<Draw> draws;
    for (uint32_t x = 0; x < 8; ++x) {
        PipelineHandle pipeline = stencil_only(t, {.front = {Compare(x), StencilOp::keep, StencilOp::zero}});
        for (uint32_t y = 0; y < 3; ++y)
            draws.push_back({.pipeline = pipeline,
                             .mesh = mesh,
                             .scissor = Region{x, y, 1, 1},
                             .stencil_reference = uint8_t(127 + y)});
    }
    Texture seen = drawn_against(t, with_stencil, 1, 128, draws);
    co_await t.expect_texture(seen, sketch(comparisons));
}

uint8_t applied(StencilOp op, uint8_t stored, uint8_t reference) {
    const std::array<int, 8> results{stored,  0,          reference, std::min(stored + 1, 255), std::max(stored - 1, 0),
                                     ~stored, stored + 1, stored - 1};
    return uint8_t(results.at(size_t(op)));
}

/// Paints a pixel red if its stencil is as expected, which needs no Feature::stencil_reads.
Draw reveal(PipelineHandle equal, const Mesh& mesh, uint32_t x, uint32_t y, uint8_t expected) {
    return {.pipeline = equal, .mesh = mesh, .scissor = Region{x, y, 1, 1}, .stencil_reference = expected};
}

// A column for each operation, and rows for failing the stencil test, failing the depth test, and passing.
Task<void> every_stencil_operation_in_every_place(Trial& t) {
    auto op = [](uint32_t index) { return StencilOp(index % 8); };
    Mesh near = t.mesh(cover(red, 0.25f)), far = t.mesh(cover(red, 0.75f));
    PipelineHandle equal = stencil_only(t, {.front = {Compare::equal}});
    std::array<PipelineHandle, 8> pipelines;
    for (uint32_t x = 0; x < 8; ++x)
        pipelines[x] = stencil_only(t, {.front = {Compare::equal, op(x), op(x + 1), op(x + 2)}, .read_mask = 1}, 0);

    for (uint8_t stored : {0, 100, 255}) {
        t.about("starting from", stored);
        std::vector<Draw> draws;
        for (uint32_t x = 0; x < 8; ++x)
            for (uint32_t y = 0; y < 3; ++y) {
                auto reference = uint8_t(0x40 | ((stored ^ (y == 0)) & 1));
                draws.push_back({.pipeline = pipelines[x],
                                 .mesh = y == 1 ? far : near,
                                 .scissor = Region{x, y, 1, 1},
                                 .stencil_reference = reference});
                draws.push_back(reveal(equal, near, x, y, applied(op(x + y), stored, reference)));
            }
        Texture seen = drawn_against(t, with_stencil, 0.5f, stored, draws);
        co_await t.expect_texture(seen, sketch("rrrrrrrr/rrrrrrrr/rrrrrrrr/........"));
    }
}

Task<void> stencil_is_two_sided_and_masked(Trial& t) {
    StencilState sided{.front = {.pass = StencilOp::invert}, .back = {.pass = StencilOp::replace}, .write_mask = 0x0f};
    PipelineHandle equal = stencil_only(t, {.front = {Compare::equal}});
    Mesh all = t.mesh(cover(red));
    Texture seen =
        drawn_against(t, with_stencil, 1, 0x55,
                      {{.pipeline = stencil_only(t, sided, 0),
                        .mesh = t.mesh(rectangle({0, 0, 1, 1}, red) + reversed(rectangle({1, 0, 1, 1}, red))),
                        .stencil_reference = 0x33},
                       reveal(equal, all, 0, 0, 0x5a),
                       reveal(equal, all, 1, 0, 0x53),
                       reveal(equal, all, 2, 0, 0x55),
                       reveal(equal, all, 3, 0, 0x5a)});
    co_await t.expect_texture(seen, sketch("rrr...../......../......../........"));
}

Task<void> depth_and_stencil_are_cleared_apart(Trial& t) {
    Texture target = t.target(), depth = t.target(canvas, with_stencil);
    Draw draw{
        .pipeline = stencil_only(t, {.front = {Compare::equal}}), .mesh = t.mesh(ramp(0, 1)), .stencil_reference = 5};
    t.render({.depth = {depth, 1.0f, uint8_t(5)}});
    t.render(onto(target, {.texture = depth, .clear = 0.5f}), {draw});
    co_await t.expect_texture(target, sketch("rrrr..../rrrr..../rrrr..../rrrr...."));
    draw.stencil_reference = 6;
    t.render(onto(target, {.texture = depth, .clear_stencil = uint8_t(6)}), {draw});
    co_await t.expect_texture(target, sketch("rrrr..../rrrr..../rrrr..../rrrr...."));
}

} // namespace

Chapter depth_checks() {
    return {"depth_stencil",
            {
                VERSO_CHECK(the_nearest_surface_wins_in_every_format),
                VERSO_CHECK(every_depth_comparison),
                VERSO_CHECK(depth_may_be_tested_and_not_written),
                VERSO_CHECK(a_depth_only_pass_serves_a_later_one),
                VERSO_CHECK(the_viewport_scales_depth),
                VERSO_CHECK(slope_bias_follows_the_steepness),
                VERSO_CHECK(constant_bias_settles_a_tie),
                VERSO_CHECK(a_shader_may_set_depth),
                VERSO_CHECK(a_discarded_fragment_writes_nothing),
                VERSO_CHECK(every_stencil_comparison),
                VERSO_CHECK(every_stencil_operation_in_every_place),
                VERSO_CHECK(stencil_is_two_sided_and_masked),
                VERSO_CHECK(depth_and_stencil_are_cleared_apart),
            }};
}

} // namespace verso::conformance
