#include "base/fail.h"
#include "image/png.h"

#include <spng.h>

#include <cstring>
#include <memory>

namespace verso::image {
namespace {

Result<void> checked(int status) {
    if (status != 0)
        return fail(ErrorCode::bad_file, "the PNG is damaged or cut short ({}): fetch or save it again",
                    spng_strerror(status));
    return {};
}

void round_to_8_bits(Image& image) {
    const size_t count = image.bytes.size() / 2;
    for (size_t i = 0; i < count; ++i) {
        uint16_t sample = 0;
        std::memcpy(&sample, &image.bytes[2 * i], sizeof(sample));
        image.bytes[i] = std::byte((sample + 128) / 257);
    }
    image.bytes.resize(count);
    image.bytes.shrink_to_fit();
    image.format = Format::rgba8;
}

} // namespace

Result<Image> decode_png(Bytes file, const ImageLimits& limits, Reading reading) {
    const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context(spng_ctx_new(0), spng_ctx_free);
    if (!context) throw std::bad_alloc();
    VERSO_TRY(checked(spng_set_png_buffer(context.get(), file.data(), file.size())));
    VERSO_TRY(checked(spng_set_chunk_limits(context.get(), 64 << 20, 64 << 20))); // Text and profiles inflate too.
    spng_ihdr header{};
    VERSO_TRY(checked(spng_get_ihdr(context.get(), &header)));
    const Size size{header.width, header.height};
    const bool deep = header.bit_depth == 16;
    const Format format = deep ? Format::rgba16ui : Format::rgba8;
    VERSO_TRY(check_limits(size, format, limits));
    constexpr uint64_t best_deflate_ratio = 1032;
    if (uint64_t(size.width) * size.height * header.bit_depth / 8 > file.size() * best_deflate_ratio)
        return fail(ErrorCode::bad_file,
                    "the PNG is cut short: {} bytes cannot hold {}x{} pixels: fetch or save it again", file.size(),
                    size.width, size.height);
    if (reading == Reading::header) return Image{size};

    if (header.bit_depth == 8 && header.interlace_method == SPNG_INTERLACE_NONE &&
        header.color_type != SPNG_COLOR_TYPE_INDEXED) {
        const uint32_t channels = ((header.color_type & SPNG_COLOR_TYPE_TRUECOLOR) != 0 ? 3 : 1) +
                                  (header.color_type >= SPNG_COLOR_TYPE_GRAYSCALE_ALPHA);
        if (std::optional<Image> image = decode_plain_png(file, size, channels)) return std::move(*image);
    }
    Image image = allocate_image(size, format);
    VERSO_TRY(checked(spng_decode_image(context.get(), image.bytes.data(), image.bytes.size(),
                                        deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS)));
    if (deep) round_to_8_bits(image);
    return image;
}

} // namespace verso::image
