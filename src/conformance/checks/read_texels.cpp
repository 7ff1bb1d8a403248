// Device::read_texels and read_buffer: stored bytes, unconverted.
#include "conformance/check.h"

#include <bit>
#include <cmath>

namespace verso::conformance {
namespace {

/// Random texels, with every float among them made a normal number.
Blob ordinary_texels(const FormatInfo& info, Size size) {
    Blob texels = noise(image_bytes(info.format, size), uint32_t(info.format));
    if (info.encoding != Encoding::floating) return texels;
    // Exponents that start with the bits 01 are neither all zeros nor all ones.
    auto start_exponents = [&](size_t stride, size_t top_bit) {
        for (size_t at = top_bit / 8; at < texels.size(); at += stride)
            texels[at] = (texels[at] & ~std::byte(1 << top_bit % 8)) | std::byte(1 << (top_bit - 1) % 8);
    };
    if (info.format == Format::rg11b10f) {
        for (size_t top_bit : {10, 21, 31}) start_exponents(4, top_bit);
    } else {
        size_t stride = info.block_bytes / info.channels;
        start_exponents(stride, 8 * stride - 2);
    }
    return texels;
}

Task<void> gives_every_color_format_as_stored(Trial& t) {
    constexpr Size size{5, 3};
    constexpr Region inner{1, 1, 3, 2}, corner{4, 2, 1, 1};
    for (const FormatInfo& info : all_formats()) {
        if (info.is_compressed() || info.is_depth()) continue;
        t.about(info.name);
        Blob texels = ordinary_texels(info, size);
        Texture texture = t.upload(size, info.format, texels);
        co_await t.expect_read(t.device.read_texels(texture), texels);
        for (Region region : {inner, corner})
            co_await t.expect_read(t.device.read_texels(texture, {region}),
                                   crop(texels, size.width, info.block_bytes, region));
    }
}

Task<void> gives_every_half_float_as_stored(Trial& t) {
    std::vector<uint16_t> texels(65536);
    for (uint32_t bits = 0; bits < 65536; ++bits) texels[bits] = (bits & 0x7fff) > 0x7c00 ? 0 : uint16_t(bits);
    Texture texture = t.upload({128, 128}, Format::rgba16f, bytes_of(texels));
    co_await t.expect_read(t.device.read_texels(texture), bytes_of(texels));
}

Task<void> keeps_infinities_signed_zero_and_nan(Trial& t) {
    std::array<uint32_t, 4> texel{0x7f800000, 0xff800000, 0x80000000, 0x7fc00000};
    Texture texture = t.upload({1, 1}, Format::rgba32f, bytes_of(texel));
    std::vector<float> read = co_await t.floats(t.device.read_texels(texture));
    for (size_t i = 0; i < 3; ++i) t.expect_equal(std::bit_cast<uint32_t>(read.at(i)), texel[i], "a channel's bits");
    t.expect(std::isnan(read.at(3)), "NaN to stay NaN");
}

Task<void> rows_of_r8_are_tight(Trial& t) {
    for (uint32_t width : {1, 3, 63, 64, 65, 100, 257}) {
        t.about("width", width);
        Blob texels = counting(width * 3);
        Texture texture = t.upload({width, 3}, Format::r8, texels);
        co_await t.expect_read(t.device.read_texels(texture), texels);
    }
}

Task<void> gives_all_32_bits_of_an_id(Trial& t) {
    std::array<uint32_t, 4> ids{0, 256, 16777217, 0xFFFFFFFF};
    Texture texture = t.upload({4, 1}, Format::r32ui, bytes_of(ids));
    co_await t.expect_read(t.device.read_texels(texture), bytes_of(ids));
    for (uint32_t x = 0; x < 4; ++x)
        co_await t.expect_read(t.device.read_texels(texture, {Region{x, 0, 1, 1}}), bytes_of(ids[x]));
}

Task<void> expect_every_level_and_layer(Trial& t, TextureType type, Size size, uint32_t layers) {
    Texture texture = t.texture({.size = size, .type = type, .layers = layers, .levels = 3});
    auto contents = [&](TexturePart part) {
        return pattern(level_size(size, part.level), part.level * 6 + part.layer);
    };
    std::vector<TexturePart> parts;
    for (uint32_t level = 0; level < 3; ++level)
        for (uint32_t layer = 0; layer < texture.info.layers_at(level); ++layer)
            parts.push_back({.level = level, .layer = layer});

    for (TexturePart part : parts) t.device.write_texture(texture, part, contents(part).bytes()).value();
    for (TexturePart part : parts) {
        t.about("level " + std::to_string(part.level) + ", layer", part.layer);
        co_await t.expect_read(t.device.read_texels(texture, part), contents(part));
    }
}

Task<void> gives_each_level(Trial& t) { return expect_every_level_and_layer(t, TextureType::flat, {7, 5}, 1); }
Task<void> gives_each_layer(Trial& t) { return expect_every_level_and_layer(t, TextureType::array, {7, 5}, 3); }
Task<void> gives_each_face(Trial& t) { return expect_every_level_and_layer(t, TextureType::cube, {5, 5}, 1); }
Task<void> gives_each_slice(Trial& t) { return expect_every_level_and_layer(t, TextureType::volume, {7, 5}, 5); }

// Formats that no API copies out directly are read by a shader, which has to find the level and layer itself.
Task<void> gives_a_region_of_a_float_layer(Trial& t) {
    constexpr Region region{1, 1, 2, 1};
    for (TextureType type : {TextureType::array, TextureType::volume, TextureType::cube}) {
        uint32_t layers = type == TextureType::cube ? 1 : 6;
        Texture texture =
            t.texture({.size = {6, 6}, .format = Format::rg16f, .type = type, .layers = layers, .levels = 2});
        for (uint32_t layer = 0; layer < texture.info.layers_at(1); ++layer) {
            t.about("type " + std::to_string(int(type)) + ", layer", layer);
            Blob texels = ordinary_texels(info_of(Format::rg16f), {3, 3});
            t.device.write_texture(texture, {.level = 1, .layer = layer}, texels).value();
            co_await t.expect_read(t.device.read_texels(texture, {region, 1, layer}), crop(texels, 3, 4, region));
        }
    }
}

Task<void> gives_depth_as_float32(Trial& t) {
    constexpr std::array<std::pair<Format, double>, 3> steps{
        {{Format::depth32f, 0}, {Format::depth16, 1.0 / 0xffff}, {Format::depth24_stencil8, 1.0 / 0xffffff}}};
    for (auto [format, step] : steps) {
        t.about(name_of(format));
        Texture depth = t.target(canvas, format);
        t.render({.depth = {.texture = depth, .clear = 1.0f}},
                 {{.pipeline = t.pipeline({.color = {}, .depth = {format}}),
                   .mesh = t.mesh(rectangle({0, 0, 4, 3}, red, 0.25f) + rectangle({4, 0, 4, 3}, red, 0.75f))}});
        std::vector<float> all = co_await t.floats(t.device.read_texels(depth));
        t.expect_equal(all.size(), 32, "the number of texels");
        for (size_t i = 0; i < all.size(); ++i)
            t.expect_near(all[i], i >= 24 ? 1 : i % 8 < 4 ? 0.25 : 0.75, step, "depth");

        std::vector<float> part = co_await t.floats(t.device.read_texels(depth, {Region{4, 2, 1, 2}}));
        t.expect_near(part.at(0), 0.75, step, "the region's first depth");
        t.expect_near(part.at(1), 1, 0, "the region's second depth");
    }
}

Task<void> gives_stencil_as_bytes(Trial& t) {
    constexpr Format format = Format::depth24_stencil8;
    constexpr Region region{2, 1, 3, 2};
    Texture depth = t.target(canvas, format);
    t.render(
        {.depth = {.texture = depth, .clear = 1.0f, .clear_stencil = uint8_t(7)}},
        {{.pipeline = t.pipeline({.color = {}, .depth = {format}, .stencil = {.front = {.pass = StencilOp::replace}}}),
          .mesh = t.mesh(rectangle({0, 1, 3, 1}, red)),
          .stencil_reference = 200}});
    Blob expected = with(Blob(32, std::byte{7}), Blob(3, std::byte{200}), 8);
    co_await t.expect_read(t.device.read_texels(depth, {.aspect = Aspect::stencil}), expected);
    co_await t.expect_read(t.device.read_texels(depth, {.region = region, .aspect = Aspect::stencil}),
                           crop(expected, canvas.width, 1, region));
}

Task<void> keeps_its_place_in_the_queue(Trial& t) {
    Texture depth = t.target({1, 1}, Format::depth32f);
    float before = 0.25f, after = 0.75f;
    t.render({.depth = {.texture = depth, .clear = before}});
    Readback ticket = t.device.read_texels(depth).value();
    t.render({.depth = {.texture = depth, .clear = after}});
    co_await t.expect_read(t.device.read_texels(depth), bytes_of(after));
    co_await t.expect_read(std::move(ticket), bytes_of(before));
}

void refuses_what_is_not_stored(Trial& t) {
    Texture transient = t.texture({.size = canvas, .usage = Usage::target, .storage = Storage::transient});
    t.expect_error(t.device.read_texels(transient), ErrorCode::transient_texture);
    t.expect_error(t.device.read_texels(t.target(canvas, Format::rgba8, 4)), ErrorCode::multisampled_texture);

    Texture array = t.texture({.size = canvas, .type = TextureType::array, .layers = 2, .levels = 2});
    t.expect_error(t.device.read_texels(array, {.level = 2}), ErrorCode::region_out_of_bounds, "level");
    t.expect_error(t.device.read_texels(array, {.layer = 2}), ErrorCode::region_out_of_bounds, "layer");
    t.expect_error(t.device.read_texels(array, {whole(canvas), 1}), ErrorCode::region_out_of_bounds);
    t.expect_error(t.device.read_texels(array, {Region{}}), ErrorCode::empty_region);
    t.expect_error(t.device.read_texels(array, {.aspect = Aspect::depth}), ErrorCode::invalid_argument);
}

Task<void> read_buffer_gives_its_range(Trial& t) {
    Buffer buffer = t.buffer(counting(1000));
    co_await t.expect_read(t.device.read_buffer(buffer, 0, 1000), counting(1000));
    co_await t.expect_read(t.device.read_buffer(buffer, 16, 8), counting(8, 16));
    co_await t.expect_read(t.device.read_buffer(buffer, 992, 4), counting(4, 992));
}

Task<void> read_buffer_keeps_its_place_in_the_queue(Trial& t) {
    for (size_t size : {64, 3 << 20}) {
        t.about("size", size);
        Blob before = counting(size), after = counting(size, 100);
        Buffer buffer = t.buffer(before);
        Readback ticket = t.device.read_buffer(buffer, 0, size).value();
        t.device.write_buffer(buffer, 0, after).value();
        co_await t.expect_read(t.device.read_buffer(buffer, 0, size), after);
        co_await t.expect_read(std::move(ticket), before);
    }
}

Task<void> read_buffer_works_beside_any_usage(Trial& t) {
    for (Usage usage : {Usage::vertex, Usage::index, Usage::uniform}) {
        t.about("usage", uint64_t(usage));
        Buffer buffer = t.buffer(counting(64), usage | Usage::readback);
        co_await t.expect_read(t.device.read_buffer(buffer, 8, 56), counting(56, 8));
    }
}

} // namespace

Chapter read_texels_checks() {
    return {"read_texels",
            {
                VERSO_CHECK(gives_every_color_format_as_stored),
                VERSO_CHECK(gives_every_half_float_as_stored),
                VERSO_CHECK(keeps_infinities_signed_zero_and_nan),
                VERSO_CHECK(rows_of_r8_are_tight),
                VERSO_CHECK(gives_all_32_bits_of_an_id),
                VERSO_CHECK(gives_each_level),
                VERSO_CHECK(gives_each_layer),
                VERSO_CHECK(gives_each_face, .needs = {Feature::cube_textures}),
                VERSO_CHECK(gives_each_slice),
                VERSO_CHECK(gives_a_region_of_a_float_layer, .needs = {Feature::cube_textures}),
                VERSO_CHECK(gives_depth_as_float32),
                VERSO_CHECK(gives_stencil_as_bytes, .needs = {Feature::stencil_reads}),
                VERSO_CHECK(keeps_its_place_in_the_queue),
                VERSO_CHECK(refuses_what_is_not_stored),
                VERSO_CHECK(read_buffer_gives_its_range),
                VERSO_CHECK(read_buffer_keeps_its_place_in_the_queue),
                VERSO_CHECK(read_buffer_works_beside_any_usage),
            }};
}

} // namespace verso::conformance
