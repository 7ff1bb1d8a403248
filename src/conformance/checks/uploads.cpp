// Filling textures and buffers, and what new ones hold.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

Task<void> mip_levels_are_stored_as_given(Trial& t) {
    std::array levels{pattern({13, 3}, 0), pattern({6, 1}, 1), pattern({3, 1}, 2), pattern({1, 1}, 3)};
    Texture texture =
        t.device
            .create_texture_from_pixels({.size = {13, 3},
                                         .pixels = levels[0].bytes(),
                                         .mip_levels = {levels[1].bytes(), levels[2].bytes(), levels[3].bytes()}})
            .value();
    for (uint32_t level = 0; level < 4; ++level)
        co_await t.expect_read(t.device.read_texels(texture, {.level = level}), levels[level]);
}

Task<void> no_level_is_generated(Trial& t) {
    Picture base = filled({8, 8}, red), half = filled({4, 4}, green);
    t.expect_equal(t.upload(base).info.levels, 1, "the number of levels without a chain");
    Texture texture =
        t.device.create_texture_from_pixels({.size = base.size, .pixels = base.bytes(), .mip_levels = {half.bytes()}})
            .value();
    t.expect_equal(texture.info.levels, 2, "the number of levels of a partial chain");
    Texture seen = t.probe("sample_flat.frag", {{.texture = texture, .sampler = t.sampler()}},
                           {{0.5f, 0.5f, 0, 0}, {0.5f, 0.5f, 0, 1}, {0.5f, 0.5f, 0, 3}});
    co_await t.expect_texture(seen, sketch("rgg"));
}

Task<void> a_wrong_length_costs_one_texture(Trial& t) {
    Blob base(4 * 4 * 4), half(2 * 2 * 4), last(4), longer(base.size() + 1);
    auto create = [&](Bytes pixels, std::vector<Bytes> levels) {
        return t.device.create_texture_from_pixels(
            {.size = {4, 4}, .pixels = pixels, .mip_levels = std::move(levels), .label = "bricks"});
    };
    t.expect_error(create(half, {}), ErrorCode::wrong_byte_length, "bricks");
    t.expect_error(create(longer, {}), ErrorCode::wrong_byte_length, "65");
    t.expect_error(create({}, {}), ErrorCode::wrong_byte_length);
    t.expect_error(create(base, {half, half}), ErrorCode::wrong_byte_length, "level 2");
    t.expect_error(create(base, {half, last, last}), ErrorCode::too_many_levels);
    t.expect_equal(t.device.memory_use().live_bytes, 0, "live memory");
    Texture good = t.upload(pattern(canvas));
    co_await t.expect_texture(good, pattern(canvas));
}

Task<void> write_texture_changes_only_its_region(Trial& t) {
    for (Format format : {Format::rgba8, Format::bgra8, Format::r32ui}) {
        t.about(name_of(format));
        Picture patch = pattern({3, 2}, 5);
        Texture texture = t.upload(pattern(canvas), format);
        t.device.write_texture(texture, {Region{4, 1, 3, 2}}, patch.bytes()).value();
        co_await t.expect_read(t.device.read_texels(texture), pattern(canvas).with(patch, 4, 1));
    }
}

Task<void> write_texture_takes_rows_of_odd_length(Trial& t) {
    Texture texture = t.upload({5, 3}, Format::r8, counting(15));
    t.device.write_texture(texture, {Region{1, 1, 3, 2}}, counting(6, 100)).value();
    co_await t.expect_read(t.device.read_texels(texture),
                           with(with(counting(15), counting(3, 100), 6), counting(3, 103), 11));
}

Task<void> write_buffer_changes_only_its_range(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    t.device.write_buffer(buffer, 12, untouched(20)).value();
    t.device.write_buffer(buffer, 28, counting(8, 200)).value();
    co_await t.expect_read(t.device.read_buffer(buffer, 0, 64),
                           with(with(counting(64), untouched(20), 12), counting(8, 200), 28));
}

Task<void> the_source_is_free_on_return(Trial& t) {
    Picture source = pattern(canvas);
    Texture texture = t.upload(source);
    Buffer buffer = t.buffer(Blob(source.bytes().size()));
    t.device.write_buffer(buffer, 0, source.bytes()).value();
    for (Rgba& pixel : source.pixels) pixel = red;
    co_await t.expect_texture(texture, pattern(canvas));
    co_await t.expect_read(t.device.read_buffer(buffer, 0, source.bytes().size()), pattern(canvas).bytes());
}

Task<void> writes_fall_between_the_passes_around_them(Trial& t) {
    Texture target = t.target(), texture = t.upload(sketch("r"));
    Vec4 paint = value_of(blue);
    Buffer uniforms = t.buffer(bytes_of(paint), Usage::uniform);
    Draw textured{.pipeline = t.pipeline({.fragment = shader("sample_flat.frag")}),
                  .groups = {t.group({{.texture = texture, .sampler = t.sampler()}})},
                  .mesh = t.mesh(mapped()),
                  .scissor = Region{0, 0, 8, 1}};
    Draw painted{.pipeline = t.pipeline({.fragment = shader("uniform.frag")}),
                 .groups = {t.group({{.buffer = uniforms}})},
                 .mesh = textured.mesh,
                 .scissor = Region{0, 1, 8, 1}};
    t.render(onto(target), {textured, painted});

    paint = value_of(yellow);
    t.device.write_texture(texture, {}, bytes_of(green)).value();
    t.device.write_buffer(uniforms, 0, bytes_of(paint)).value();
    textured.scissor->y = 2;
    painted.scissor->y = 3;
    t.render(over(target), {textured, painted});
    co_await t.expect_texture(target, sketch("rrrrrrrr/bbbbbbbb/gggggggg/yyyyyyyy"));
}

Task<void> many_small_writes_all_land(Trial& t) {
    constexpr Size size{20, 10};
    Picture picture = pattern(size);
    Texture texture = t.texture({.size = size});
    Buffer buffer = t.buffer(Blob(picture.bytes().size()));
    for (uint32_t i = 0; i < picture.pixels.size(); ++i) {
        Bytes pixel = bytes_of(picture.pixels[i]);
        t.device.write_texture(texture, {Region{i % size.width, i / size.width, 1, 1}}, pixel).value();
        t.device.write_buffer(buffer, 4 * i, pixel).value();
    }
    co_await t.expect_texture(texture, picture);
    co_await t.expect_read(t.device.read_buffer(buffer, 0, picture.bytes().size()), picture.bytes());
}

void writes_outside_the_resource_are_refused(Trial& t) {
    Texture texture = t.texture({.size = canvas});
    t.expect_error(t.device.write_texture(texture, {Region{7, 0, 2, 1}}, Blob(8)), ErrorCode::region_out_of_bounds);
    t.expect_error(t.device.write_texture(texture, {Region{0, 0, 2, 1}}, Blob(12)), ErrorCode::wrong_byte_length);
    Buffer buffer = t.buffer(Blob(16));
    t.expect_error(t.device.write_buffer(buffer, 12, Blob(8)), ErrorCode::bad_range);
    t.expect_error(t.device.write_buffer(buffer, UINT64_MAX - 3, Blob(8)), ErrorCode::bad_range);
    t.expect_error(t.device.write_buffer(buffer, 2, Blob(4)), ErrorCode::bad_range);
}

/// Gives a driver's allocator dirty memory to hand out again.
Task<void> leave_litter(Trial& t) {
    for (uint32_t side : {4, 16, 64, 256}) {
        Picture litter = filled({side, side}, white);
        t.upload(litter);
        t.buffer(litter.bytes());
    }
    co_await t.bytes(t.device.work_done());
    t.device.poll();
}

Task<void> new_buffers_read_as_zero(Trial& t) {
    co_await leave_litter(t);
    Buffer empty = t.device.create_buffer({.size = 1024, .usage = Usage::readback}).value();
    Buffer begun = t.device.create_buffer({.size = 1024, .usage = Usage::readback, .contents = counting(6, 1)}).value();
    co_await t.expect_read(t.device.read_buffer(empty, 0, 1024), Blob(1024));
    co_await t.expect_read(t.device.read_buffer(begun, 0, 1024), with(Blob(1024), counting(6, 1), 0));
}

Task<void> new_textures_of_every_format_read_as_zero(Trial& t) {
    co_await leave_litter(t);
    for (const FormatInfo& info : all_formats()) {
        if (info.is_compressed()) continue;
        t.about(info.name);
        Texture texture = t.texture({.size = {16, 16}, .format = info.format});
        Blob zeros(16 * 16 * (info.is_depth() ? 4 : info.block_bytes));
        co_await t.expect_read(t.device.read_texels(texture), zeros);
    }
}

Task<void> a_partial_write_leaves_the_rest_zero(Trial& t) {
    co_await leave_litter(t);
    for (TextureType type : {TextureType::array, TextureType::volume, TextureType::cube}) {
        t.about("type", uint64_t(type));
        uint32_t layers = type == TextureType::cube ? 1 : 6;
        Texture texture = t.texture({.size = {4, 4}, .type = type, .layers = layers, .levels = 2});
        t.device.write_texture(texture, {Region{1, 0, 1, 1}, 1, 1}, bytes_of(red)).value();
        co_await t.expect_read(t.device.read_texels(texture, {.level = 1, .layer = 1}), sketch(".r/.."));
        co_await t.expect_read(t.device.read_texels(texture, {.level = 1, .layer = 2}), sketch("../.."));
        co_await t.expect_read(t.device.read_texels(texture, {.level = 0, .layer = 5}), filled({4, 4}, blank));
    }
}

Task<void> new_textures_sample_load_and_copy_as_zero(Trial& t) {
    co_await leave_litter(t);
    Texture sampled = t.texture({.size = {16, 16}, .levels = 2});
    Texture seen = t.probe("sample_flat.frag", {{.texture = sampled, .sampler = t.sampler()}}, {{}, {0, 0, 0, 1}});
    co_await t.expect_texture(seen, sketch(".."));

    Texture loaded = t.target({16, 16}), copy = t.upload(filled({16, 16}, red));
    t.render(over(loaded));
    t.device.copy_texture(t.texture({.size = {16, 16}}), {}, copy).value();
    co_await t.expect_texture(loaded, filled({16, 16}, blank));
    co_await t.expect_texture(copy, filled({16, 16}, blank));
}

} // namespace

Chapter upload_checks() {
    return {"uploads",
            {
                VERSO_CHECK(mip_levels_are_stored_as_given),
                VERSO_CHECK(no_level_is_generated),
                VERSO_CHECK(a_wrong_length_costs_one_texture),
                VERSO_CHECK(write_texture_changes_only_its_region),
                VERSO_CHECK(write_texture_takes_rows_of_odd_length),
                VERSO_CHECK(write_buffer_changes_only_its_range),
                VERSO_CHECK(the_source_is_free_on_return),
                VERSO_CHECK(writes_fall_between_the_passes_around_them),
                VERSO_CHECK(many_small_writes_all_land),
                VERSO_CHECK(writes_outside_the_resource_are_refused),
                VERSO_CHECK(leave_litter),
                VERSO_CHECK(new_buffers_read_as_zero),
                VERSO_CHECK(new_textures_of_every_format_read_as_zero),
                VERSO_CHECK(a_partial_write_leaves_the_rest_zero, .needs = {Feature::cube_textures}),
                VERSO_CHECK(new_textures_sample_load_and_copy_as_zero),
            }};
}

} // namespace verso::conformance
