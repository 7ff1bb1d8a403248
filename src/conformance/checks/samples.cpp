// Fetching the samples of a multisampled texture.
#include "conformance/check.h"

#include <algorithm>
#include <bit>

namespace verso::conformance {
namespace {

using Words = std::array<uint32_t, 4>;

Texture multisampled(Trial& t, Format format) {
    return t.texture({.size = canvas, .format = format, .samples = 4, .usage = Usage::target | Usage::sampled});
}

/// In the top row: all of the first pixel, the left half of the second, and the top half of the third.
Mesh partial_pixels(Trial& t, Rgba color, float depth = 0) {
    return t.mesh(box(0, 0, 1.5f, 1, color, depth) + box(2, 0, 3, 0.5f, color, depth));
}

/// Expects `inside` in the samples that `partial_pixels` covers, and `outside` in the others of its row.
Task<void> expect_samples(Trial& t, std::string_view fetcher, const TextureHandle& texture, uint32_t inside,
                          uint32_t outside) {
    Texture target = t.target({16, 1}, Format::rgba32ui);
    t.render(onto(target), {{.pipeline = t.pipeline({.fragment = shader(fetcher), .color = {{Format::rgba32ui}}}),
                             .groups = {t.group({{.texture = texture, .sampler = t.nearest_sampler()}})},
                             .mesh = t.mesh(cover(blank))}});
    // The standard pattern, by index: up and left, up and right, down and left, down and right.
    std::vector<Words> expected;
    for (char sample : std::string_view("####"
                                        "#.#."
                                        "##.."
                                        "...."))
        expected.push_back({sample == '#' ? inside : outside, canvas.width, canvas.height, 0});
    co_await t.expect_read(t.device.read_texels(target), bytes_of(expected));
}

Task<void> expect_color_samples(Trial& t, Format format) {
    Texture samples = multisampled(t, format);
    t.render(onto(samples),
             {{.pipeline = t.pipeline({.color = {{format}}, .samples = 4}), .mesh = partial_pixels(t, red)}});
    co_await expect_samples(t, "fetch_sample.frag", samples, std::bit_cast<uint32_t>(1.0f), 0);
}

Task<void> of_color(Trial& t) { return expect_color_samples(t, Format::rgba8); }
Task<void> of_half_floats(Trial& t) { return expect_color_samples(t, Format::rgba16f); }
Task<void> of_floats(Trial& t) { return expect_color_samples(t, Format::r32f); }

Task<void> of_depth(Trial& t) {
    Texture depth = multisampled(t, Format::depth32f);
    t.render({.depth = {depth, 1.0f}},
             {{.pipeline = t.pipeline({.color = {}, .depth = {Format::depth32f}, .samples = 4}),
               .mesh = partial_pixels(t, blank, 0.25f)}});
    co_await expect_samples(t, "fetch_sample.frag", depth, std::bit_cast<uint32_t>(0.25f),
                            std::bit_cast<uint32_t>(1.0f));
}

Task<void> expect_id_samples(Trial& t, Format format, uint32_t id) {
    Texture ids = multisampled(t, format);
    Words constants{id};
    t.render({.color = {{.texture = ids, .clear = Color{5}}}},
             {{.pipeline = t.pipeline({.fragment = shader("write_uint.frag"), .color = {{format}}, .samples = 4}),
               .constants = bytes_of(constants),
               .mesh = partial_pixels(t, blank)}});
    co_await expect_samples(t, "fetch_sample_uint.frag", ids, id, 5);
}

Task<void> of_short_ids(Trial& t) { return expect_id_samples(t, Format::r16ui, 60000); }
Task<void> of_long_ids(Trial& t) { return expect_id_samples(t, Format::r32ui, 0xdeadbeef); }

Task<void> outlast_a_resolve(Trial& t) {
    Texture samples = multisampled(t, Format::rgba8), resolved = t.target();
    t.render({.color = {{.texture = samples, .clear = Color{}, .resolve = resolved}}},
             {{.pipeline = t.pipeline({.samples = 4}), .mesh = partial_pixels(t, red)}});
    co_await expect_samples(t, "fetch_sample.frag", samples, std::bit_cast<uint32_t>(1.0f), 0);
    Picture means = strip({red, {128, 0, 0, 128}, {128, 0, 0, 128}});
    co_await t.expect_read(t.device.readback(resolved, Region{0, 0, 3, 1}), means, 1);
}

Task<void> that_nothing_has_drawn_are_zero(Trial& t) {
    Texture samples = multisampled(t, Format::rgba8);
    co_await expect_samples(t, "fetch_sample.frag", samples, 0, 0);
}

void that_do_not_fit_are_refused(Trial& t) {
    Texture samples = multisampled(t, Format::rgba8), plain = t.target(), target = t.target(canvas, Format::rgba32ui);
    const auto draw = [&](std::string_view fragment, const TextureHandle& source) {
        return t.try_render(onto(target),
                            {{.pipeline = t.pipeline({.fragment = shader(fragment), .color = {{Format::rgba32ui}}}),
                              .groups = {t.group({{.texture = source, .sampler = t.nearest_sampler()}})},
                              .mesh = t.mesh(cover(blank))}});
    };
    t.expect_error(draw("fetch_sample.frag", plain), ErrorCode::layout_mismatch, "multisampled");
    t.expect_error(draw("fetch_float.frag", samples), ErrorCode::layout_mismatch, "one sample");

    Texture ids = multisampled(t, Format::r16ui), resolved = t.target(canvas, Format::r16ui);
    t.expect_error(t.try_render({.color = {{.texture = ids, .resolve = resolved}}}), ErrorCode::invalid_argument,
                   "texelFetch");
}

} // namespace

Chapter sample_checks() {
    constexpr Feature fetch = Feature::multisample_fetch;
    return {"samples",
            {
                VERSO_CHECK(of_color, .needs = {fetch}),
                VERSO_CHECK(of_half_floats, .needs = {fetch, Feature::float_targets}),
                VERSO_CHECK(of_floats, .needs = {fetch, Feature::float_targets, Feature::multisampled_32_bit}),
                VERSO_CHECK(of_depth, .needs = {fetch}),
                VERSO_CHECK(of_short_ids, .needs = {fetch}),
                VERSO_CHECK(of_long_ids, .needs = {fetch, Feature::multisampled_32_bit}),
                VERSO_CHECK(outlast_a_resolve, .needs = {fetch}),
                VERSO_CHECK(that_nothing_has_drawn_are_zero, .needs = {fetch}),
                VERSO_CHECK(that_do_not_fit_are_refused, .needs = {fetch}),
            }};
}

} // namespace verso::conformance
