#pragma once

#include "camera.h"

namespace demo {

/// The textures of one size of canvas.
struct Frame {
    Frame() = default;
    Frame(verso::Device& device, verso::Size size);

    verso::Texture ids, depth;                   ///< For picking.
    verso::Texture samples, sample_depth, light; ///< `light` is linear, and before exposure.
    verso::Texture shown;
    verso::Group tone_map_input;
};

/// Draws fifteen spheres, numbered from 1 at the top left, under a sky.
class Renderer {
public:
    explicit Renderer(verso::Device& device);

    void draw(const Frame& frame, const Camera& camera, uint32_t hovered, float stops);

private:
    verso::Device& device_;
    verso::Environment environment_;
    verso::Sky sky_;
    verso::Group lighting_;
    verso::Pipeline number_, shade_, tone_map_;
    verso::Buffer vertices_, indices_;
    verso::Mesh sphere_;
};

} // namespace demo
