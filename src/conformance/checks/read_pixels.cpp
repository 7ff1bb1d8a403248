// Device::read_pixels: the conversion of every kind of color to RGBA8.
#include "conformance/check.h"

#include <bit>
#include <cmath>
#include <limits>

namespace verso::conformance {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity(),
                not_a_number = std::numeric_limits<float>::quiet_NaN();

/// The rule itself. A float times 510 is exact as a double.
uint8_t quantized(double value) { return std::isnan(value) ? 0 : rounded(value, 0, 0, 0).r; }

/// A float with a 5-bit exponent and no sign.
double small_float(uint32_t bits, int mantissa_bits) {
    uint32_t one = 1u << mantissa_bits, mantissa = bits % one, exponent = bits / one % 32;
    if (exponent == 31) return mantissa ? not_a_number : infinity;
    return std::ldexp(exponent ? one + mantissa : 2 * mantissa, int(exponent) - 15 - mantissa_bits);
}

Task<void> equals_readback(Trial& t) {
    Picture picture = pattern({65, 3});
    Texture rgba = t.upload(picture), bgra = t.upload(picture.blue_first(), Format::bgra8);
    co_await t.expect_read(t.device.read_pixels(rgba), picture);
    co_await t.expect_read(t.device.read_pixels(bgra), picture);
}

Task<void> clamps_floats_and_reads_nan_as_zero(Trial& t) {
    std::array texels{not_a_number, infinity, -1.0f, 0.2f, -infinity, 1e30f, -not_a_number, 1e-40f};
    Texture texture = t.upload({2, 1}, Format::rgba32f, bytes_of(texels));
    Picture expected = strip({{0, 255, 0, 51}, {0, 255, 0, 0}});
    co_await t.expect_read(t.device.read_pixels(texture), expected);
}

Task<void> rounds_floats_on_both_sides_of_every_step(Trial& t) {
    std::vector<float> texels;
    std::vector<uint8_t> expected;
    for (int step = 0; step < 255; ++step)
        for (int offset : {-2, -1, 0, 1}) {
            auto boundary = std::bit_cast<int32_t>(float((step + 0.5) / 255));
            texels.push_back(std::bit_cast<float>(boundary + offset));
            expected.push_back(quantized(texels.back()));
        }
    Texture texture = t.upload({51, 5}, Format::rgba32f, bytes_of(texels));
    co_await t.expect_read(t.device.read_pixels(texture), bytes_of(expected));
}

Task<void> converts_every_half_float(Trial& t) {
    std::vector<uint16_t> texels;
    std::vector<uint8_t> expected;
    for (uint32_t bits = 0; bits < 65536; ++bits) {
        texels.push_back(uint16_t(bits));
        expected.push_back(bits >> 15 ? 0 : quantized(small_float(bits, 10)));
    }
    Texture texture = t.upload({128, 128}, Format::rgba16f, bytes_of(texels));
    co_await t.expect_read(t.device.read_pixels(texture), bytes_of(expected));
}

Task<void> converts_every_packed_float(Trial& t) {
    std::vector<uint32_t> texels;
    std::vector<Rgba> expected;
    for (uint32_t r = 0; r < 2048; ++r) {
        uint32_t g = 2047 - r, b = r / 2;
        texels.push_back(r | g << 11 | b << 22);
        expected.push_back(
            {quantized(small_float(r, 6)), quantized(small_float(g, 6)), quantized(small_float(b, 5)), 255});
    }
    Texture texture = t.upload({64, 32}, Format::rg11b10f, bytes_of(texels));
    co_await t.expect_read(t.device.read_pixels(texture), bytes_of(expected));
}

Task<void> converts_every_ten_bit_value(Trial& t) {
    std::vector<uint32_t> texels;
    std::vector<Rgba> expected;
    for (uint32_t r = 0; r < 1024; ++r) {
        uint32_t g = 1023 - r, b = r * 5 % 1024, a = r % 4;
        texels.push_back(r | g << 10 | b << 20 | a << 30);
        expected.push_back(rounded(r / 1023.0, g / 1023.0, b / 1023.0, a / 3.0));
    }
    Texture texture = t.upload({32, 32}, Format::rgb10a2, bytes_of(texels));
    co_await t.expect_read(t.device.read_pixels(texture), bytes_of(expected));
}

Task<void> widens_missing_channels(Trial& t) {
    std::array<uint8_t, 2> bytes{64, 191};
    std::array<uint16_t, 2> halves{0x3400, 0x3a00};
    std::array floats{0.25f, 0.75f};
    std::array<std::pair<Format, Bytes>, 6> sources{{{Format::r8, bytes_of(bytes)},
                                                     {Format::rg8, bytes_of(bytes)},
                                                     {Format::r16f, bytes_of(halves)},
                                                     {Format::rg16f, bytes_of(halves)},
                                                     {Format::r32f, bytes_of(floats)},
                                                     {Format::rg32f, bytes_of(floats)}}};
    for (auto [format, texels] : sources) {
        t.about(name_of(format));
        Picture expected = strip({{64, 191, 0, 255}});
        if (info_of(format).channels == 1) expected = strip({{64, 0, 0, 255}, {191, 0, 0, 255}});
        Texture texture = t.upload(expected.size, format, texels);
        co_await t.expect_read(t.device.read_pixels(texture), expected);
    }
}

Task<void> widens_r8_in_tight_rows(Trial& t) {
    for (uint32_t width : {1, 3, 63, 64, 65, 100, 257}) {
        t.about("width", width);
        Blob texels = counting(width * 3);
        Picture expected = filled({width, 3}, black);
        for (size_t i = 0; i < texels.size(); ++i) expected.pixels[i].r = uint8_t(texels[i]);
        Texture texture = t.upload(expected.size, Format::r8, texels);
        co_await t.expect_read(t.device.read_pixels(texture), expected);
    }
}

Task<void> sees_the_float_frame_before(Trial& t) {
    Texture target = t.target(canvas, Format::rgba16f);
    t.render(onto(target, green),
             {{.pipeline = t.pipeline({.color = {{Format::rgba16f}}}), .mesh = t.mesh(rectangle({0, 0, 2, 1}, red))}});
    Readback ticket = t.device.read_pixels(target).value();
    t.clear(target, blue);
    co_await t.expect_read(t.device.read_pixels(target), filled(canvas, blue));
    co_await t.expect_read(std::move(ticket), sketch("rrgggggg/gggggggg/gggggggg/gggggggg"));
}

Task<void> converts_a_large_picture(Trial& t) {
    constexpr Size size{1023, 601};
    Blob texels = noise(image_bytes(Format::r8, size), 2);
    Picture expected = filled(size, black);
    for (size_t i = 0; i < texels.size(); ++i) expected.pixels[i].r = uint8_t(texels[i]);
    Texture texture = t.upload(size, Format::r8, texels);
    co_await t.expect_read(t.device.read_pixels(texture), expected.bytes());
}

Task<void> gives_its_temporary_back(Trial& t) {
    Texture texture = t.texture({.size = {64, 64}, .format = Format::rgba16f});
    uint64_t live = t.device.memory_use().live_bytes;
    co_await t.bytes(t.device.read_pixels(texture));
    t.device.read_pixels(texture).value();
    co_await t.bytes(t.device.work_done());
    t.expect_equal(t.device.memory_use().live_bytes, live, "live memory after a finished read and a dropped one");
}

Task<void> reads_srgb_through_its_linear_view(Trial& t) {
    Picture picture = filled({256, 1}, blank);
    for (uint32_t x = 0; x < 256; ++x) picture.at(x, 0) = {uint8_t(x), uint8_t(255 - x), uint8_t(x * 7), uint8_t(x)};
    Texture rgba = t.upload(picture, Format::rgba8_srgb), bgra = t.upload(picture.blue_first(), Format::bgra8_srgb);
    for (const TextureHandle& view : {rgba.linear_view(), bgra.linear_view()}) {
        t.about(name_of(view.format()));
        co_await t.expect_read(t.device.read_pixels(view), picture);
        co_await t.expect_texture(view, picture);
        co_await t.expect_read(t.device.readback(view, Region{188, 0, 1, 1}), picture.crop({188, 0, 1, 1}));
    }
}

void says_why_there_is_nothing_to_read(Trial& t) {
    auto expect_reason = [&](const TextureDesc& desc, std::string_view reason) {
        t.expect_error(t.device.read_pixels(t.texture(desc)), ErrorCode::nothing_to_read, reason);
    };
    expect_reason({.size = canvas, .usage = Usage::target, .storage = Storage::transient}, "transient");
    expect_reason({.size = canvas, .samples = 4, .usage = Usage::target}, "resolve");
    expect_reason({.size = {4, 4}, .type = TextureType::cube}, "2D");
    expect_reason({.size = canvas, .type = TextureType::array, .layers = 2}, "2D");
    expect_reason({.size = canvas, .format = Format::rgba8_srgb}, "linear");
    expect_reason({.size = canvas, .format = Format::depth32f}, "read_texels");
    expect_reason({.size = canvas, .format = Format::r32ui}, "read_texels");
    expect_reason({.size = canvas, .format = Format::rgba32i}, "read_texels");
}

} // namespace

Chapter read_pixels_checks() {
    return {"read_pixels",
            {
                VERSO_CHECK(equals_readback),
                VERSO_CHECK(clamps_floats_and_reads_nan_as_zero),
                VERSO_CHECK(rounds_floats_on_both_sides_of_every_step),
                VERSO_CHECK(converts_every_half_float),
                VERSO_CHECK(converts_every_packed_float),
                VERSO_CHECK(converts_every_ten_bit_value),
                VERSO_CHECK(widens_missing_channels),
                VERSO_CHECK(widens_r8_in_tight_rows),
                VERSO_CHECK(sees_the_float_frame_before, .needs = {Feature::float_targets}),
                VERSO_CHECK(converts_a_large_picture),
                VERSO_CHECK(gives_its_temporary_back),
                VERSO_CHECK(reads_srgb_through_its_linear_view, .disabled = {Feature::texture_views}),
                VERSO_CHECK(says_why_there_is_nothing_to_read, .needs = {Feature::cube_textures}),
            }};
}

} // namespace verso::conformance
