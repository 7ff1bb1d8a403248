#pragma once

#include <verso/image/file.h>
#include <verso/kit/capture.h>

namespace verso::cli {

/// A YUV4MPEG2 stream, converted on the device. A file appears only on `finish`.
class Video {
public:
    /// A path of "-" is standard output.
    static Result<std::unique_ptr<Video>> create(Device& device, const std::string& path, Size size, double fps);

    Result<void> add(const TextureHandle& frame) { return stream_->push(frame, 0); }
    Result<void> finish();

private:
    Result<void> write(Bytes bytes);

    std::optional<OutputFile> file_;
    std::optional<CaptureStream> stream_;
};

} // namespace verso::cli
