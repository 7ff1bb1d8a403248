// Windows' bitmap: a file header, an info header that grew over five versions, a palette or masks, and rows.
#include "base/fail.h"
#include "base/ranges.h"
#include "image/codecs.h"
#include "image/packed_pixels.h"

#include <algorithm>

namespace verso::image {
namespace {

constexpr size_t info_at = 14, first_info_bytes = 12, usual_info_bytes = 40, masks_at = info_at + usual_info_bytes;
constexpr uint32_t plain = 0, with_color_masks = 3, with_all_masks = 6;

Error damaged() { return fail(ErrorCode::bad_file, "the BMP is damaged or cut short: fetch or save it again"); }

/// The masks lie at one place, whether the info header holds them or they follow it.
Result<ChannelMasks> read_masks(Bytes file, size_t info_bytes, uint32_t compression, uint32_t bits) {
    if (compression == plain) return bits == 16 ? bgr555 : bits == 24 ? bgr8 : bgra8;
    const size_t count = compression == with_all_masks || info_bytes >= usual_info_bytes + 16 ? 4 : 3;
    if (file.size() < masks_at + 4 * count) return damaged();
    ChannelMasks masks{};
    for (size_t channel = 0; channel < count; ++channel) masks[channel] = number_at(file, masks_at + 4 * channel, 4);
    return masks;
}

} // namespace

Result<Image> decode_bmp(Bytes file, const ImageLimits& limits, Reading reading) {
    if (file.size() < info_at + first_info_bytes) return damaged();
    const size_t pixels_at = number_at(file, 10, 4), info_bytes = number_at(file, info_at, 4);
    const bool is_first_version = info_bytes == first_info_bytes;
    if (!is_first_version && (info_bytes < usual_info_bytes || file.size() < masks_at)) return damaged();
    const size_t side_bytes = is_first_version ? 2 : 4;
    const int64_t height = int32_t(number_at(file, 18 + side_bytes, side_bytes)); // Negative if the top row is first.
    const Size size{number_at(file, 18, side_bytes), uint32_t(std::abs(height))};
    const uint32_t bits = number_at(file, 20 + 2 * side_bytes, 2);
    const uint32_t compression = is_first_version ? plain : number_at(file, 30, 4);
    if (compression != plain && compression != with_color_masks && compression != with_all_masks)
        return fail(ErrorCode::bad_file, "the BMP is compressed: save it without compression, or as PNG");
    if (std::ranges::count(std::array{1u, 2u, 4u, 8u, 16u, 24u, 32u}, bits) == 0) return damaged();
    VERSO_TRY(check_limits(size, Format::rgba8, limits));
    if (reading == Reading::header) return Image{size};

    const size_t row_length = (size_t(size.width) * bits + 7) / 8, row_stride = round_up(row_length, 4);
    if (!fits(pixels_at, (size.height - 1) * row_stride + row_length, file.size())) return damaged();
    PackedPixels pixels{file.subspan(pixels_at), size, bits, row_stride, height > 0};
    if (bits > 8) {
        VERSO_TRY_ASSIGN(pixels.masks, read_masks(file, info_bytes, compression, bits));
        return unpack(pixels);
    }
    // The palette fills the room before the rows.
    const size_t palette_at = info_at + info_bytes, color_bytes = is_first_version ? 3 : 4;
    if (pixels_at < palette_at + color_bytes) return damaged();
    const auto colors = uint32_t(std::min((pixels_at - palette_at) / color_bytes, size_t(1) << bits));
    const Image palette = unpack(
        {.bytes = file.subspan(palette_at), .size = {colors, 1}, .bits = uint32_t(8 * color_bytes), .masks = bgr8});
    pixels.palette = palette.bytes;
    return unpack(pixels);
}

} // namespace verso::image
