// What shaders from other languages and engines ask for: a draw's bases, shared slots, tight layouts and open sizes.
#include "conformance/check.h"

#include <numeric>

namespace verso::conformance {
namespace {

using Numbers = std::vector<uint32_t>;

Task<void> shaders_see_the_bases_of_their_draw(Trial& t) {
    PipelineHandle pipeline = t.pipeline({.vertex = shader("bases.vert"), .topology = Topology::points});
    std::array<uint32_t, 2> indices{0, 2};
    BufferHandle buffer = t.kept_buffer(bytes_of(indices), Usage::index);
    Texture seen =
        t.drawn({{.pipeline = pipeline, .mesh = {.count = 2, .first = 3}, .instances = 2, .first_instance = 1},
                 {.pipeline = pipeline,
                  .mesh = {.indices = buffer, .count = 1, .first = 1, .base_vertex = 5},
                  .first_instance = 3},
                 {.pipeline = pipeline, .mesh = {.count = 1, .base_vertex = 7}}});
    co_await t.expect_texture(seen, sketch("r......./...r..../......../.....r.."));
}

Task<void> bases_go_with_constants(Trial& t) {
    std::array<float, 6> first{0, 1, 0, 1, 0, 0}, second{0, 0, 1, 1, 4, 2};
    Draw draw{.pipeline = t.pipeline({.vertex = shader("bases_and_constants.vert"), .topology = Topology::points}),
              .constants = bytes_of(first),
              .mesh = {.count = 3, .first = 20},
              .instances = 2,
              .first_instance = 9};
    Draw other{.pipeline = draw.pipeline, .constants = bytes_of(second), .mesh = {.count = 2}};
    Texture seen = t.drawn({draw, other});
    co_await t.expect_texture(seen, sketch("ggg...../ggg...../....bb../........"));
}

Task<void> a_texture_and_a_sampler_may_share_a_slot(Trial& t) {
    Texture first = t.upload(sketch("rg")), second = t.upload(sketch("kb")),
            depths = t.texture({.size = {1, 1}, .format = Format::depth32f});
    SamplerHandle repeating = t.sampler({Filter::nearest, Filter::nearest, Filter::nearest, Wrap::repeat});
    std::vector<Binding> bindings{{.slot = 0, .texture = first, .sampler = repeating}, {.slot = 1, .texture = second}};
    std::vector<Vec4> places{{1.25f, 0.5f}, {1.75f, 0.5f}};
    Texture seen = t.probe("shared_slot.frag", bindings, places);
    Picture expected = strip({{255, 0, 0, 255}, {0, 255, 255, 255}});
    co_await t.expect_texture(seen, expected);

    bindings[1].texture = depths; // It cannot be filtered, where the slot's own texture can.
    seen = t.probe("shared_slot.frag", bindings, places);
    co_await t.expect_texture(seen, sketch("rg"));
}

Task<void> uniform_blocks_may_be_packed_tightly(Trial& t) {
    std::array<float, 28> own_index{};
    std::iota(own_index.begin(), own_index.end(), 0.0f);
    Texture seen =
        t.probe("packed.frag", {{.buffer = t.kept_buffer(bytes_of(own_index), Usage::uniform)}}, std::vector<Vec4>(5));
    Picture expected = strip({{0, 1, 2, 3}, {4, 5, 6, 3}, {13, 14, 15, 12}, {17, 19, 21, 20}, {25, 26, 27, 24}});
    co_await t.expect_texture(seen, expected);
}

Task<void> storage_blocks_may_be_packed_tightly(Trial& t) {
    Numbers before{5, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, after{uint32_t(-2), 6, 13, 22, 31, 16, 25, 34, 7, 8, 9};
    Numbers constants{0, 0, 10, 20, 30};
    Buffer buffer = t.buffer(bytes_of(before), Usage::storage | Usage::readback);
    t.device
        .dispatch({.pipeline = t.compute_pipeline("packed.comp"),
                   .groups = {t.group({{.buffer = buffer}})},
                   .constants = bytes_of(constants)})
        .value();
    co_await t.expect_read(t.device.read_buffer(buffer, 0, 4 * after.size()), bytes_of(after));
}

Task<void> specialization_sizes_a_uniform_array(Trial& t) {
    std::vector<Vec4> lights{{0, 0, 0, 255}, {1}, {2}, {4}, {8}, {16}};
    Draw draw{.groups = {t.group({{.buffer = t.kept_buffer(bytes_of(lights), Usage::uniform)}})},
              .mesh = t.mesh(cover(blank))};
    for (uint8_t count = 1; count <= 5; count += 2) {
        t.about("lights", count);
        draw.pipeline = t.pipeline({.fragment = shader("sized.frag"), .specialization = {{0, int32_t(count)}}});
        Texture seen = t.drawn({draw});
        co_await t.expect_texture(seen, filled(canvas, {uint8_t((1 << count) - 1), 0, 0, 255}));
    }
    draw.pipeline = t.pipeline({.fragment = shader("sized.frag"), .specialization = {{0, 6}}});
    t.expect_error(t.try_render(onto(t.target()), {draw}), ErrorCode::layout_mismatch, "112 bytes for `Lights`");
}

Result<ComputePipeline> sized_pipeline(Trial& t, uint32_t width, int32_t terms) {
    return t.device.create_compute_pipeline({shader("sized.comp"), {{0, width}, {1, terms}}});
}

Task<void> specialization_sizes_workgroups_and_arrays(Trial& t) {
    constexpr std::array<std::array<uint32_t, 2>, 3> cases{{{1, 1}, {5, 2}, {32, 4}}};
    for (const std::array<uint32_t, 2>& sizes : cases) {
        const uint32_t invocations = 2 * sizes[0], terms = sizes[1];
        t.about("invocations", invocations);
        Numbers expected(invocations + 1);
        for (uint32_t at = 0; at < invocations; ++at)
            expected[at] =
                terms * (invocations - 1 - at) + terms * (terms - 1) / 2 + (terms > 2 ? 100 : 0) + 1000 * invocations;
        Buffer results = t.buffer(Blob(4 * expected.size()), Usage::storage | Usage::readback);
        ComputePipeline pipeline = sized_pipeline(t, sizes[0], int32_t(terms)).value();
        t.device.dispatch({.pipeline = pipeline, .groups = {t.group({{.buffer = results}})}}).value();
        co_await t.expect_read(t.device.read_buffer(results, 0, 4 * expected.size()), bytes_of(expected));
    }
}

void specialized_sizes_are_checked(Trial& t) {
    t.expect_error(sized_pipeline(t, 1, 0), ErrorCode::invalid_argument, "`own` in sized.comp a length of 0");
    t.expect_error(sized_pipeline(t, 1, -3), ErrorCode::invalid_argument, "a length of -3");
    t.expect_error(sized_pipeline(t, 1, 1 << 30), ErrorCode::limit_exceeded, "`own`");
    t.expect_error(sized_pipeline(t, 0, 1), ErrorCode::invalid_argument, "of 0");
    t.expect_error(sized_pipeline(t, 1 << 16, 1), ErrorCode::limit_exceeded, "65536x2x1");
}

void bases_that_cannot_be_given_are_refused(Trial& t) {
    t.expect_error(
        t.try_pipeline(
            {.vertex = shader("bases.vert"), .fragment = shader("all_constants.frag"), .color = {{Format::rgba32ui}}}),
        ErrorCode::limit_exceeded, "120 bytes");
    Draw draw{.pipeline = t.pipeline({.vertex = shader("bases.vert")}),
              .indirect = t.kept_buffer(Blob(16), Usage::indirect)};
    t.expect_error(t.try_render(onto(t.target()), {draw}), ErrorCode::invalid_argument, "base vertex");
}

} // namespace

Chapter shader_form_checks() {
    return {"shader_forms",
            {
                VERSO_CHECK(shaders_see_the_bases_of_their_draw),
                VERSO_CHECK(bases_go_with_constants),
                VERSO_CHECK(bases_that_cannot_be_given_are_refused, .needs = {Feature::indirect_draws}),
                VERSO_CHECK(a_texture_and_a_sampler_may_share_a_slot),
                VERSO_CHECK(uniform_blocks_may_be_packed_tightly),
                VERSO_CHECK(storage_blocks_may_be_packed_tightly, .needs = {Feature::compute}),
                VERSO_CHECK(specialization_sizes_a_uniform_array),
                VERSO_CHECK(specialization_sizes_workgroups_and_arrays, .needs = {Feature::compute}),
                VERSO_CHECK(specialized_sizes_are_checked, .needs = {Feature::compute}),
            }};
}

} // namespace verso::conformance
