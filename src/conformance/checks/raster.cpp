// Rasterization: which pixels a primitive covers, and what its fragments are told.
#include "conformance/check.h"

#include <limits>

namespace verso::conformance {
namespace {

constexpr Rgba once{10, 0, 0, 10};

Task<void> expect_drawing(Trial& t, const Vertices& vertices, std::string_view rows, Where where = Where::current()) {
    Texture seen = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(vertices)}});
    co_await t.expect_texture(seen, sketch(rows), 0, where);
}

Task<void> clip_space_has_y_up(Trial& t) {
    Vec4 color = value_of(red);
    Vertices upper_left =
        quad({{-1, 1, 0, 1}, color}, {{0, 1, 0, 1}, color}, {{-1, 0, 0, 1}, color}, {{0, 0, 0, 1}, color});
    co_await expect_drawing(t, upper_left, "rrrr..../rrrr..../......../........");
}

Task<void> covers_the_pixels_whose_centers_are_inside(Trial& t) {
    Vertices shapes = Vertices{at(0, 0), at(0, 4), at(4.25f, 0)} + box(5.4375f, 0.5625f, 7.4375f, 2.5625f, green);
    co_await expect_drawing(t, shapes, "rrrr..../rrr..gg./rr...gg./r.......");
}

Task<void> top_and_left_edges_own_the_centers_on_them(Trial& t) {
    Vertices shapes = box(0.5f, 0.5f, 2.5f, 2.5f, red) + reversed(box(4.5f, 1.5f, 7.5f, 3.5f, green));
    co_await expect_drawing(t, shapes, "rr....../rr..ggg./....ggg./........");
}

Task<void> shared_edges_cover_each_pixel_once(Trial& t) {
    // A fan from a pixel's center, whose spokes run through other centers.
    constexpr Size size{16, 16};
    std::vector<Vertex> rim;
    for (int step = 0; step < 32; ++step) {
        auto along = float(step % 8 * 3 - 12);
        std::array<std::array<float, 2>, 4> sides{{{along, -12}, {12, along}, {-along, 12}, {-12, -along}}};
        rim.push_back(at(7.5f + sides[step / 8][0], 7.5f + sides[step / 8][1], once, 0, size));
    }
    Vertices fan;
    for (size_t i = 0; i < rim.size(); ++i)
        fan = fan + Vertices{at(7.5f, 7.5f, once, 0, size), rim[i], rim[(i + 1) % 32]};
    Texture target = t.target(size);
    t.render(onto(target), {{.pipeline = t.pipeline({.color = {{.blend = blend_add}}}), .mesh = t.mesh(fan)}});
    co_await t.expect_texture(target, filled(size, once));
}

Task<void> later_primitives_cover_earlier_ones(Trial& t) {
    constexpr Size size{150, 70};
    Vertices layers;
    Picture expected = filled(size, blank);
    for (uint32_t x = 0; x < size.width; ++x) {
        layers = layers + rectangle({x, 0, size.width - x, size.height}, numbered(x), 0, size);
        for (uint32_t y = 0; y < size.height; ++y) expected.at(x, y) = numbered(x);
    }
    Texture target = t.target(size);
    t.render(onto(target), {{.pipeline = t.pipeline(), .mesh = t.mesh(layers)}});
    co_await t.expect_texture(target, expected);
}

Task<void> front_faces_wind_counter_clockwise(Trial& t) {
    Mesh both = t.mesh(rectangle({0, 0, 4, 4}, green) + reversed(rectangle({4, 0, 4, 4}, red)));
    Texture seen =
        t.drawn({{.pipeline = t.pipeline({.cull = Cull::none}), .mesh = both, .scissor = Region{0, 0, 8, 1}},
                 {.pipeline = t.pipeline({.cull = Cull::back}), .mesh = both, .scissor = Region{0, 1, 8, 1}},
                 {.pipeline = t.pipeline({.cull = Cull::front}), .mesh = both, .scissor = Region{0, 2, 8, 1}},
                 {.pipeline = t.pipeline({.cull = Cull::back, .front = Winding::clockwise}),
                  .mesh = both,
                  .scissor = Region{0, 3, 8, 1}}});
    co_await t.expect_texture(seen, sketch("ggggrrrr/gggg..../....rrrr/....rrrr"));
}

Task<void> front_facing_follows_the_winding(Trial& t) {
    Mesh both = t.mesh(rectangle({0, 0, 4, 4}, white) + reversed(rectangle({4, 0, 4, 4}, white)));
    Shader facing = shader("facing.frag");
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = facing}), .mesh = both, .scissor = Region{0, 0, 8, 2}},
                            {.pipeline = t.pipeline({.fragment = facing, .front = Winding::clockwise}),
                             .mesh = both,
                             .scissor = Region{0, 2, 8, 2}}});
    co_await t.expect_texture(seen, sketch("ggggrrrr/ggggrrrr/rrrrgggg/rrrrgggg"));
}

Task<void> clips_depth_to_zero_and_one(Trial& t) {
    co_await expect_drawing(t, ramp(-0.5f, 1.5f), "..rrrr../..rrrr../..rrrr../..rrrr..");
    co_await expect_drawing(t, rectangle({0, 0, 4, 4}, red, 0) + rectangle({4, 0, 4, 4}, green, 1),
                            "rrrrgggg/rrrrgggg/rrrrgggg/rrrrgggg");
}

Task<void> clips_what_is_behind_the_eye(Trial& t) {
    Vec4 color = value_of(red);
    Vertices passing{{{-0.25f, -1, 0.5f, 1}, color}, {{0.25f, -1, 0.5f, 1}, color}, {{0, 2, -0.5f, -1}, color}};
    Vertices behind = cover(green, 0.5f);
    for (Vertex& vertex : behind)
        for (float& coordinate : vertex.position) coordinate = -coordinate;
    co_await expect_drawing(t, passing + behind, ".rrrrrr./..rrrr../..rrrr../...rr...");
}

Task<void> clips_triangles_far_larger_than_the_target(Trial& t) {
    for (float far : {1e3f, 1e5f}) {
        t.about("reach", uint64_t(far));
        Vertices left_half{at(4, -far), at(-far, 0), at(4, far)};
        co_await expect_drawing(t, left_half, "rrrr..../rrrr..../rrrr..../rrrr....");
    }
}

Task<void> degenerate_triangles_draw_nothing(Trial& t) {
    Vertices flat{at(0.5f, 0.5f), at(2.5f, 2.5f), at(3.5f, 3.5f), at(5.5f, 1.5f), at(5.5f, 1.5f), at(5.5f, 1.5f)};
    Vertices unfinished{at(0, 0), at(0, 8)};
    co_await expect_drawing(t, flat + rectangle({7, 0, 1, 1}, green) + unfinished,
                            ".......g/......../......../........");
}

Task<void> non_finite_positions_leave_the_device_unharmed(Trial& t) {
    using Float = std::numeric_limits<float>;
    Vertices wild;
    for (float bad : {Float::quiet_NaN(), Float::infinity(), -Float::infinity(), Float::max()})
        for (size_t axis = 0; axis < 4; ++axis) {
            wild = wild + cover(red);
            wild.back().position[axis] = bad;
        }
    co_await expect_drawing(t, wild + cover(green), "gggggggg/gggggggg/gggggggg/gggggggg");
}

Task<void> interpolates_with_perspective(Trial& t) {
    Vertices receding = mapped();
    for (Vertex& vertex : receding)
        if (vertex.position[0] > 0)
            for (float& coordinate : vertex.position) coordinate *= 3;
    Picture expected = filled(canvas, blank);
    for (uint32_t y = 0; y < canvas.height; ++y)
        for (uint32_t x = 0; x < canvas.width; ++x) {
            double across = (x + 0.5) / canvas.width;
            expected.at(x, y).r = rounded(across / (3 - 2 * across), 0, 0, 0).r;
        }
    for (Vertex& vertex : receding) vertex.value[1] = 0;
    Texture seen = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(receding)}});
    co_await t.expect_texture(seen, expected, 1);
}

Task<void> frag_coord_counts_from_the_top_left(Trial& t) {
    Vertices distant = cover(red, 0.2f);
    for (Vertex& vertex : distant)
        for (float& coordinate : vertex.position) coordinate *= 2.5f;
    Picture expected = filled(canvas, blank);
    for (uint8_t y = 0; y < 3; ++y)
        for (uint8_t x = 2; x < 8; ++x) expected.at(x, y) = {uint8_t(2 * x + 1), uint8_t(2 * y + 1), 51, 102};
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = shader("frag_coord.frag")}),
                             .mesh = t.mesh(distant),
                             .viewport = Viewport{{2, 0, 6, 3}}}});
    co_await t.expect_texture(seen, expected);
}

Task<void> derivatives_point_right_and_down(Trial& t) {
    constexpr Rgba slopes{32, 64, 51, 96};
    Draw draw{.pipeline = t.pipeline({.fragment = shader("derivatives.frag")}), .mesh = t.mesh(mapped())};
    Texture all = t.drawn({draw});
    co_await t.expect_texture(all, filled(canvas, slopes), 1);

    t.about("a lone pixel, whose neighbors are only helpers");
    draw.scissor = Region{3, 1, 1, 1};
    Texture lone = t.drawn({draw});
    co_await t.expect_texture(lone, filled(canvas, blank).with(filled({1, 1}, slopes), 3, 1), 1);
}

Task<void> reaches_the_far_corner_of_a_wide_target(Trial& t) {
    Size size{t.device.adapter().limits.texture_side, 4};
    Texture target = t.target(size);
    t.render(onto(target, green),
             {{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({1, 3, size.width - 2, 1}, red, 0, size))}});
    co_await t.expect_read(t.device.readback(target, Region{0, 2, 3, 2}), sketch("ggg/grr"));
    co_await t.expect_read(t.device.readback(target, Region{size.width - 3, 2, 3, 2}), sketch("ggg/rrg"));
}

} // namespace

Chapter raster_checks() {
    return {"raster",
            {
                VERSO_CHECK(clip_space_has_y_up),
                VERSO_CHECK(covers_the_pixels_whose_centers_are_inside),
                VERSO_CHECK(top_and_left_edges_own_the_centers_on_them),
                VERSO_CHECK(shared_edges_cover_each_pixel_once),
                VERSO_CHECK(later_primitives_cover_earlier_ones),
                VERSO_CHECK(front_faces_wind_counter_clockwise),
                VERSO_CHECK(front_facing_follows_the_winding),
                VERSO_CHECK(clips_depth_to_zero_and_one),
                VERSO_CHECK(clips_what_is_behind_the_eye),
                VERSO_CHECK(clips_triangles_far_larger_than_the_target),
                VERSO_CHECK(degenerate_triangles_draw_nothing),
                VERSO_CHECK(non_finite_positions_leave_the_device_unharmed),
                VERSO_CHECK(interpolates_with_perspective),
                VERSO_CHECK(frag_coord_counts_from_the_top_left),
                VERSO_CHECK(derivatives_point_right_and_down),
                VERSO_CHECK(reaches_the_far_corner_of_a_wide_target),
            }};
}

} // namespace verso::conformance
