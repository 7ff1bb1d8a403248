// What reaches a shader: constants, groups and specialization.
#include "conformance/check.h"

#include <numeric>

namespace verso::conformance {
namespace {

struct ShiftAndTint {
    Vec4 shift, tint;
};

PipelineHandle shifted_and_tinted(Trial& t) {
    return t.pipeline(
        {.vertex = shader("shifted.vert"), .fragment = shader("tinted.frag"), .vertex_buffers = {vertex_layout()}});
}

BufferHandle paint(Trial& t, Rgba color) { return t.kept_buffer(bytes_of(value_of(color)), Usage::uniform); }

Task<void> constants_reach_both_stages(Trial& t) {
    ShiftAndTint first{{0, 0}, value_of(red)}, second{{1, -1}, value_of(green)};
    Draw draw{.pipeline = shifted_and_tinted(t),
              .constants = bytes_of(first),
              .mesh = t.mesh(rectangle({0, 0, 2, 1}, white))};
    Draw moved = draw;
    moved.constants = bytes_of(second);
    Texture seen = t.drawn({draw, moved});
    co_await t.expect_texture(seen, sketch("rr....../......../....gg../........"));
}

Task<void> expect_constants(Trial& t, std::string_view fragment, uint32_t bytes) {
    Blob constants = noise(bytes, 4);
    Texture target = t.target({bytes / 16, 1}, Format::rgba32ui);
    t.render(onto(target), {{.pipeline = t.pipeline({.fragment = shader(fragment), .color = {{Format::rgba32ui}}}),
                             .constants = constants,
                             .mesh = t.mesh(cover(blank))}});
    co_await t.expect_read(t.device.read_texels(target), constants);
}

Task<void> constants_hold_128_bytes(Trial& t) { return expect_constants(t, "all_constants.frag", 128); }
Task<void> constants_hold_2048_bytes(Trial& t) { return expect_constants(t, "long_constants.frag", 2048); }

void longer_constants_are_refused(Trial& t) {
    Blob constants(max_constants_bytes + 4);
    Texture target = t.target();
    t.expect_error(t.try_render(onto(target), {{t.pipeline(), {}, constants, t.mesh(cover(blank))}}),
                   ErrorCode::limit_exceeded, "2048");
}

Task<void> long_and_short_constants_take_turns(Trial& t) {
    struct Long {
        std::array<Vec4, 12> unused;
        Vec4 color, shift;
    };
    constexpr Size size{64, 32};
    Picture picture = pattern(size);
    Texture target = t.target(size);
    Draw with_long{.pipeline =
                       t.pipeline({.vertex = shader("long_constants.vert"), .vertex_buffers = {vertex_layout()}}),
                   .mesh = t.mesh(rectangle({0, 0, 1, 1}, blank, 0, size))};
    Draw with_short{.pipeline = t.pipeline({.fragment = shader("write_float.frag")}), .mesh = t.mesh(cover(blank))};
    for (uint32_t top : {0, 16}) {
        RenderPass pass = t.device.begin_pass(over(target));
        for (uint32_t i = 0; i < 1024; ++i) {
            const uint32_t x = i % 64, y = top + i / 64;
            Long constants{.color = value_of(picture.at(x, y)), .shift = {float(x) / 32, -float(y) / 16}};
            with_long.constants = bytes_of(constants);
            with_short.constants = bytes_of(constants.color);
            with_short.scissor = Region{x, y, 1, 1};
            pass.draw(i % 5 == 2 ? with_short : with_long);
        }
        t.device.submit(std::move(pass)).value();
    }
    co_await t.expect_texture(target, picture);
}

Task<void> each_of_many_draws_keeps_its_constants(Trial& t) {
    constexpr Size size{50, 20};
    Picture picture = pattern(size);
    Texture target = t.target(size);
    Draw draw{.pipeline = t.pipeline({.fragment = shader("write_float.frag")}), .mesh = t.mesh(cover(blank))};
    for (uint32_t top : {0, 10}) {
        RenderPass pass = t.device.begin_pass(over(target));
        for (uint32_t i = 0; i < 500; ++i) {
            draw.scissor = Region{i % 50, top + i / 50, 1, 1};
            Vec4 color = value_of(picture.at(draw.scissor->x, draw.scissor->y));
            draw.constants = bytes_of(color);
            pass.draw(draw);
        }
        t.device.submit(std::move(pass)).value();
    }
    co_await t.expect_texture(target, picture);
}

Task<void> three_sets_are_bound_apart(Trial& t) {
    GroupHandle first = t.group({{.slot = 0, .buffer = paint(t, red)}}),
                third = t.group({{.slot = 31, .buffer = paint(t, blue)}});
    Draw draw{.pipeline = t.pipeline({.fragment = shader("three_sets.frag")}),
              .groups = {first, t.group({{.slot = 7, .buffer = paint(t, green)}}), third},
              .mesh = t.mesh(cover(blank))};
    Draw changed = draw;
    changed.groups[2] = t.group({{.slot = 31, .buffer = paint(t, black)}});
    changed.scissor = Region{0, 0, 8, 1};
    Texture seen = t.drawn({draw, changed});
    co_await t.expect_texture(seen, sketch("yyyyyyyy/wwwwwwww/wwwwwwww/wwwwwwww"));
}

Task<void> a_group_fits_any_pipeline_that_it_covers(Trial& t) {
    GroupHandle group = t.group({{.slot = 0, .buffer = paint(t, red)},
                                 {.slot = 3, .sampler = t.sampler()},
                                 {.slot = 7, .buffer = paint(t, green)},
                                 {.slot = 31, .buffer = paint(t, black)}});
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = shader("three_sets.frag")}),
                             .groups = {group, group, group},
                             .mesh = t.mesh(cover(blank))},
                            {.pipeline = t.pipeline({.fragment = shader("uniform.frag")}),
                             .groups = {group},
                             .mesh = t.mesh(rectangle({0, 0, 8, 1}, blank))}});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/yyyyyyyy/yyyyyyyy/yyyyyyyy"));
}

Task<void> a_binding_may_start_inside_its_buffer(Trial& t) {
    Buffer buffer = t.buffer(with(Blob(1 << 17), bytes_of(value_of(green)), 512), Usage::uniform);
    Texture sized = t.probe("uniform.frag", {{.buffer = buffer, .offset = 512, .size = 16}}, {Vec4{}});
    Texture rest = t.probe("uniform.frag", {{.buffer = buffer, .offset = 512}}, {Vec4{}});
    co_await t.expect_texture(sized, sketch("g"));
    co_await t.expect_texture(rest, sketch("g"));
    t.expect_error(t.device.create_group({{{.buffer = buffer, .offset = 16}}}), ErrorCode::bad_range);
    t.expect_error(t.device.create_group({{{.buffer = buffer, .offset = 512, .size = 1 << 17}}}), ErrorCode::bad_range);
}

Task<void> uniform_blocks_follow_std140(Trial& t) {
    std::array<float, 60> own_index{};
    std::iota(own_index.begin(), own_index.end(), 0.0f);
    Texture seen =
        t.probe("std140.frag", {{.buffer = t.kept_buffer(bytes_of(own_index), Usage::uniform)}}, std::vector<Vec4>(6));
    Picture expected =
        strip({{0, 1, 2, 3}, {4, 8, 12, 0}, {16, 17, 20, 21}, {28, 29, 30, 34}, {37, 41, 45, 49}, {56, 57, 58, 54}});
    co_await t.expect_texture(seen, expected);
}

Task<void> specialization_overrides_the_defaults(Trial& t) {
    Shader fragment = shader("specialized.frag");
    Mesh mesh = t.mesh(cover(blank));
    Texture defaults = t.drawn({{.pipeline = t.pipeline({.fragment = fragment}), .mesh = mesh}});
    Texture given = t.drawn(
        {{.pipeline = t.pipeline({.fragment = fragment, .specialization = {{0, 0.8f}, {1, -77}, {7, 50u}, {9, true}}}),
          .mesh = mesh}});
    co_await t.expect_texture(defaults, filled(canvas, {51, 10, 60, 0}));
    co_await t.expect_texture(given, filled(canvas, {204, 77, 100, 255}));
}

Task<void> neighboring_pixels_may_branch_apart(Trial& t) {
    constexpr std::array<uint8_t, 4> sums{11, 10, 0, 100};
    std::vector<Rgba> expected;
    for (uint8_t steps : {0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9})
        expected.push_back({steps, sums[(expected.size() + 1) % 4], 0, 255});
    Texture seen = t.probe("branching.frag", {}, std::vector<Vec4>(expected.size()));
    co_await t.expect_texture(seen, strip(expected));
}

Task<void> indices_past_declared_arrays_do_not_fault(Trial& t) {
    Draw draw{.pipeline = t.pipeline({.fragment = shader("stray_indices.frag")}),
              .groups = {t.group({{.buffer = t.kept_buffer(Blob(32), Usage::uniform)}})},
              .mesh = t.mesh(cover(green))};
    for (const int32_t at : {1, 40, -1, 1 << 20, 1 << 28, INT32_MIN}) {
        const std::array<int32_t, 4> constants{at};
        draw.constants = bytes_of(constants);
        Texture seen = t.drawn({draw});
        co_await t.expect_texture(seen, filled(canvas, green));
    }
}

void missing_bindings_are_refused(Trial& t) {
    Texture target = t.target();
    Draw draw{.pipeline = t.pipeline({.fragment = shader("uniform.frag"), .label = "paint"}),
              .mesh = t.mesh(cover(blank))};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::missing_binding, "paint");
    Draw bound = draw;
    bound.groups = {t.group({{.buffer = paint(t, red)}})};
    t.expect_error(t.try_render(onto(target), {bound, draw}), ErrorCode::missing_binding, "In draw 1 of a pass");
    draw.groups = {t.group({{.slot = 1, .buffer = paint(t, red)}})};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::missing_binding, "`Paint`, at slot 0");
    t.expect_error(t.try_render(onto(target), {{.pipeline = shifted_and_tinted(t), .mesh = draw.mesh}}),
                   ErrorCode::missing_binding, "constants");
}

void bindings_of_the_wrong_kind_are_refused(Trial& t) {
    Texture target = t.target(), flat = t.texture({.size = canvas}),
            ids = t.texture({.size = canvas, .format = Format::r32ui});
    auto expect_mismatch = [&](std::string_view fragment, const Binding& binding, Where where = Where::current()) {
        Draw draw{.pipeline = t.pipeline({.fragment = shader(fragment)}),
                  .groups = {t.group({binding})},
                  .mesh = t.mesh(mapped())};
        t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::layout_mismatch, {}, where);
    };
    expect_mismatch("uniform.frag", {.texture = flat});
    expect_mismatch("uniform.frag", {.buffer = t.kept_buffer(Blob(12), Usage::uniform)});
    expect_mismatch("sample_flat.frag", {.texture = flat});
    expect_mismatch("sample_flat.frag", {.texture = ids, .sampler = t.nearest_sampler()});
    expect_mismatch("sample_array.frag", {.texture = flat, .sampler = t.sampler()});
    expect_mismatch("sample_shadow.frag", {.texture = flat, .sampler = t.sampler({.compare = Compare::less})});
}

void stages_and_layouts_that_disagree_are_refused(Trial& t) {
    t.expect_error(t.try_pipeline({.fragment = shader("carried.frag"), .color = {{Format::rgba32ui}}}),
                   ErrorCode::layout_mismatch);
    t.expect_error(t.try_pipeline({.color = {{Format::r32ui}}}), ErrorCode::layout_mismatch);
    t.expect_error(t.try_pipeline({.vertex_buffers = {{.attributes = {{0, VertexFormat::float32x4}}}}}),
                   ErrorCode::layout_mismatch);
    t.expect_error(t.try_pipeline({.vertex = shader("plain.frag")}), ErrorCode::bad_shader, "plain.frag");
}

} // namespace

Chapter shader_checks() {
    return {"shaders",
            {
                VERSO_CHECK(constants_reach_both_stages),
                VERSO_CHECK(constants_hold_128_bytes),
                VERSO_CHECK(constants_hold_2048_bytes),
                VERSO_CHECK(longer_constants_are_refused),
                VERSO_CHECK(long_and_short_constants_take_turns),
                VERSO_CHECK(each_of_many_draws_keeps_its_constants),
                VERSO_CHECK(three_sets_are_bound_apart),
                VERSO_CHECK(a_group_fits_any_pipeline_that_it_covers),
                VERSO_CHECK(a_binding_may_start_inside_its_buffer),
                VERSO_CHECK(uniform_blocks_follow_std140),
                VERSO_CHECK(specialization_overrides_the_defaults),
                VERSO_CHECK(neighboring_pixels_may_branch_apart),
                VERSO_CHECK(indices_past_declared_arrays_do_not_fault),
                VERSO_CHECK(missing_bindings_are_refused),
                VERSO_CHECK(bindings_of_the_wrong_kind_are_refused),
                VERSO_CHECK(stages_and_layouts_that_disagree_are_refused),
            }};
}

} // namespace verso::conformance
