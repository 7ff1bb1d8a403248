#pragma once

#include <verso/kit/capture.h>

#include "kit/screen_pass.h"

namespace verso::kit {

/// Turns a frame into a texture whose `readback` starts with the captured bytes. Fragment shaders do the work, so it
/// runs on WebGL2 too.
class FrameConverter {
public:
    explicit FrameConverter(const CaptureOptions& options);

    Size size_of(const TextureHandle& frame) const { return options_.size.value_or(frame.size()); }
    /// The result is the frame itself where that will do, and otherwise lasts until the next call.
    Result<TextureHandle> convert(Device& device, const TextureHandle& frame);

private:
    Result<TextureHandle> to_color(Device& device, const TextureHandle& frame);
    Result<TextureHandle> to_yuv(Device& device, const TextureHandle& color);

    CaptureOptions options_;
    ScreenPass copy_, scale_, yuv_, aligned_yuv_;
};

} // namespace verso::kit
