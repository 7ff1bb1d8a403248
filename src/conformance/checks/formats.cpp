// Texture formats: what each one's bits mean when sampled, cleared and drawn.
#include "conformance/check.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace verso::conformance {
namespace {

using Words = std::array<uint32_t, 4>;

/// One texel of a format, and the channels that it stands for.
struct KnownTexel {
    Format format;
    Words stored;
    std::array<double, 4> value;

    const FormatInfo& info() const { return info_of(format); }
    Bytes bytes() const { return bytes_of(stored).first(info().block_bytes); }
    bool is_float() const { return info().encoding == Encoding::floating; }
    std::string_view shader_type() const {
        return !info().is_integer() ? "float" : info().encoding == Encoding::signed_integer ? "int" : "uint";
    }
};

constexpr Words halves{0xc0003e00, 0x63d03400}, integers{16777217, 0xffffffff, 0x80000000, 7};
constexpr auto floats = std::bit_cast<Words>(Vec4{1.5f, -2, 0.25f, 1e6f});
constexpr std::array<KnownTexel, 23> known_texels{{
    {Format::r8, {0x33}, {0.2, 0, 0, 1}},
    {Format::rg8, {0x6633}, {0.2, 0.4, 0, 1}},
    {Format::rgba8, {0xcc996633}, {0.2, 0.4, 0.6, 0.8}},
    {Format::rgba8_srgb, {0x66e189bc}, {0.50289, 0.25016, 0.75294, 0.4}},
    {Format::bgra8, {0xcc996633}, {0.6, 0.4, 0.2, 0.8}},
    {Format::bgra8_srgb, {0x66e189bc}, {0.75294, 0.25016, 0.50289, 0.4}},
    {Format::rgb10a2, {341 | 682 << 10 | 1023 << 20 | 1 << 30}, {1 / 3.0, 2 / 3.0, 1, 1 / 3.0}},
    {Format::r16f, halves, {1.5, 0, 0, 1}},
    {Format::rg16f, halves, {1.5, -2, 0, 1}},
    {Format::rgba16f, halves, {1.5, -2, 0.25, 1000}},
    {Format::r32f, floats, {1.5, 0, 0, 1}},
    {Format::rg32f, floats, {1.5, -2, 0, 1}},
    {Format::rgba32f, floats, {1.5, -2, 0.25, 1e6}},
    {Format::rg11b10f, {0x3e0 | 0x400 << 11 | 0x1a0 << 22}, {1.5, 2, 0.25, 1}},
    {Format::r8ui, {200}, {200, 0, 0, 1}},
    {Format::rgba8ui, {0x07ff8001}, {1, 128, 255, 7}},
    {Format::r16ui, {65534}, {65534, 0, 0, 1}},
    {Format::rgba16ui, {0x01000001, 0x0007ffff}, {1, 256, 65535, 7}},
    {Format::r32ui, integers, {16777217, 0, 0, 1}},
    {Format::rg32ui, integers, {16777217, UINT32_MAX, 0, 1}},
    {Format::rgba32ui, integers, {16777217, UINT32_MAX, 0x80000000, 7}},
    {Format::r32i, {uint32_t(-16777217)}, {-16777217, 0, 0, 1}},
    {Format::rgba32i, integers, {16777217, -1, INT32_MIN, 7}},
}};

/// The channels as a shader holds them.
Words shader_words(const KnownTexel& texel) {
    Words words;
    for (size_t i = 0; i < 4; ++i)
        words[i] = texel.info().is_integer() ? uint32_t(int64_t(texel.value[i]))
                                             : std::bit_cast<uint32_t>(float(texel.value[i]));
    return words;
}

Shader typed_shader(std::string_view verb, const KnownTexel& texel) {
    return shader(std::string(verb).append("_").append(texel.shader_type()).append(".frag"));
}

Task<void> shaders_fetch_every_color_format(Trial& t) {
    auto is_color = [](const FormatInfo& info) { return !info.is_compressed() && !info.is_depth(); };
    t.expect_equal(known_texels.size(), std::ranges::count_if(all_formats(), is_color),
                   "the number of formats checked");

    Texture target = t.target({1, 1}, Format::rgba32ui);
    Draw draw{.mesh = t.mesh(cover(blank))};
    std::string_view type;
    for (const KnownTexel& texel : known_texels) {
        t.about(texel.info().name);
        if (std::exchange(type, texel.shader_type()) != texel.shader_type())
            draw.pipeline = t.pipeline({.fragment = typed_shader("fetch", texel), .color = {{Format::rgba32ui}}});
        Texture texture = t.upload({1, 1}, texel.format, texel.bytes());
        draw.groups = {t.group({{.texture = texture, .sampler = t.nearest_sampler()}})};
        t.render(onto(target), {draw});

        Words bits = co_await t.words(t.device.read_texels(target));
        double tolerance = texel.is_float() ? 0 : texel.info().encoding == Encoding::srgb ? 4e-3 : 5e-4;
        for (size_t i = 0; i < 4; ++i)
            if (texel.info().is_integer())
                t.expect_equal(bits[i], shader_words(texel)[i], "a channel");
            else
                t.expect_near(std::bit_cast<float>(bits[i]), texel.value[i], tolerance, "a channel");
    }
}

Task<void> expect_clears_and_draws(Trial& t, bool (*wanted)(const KnownTexel&)) {
    Mesh mesh = t.mesh(cover(blank));
    for (const KnownTexel& texel : known_texels) {
        if (!wanted(texel)) continue;
        Texture target = t.target({1, 1}, texel.format);
        auto [r, g, b, a] = texel.value;
        t.about("clearing " + std::string(texel.info().name));
        t.render({.color = {{.texture = target, .clear = Color{r, g, b, a}}}});
        co_await t.expect_read(t.device.read_texels(target), texel.bytes());

        t.about("drawing to " + std::string(texel.info().name));
        Words words = shader_words(texel);
        t.render(onto(target),
                 {{.pipeline = t.pipeline({.fragment = typed_shader("write", texel), .color = {{texel.format}}}),
                   .constants = bytes_of(words),
                   .mesh = mesh}});
        co_await t.expect_read(t.device.read_texels(target), texel.bytes());
    }
}

Task<void> clear_and_draw_every_normalized_and_integer_format(Trial& t) {
    return expect_clears_and_draws(t, [](const KnownTexel& texel) { return !texel.is_float(); });
}

Task<void> clear_and_draw_half_and_32_bit_floats(Trial& t) {
    return expect_clears_and_draws(
        t, [](const KnownTexel& texel) { return texel.is_float() && texel.format != Format::rg11b10f; });
}

Task<void> clear_and_draw_packed_floats(Trial& t) {
    return expect_clears_and_draws(t, [](const KnownTexel& texel) { return texel.format == Format::rg11b10f; });
}

Task<void> normalized_targets_clamp(Trial& t) {
    Vec4 beyond{-1, 2, 1e30f, 0.2f};
    Texture target = t.target({2, 1});
    t.render({.color = {{.texture = target, .clear = Color{2, -1, 0.4, 100}}}},
             {{.pipeline = t.pipeline({.fragment = shader("write_float.frag")}),
               .constants = bytes_of(beyond),
               .mesh = t.mesh(cover(blank)),
               .scissor = Region{1, 0, 1, 1}}});
    Picture expected = strip({{255, 0, 102, 255}, {0, 255, 255, 51}});
    co_await t.expect_texture(target, expected);
}

uint8_t srgb_decoded(uint8_t byte) {
    double unit = byte / 255.0;
    return rounded(unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4), 0, 0, 0).r;
}

Rgba srgb_decoded(Rgba color) { return {srgb_decoded(color.r), srgb_decoded(color.g), srgb_decoded(color.b), color.a}; }

Task<void> srgb_samples_as_linear_light(Trial& t) {
    std::vector<Rgba> stored, expected;
    std::vector<Vec4> centers;
    for (int x = 0; x < 256; ++x) {
        stored.push_back({uint8_t(x), 188, uint8_t(255 - x), uint8_t(x)});
        expected.push_back(srgb_decoded(stored.back()));
        centers.push_back({(float(x) + 0.5f) / 256, 0.5f});
    }
    t.expect_equal(expected[0].g, 128, "byte 188, decoded");
    Texture texture = t.upload(strip(stored), Format::rgba8_srgb);
    Texture seen = t.probe("sample_flat.frag", {{.texture = texture, .sampler = t.nearest_sampler()}}, centers);
    co_await t.expect_texture(seen, strip(expected), 1);
}

Task<void> sample_through_the_srgb_twin(Trial& t) {
    Picture gray = filled({1, 1}, {188, 137, 225, 100});
    Texture srgb = t.upload(gray, Format::rgba8_srgb), linear = t.upload(gray.blue_first(), Format::bgra8);
    Texture raw = t.probe("sample_flat.frag", {{.texture = srgb.linear_view(), .sampler = t.sampler()}}, {Vec4{}});
    Texture decoded = t.probe("sample_flat.frag", {{.texture = linear.srgb_view(), .sampler = t.sampler()}}, {Vec4{}});
    co_await t.expect_texture(raw, gray);
    co_await t.expect_texture(decoded, filled({1, 1}, {128, 64, 192, 100}), 1);
}

Task<void> draw_through_the_srgb_twin(Trial& t) {
    constexpr Rgba light{128, 64, 192, 100}, encoded{188, 137, 225, 100};
    Texture srgb = t.target(canvas, Format::rgba8_srgb), linear = t.target();
    Mesh half = t.mesh(rectangle({0, 0, 4, 4}, light));
    t.render(onto(srgb.linear_view(), light), {{.pipeline = t.pipeline(), .mesh = half}});
    t.render(onto(linear.srgb_view(), light),
             {{.pipeline = t.pipeline({.color = {{Format::rgba8_srgb}}}), .mesh = half}});
    co_await t.expect_texture(srgb.linear_view(), filled(canvas, light));
    co_await t.expect_texture(linear, filled(canvas, encoded), 1);
}

class BitWriter {
public:
    void put(uint32_t value, uint32_t count) {
        for (uint32_t bit = 0; bit < count; ++bit, ++used_) {
            if (used_ % 8 == 0) bytes.emplace_back();
            if (bit < 32) bytes.back() |= std::byte((value >> bit & 1) << used_ % 8);
        }
    }
    Blob bytes;

private:
    uint32_t used_ = 0;
};

/// A block of one color, in its format's simplest mode. Channels that the format lacks become 0, or 255 for alpha.
Blob solid_block(const FormatInfo& info, Rgba& color) {
    BitWriter block;
    std::array<uint32_t, 4> channels{color.r, color.g, color.b, color.a};
    auto bc1 = [&] { block.put(color.r >> 3 << 11 | color.g >> 2 << 5 | color.b >> 3, 64); };
    auto etc = [&] { block.put(((color.r | color.g << 8 | color.b << 16) & 0xf8f8f8) | 2 << 24, 64); };
    // One channel of BC3 to BC5, or of EAC, whose table 13 holds the smallest steps.
    auto lone = [&](uint32_t value) { block.put(info.compression == Compression::bc ? value : value | 0x1d00, 64); };

    switch (info.encoding == Encoding::srgb ? info.twin : info.format) {
    case Format::bc1: bc1(), color.a = 255; break;
    case Format::bc2:
        block.put(0x11111111 * (color.a >> 4), 32), block.put(0x11111111 * (color.a >> 4), 32), bc1();
        break;
    case Format::bc3: lone(color.a), bc1(); break;
    case Format::bc4:
    case Format::eac_r11: lone(color.r), color = {color.r, 0, 0, 255}; break;
    case Format::bc5:
    case Format::eac_rg11: lone(color.r), lone(color.g), color = {color.r, color.g, 0, 255}; break;
    case Format::bc6h:
        block.put(3, 5);
        for (size_t i = 0; i < 3; ++i)
            block.put(channels[i] == 255 ? 495 : channels[i] ? 464 : 0, 10); // Halves over 31.
        block.put(0, 93), color.a = 255;
        break;
    case Format::bc7:
        block.put(1 << 6, 7);
        for (uint32_t channel : channels) block.put(channel >> 1, 14);
        block.put(1, 65);
        break;
    case Format::etc2_rgb8:
    case Format::etc2_rgb8a1: etc(), color.a = 255; break;
    case Format::etc2_rgba8: lone(color.a), etc(); break;
    default: // ASTC's void-extent block.
        block.put(0xfffffdfc, 32), block.put(UINT32_MAX, 32);
        for (uint32_t channel : channels) block.put(channel * 257, 16);
    }
    return block.bytes;
}

/// Two by two blocks, then a level of one block, then a level smaller than a block. One block is written afterward.
Task<void> expect_blocks(Trial& t, Compression family) {
    constexpr std::array<Rgba, 6> palette{{{255, 0, 136, 255},
                                           {136, 255, 0, 136},
                                           {0, 136, 255, 255},
                                           {255, 255, 0, 0},
                                           {136, 0, 0, 255},
                                           {0, 255, 136, 136}}};
    const std::vector<Vec4> places{{0.25f, 0.25f}, {0.75f, 0.25f}, {0.25f, 0.75f},
                                   {0.75f, 0.75f}, {0, 0, 0, 1},   {0, 0, 0, 2}};
    for (const FormatInfo& info : all_formats()) {
        if (info.compression != family) continue;
        t.about(info.name);
        std::vector<Rgba> expected(palette.begin(), palette.end());
        Blob blocks;
        for (Rgba& color : expected) {
            Blob block = solid_block(info, color);
            blocks.insert(blocks.end(), block.begin(), block.end());
            if (info.encoding == Encoding::srgb) color = srgb_decoded(color);
        }
        auto block = [&](size_t index) { return Bytes(blocks).subspan(index * info.block_bytes, info.block_bytes); };
        uint32_t width = info.block_width, height = info.block_height;
        Blob base = with(blob_of(Bytes(blocks).first(4 * info.block_bytes)), block(0), info.block_bytes);
        Texture texture = t.device
                              .create_texture_from_pixels({.size = {2 * width, 2 * height},
                                                           .format = info.format,
                                                           .pixels = base,
                                                           .mip_levels = {block(4), block(5)}})
                              .value();
        t.device.write_texture(texture, {Region{width, 0, width, height}}, block(1)).value();
        Texture seen = t.probe("sample_flat.frag", {{.texture = texture, .sampler = t.nearest_sampler()}}, places);
        co_await t.expect_texture(seen, strip(expected), 7);

        t.expect_error(t.device.read_pixels(texture), ErrorCode::nothing_to_read, "compressed");
        t.expect_error(t.device.read_texels(texture), ErrorCode::unreadable_format);
    }
}

Task<void> bc_blocks_decode(Trial& t) { return expect_blocks(t, Compression::bc); }
Task<void> etc2_blocks_decode(Trial& t) { return expect_blocks(t, Compression::etc2); }
Task<void> astc_blocks_decode(Trial& t) { return expect_blocks(t, Compression::astc); }

} // namespace

Chapter format_checks() {
    return {"formats",
            {
                VERSO_CHECK(shaders_fetch_every_color_format),
                VERSO_CHECK(clear_and_draw_every_normalized_and_integer_format),
                VERSO_CHECK(clear_and_draw_half_and_32_bit_floats, .needs = {Feature::float_targets}),
                VERSO_CHECK(clear_and_draw_packed_floats, .needs = {Feature::float_targets, Feature::rg11b10f_targets}),
                VERSO_CHECK(normalized_targets_clamp),
                VERSO_CHECK(srgb_samples_as_linear_light),
                VERSO_CHECK(sample_through_the_srgb_twin, .needs = {Feature::texture_views}),
                VERSO_CHECK(draw_through_the_srgb_twin, .needs = {Feature::texture_views}),
                VERSO_CHECK(bc_blocks_decode, .needs = {Feature::bc_textures}),
                VERSO_CHECK(etc2_blocks_decode, .needs = {Feature::etc2_textures}),
                VERSO_CHECK(astc_blocks_decode, .needs = {Feature::astc_textures}),
            }};
}

} // namespace verso::conformance
