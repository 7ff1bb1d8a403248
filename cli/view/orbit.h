#pragma once

#include <verso/scene/camera.h>

#include "view/window.h"

namespace verso::cli {

/// A camera that circles a target, with +Y up.
class Orbit {
public:
    explicit Orbit(const scene::Framed& start);

    /// `height` is the window's, in pixels.
    void follow(const Input& input, uint32_t height);
    scene::Camera camera() const;

private:
    glm::dvec3 target_;
    double first_distance_, distance_, yaw_, pitch_;
};

} // namespace verso::cli
