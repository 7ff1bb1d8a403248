#include "render/frame_writer.h"

#include <verso/image/encode.h>

#include "base/fail.h"
#include "base/ranges.h"
#include "base/thread_pool.h"

namespace verso::cli {
namespace {

Result<void> write(const scene::Frame& frame, const OutputPaths& paths, uint32_t number) {
    for (size_t index = 0; index < scene::output_count; ++index) {
        if (!paths.pictures[index]) continue;
        const scene::OutputInfo& output = scene::all_outputs[index];
        const scene::FrameImage& image = frame.*output.image;
        const Alpha alpha = image.format == Format::rgba8 ? Alpha::straight : Alpha::premultiplied;
        VERSO_TRY(
            save_image(paths.pictures[index].at(number), image, {.alpha = alpha, .npy_channels = output.channels}));
    }
    return {};
}

Result<void> write_all(const std::shared_ptr<scene::PendingFrame>& pending, const OutputPaths& paths,
                       uint32_t first_number, uint32_t threads) {
    VERSO_TRY_ASSIGN(const scene::Frame frames, std::move(*pending).finish());
    std::vector<Result<void>> outcomes(frames.view_count);
    const auto write_one = [&](size_t view) { outcomes[view] = write(frames.view(view), paths, first_number + view); };
    parallel_for(outcomes.size(), write_one, threads);
    for (Result<void>& outcome : outcomes) VERSO_TRY(std::move(outcome));
    return {};
}

} // namespace

Result<void> FrameWriter::add(scene::PendingFrame frames, const OutputPaths& paths, uint32_t first_number,
                              uint32_t count) {
    // A batch that takes all the threads is still written while the next one is drawn.
    VERSO_TRY(wait_until(divide_up(threads_, count) - (count == 1 ? 1 : 0)));
    // If no thread can start, std::async takes its arguments a second time, for a job that runs when waited for.
    const auto pending = std::make_shared<scene::PendingFrame>(std::move(frames));
    jobs_.push_back(std::async(write_all, pending, paths, first_number, std::min(threads_, count)));
    return {};
}

Result<void> FrameWriter::wait_until(size_t jobs_left) {
    Result<void> first;
    for (; jobs_.size() > jobs_left; jobs_.pop_front())
        if (Result<void> written = jobs_.front().get(); first) first = std::move(written);
    return first;
}

} // namespace verso::cli
