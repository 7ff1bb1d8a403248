// The storage images of Feature::extended_storage_formats.
#include "conformance/check.h"

#include <verso/pixels/convert.h>

namespace verso::conformance {
namespace {

/// Shaders store to the middle four texels, so a store that is too wide shows.
constexpr Size row{6, 1};

struct Images {
    std::vector<Texture> textures;
    std::vector<Binding> bindings;

    void add(Trial& t, Format format, Bytes texels) {
        TexturePixels pixels{.size = row, .format = format, .pixels = texels, .usage = Usage::storage};
        textures.push_back(t.device.create_texture_from_pixels(pixels).value());
        bindings.push_back({.slot = uint32_t(bindings.size()), .texture = textures.back()});
    }
};

Blob before(Format format) { return Blob(image_bytes(format, row), std::byte(0x11)); }

Blob encoded(Format format, std::span<const float> rgba) {
    Blob texels(row_bytes(format, uint32_t(rgba.size() / 4)));
    from_floats(rgba, format, texels);
    return texels;
}

Images stored(Trial& t, std::string_view shader, std::span<const Format> formats, Bytes constants) {
    Images images;
    for (Format format : formats) images.add(t, format, before(format));
    t.device.dispatch({t.compute_pipeline(shader), {t.group(images.bindings)}, constants}).value();
    return images;
}

Task<void> expect_middle(Trial& t, const TextureHandle& image, Blob texels) {
    t.about(name_of(image.format()));
    Blob expected = with(before(image.format()), texels, info_of(image.format()).block_bytes);
    co_await t.expect_read(t.device.read_texels(image), expected);
}

Task<void> expect_floats(Trial& t, std::string_view shader, std::span<const Format> formats,
                         std::span<const float, 16> texels) {
    Images images = stored(t, shader, formats, bytes_of(texels));
    for (const Texture& image : images.textures) co_await expect_middle(t, image, encoded(image.format(), texels));
}

// Every value is exact in its formats, or clamped to one that is, since devices may round either way.

Task<void> packed_formats_are_stored(Trial& t) {
    static constexpr std::array formats{Format::r8, Format::rg8, Format::rgb10a2, Format::rg11b10f};
    static constexpr std::array<float, 16> texels{1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 2, 4, 1, 0};
    return expect_floats(t, "store_packed.comp", formats, texels);
}

Task<void> floats_are_stored(Trial& t) {
    static constexpr std::array formats{Format::r16f, Format::rg16f, Format::rg32f};
    static constexpr std::array<float, 16> texels{0.5f, -2, 0, 0, 1024, 0.375f, 0, 0, -0.25f, 3, 0, 0, 0, 7, 0, 0};
    return expect_floats(t, "store_floats.comp", formats, texels);
}

Task<void> integers_are_stored(Trial& t) {
    constexpr std::array formats{Format::r8ui, Format::r16ui, Format::rg32ui};
    Images images = stored(t, "store_integers.comp", formats, {});
    constexpr uint32_t large = 4000000000;
    std::array<uint8_t, 4> bytes{201, 202, 203, 204};
    std::array<uint16_t, 4> shorts{60001, 60002, 60003, 60004};
    std::array<uint32_t, 8> pairs{large, 1, large, 2, large, 3, large, 4};
    co_await expect_middle(t, images.textures[0], blob_of(bytes_of(bytes)));
    co_await expect_middle(t, images.textures[1], blob_of(bytes_of(shorts)));
    co_await expect_middle(t, images.textures[2], blob_of(bytes_of(pairs)));
}

Task<void> loads_fill_the_missing_channels(Trial& t) {
    constexpr Vec4 texel{1, 0, 0.5f, 0};
    Images images;
    for (Format format : {Format::rg8, Format::r16f, Format::rg11b10f})
        images.add(t, format, with(before(format), encoded(format, texel), info_of(format).block_bytes));
    images.add(t, Format::r8ui, counting(row.width, 200));
    Buffer loaded = t.buffer(Blob(64), Usage::storage | Usage::readback);
    images.bindings.push_back({.slot = 4, .buffer = loaded});
    t.device.dispatch({t.compute_pipeline("load_narrow.comp"), {t.group(images.bindings)}}).value();
    std::array<float, 16> expected{1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0.5f, 1, 201, 0, 0, 1};
    co_await t.expect_read(t.device.read_buffer(loaded, 0, 64), bytes_of(expected));
}

} // namespace

Chapter storage_format_checks() {
    const Features needs{Feature::compute, Feature::extended_storage_formats};
    return {"storage_formats",
            {
                VERSO_CHECK(packed_formats_are_stored, .needs = needs),
                VERSO_CHECK(floats_are_stored, .needs = needs),
                VERSO_CHECK(integers_are_stored, .needs = needs),
                VERSO_CHECK(loads_fill_the_missing_channels, .needs = needs),
            }};
}

} // namespace verso::conformance
