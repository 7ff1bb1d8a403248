#pragma once

#include "render/flags.h"

namespace verso::cli {

/// Turns the flags into a pose and a view for each frame. A frame depends on its number alone, never on which frames
/// were drawn before, so slices of a sequence join up exactly.
class Director {
public:
    /// The flags and the scene must outlive it.
    static Result<Director> create(const RenderFlags& flags, scene::Renderer& renderer, scene::Scene& scene);

    /// All of the sequence, whichever slice of it is drawn.
    uint32_t frame_count() const { return frames_; }
    Result<scene::View> view_of(uint32_t frame) const;
    /// The frames from `first` up to `end`. The batch lasts until the next call.
    Result<scene::Batch> stage(uint32_t first, uint32_t end);

private:
    Director(const RenderFlags& flags, scene::Scene& scene)
        : flags_(&flags), scene_(&scene), frames_(flags.frame_count()), view_(flags.view) {}

    bool plays() const { return frames_ > 1 && !flags_->views && !flags_->animation.empty(); }
    bool turns() const { return frames_ > 1 && !flags_->views && !plays(); }
    scene::Pose pose_of(uint32_t frame) const;
    Result<void> place_camera();

    const RenderFlags* flags_;
    scene::Scene* scene_;
    const scene::Animation* animation_ = nullptr;
    uint32_t frames_;
    scene::View view_;
    std::vector<scene::Camera> surrounding_; ///< For --views.
    glm::dvec3 pivot_{0};
    std::vector<scene::View> views_;
    scene::Pose pose_; ///< The last that a batch asked for.
};

} // namespace verso::cli
