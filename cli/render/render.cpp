// `verso render`: one device and one renderer serve every model and frame.
#include <verso/base/output_file.h>
#include <verso/kit/environment_file.h>
#include <verso/open/small_jobs.h>

#include "base/fail.h"
#include "base/thread_pool.h"
#include "models.h"
#include "render/camera_file.h"
#include "render/frame_writer.h"
#include "render/inputs.h"
#include "render/progress.h"
#include "render/taken_paths.h"
#include "render/video.h"

#include <algorithm>

namespace verso::cli {
namespace {

uint32_t usable_threads(const RenderFlags& flags) {
    return flags.device.threads != 0 ? flags.device.threads : usable_cpu_count();
}

/// Frames on their way hold memory, so large ones get fewer threads to write them.
uint32_t writer_threads(const RenderFlags& flags) {
    constexpr uint64_t most_pixels = 32 << 20;
    const uint64_t fitting = most_pixels / (uint64_t(flags.view.size.width) * flags.view.size.height);
    return std::clamp<uint64_t>(fitting, 1, usable_threads(flags));
}

/// Whether the processors would be done in about the time that it takes to start CUDA and compile for it.
bool is_small_job(const RenderFlags& flags) {
    constexpr double pixels_for_a_thread = 8 << 20, least_pixels_of_a_frame = 512 * 512; // Triangles cost too.
    if (flags.plays_whole_animation()) return false;                                     // Its length is not known yet.
    const double frames = double(flags.models.size()) * flags.range_within(flags.frame_count())->count();
    const double pixels = std::max(double(flags.view.size.width) * flags.view.size.height, least_pixels_of_a_frame);
    return frames * pixels <= pixels_for_a_thread * usable_threads(flags);
}

class Job {
public:
    Job(const RenderFlags& flags, Device& device, scene::Renderer& renderer)
        : flags_(flags),
          device_(device),
          renderer_(renderer),
          writer_(writer_threads(flags)),
          steps_each_(flags.plays_whole_animation() ? 1 : flags.range_within(flags.frame_count())->count()),
          progress_(flags.models.size() * steps_each_, steps_each_ > 1 ? "frames" : "models") {}

    /// Reports what goes wrong, and returns whether all of the model's files were written.
    bool render(size_t index, Result<scene::Model> model, const OutputPaths& paths) {
        steps_before_ = index * steps_each_;
        const Result<void> drawn = model ? draw(std::move(*model), paths) : model.error();
        const Result<void> written = writer_.drain();
        if (!drawn || !written) progress_.report((drawn ? written : drawn).error().message);
        if (flags_.models.size() > 1) progress_.advance_to(steps_before_ + steps_each_);
        return drawn && written;
    }

private:
    Result<void> draw(scene::Model model, const OutputPaths& paths) {
        for (const std::string& warning : model.warnings)
            progress_.report(fmt::format("warning: {}: {}", model.name, warning));
        if (std::ranges::none_of(model.nodes, [](const scene::Node& node) { return node.visible && node.mesh; }))
            progress_.report(fmt::format("warning: {}: its scene has nothing to draw", model.name));

        VERSO_TRY_ASSIGN(scene::Scene scene, renderer_.upload(std::move(model)));
        Result<void> drawn = draw_frames(scene, paths);
        if (drawn || drawn.error().code == ErrorCode::io_error) return drawn; // That names its own file.
        return fail(drawn.error().code, "{}: {}", scene.model().name, drawn.error().message);
    }

    Result<void> draw_frames(scene::Scene& scene, const OutputPaths& paths) {
        VERSO_TRY_ASSIGN(Director director, Director::create(flags_, renderer_, scene));
        VERSO_TRY_ASSIGN(const FrameRange range, flags_.range_within(director.frame_count()));
        const bool counts_frames = flags_.models.size() == 1 || !flags_.plays_whole_animation();
        if (flags_.models.size() == 1) progress_.recount(range.count(), "frames");
        std::string cameras;
        if (paths.cameras) {
            VERSO_TRY(claim(paths.cameras.at(0)));
            VERSO_TRY_ASSIGN(cameras, describe_cameras(director, paths));
        }
        std::unique_ptr<Video> video;
        if (is_video(flags_.color_path())) {
            const std::string path = paths[scene::Output::color].at(0);
            VERSO_TRY(claim(path));
            VERSO_TRY_ASSIGN(video, Video::create(device_, path, flags_.view.size, flags_.fps));
        }
        const uint32_t at_once = scene::good_batch_size(flags_.view.size);
        for (uint32_t first = range.first, end = 0; first < range.end; first = end) {
            end = first + std::min(at_once, range.end - first);
            VERSO_TRY_ASSIGN(const scene::Batch batch, director.stage(first, end));
            VERSO_TRY(video ? film(scene, batch, *video) : photograph(scene, batch, paths, first));
            if (counts_frames) progress_.advance_to(steps_before_ + end - range.first);
        }
        if (video) return video->finish();
        // Last, so that a set which has this file is whole.
        VERSO_TRY(writer_.drain());
        return paths.cameras ? write_file(paths.cameras.at(0), bytes_of(cameras)) : Result<void>();
    }

    /// Refuses a file that is an input, or that another output, model or frame has taken.
    Result<void> claim(const std::string& path) {
        VERSO_TRY(inputs_.check_spared(path));
        if (taken_.take(path)) return {};
        return fail(ErrorCode::invalid_argument,
                    "two outputs go to {}; give each its own name, as in {{name}}_%04d.png", path);
    }

    Result<void> film(const scene::Scene& scene, const scene::Batch& batch, Video& video) {
        VERSO_TRY_ASSIGN(const std::vector<scene::DrawnAtlas> atlases, renderer_.draw_batch(scene, batch));
        for (const scene::DrawnAtlas& atlas : atlases) VERSO_TRY(video.add(atlas.color, atlas.view_count));
        return {};
    }

    Result<void> photograph(const scene::Scene& scene, const scene::Batch& batch, const OutputPaths& paths,
                            uint32_t first) {
        const auto count = uint32_t(batch.views.size());
        for (uint32_t frame = first; frame < first + count; ++frame)
            for (const NumberedPath& path : paths.pictures)
                if (path) VERSO_TRY(claim(path.at(frame)));
        bool has_drained = false;
        const auto drain_once = [&]() -> Result<bool> {
            VERSO_TRY(writer_.drain());
            return !std::exchange(has_drained, true);
        };
        Result<scene::PendingFrame> pending =
            retry_while_busy([&] { return renderer_.submit_batch(scene, batch); }, drain_once);
        if (!pending) return pending.error();
        if (first == 0 && paths.cameras) remove_cameras_of_earlier_run(paths);
        return writer_.add(std::move(*pending), paths, first, count);
    }

    const RenderFlags& flags_;
    Device& device_;
    scene::Renderer& renderer_;
    FrameWriter writer_;
    uint64_t steps_each_; ///< For a model: its frames, or 1 if models differ in those.
    uint64_t steps_before_ = 0;
    Progress progress_;
    Inputs inputs_{flags_};
    TakenPaths taken_;
};

class Render : public Command {
public:
    void declare(Arguments& arguments) override { flags_.declare(arguments); }

    Result<void> check() const override {
        VERSO_TRY(flags_.check());
        return check_outputs(flags_);
    }

    Result<Exit> run() override {
        if (const auto [width, height] = flags_.view.size;
            std::max(width, height) > scene::max_view_side || uint64_t(width) * height > scene::max_view_pixels)
            return fail(ErrorCode::limit_exceeded,
                        "--size {}x{} is past the limit; use at most {} a side and {} pixels", width, height,
                        scene::max_view_side, scene::max_view_pixels);

        flags_.loading.threads = flags_.device.threads;
        // Files are read while the device starts, and each model while the one before it is drawn.
        std::future<Result<scene::Model>> next = start_loading(0);
        std::future<Result<EnvironmentMaps>> environment;
        if (!flags_.light.environment.empty())
            environment = std::async(load_environment, flags_.light.environment,
                                     EnvironmentOptions{.sharp_sky = flags_.view.background == scene::Background::sky,
                                                        .threads = flags_.device.threads});

        VERSO_TRY_ASSIGN(Device device,
                         is_small_job(flags_) ? open_device_for_small_job(flags_.device) : open_device(flags_.device));
        VERSO_TRY_ASSIGN(scene::Renderer renderer, scene::Renderer::create(device, {.samples = flags_.samples,
                                                                                    .threads = flags_.device.threads}));
        if (environment.valid()) {
            VERSO_TRY_ASSIGN(const EnvironmentMaps maps, environment.get());
            VERSO_TRY(renderer.set_environment(maps));
        }
        VERSO_TRY_ASSIGN(const std::vector<OutputPaths> paths, prepare_outputs(flags_));

        Job job(flags_, device, renderer);
        const size_t count = flags_.models.size();
        size_t failures = 0;
        for (size_t index = 0; index < count; ++index) {
            Result<scene::Model> model = next.get();
            if (index + 1 < count) next = start_loading(index + 1);
            failures += !job.render(index, std::move(model), paths[index]);
        }
        if (failures != 0 && count > 1) return fail(ErrorCode::bad_file, "{} of {} models failed", failures, count);
        return failures == 0 ? Exit::success : Exit::failure;
    }

private:
    std::future<Result<scene::Model>> start_loading(size_t index) const {
        return std::async(open_model, flags_.models[index], flags_.loading);
    }

    RenderFlags flags_;
};

} // namespace

std::unique_ptr<Command> render_command() { return std::make_unique<Render>(); }

} // namespace verso::cli
