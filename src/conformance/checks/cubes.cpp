// Cube textures: which face, texel and level a direction finds.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

/// Where (u, v) of a face looks, for u and v in [-1, 1] with v down.
Vec4 direction(uint32_t face, float u, float v, float level = 0) {
    std::array<Vec4, 6> directions{{{1, -v, -u}, {-1, -v, u}, {u, 1, v}, {u, -1, -v}, {u, -v, 1}, {-u, -v, -1}}};
    directions[face][3] = level;
    return directions[face];
}

float center(uint32_t texel, uint32_t side) { return float(2 * texel + 1) / float(side) - 1; }

using Painter = Picture (*)(uint32_t face, uint32_t level, Size size);

Texture painted_cube(Trial& t, uint32_t side, uint32_t levels, Painter paint) {
    std::vector<Picture> pictures(6 * levels);
    for (uint32_t i = 0; i < 6 * levels; ++i) pictures[i] = paint(i % 6, i / 6, level_size({side, side}, i / 6));
    CubePixels cube{.size = side};
    cube.mip_levels.resize(levels - 1);
    for (size_t i = 0; i < pictures.size(); ++i)
        (i < 6 ? cube.faces : cube.mip_levels[i / 6 - 1]).push_back(pictures[i].bytes());
    return t.device.create_cube_texture_from_pixels(cube).value();
}

/// Samples toward the center of every texel of every level.
Task<void> expect_own_texels(Trial& t, const TextureHandle& cube, Painter paint, int tolerance = 0) {
    std::vector<Vec4> directions;
    std::vector<Rgba> expected;
    for (uint32_t level = 0; level < cube.info.levels; ++level)
        for (uint32_t face = 0; face < 6; ++face) {
            Picture picture = paint(face, level, level_size(cube.size(), level));
            uint32_t side = picture.size.width;
            for (uint32_t i = 0; i < side * side; ++i) {
                directions.push_back(direction(face, center(i % side, side), center(i / side, side), float(level)));
                expected.push_back(picture.pixels[i]);
            }
        }
    Texture seen = t.probe("sample_cube.frag", {{.texture = cube, .sampler = t.nearest_sampler()}}, directions);
    co_await t.expect_texture(seen, strip(expected), tolerance);
}

Task<void> expect_cube(Trial& t, uint32_t side, uint32_t levels, Painter paint) {
    Texture cube = painted_cube(t, side, levels, paint);
    co_await expect_own_texels(t, cube, paint);
}

Task<void> faces_come_in_order(Trial& t) {
    return expect_cube(t, 2, 1, [](uint32_t face, uint32_t, Size size) { return filled(size, numbered(face + 1)); });
}

Task<void> no_face_is_mirrored(Trial& t) {
    return expect_cube(t, 2, 1, [](uint32_t, uint32_t, Size size) { return pattern(size); });
}

Task<void> levels_come_in_order(Trial& t) {
    return expect_cube(t, 8, 4, [](uint32_t, uint32_t level, Size size) { return filled(size, numbered(level + 1)); });
}

Picture coded(uint32_t face, uint32_t level, Size size) { return pattern(size, 6 * level + face); }

Task<void> each_of_126_directions_finds_its_texel(Trial& t) { return expect_cube(t, 4, 3, coded); }

Task<void> odd_sides_halve_rounding_down(Trial& t) { return expect_cube(t, 7, 3, coded); }

Task<void> a_partial_chain_ends_at_its_last_level(Trial& t) {
    Texture cube = painted_cube(t, 8, 2, coded);
    t.expect_equal(cube.info.levels, 2, "the number of levels");
    Texture seen = t.probe("sample_cube.frag", {{.texture = cube, .sampler = t.nearest_sampler()}},
                           {direction(3, center(1, 4), center(2, 4), 3)});
    co_await t.expect_texture(seen, coded(3, 1, {4, 4}).crop({1, 2, 1, 1}));
}

Task<void> filtering_is_seamless(Trial& t) {
    Texture cube = painted_cube(t, 1, 1, [](uint32_t face, uint32_t, Size size) {
        return filled(size, std::array{red, black, green, black, blue, black}[face]);
    });
    Texture seen = t.probe("sample_cube.frag", {{.texture = cube, .sampler = t.sampler()}},
                           {{1, 0, 1, 0}, {1, 1, 0, 0}, {0, 1, 1, 0}, {-1, 0, 1, 0}});
    Picture expected = strip({{128, 0, 128, 255}, {128, 128, 0, 255}, {0, 128, 128, 255}, {0, 0, 128, 255}});
    co_await t.expect_texture(seen, expected, 2);
}

/// A room two units wide, whose color at each point is that point's position.
Rgba room_color(const Vec4& point) { return rounded((point[0] + 1) / 2, (point[1] + 1) / 2, (point[2] + 1) / 2, 1); }

Vertices room_seen_from(uint32_t face) {
    Vec4 ahead = direction(face, 0, 0), right = direction(face, 1, 0), down = direction(face, 0, 1);
    auto project = [&](const Vec4& point) {
        auto along = [&](const Vec4& axis) { return point[0] * axis[0] + point[1] * axis[1] + point[2] * axis[2]; };
        float w = along(ahead);
        return Vertex{{along(right) - w, w - along(down), w - 0.5f, w}, value_of(room_color(point))};
    };
    Vertices walls;
    for (uint32_t wall = 0; wall < 6; ++wall)
        walls = walls + quad(project(direction(wall, -1, -1)), project(direction(wall, 1, -1)),
                             project(direction(wall, -1, 1)), project(direction(wall, 1, 1)));
    return walls;
}

Task<void> a_drawn_room_needs_no_flip(Trial& t) {
    Texture cube = t.texture({.size = {4, 4}, .type = TextureType::cube, .usage = Usage::target | Usage::sampled});
    PipelineHandle pipeline = t.pipeline();
    for (uint32_t face = 0; face < 6; ++face)
        t.render({.color = {{.texture = cube, .clear = Color{}, .layer = face}}},
                 {{.pipeline = pipeline, .mesh = t.mesh(room_seen_from(face))}});
    Painter room = [](uint32_t face, uint32_t, Size size) {
        Picture picture = filled(size, blank);
        for (uint32_t i = 0; i < 16; ++i)
            picture.pixels[i] = room_color(direction(face, center(i % 4, 4), center(i / 4, 4)));
        return picture;
    };
    co_await expect_own_texels(t, cube, room, 1);
}

Task<void> a_bad_asset_costs_one_texture(Trial& t) {
    Blob face(2 * 2 * 4), texel(4);
    const CubePixels good{
        .size = 2, .faces = std::vector<Bytes>(6, face), .mip_levels = {std::vector<Bytes>(6, texel)}};
    auto expect_refused = [&](auto spoil, ErrorCode code, std::string_view mention, Where where = Where::current()) {
        CubePixels cube = good;
        spoil(cube);
        t.expect_error(t.device.create_cube_texture_from_pixels(cube), code, mention, where);
    };
    expect_refused([](CubePixels& cube) { cube.faces.pop_back(); }, ErrorCode::wrong_face_count, "5");
    expect_refused([&](CubePixels& cube) { cube.faces.emplace_back(face); }, ErrorCode::wrong_face_count, "7");
    expect_refused([](CubePixels& cube) { cube.mip_levels[0].clear(); }, ErrorCode::wrong_face_count, "level 1");
    expect_refused([&](CubePixels& cube) { cube.faces[3] = texel; }, ErrorCode::wrong_byte_length, "-Y");
    expect_refused([&](CubePixels& cube) { cube.mip_levels[0][4] = face; }, ErrorCode::wrong_byte_length, "+Z");
    expect_refused([&](CubePixels& cube) { cube.mip_levels[0][4] = face; }, ErrorCode::wrong_byte_length, "level 1");
    expect_refused([&](CubePixels& cube) { cube.mip_levels.push_back(good.mip_levels[0]); }, ErrorCode::too_many_levels,
                   "");
    t.expect_equal(t.device.memory_use().live_bytes, 0, "live memory");
    co_await expect_cube(t, 2, 2, coded);
}

Task<void> an_array_keeps_its_cubes_apart(Trial& t) {
    Texture cubes = t.texture({.size = {2, 2},
                               .type = TextureType::cube_array,
                               .layers = 18,
                               .levels = 2,
                               .usage = Usage::sampled | Usage::target});
    std::vector<Vec4> directions;
    std::vector<Rgba> expected;
    for (uint32_t level = 0; level < 2; ++level)
        for (uint32_t layer = 0; layer < 18; ++layer) {
            Picture face = pattern(level_size({2, 2}, level), 18 * level + layer);
            if (level == 0)
                t.device.write_texture(cubes, {.layer = layer}, face.bytes()).value();
            else
                t.render({.color = {{.texture = cubes, .clear = color_of(face.at(0, 0)), .level = 1, .layer = layer}}});
            const uint32_t cube = layer / 6, side = face.size.width;
            for (uint32_t i = 0; i < side * side; ++i) {
                directions.push_back(
                    direction(layer % 6, center(i % side, side), center(i / side, side), float(cube + 16 * level)));
                expected.push_back(face.pixels[i]);
                expected.back().a = 3; // How many cubes there are.
            }
        }
    Texture seen = t.probe("sample_cube_array.frag", {{.texture = cubes, .sampler = t.nearest_sampler()}}, directions);
    co_await t.expect_texture(seen, strip(expected));
    Picture written = pattern({2, 2}, 13);
    TexturePart part{.layer = 13};
    co_await t.expect_read(t.device.read_texels(cubes, part), written);
}

Task<void> an_array_filters_across_the_faces_of_one_cube(Trial& t) {
    Texture cubes = t.texture({.size = {1, 1}, .type = TextureType::cube_array, .layers = 12});
    for (uint32_t layer = 0; layer < 12; ++layer) {
        Rgba color = layer < 6 ? blue : layer == 6 ? red : green;
        t.device.write_texture(cubes, {.layer = layer}, bytes_of(color)).value();
    }
    // Toward the edge between +X and +Z. A cube past the last is the last.
    std::vector<Vec4> directions{{1, 0, 1, 0}, {1, 0, 1, 1}, {1, 0, 1, 5}};
    Texture seen = t.probe("sample_cube_array.frag", {{.texture = cubes, .sampler = t.sampler()}}, directions);
    Picture expected = strip({{0, 0, 255, 2}, {128, 128, 0, 2}, {128, 128, 0, 2}});
    co_await t.expect_texture(seen, expected, 1);
}

void an_array_holds_whole_cubes(Trial& t) {
    t.expect_error(t.device.create_texture({.size = {2, 2}, .type = TextureType::cube_array, .layers = 8}),
                   ErrorCode::invalid_argument, "six for each cube");
}

} // namespace

Chapter cube_checks() {
    Chapter chapter{"cubes",
                    {
                        VERSO_CHECK(faces_come_in_order),
                        VERSO_CHECK(no_face_is_mirrored),
                        VERSO_CHECK(levels_come_in_order),
                        VERSO_CHECK(each_of_126_directions_finds_its_texel),
                        VERSO_CHECK(odd_sides_halve_rounding_down),
                        VERSO_CHECK(a_partial_chain_ends_at_its_last_level),
                        VERSO_CHECK(filtering_is_seamless),
                        VERSO_CHECK(a_drawn_room_needs_no_flip),
                        VERSO_CHECK(a_bad_asset_costs_one_texture),
                        VERSO_CHECK(an_array_keeps_its_cubes_apart, .needs = {Feature::cube_arrays}),
                        VERSO_CHECK(an_array_filters_across_the_faces_of_one_cube, .needs = {Feature::cube_arrays}),
                        VERSO_CHECK(an_array_holds_whole_cubes, .needs = {Feature::cube_arrays}),
                    }};
    for (Check& check : chapter.checks) check.needs.set(Feature::cube_textures);
    return chapter;
}

} // namespace verso::conformance
