#pragma once

#include <verso/scene/load.h>
#include <verso/scene/renderer.h>

#include "light_flags.h"

namespace verso::cli {

constexpr uint32_t most_frames = 100'000'000;

struct FrameRange {
    uint32_t first, end;
    uint32_t count() const { return end - first; }
};

/// "-o" for color, and else as in "--triangle-ids".
std::string flag_of(scene::Output output);

/// What `verso render` was asked for.
struct RenderFlags {
    std::vector<std::string> models;
    scene::LoadOptions loading;
    LightFlags light;
    std::array<std::string, scene::output_count> output_paths;
    std::string cameras_path;
    DeviceOptions device{.draw_in_background = true};
    uint32_t samples = 4;

    scene::View view; ///< All but its camera and its lighting.
    bool auto_exposure = false;

    std::optional<double> azimuth, elevation;
    std::optional<uint32_t> views;
    std::optional<glm::dvec3> eye, target;
    std::vector<scene::Lens> lenses; ///< More than one is bad usage.
    std::string camera;

    std::string animation;
    std::optional<double> time;
    std::optional<uint32_t> frames;
    double fps = 30;
    std::optional<FrameRange> frame_range;

    const std::string& color_path() const { return output_paths.front(); }

    void declare(Arguments& arguments);
    Result<void> check() const;

    /// Whether each model's animation sets its count of frames, as it does in a video without --frames.
    bool plays_whole_animation() const;
    /// For a job that does not play whole animations.
    uint32_t frame_count() const { return views.value_or(frames.value_or(1)); }
    /// The frames to draw of a sequence of `count`. Refuses a --frame-range that does not fit it.
    Result<FrameRange> range_within(uint32_t count) const;
};

} // namespace verso::cli
