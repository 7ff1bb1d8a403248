// Four samples a pixel, and their resolve.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

constexpr Rgba quarter{64, 0, 0, 64}, half{128, 0, 0, 128}, three_quarters{191, 0, 0, 191};

PassDesc resolving(const TextureHandle& samples, const TextureHandle& resolved, std::optional<Color> clear = Color{}) {
    return {.color = {{.texture = samples, .clear = clear, .resolve = resolved}}};
}

/// A blank canvas after these draws, by way of a transient attachment.
Texture resolved(Trial& t, const std::vector<Draw>& draws, Format format = Format::rgba8) {
    Texture result = t.target(canvas, format);
    Texture samples = t.texture(
        {.size = canvas, .format = format, .samples = 4, .usage = Usage::target, .storage = Storage::transient});
    t.render(resolving(samples, result), draws);
    return result;
}

// Each sample of the standard pattern has a quarter of the pixel's width, and of its height, to itself.
Vertices partial_pixels() {
    return box(0, 0, 1.25f, 1, red) + box(2, 0, 2.5f, 1, red) + box(3.25f, 0, 4, 1, red) + box(4, 0, 5, 0.25f, red) +
           box(5, 0.5f, 6, 1, red) + box(6, 0, 7, 0.75f, red);
}

Picture partial_coverage() {
    return filled(canvas, blank).with(strip({red, quarter, half, three_quarters, quarter, half, three_quarters}), 0, 0);
}

Task<void> expect_mean_of_samples(Trial& t, Format format) {
    Texture seen = resolved(
        t, {{.pipeline = t.pipeline({.color = {{format}}, .samples = 4}), .mesh = t.mesh(partial_pixels())}}, format);
    co_await t.expect_read(t.device.read_pixels(seen), partial_coverage(), 1);
}

Task<void> resolves_to_the_mean(Trial& t) { return expect_mean_of_samples(t, Format::rgba8); }
Task<void> resolves_bgra(Trial& t) { return expect_mean_of_samples(t, Format::bgra8); }
Task<void> resolves_half_floats(Trial& t) { return expect_mean_of_samples(t, Format::rgba16f); }

Task<void> resolves_srgb_in_linear_light(Trial& t) {
    constexpr Format format = Format::rgba8_srgb;
    Texture seen = resolved(
        t, {{.pipeline = t.pipeline({.color = {{format}}, .samples = 4}), .mesh = t.mesh(box(0, 0, 1.5f, 1, red))}},
        format);
    Picture expected = strip({red, {188, 0, 0, 128}, blank});
    co_await t.expect_read(t.device.readback(seen.linear_view(), Region{0, 0, 3, 1}), expected, 1);
}

Task<void> shared_edges_cover_each_sample_once(Trial& t) {
    constexpr Rgba once{40, 0, 0, 40};
    // The edges run through samples.
    Vertices fan;
    std::array rim{at(-4.625f, -7.875f, once), at(-4.625f, 10.125f, once), at(11.375f, 10.125f, once),
                   at(11.375f, -5.875f, once)};
    for (size_t i = 0; i < 4; ++i) fan = fan + Vertices{at(3.375f, 2.125f, once), rim[i], rim[(i + 1) % 4]};
    Texture seen =
        resolved(t, {{.pipeline = t.pipeline({.color = {{.blend = blend_add}}, .samples = 4}), .mesh = t.mesh(fan)}});
    co_await t.expect_texture(seen, filled(canvas, once));
}

Task<void> keeps_samples_between_passes(Trial& t) {
    Texture samples = t.target(canvas, Format::rgba8, 4), result = t.target();
    PipelineHandle pipeline = t.pipeline({.samples = 4});
    t.render(onto(samples), {{.pipeline = pipeline, .mesh = t.mesh(box(0, 0, 1.5f, 1, red))}});
    t.render(resolving(samples, result, {}), {{.pipeline = pipeline, .mesh = t.mesh(box(1.5f, 0, 3, 1, green))}});
    Picture expected = filled(canvas, blank).with(strip({red, {128, 128, 0, 255}, green}), 0, 0);
    co_await t.expect_texture(result, expected, 1);

    t.clear(result, blue);
    t.render(resolving(samples, result, {}));
    co_await t.expect_texture(result, expected, 1);
}

Task<void> new_and_discarded_samples_are_zero(Trial& t) {
    Texture samples = t.target(canvas, Format::rgba8, 4), result = t.target();
    t.clear(result, blue);
    t.render(resolving(samples, result, {}));
    co_await t.expect_texture(result, filled(canvas, blank));

    t.render({.color = {{.texture = samples, .clear = color_of(red), .store = Store::discard, .resolve = result}}});
    co_await t.expect_texture(result, filled(canvas, red));
    t.render(resolving(samples, result, {}));
    co_await t.expect_texture(result, filled(canvas, blank));
}

Task<void> tests_depth_at_each_sample(Trial& t) {
    Texture samples = t.target(canvas, Format::rgba8, 4), depth = t.target(canvas, Format::depth32f, 4),
            result = t.target();
    t.render({.color = resolving(samples, result).color, .depth = {depth, 3.5f / 8}},
             {{.pipeline = t.pipeline({.depth = {Format::depth32f}, .samples = 4}), .mesh = t.mesh(ramp(0, 1))}});
    Picture expected = strip({red, red, red, half, blank});
    co_await t.expect_read(t.device.readback(result, Region{0, 1, 5, 1}), expected, 1);
}

Task<void> tests_stencil_at_each_sample(Trial& t) {
    constexpr DepthState no_test{Format::depth24_stencil8, Compare::always};
    Texture samples = t.target(canvas, Format::rgba8, 4), depth = t.target(canvas, no_test.format, 4),
            result = t.target();
    StencilState marking{.front = {.pass = StencilOp::increment}}, marked{.front = {Compare::less}};
    t.render(
        {.color = resolving(samples, result).color, .depth = {depth, 1.0f, uint8_t(0)}},
        {{.pipeline = t.pipeline({.color = {{.write_mask = 0}}, .depth = no_test, .stencil = marking, .samples = 4}),
          .mesh = t.mesh(partial_pixels())},
         {.pipeline = t.pipeline({.depth = no_test, .stencil = marked, .samples = 4}), .mesh = t.mesh(cover(red))}});
    co_await t.expect_texture(result, partial_coverage(), 1);
}

Task<void> resolves_whatever_the_scissor(Trial& t) {
    Texture samples = t.target(canvas, Format::rgba8, 4), result = t.target();
    t.render(resolving(samples, result, color_of(green)),
             {{.pipeline = t.pipeline({.samples = 4}), .mesh = t.mesh(cover(red)), .scissor = Region{0, 0, 2, 1}}});
    co_await t.expect_texture(result, sketch("rrgggggg/gggggggg/gggggggg/gggggggg"));
}

Task<void> the_scissor_keeps_whole_pixels(Trial& t) {
    Texture seen = resolved(
        t, {{.pipeline = t.pipeline({.samples = 4}), .mesh = t.mesh(cover(red)), .scissor = Region{2, 1, 3, 2}}});
    co_await t.expect_texture(seen, sketch("......../..rrr.../..rrr.../........"));
}

Task<void> resolves_two_targets_to_a_level_and_a_layer(Trial& t) {
    Texture first = t.target(canvas, Format::rgba8, 4), second = t.target(canvas, Format::rgba8, 4);
    Texture chain = t.texture({.size = {16, 8}, .levels = 2, .usage = Usage::target});
    Texture array = t.texture({.size = canvas, .type = TextureType::array, .layers = 3, .usage = Usage::target});
    t.render({.color = {{.texture = first, .clear = Color{}, .resolve = chain, .resolve_level = 1},
                        {.texture = second, .clear = Color{}, .resolve = array, .resolve_layer = 2}}},
             {{.pipeline = t.pipeline({.fragment = shader("two_targets.frag"), .color = {{}, {}}, .samples = 4}),
               .mesh = t.mesh(rectangle({0, 0, 2, 1}, red))}});
    co_await t.expect_read(t.device.read_texels(chain, {.level = 1}), sketch("rr....../......../......../........"));
    co_await t.expect_read(t.device.read_texels(array, {.layer = 2}), sketch("gg....../......../......../........"));
    co_await t.expect_read(t.device.read_texels(array, {.layer = 0}), filled(canvas, blank));
}

Task<void> alpha_becomes_coverage(Trial& t) {
    Vertices bands = rectangle({0, 0, 2, 4}, {255, 0, 0, 0}) + rectangle({2, 0, 4, 4}, {255, 0, 0, 115}) +
                     rectangle({6, 0, 2, 4}, red);
    Texture target =
        resolved(t, {{.pipeline = t.pipeline({.samples = 4, .alpha_to_coverage = true}), .mesh = t.mesh(bands)}});
    Picture seen = co_await t.picture(t.device.readback(target));
    t.expect_picture(seen.crop({0, 0, 2, 4}), filled({2, 4}, blank));
    t.expect_picture(seen.crop({6, 0, 2, 4}), filled({2, 4}, red));
    double mean = 0; // A device may dither, and may round to a whole sample either way.
    for (Rgba pixel : seen.crop({2, 0, 4, 4}).pixels) mean += pixel.r / 16.0;
    t.expect_near(mean, 115, 64, "the coverage");
}

Task<void> centroid_values_stay_inside_the_primitive(Trial& t) {
    // The value reaches 1 at the right edge, a quarter of the way into pixel 2.
    Mesh mesh = t.mesh(quad(at(0, 0, black), at(2.25f, 0, red), at(0, 4, black), at(2.25f, 4, red)));
    Texture seen = resolved(t, {{.pipeline = t.pipeline({.vertex = shader("centroid.vert"),
                                                         .fragment = shader("centroid.frag"),
                                                         .vertex_buffers = {vertex_layout()},
                                                         .samples = 4}),
                                 .mesh = mesh}});
    co_await t.expect_read(t.device.readback(seen, Region{2, 0, 1, 4}), filled({1, 4}, {0, 64, 0, 64}), 1);
}

void refuses_a_resolve_that_does_not_fit(Trial& t) {
    Texture samples = t.target(canvas, Format::rgba8, 4);
    t.expect_error(t.try_render(resolving(t.target(), t.target())), ErrorCode::invalid_argument);
    t.expect_error(t.try_render(resolving(samples, t.target({4, 4}))), ErrorCode::invalid_argument);
    t.expect_error(t.try_render(resolving(samples, t.target(canvas, Format::bgra8))), ErrorCode::invalid_argument);
    t.expect_error(t.try_render(onto(samples, {t.target(canvas, Format::depth16)})), ErrorCode::invalid_argument);
    t.expect_error(t.device.create_texture({.size = canvas, .samples = 2, .usage = Usage::target}),
                   ErrorCode::invalid_argument);
}

} // namespace

Chapter multisample_checks() {
    return {"multisampling",
            {
                VERSO_CHECK(resolves_to_the_mean),
                VERSO_CHECK(resolves_bgra),
                VERSO_CHECK(resolves_half_floats, .needs = {Feature::float_targets}),
                VERSO_CHECK(resolves_srgb_in_linear_light),
                VERSO_CHECK(shared_edges_cover_each_sample_once),
                VERSO_CHECK(keeps_samples_between_passes),
                VERSO_CHECK(new_and_discarded_samples_are_zero),
                VERSO_CHECK(tests_depth_at_each_sample),
                VERSO_CHECK(tests_stencil_at_each_sample),
                VERSO_CHECK(resolves_whatever_the_scissor),
                VERSO_CHECK(the_scissor_keeps_whole_pixels),
                VERSO_CHECK(resolves_two_targets_to_a_level_and_a_layer),
                VERSO_CHECK(alpha_becomes_coverage),
                VERSO_CHECK(centroid_values_stay_inside_the_primitive),
                VERSO_CHECK(refuses_a_resolve_that_does_not_fit),
            }};
}

} // namespace verso::conformance
