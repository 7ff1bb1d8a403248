// What a pipeline may ask about whole primitives: their numbers, and where they are cut.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

Rgba id_color(uint32_t id) { return {uint8_t(id), uint8_t(id >> 8), 0, 255}; }

/// A triangle that covers the center of one pixel, and no other.
Vertices over_pixel(uint32_t x, uint32_t y, Size target) {
    const auto corner = [&](float right, float down) { return at(float(x) + right, float(y) + down, red, 0, target); };
    return {corner(0.25f, 0.25f), corner(0.25f, 1), corner(1, 0.25f)};
}

Task<void> ids_count_through_a_long_draw(Trial& t) {
    constexpr Size size{100, 50};
    Picture expected = filled(size, blank);
    Vertices vertices;
    for (uint32_t id = 0; id < size.width * size.height; ++id) {
        // Those that are culled count too.
        const bool is_culled = id % 7 == 3;
        const Vertices triangle = over_pixel(id % size.width, id / size.width, size);
        for (const Vertex& corner : is_culled ? reversed(triangle) : triangle) vertices.push_back(corner);
        if (!is_culled) expected.pixels[id] = id_color(id);
    }
    Texture target = t.target(size);
    t.render(onto(target), {{.pipeline = t.pipeline({.fragment = shader("primitive_id.frag"), .cull = Cull::back}),
                             .mesh = t.mesh(vertices)}});
    co_await t.expect_texture(target, expected);
}

Task<void> ids_start_again_in_each_draw_and_instance(Trial& t) {
    Vertices vertices;
    for (uint32_t x = 0; x < 6; ++x) vertices = vertices + over_pixel(x, 0, canvas);
    Draw first{.pipeline = t.pipeline({.fragment = shader("primitive_id.frag")}), .mesh = t.mesh(vertices)};
    first.mesh.count = 6;
    Draw second = first;
    second.mesh.first = 6;
    second.instances = 3;
    std::array<uint16_t, 8> indices{0, 0, 15, 16, 17, 12, 13, 14};
    Draw indexed = first;
    indexed.mesh.indices = t.kept_buffer(bytes_of(indices), Usage::index);
    indexed.mesh.index_format = IndexFormat::uint16;
    indexed.mesh.first = 2;
    Texture seen = t.drawn({first, second, indexed});
    Picture expected = strip({id_color(0), id_color(1), id_color(0), id_color(1), id_color(1), id_color(0)});
    co_await t.expect_read(t.device.readback(seen, Region{0, 0, 6, 1}), expected);
}

Task<void> ids_survive_clipping(Trial& t) {
    Vertices through_the_near_plane{at(-40, -1, red, -0.5f), at(4, 90, red, 0.9f), at(50, -1, red, 0.9f)};
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = shader("primitive_id.frag")}),
                             .mesh = t.mesh(cover(red) + through_the_near_plane)}});
    co_await t.expect_texture(seen, filled(canvas, id_color(2)));
}

void ids_of_strips_are_refused(Trial& t) {
    t.expect_error(t.try_pipeline({.fragment = shader("primitive_id.frag"), .topology = Topology::triangle_strip}),
                   ErrorCode::invalid_argument, "gl_PrimitiveID");
}

/// With distances from the lines at `x` and `y`, which are positive to the right and below.
Vertices measured_from(float x, float y, Vertices vertices) {
    for (Vertex& vertex : vertices) vertex.value = {(vertex.position[0] + 1) * 4 - x, (1 - vertex.position[1]) * 2 - y};
    return vertices;
}

Draw clipped(Trial& t, const Vertices& vertices, Topology topology = Topology::triangles) {
    PipelineDesc desc{.vertex = shader("clipped.vert"), .vertex_buffers = {vertex_layout()}, .topology = topology};
    return {.pipeline = t.pipeline(desc), .mesh = t.mesh(vertices)};
}

Task<void> distances_cut_triangles(Trial& t) {
    Texture both = t.drawn({clipped(t, measured_from(3, 1, cover(red)))});
    co_await t.expect_texture(both, sketch("......../...rrrrr/...rrrrr/...rrrrr"));
    Texture neither = t.drawn({clipped(t, measured_from(-1, -1, cover(red)))});
    co_await t.expect_texture(neither, filled(canvas, red));
    Texture gone = t.drawn({clipped(t, measured_from(-1, 9, cover(red)))});
    co_await t.expect_texture(gone, filled(canvas, blank));
}

Task<void> distances_cut_along_with_the_view(Trial& t) {
    Texture seen = t.drawn({clipped(t, measured_from(1, 2, ramp(0.75f, -0.25f)))});
    co_await t.expect_texture(seen, sketch("......../......../.rrrrr../.rrrrr.."));
}

Task<void> distances_cut_lines_and_points(Trial& t) {
    Vertices line = measured_from(2.25f, 0, {at(-1, 1.5f), at(9, 1.5f)});
    Vertices points = measured_from(4, 0, {at(1.5f, 3.5f), at(6.5f, 3.5f)});
    Texture seen = t.drawn({clipped(t, line, Topology::lines), clipped(t, points, Topology::points)});
    co_await t.expect_texture(seen, sketch("......../..rrrrrr/......../......r."));
}

Task<void> distances_do_not_outlast_their_draw(Trial& t) {
    Texture seen = t.drawn({clipped(t, measured_from(6, -1, cover(red))),
                            {.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 2, 4}, green))}});
    co_await t.expect_texture(seen, sketch("gg....rr/gg....rr/gg....rr/gg....rr"));
}

Task<void> clamping_keeps_what_is_too_near_or_far(Trial& t) {
    Texture target = t.target(), depth = t.target(canvas, Format::depth32f);
    PipelineDesc desc{.depth = {.format = Format::depth32f, .compare = Compare::always, .clamp = true}};
    t.render(onto(target, {depth, 0.0f}), {{.pipeline = t.pipeline(desc),
                                            .mesh = t.mesh(ramp(-0.5f, 1.5f)),
                                            .viewport = Viewport{whole(canvas), 0.25f, 0.75f}}});
    co_await t.expect_texture(target, filled(canvas, red));
    std::vector<float> depths = co_await t.floats(t.device.read_texels(depth));
    constexpr std::array expected{0.25, 0.25, 0.3125, 0.4375, 0.5625, 0.6875, 0.75, 0.75};
    for (size_t x = 0; x < expected.size(); ++x) t.expect_near(depths[x], expected[x], 1e-5, "the depth");
}

Task<void> clamping_needs_no_attachment_and_ends_with_its_draw(Trial& t) {
    Texture seen = t.drawn({{.pipeline = t.pipeline({.depth = {.clamp = true}}), .mesh = t.mesh(cover(green, 3))},
                            {.pipeline = t.pipeline(), .mesh = t.mesh(ramp(-0.5f, 1.5f))}});
    co_await t.expect_texture(seen, sketch("ggrrrrgg/ggrrrrgg/ggrrrrgg/ggrrrrgg"));
}

Task<void> clamping_still_cuts_what_is_behind_the_eye(Trial& t) {
    // A floor that runs from ahead of the eye to behind it. Its far edge lies a quarter of the way up the target.
    const auto corner = [](float x, float w) { return Vertex{{x, -0.5f, -1, w}, value_of(red)}; };
    Vertices floor = quad(corner(-9, 1), corner(9, 1), corner(-9, -1), corner(9, -1));
    Texture seen = t.drawn({{.pipeline = t.pipeline({.depth = {.clamp = true}}), .mesh = t.mesh(floor)}});
    co_await t.expect_texture(seen, sketch("......../......../......../rrrrrrrr"));
}

} // namespace

Chapter primitive_checks() {
    return {"primitives",
            {
                VERSO_CHECK(ids_count_through_a_long_draw, .needs = {Feature::primitive_id}),
                VERSO_CHECK(ids_start_again_in_each_draw_and_instance, .needs = {Feature::primitive_id}),
                VERSO_CHECK(ids_survive_clipping, .needs = {Feature::primitive_id}),
                VERSO_CHECK(ids_of_strips_are_refused),
                VERSO_CHECK(distances_cut_triangles, .needs = {Feature::clip_distances}),
                VERSO_CHECK(distances_cut_along_with_the_view, .needs = {Feature::clip_distances}),
                VERSO_CHECK(distances_cut_lines_and_points, .needs = {Feature::clip_distances}),
                VERSO_CHECK(distances_do_not_outlast_their_draw, .needs = {Feature::clip_distances}),
                VERSO_CHECK(clamping_keeps_what_is_too_near_or_far, .needs = {Feature::depth_clamp}),
                VERSO_CHECK(clamping_needs_no_attachment_and_ends_with_its_draw, .needs = {Feature::depth_clamp}),
                VERSO_CHECK(clamping_still_cuts_what_is_behind_the_eye, .needs = {Feature::depth_clamp}),
            }};
}

} // namespace verso::conformance
