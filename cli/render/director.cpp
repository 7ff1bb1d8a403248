#include "render/director.h"

#include <verso/image/encode.h>

#include "base/fail.h"
#include "render/video_outputs.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace verso::cli {

using namespace scene;

Result<Director> Director::create(const RenderFlags& flags, Renderer& renderer, Scene& scene) {
    Director director(flags, scene);
    const Model& model = scene.model();
    if (!flags.animation.empty() || (flags.time && !model.animations.empty())) {
        VERSO_TRY_ASSIGN(const uint32_t index, find_animation(model, flags.animation.empty() ? "0" : flags.animation));
        director.animation_ = &model.animations[index];
        // The video loops, so it stops short of the last moment. The slack is for a duration rounded up to a float.
        if (flags.plays_whole_animation())
            director.frames_ = uint32_t(
                std::clamp<double>(std::ceil(director.animation_->duration() * flags.fps - 1e-3), 1, most_frames));
        VERSO_TRY(scene.set_pose(director.pose_of(0)));
    }
    director.view_.lighting = flags.light.lighting;
    VERSO_TRY(director.place_camera());

    View& view = director.view_;
    for (size_t output = 0; output < output_count; ++output)
        view.outputs.*all_outputs[output].wanted = !flags.output_paths[output].empty();
    const std::optional<FileType> type = file_type_of(flags.color_path());
    view.linear = type == FileType::exr;
    if (view.background == Background::transparent && (type == FileType::jpeg || is_video(flags.color_path()))) {
        view.background = Background::color;
        view.background_color = glm::vec3(flags.light.contact_shadow ? 1 : 0); // A shadow would not show on black.
    }
    if (flags.auto_exposure) {
        VERSO_TRY_ASSIGN(const View first, director.view_of(0));
        VERSO_TRY_ASSIGN(view.exposure, renderer.meter(scene, first));
    }
    return director;
}

Pose Director::pose_of(uint32_t frame) const {
    double seconds = flags_->time.value_or(0) + frame / flags_->fps;
    // A sequence that outlasts its animation plays it again.
    if (const double duration = animation_->duration(); plays() && duration > 0 && float(seconds) > duration)
        seconds = std::fmod(seconds, duration);
    return pose_at(scene_->model(), *animation_, seconds);
}

Result<void> Director::place_camera() {
    const RenderFlags& flags = *flags_;
    const Model& model = scene_->model();
    Framing framing{
        .size = view_.size, .turntable = turns(), .target = flags.target, .contact_shadow = flags.light.contact_shadow};
    if (!flags.lenses.empty()) framing.lens = flags.lenses[0];
    // Over all frames, and not only those of this slice, so that slices agree.
    const auto frame_all = [&] {
        const auto pose = [&](size_t frame) { return plays() ? pose_of(uint32_t(frame)) : scene_->pose(); };
        const Framed framed = frame_model(model, plays() ? frames_ : 1, pose, framing);
        if (framing.contact_shadow) view_.lighting.contact_shadow = contact_shadow_under(framed.bounds);
        return framed;
    };
    if (flags.views) {
        if (framing.contact_shadow) frame_all();
        surrounding_ = surround_model(model, scene_->pose(), {*flags.views, flags.elevation.value_or(-90)}, framing);
        return {};
    }
    if (flags.azimuth || flags.elevation) {
        const Heading heading{flags.azimuth.value_or(Heading().azimuth), flags.elevation.value_or(Heading().elevation)};
        framing.direction = heading.direction();
        framing.up = heading.up();
    }

    std::optional<Camera> given;
    if (flags.eye || !flags.camera.empty()) {
        const Bounds bounds = flags.target ? Bounds{} : bounds_of(model, scene_->pose());
        pivot_ = flags.target.value_or(bounds.empty() ? glm::dvec3(0) : bounds.center());
        VERSO_TRY_ASSIGN(given,
                         flags.eye ? look_at(*flags.eye, pivot_) : find_camera(model, scene_->pose(), flags.camera));
        const glm::dvec3 forward = given->forward();
        framing.direction = -forward;
        framing.up = given->to_world[1];
        framing.target = given->eye() + forward * glm::dot(pivot_ - given->eye(), forward);
    }
    const auto* orthographic = std::get_if<Orthographic>(&framing.lens);
    if (!given || (orthographic && orthographic->height == 0)) {
        const Framed framed = frame_all();
        view_.camera = framed.camera;
        framing.lens = framed.camera.lens;
        if (!given) pivot_ = framed.target;
    } else if (framing.contact_shadow) {
        frame_all();
    }
    if (given) view_.camera = {given->to_world, framing.lens};
    return {};
}

Result<View> Director::view_of(uint32_t frame) const {
    View view = view_;
    if (flags_->views) view.camera = surrounding_[frame];
    if (!flags_->camera.empty()) {
        VERSO_TRY_ASSIGN(view.camera,
                         find_camera(scene_->model(), plays() ? pose_of(frame) : scene_->pose(), flags_->camera));
        if (!flags_->lenses.empty()) view.camera.lens = view_.camera.lens;
    }
    if (turns()) view.camera = orbit(view.camera, pivot_, double(frame) / frames_);
    return view;
}

Result<Batch> Director::stage(uint32_t first, uint32_t end) {
    views_.resize(end - first);
    for (uint32_t frame = first; frame < end; ++frame) {
        VERSO_TRY_ASSIGN(views_[frame - first], view_of(frame));
    }
    Batch batch{views_};
    if (plays()) batch.pose_of = [this, first](size_t view) -> const Pose& { return pose_ = pose_of(first + view); };
    return batch;
}

} // namespace verso::cli
