#include "kit/capture/converter.h"

#include "base/fail.h"
#include "base/ranges.h"

#include <algorithm>

namespace verso {

uint64_t capture_bytes(CaptureFormat format, Size size) {
    const uint64_t pixels = uint64_t(size.width) * size.height;
    if (format == CaptureFormat::rgba8) return 4 * pixels;
    return pixels + 2 * uint64_t(divide_up(size.width, 2)) * divide_up(size.height, 2);
}

namespace kit {
namespace {

struct ColorConstants {
    Size frame_size, target_size;
    int32_t flips, encodes_srgb;
};

struct YuvConstants {
    Size size;
    uint32_t bytes_per_target_row;
};

ScreenPass yuv_pass(CaptureFormat format, bool aligned) {
    return {"capture_yuv.frag", {{0, format == CaptureFormat::nv12}, {1, aligned}}};
}

} // namespace

FrameConverter::FrameConverter(const CaptureOptions& options)
    : options_(options),
      copy_("capture_color.frag", {{0, false}}),
      scale_("capture_color.frag", {{0, true}}),
      yuv_(yuv_pass(options.format, false)),
      aligned_yuv_(yuv_pass(options.format, true)) {}

Result<TextureHandle> FrameConverter::convert(Device& device, const TextureHandle& frame) {
    const bool is_srgb = info_of(frame.format()).encoding == Encoding::srgb;
    const TextureHandle stored = frame.linear_view();
    const bool bytes_will_do = std::ranges::count(readback_formats, stored.format()) != 0 &&
                               size_of(frame) == frame.size() && !options_.flip && (is_srgb || !options_.encode_srgb);
    if (bytes_will_do && options_.format == CaptureFormat::rgba8) return stored;

    VERSO_TRY(check_screen_source(frame, "A capture that converts"));
    if (bytes_will_do && (!is_srgb || device.has(Feature::texture_views))) return to_yuv(device, stored);
    VERSO_TRY_ASSIGN(const TextureHandle color, to_color(device, frame));
    return options_.format == CaptureFormat::rgba8 ? color : to_yuv(device, color);
}

Result<TextureHandle> FrameConverter::to_color(Device& device, const TextureHandle& frame) {
    const Size size = size_of(frame);
    const bool encodes = options_.encode_srgb || info_of(frame.format()).encoding == Encoding::srgb;
    const ColorConstants constants{frame.size(), size, options_.flip, encodes};
    return (size == frame.size() ? copy_ : scale_).draw(device, frame, size, bytes_of(constants));
}

Result<TextureHandle> FrameConverter::to_yuv(Device& device, const TextureHandle& color) {
    // Two rows of luma fill one of the target, which so stays within any limit that the frame is within.
    const Size size = color.size();
    const uint32_t width = divide_up(size.width, 2);
    const Size packed{width, uint32_t(divide_up(capture_bytes(options_.format, size), 4 * width))};
    const YuvConstants constants{size, 4 * width};
    return (size.width % 8 == 0 ? aligned_yuv_ : yuv_).draw(device, color, packed, bytes_of(constants));
}

} // namespace kit
} // namespace verso
