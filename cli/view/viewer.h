#pragma once

#include <verso/kit/exposure.h>
#include <verso/scene/renderer.h>

#include "view/orbit.h"

#include <deque>

namespace verso::cli {

/// One frame after another of a scene in a window. Picks, the exposure and screenshots all arrive frames later, and no
/// frame waits for them.
class Viewer {
public:
    struct Parts {
        Window& window;
        Device& device;
        const Surface& surface;
        scene::Renderer& renderer;
        const scene::Scene& scene;
        ExposureMeter& meter;
    };
    Viewer(const Parts& parts, const scene::Lighting& lighting);

    /// Until the window is closed.
    Result<void> run();

private:
    scene::Framed framed() const;
    Result<void> draw(const Input& input);
    Result<void> ask(const Input& input, const scene::DrawnView& drawn, bool hovers);
    Result<void> take_answers();
    void show_frame_time(double seconds);
    bool is_settled() const;

    Parts parts_;
    Picker picker_;
    Orbit orbit_;
    scene::View view_{.outputs = {.radiance = true}, .background = scene::Background::sky};
    std::optional<glm::dvec2> cursor_;
    std::deque<Readback> screenshots_;
    uint32_t quiet_frames_ = 0; ///< Since the picture last changed.
    double frame_seconds_ = 0;
};

} // namespace verso::cli
