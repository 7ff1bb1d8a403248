#include "base/fail.h"
#include "image/codecs.h"

#include <webp/decode.h>

namespace verso::image {

Result<Image> decode_webp(Bytes file, const ImageLimits& limits, Reading reading) {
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

} // namespace verso::image
