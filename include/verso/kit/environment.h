#pragma once

#include <verso/base/api.h>
#include <verso/core/device.h>
#include <verso/kit/environment_maps.h>
#include <verso/pixels/cube.h>

namespace verso {

/// An environment's maps on a device. EnvironmentMaps and `brdf_table` say how to sample each.
struct Environment {
    Texture radiance{}, irradiance{}, brdf{};
    Texture sky{};     ///< Empty where the first level of `radiance` serves.
    Sampler sampler{}; ///< Linear and clamped, for all of them.
};

VERSO_API Result<Environment> create_environment(Device& device, const EnvironmentMaps& maps);

/// The pass that a sky is drawn in.
struct SkyDesc {
    Format color = Format::rgba16f;
    Format depth = Format::none;
    uint32_t samples = 1;
    float far_depth = 1; ///< What the depth attachment is cleared to: 0 for reversed depth.
};

/// The pixel at (x, y) in clip space looks along `forward + x * right + y * up`, in world space.
struct SkyView {
    Vector3 forward{0, 0, -1}, right{1, 0, 0}, up{0, 1, 0};
    float intensity = 1;
    /// Divides light by `1 + compression * max(r, g, b)`, for a renderer that resolves its samples on that curve.
    float compression = 0;
    std::optional<Viewport> viewport{}; ///< The whole attachment if absent.
};

/// Draws an environment as an opaque backdrop, wherever depth is still clear. It keeps what it needs alive.
class VERSO_API Sky {
public:
    static Result<Sky> create(Device& device, const Environment& environment, const SkyDesc& desc = {});

    /// For the draws from now on. It compiles nothing.
    Result<void> set_environment(Device& device, const Environment& environment);

    /// Cheapest after the opaque draws. In a pass with no depth attachment, draw it first.
    void draw(RenderPass& pass, const SkyView& view) const;

private:
    Sky() = default;

    Pipeline pipeline_;
    Group group_;
    float far_depth_ = 1;
};

} // namespace verso
