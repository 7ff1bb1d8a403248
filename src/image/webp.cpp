#include "base/fail.h"
#include "base/ranges.h"
#include "image/codecs.h"

#include <webp/decode.h>
#include <webp/encode.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace verso::image {
namespace {

constexpr size_t length_at = 4, counted_from = 8, longest = 0xfffffff0;

size_t stated_length(Bytes file) {
    uint32_t length = 0;
    std::memcpy(&length, &file[length_at], sizeof length);
    return length + counted_from;
}

std::vector<std::byte> with_length(Bytes file, size_t length) {
    std::vector<std::byte> mended(file.begin(), file.end());
    mended.resize(round_up(mended.size(), 2));
    const auto counted = uint32_t(length - counted_from);
    std::memcpy(&mended[length_at], &counted, sizeof counted);
    return mended;
}

} // namespace

Result<Image> decode_webp(Bytes file, const ImageLimits& limits, Reading reading) {
    // Writers miscount the whole length, and leave off the last byte of padding. Each chunk has a length of its own,
    // which a header alone is not held to.
    std::vector<std::byte> mended;
    if (stated_length(file) != file.size())
        file = mended = with_length(file, reading == Reading::header ? longest : round_up(file.size(), 2));
    const auto* data = reinterpret_cast<const uint8_t*>(file.data());
    WebPBitstreamFeatures features{};
    if (WebPGetFeatures(data, file.size(), &features) != VP8_STATUS_OK)
        return fail(ErrorCode::bad_file, "the WebP's header is damaged or cut short: fetch or save it again");
    if (features.has_animation != 0) return fail(ErrorCode::bad_file, "the WebP is animated: save one frame of it");
    const Size size{uint32_t(features.width), uint32_t(features.height)};
    VERSO_TRY(check_limits(size, Format::rgba8, limits));
    if (reading == Reading::header) return Image{size};

    Image image = allocate_image(size, Format::rgba8);
    if (!WebPDecodeRGBAInto(data, file.size(), reinterpret_cast<uint8_t*>(image.bytes.data()), image.bytes.size(),
                            features.width * 4))
        return fail(ErrorCode::bad_file, "the WebP is damaged or cut short: fetch or save it again");
    return image;
}

Result<std::vector<std::byte>> encode_webp(const ImageView& image, const EncodeOptions& options) {
    if (options.webp_quality < 1 || options.webp_quality > 100)
        return fail(ErrorCode::invalid_argument, "The WebP quality is {}: give 1 to 100", options.webp_quality);
    const auto [width, height] = image.size;
    if (std::max(width, height) > WEBP_MAX_DIMENSION)
        return fail(ErrorCode::limit_exceeded,
                    "A {}x{} picture is past WebP's limit of {} pixels a side: save it as PNG", width, height,
                    WEBP_MAX_DIMENSION);
    std::vector<std::byte> pixels = allocate_bytes(image_bytes(Format::rgba8, image.size));
    to_rgba8(image.format, image.bytes, pixels);
    if (options.alpha == Alpha::premultiplied) unpremultiply(pixels);

    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter writer;
    WebPMemoryWriterInit(&writer);
    if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
        return fail(ErrorCode::unavailable, "libwebp is of another version than Verso was built for: install that one");
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> picture_owner(&picture, WebPPictureFree);
    const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> writer_owner(&writer, WebPMemoryWriterClear);
    config.lossless = config.exact = picture.use_argb = int(options.webp_quality == 100);
    // A lossless picture's quality is only effort. More of either takes several times as long, to save a few percent.
    config.quality = config.lossless != 0 ? 20 : float(options.webp_quality);
    config.method = 2;
    picture.width = int(width);
    picture.height = int(height);
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &writer;
    if (WebPPictureImportRGBA(&picture, reinterpret_cast<const uint8_t*>(pixels.data()), picture.width * 4) == 0 ||
        WebPEncode(&config, &picture) == 0) {
        if (picture.error_code == VP8_ENC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
        return fail(ErrorCode::invalid_argument,
                    "A {}x{} picture cannot be a WebP (libwebp's error {}): save it as PNG", width, height,
                    int(picture.error_code));
    }
    const Bytes file = std::as_bytes(std::span(writer.mem, writer.size));
    return std::vector(file.begin(), file.end());
}

} // namespace verso::image
