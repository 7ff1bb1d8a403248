// Copies between buffers and textures.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

/// Bytes that are an ordinary number in every format, wherever a texel starts.
Blob harmless(size_t size) {
    Blob bytes(size);
    for (size_t i = 0; i < size; ++i) bytes[i] = std::byte(0x21 + i % 23);
    return bytes;
}

Task<void> between_buffers_change_only_their_range(Trial& t) {
    Buffer from = t.buffer(counting(64), Usage::vertex), to = t.buffer(untouched(64));
    t.device.copy_buffer({from, 4}, {to, 20}, 12).value();
    t.device.write_buffer(from, 0, Blob(64)).value();
    co_await t.expect_read(t.device.read_buffer(to, 0, 64), with(untouched(64), counting(12, 4), 20));
}

Task<void> into_and_out_of_index_buffers(Trial& t) {
    std::array<uint32_t, 6> order{6, 7, 8, 9, 10, 11};
    Buffer from = t.buffer(bytes_of(order)), indices = t.buffer(Blob(24), Usage::index), back = t.buffer(Blob(24));
    t.device.copy_buffer(from, indices, 24).value();
    t.device.copy_buffer(indices, back, 24).value();
    Mesh mesh = t.mesh(cover(blue) + rectangle({0, 0, 8, 1}, red));
    Texture seen =
        t.drawn({{.pipeline = t.pipeline(), .mesh = {.vertices = mesh.vertices, .indices = indices, .count = 6}}});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/......../......../........"));
    co_await t.expect_read(t.device.read_buffer(back, 0, 24), bytes_of(order));
}

Task<void> between_textures_change_only_their_region(Trial& t) {
    Texture from = t.upload(pattern({5, 7})), to = t.upload(filled(canvas, blue));
    t.device.copy_texture(from, {Region{1, 4, 3, 2}}, to, {5, 0}).value();
    t.device.write_texture(from, {}, filled({5, 7}, red).bytes()).value();
    co_await t.expect_texture(to, filled(canvas, blue).with(pattern({5, 7}).crop({1, 4, 3, 2}), 5, 0));
}

Task<void> of_a_drawing_stay_upright(Trial& t) {
    Texture drawing = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 3, 1}, red))}});
    Texture copy = t.texture({.size = {4, 2}});
    Buffer rows = t.buffer(Blob(1024));
    t.device.copy_texture(drawing, {Region{0, 0, 4, 2}}, copy).value();
    t.device.copy_texture_to_buffer(drawing, {}, rows, 256).value();
    co_await t.expect_texture(copy, sketch("rrr./...."));
    co_await t.expect_read(t.device.read_buffer(rows, 0, 16), sketch("rrr.").bytes());
}

Task<void> reach_levels_layers_faces_and_slices(Trial& t) {
    Texture array = t.texture({.size = {4, 4}, .type = TextureType::array, .layers = 3, .levels = 2});
    Texture cube = t.texture({.size = {2, 2}, .type = TextureType::cube});
    Texture volume = t.texture({.size = {4, 4}, .type = TextureType::volume, .layers = 6, .levels = 2});
    t.device.write_texture(array, {.level = 1, .layer = 2}, pattern({2, 2}).bytes()).value();
    t.device.copy_texture(array, {.level = 1, .layer = 2}, cube, {.layer = 3}).value();
    t.device.copy_texture(cube, {.layer = 3}, volume, {.level = 1, .layer = 2}).value();
    t.device.copy_texture(volume, {.level = 1, .layer = 2}, array, {.x = 2, .level = 0, .layer = 0}).value();
    t.device.copy_texture(array, {.layer = 0}, array, {.layer = 1}).value();
    co_await t.expect_read(t.device.read_texels(array, {.layer = 1}),
                           filled({4, 4}, blank).with(pattern({2, 2}), 2, 0));
    co_await t.expect_read(t.device.read_texels(volume, {.level = 1, .layer = 1}), filled({2, 2}, blank));
}

Task<void> between_srgb_twins_keep_the_bytes(Trial& t) {
    Texture linear = t.upload(pattern(canvas)), back = t.texture({.size = canvas});
    Texture srgb = t.texture({.size = canvas, .format = Format::rgba8_srgb});
    t.device.copy_texture(linear, {}, srgb).value();
    t.device.copy_texture(srgb, {}, back).value();
    co_await t.expect_read(t.device.read_texels(srgb), pattern(canvas));
    co_await t.expect_texture(back, pattern(canvas));
}

Task<void> of_every_color_format_keep_the_bytes(Trial& t) {
    constexpr Size size{4, 2};
    for (const FormatInfo& info : all_formats()) {
        if (info.is_compressed() || info.is_depth()) continue;
        t.about(info.name);
        size_t row = row_bytes(info.format, size.width);
        Blob rows = harmless(512), tight = crop(rows, 256, 1, {0, 0, uint32_t(row), 2});
        Buffer from = t.buffer(rows), to = t.buffer(untouched(512));
        Texture first = t.texture({.size = size, .format = info.format}),
                second = t.texture({.size = size, .format = info.format});
        t.device.copy_buffer_to_texture(from, 256, first).value();
        t.device.copy_texture(first, {}, second).value();
        t.device.copy_texture_to_buffer(second, {}, to, 256).value();
        co_await t.expect_read(t.device.read_texels(second), tight);
        co_await t.expect_read(t.device.read_buffer(to, 0, 512),
                               with(with(untouched(512), Bytes(tight).first(row), 0), Bytes(tight).last(row), 256));
    }
}

Task<void> with_buffers_honor_offset_stride_and_region(Trial& t) {
    Texture texture = t.upload(filled(canvas, blue));
    Buffer from = t.buffer(counting(1024)), to = t.buffer(untouched(1024));
    t.device.copy_buffer_to_texture({from, 256}, 512, texture, {Region{5, 1, 2, 2}}).value();
    t.device.copy_texture_to_buffer(texture, {Region{6, 1, 2, 2}}, {to, 512}, 256).value();

    Blob expected = with(with(untouched(1024), counting(4, 260), 512), counting(4, 772), 768);
    expected = with(with(expected, bytes_of(blue), 516), bytes_of(blue), 772);
    co_await t.expect_read(t.device.read_buffer(to, 0, 1024), expected);
}

void that_do_not_fit_are_refused(Trial& t) {
    Buffer buffer = t.buffer(Blob(512)), other = t.buffer(Blob(512));
    Texture texture = t.texture({.size = canvas}), small = t.texture({.size = {2, 2}});
    t.expect_error(t.device.copy_buffer({buffer, 256}, other, 260), ErrorCode::bad_range);
    t.expect_error(t.device.copy_buffer(buffer, {other, UINT64_MAX - 3}, 8), ErrorCode::bad_range);
    t.expect_error(t.device.copy_buffer(buffer, {buffer, 4}, 8), ErrorCode::feedback_loop);
    t.expect_error(t.device.copy_texture(texture, {}, small), ErrorCode::region_out_of_bounds);
    t.expect_error(t.device.copy_texture(small, {}, t.target(canvas, Format::r32ui)), ErrorCode::invalid_argument);
    t.expect_error(t.device.copy_texture(t.target(canvas, Format::rgba8, 4), {}, texture),
                   ErrorCode::multisampled_texture);
    t.expect_error(t.device.copy_texture_to_buffer(texture, {}, buffer, 256), ErrorCode::bad_range);
    t.expect_error(t.device.copy_buffer_to_texture(buffer, 32, texture), ErrorCode::bad_range);
}

} // namespace

Chapter copy_checks() {
    return {"copies",
            {
                VERSO_CHECK(between_buffers_change_only_their_range),
                VERSO_CHECK(into_and_out_of_index_buffers),
                VERSO_CHECK(between_textures_change_only_their_region),
                VERSO_CHECK(of_a_drawing_stay_upright),
                VERSO_CHECK(reach_levels_layers_faces_and_slices, .needs = {Feature::cube_textures}),
                VERSO_CHECK(between_srgb_twins_keep_the_bytes),
                VERSO_CHECK(of_every_color_format_keep_the_bytes),
                VERSO_CHECK(with_buffers_honor_offset_stride_and_region),
                VERSO_CHECK(that_do_not_fit_are_refused),
            }};
}

} // namespace verso::conformance
