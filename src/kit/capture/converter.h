#pragma once

#include <verso/kit/capture.h>

#include "kit/screen_pass.h"

namespace verso::kit {

/// Turns a frame into a texture whose `readback` starts with the captured bytes. Compute shaders do the work where a
/// device has them, since some server GPUs draw far slower than they compute. WebGL2 draws.
class FrameConverter {
public:
    FrameConverter(const CaptureOptions& options, bool computes);

    Size size_of(const TextureHandle& frame) const { return options_.size.value_or(frame.size()); }
    /// The result is the frame itself where that will do, and otherwise lasts until the next call.
    Result<TextureHandle> convert(Device& device, const TextureHandle& frame);

private:
    CaptureOptions options_;
    bool computes_;
    ScreenPass copy_, scale_, yuv_, yuv_blocks_;
};

} // namespace verso::kit
