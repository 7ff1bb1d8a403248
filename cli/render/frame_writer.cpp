#include "render/frame_writer.h"

#include <verso/image/encode.h>

#include "base/fail.h"

namespace verso::cli {
namespace {

Result<void> write(const std::shared_ptr<scene::PendingFrame>& pending, const OutputPaths& paths, uint32_t number) {
    VERSO_TRY_ASSIGN(const scene::Frame frame, std::move(*pending).finish());
    const auto& [color, depth, ids, normals] = paths;
    const Alpha alpha = frame.color.format == Format::rgba8 ? Alpha::straight : Alpha::premultiplied;
    if (color) VERSO_TRY(save_image(color.at(number), frame.color, {.alpha = alpha}));
    if (depth) VERSO_TRY(save_image(depth.at(number), frame.depth));
    if (ids) VERSO_TRY(save_image(ids.at(number), frame.ids));
    if (normals) VERSO_TRY(save_image(normals.at(number), frame.normals, {.npy_channels = 3}));
    return {};
}

} // namespace

Result<void> FrameWriter::add(scene::PendingFrame frame, const OutputPaths& paths, uint32_t number) {
    VERSO_TRY(wait_until(threads_ - 1));
    // If no thread can start, std::async takes its arguments a second time, for a job that runs when waited for.
    const auto pending = std::make_shared<scene::PendingFrame>(std::move(frame));
    jobs_.push_back(std::async(write, pending, paths, number));
    return {};
}

Result<void> FrameWriter::wait_until(size_t jobs_left) {
    Result<void> first;
    for (; jobs_.size() > jobs_left; jobs_.pop_front())
        if (Result<void> written = jobs_.front().get(); first) first = std::move(written);
    return first;
}

} // namespace verso::cli
