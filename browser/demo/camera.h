#pragma once

#include <verso/kit/environment.h>

#include <cmath>

namespace demo {

using verso::Vector3;

/// Circles the origin.
struct Camera {
    static constexpr float distance = 12, half_height = 0.42f, near = 0.5f, far = 50;
    /// Depth is `depth_scale * (1 - near / d)` at a distance d along the view.
    static constexpr float depth_scale = far / (far - near);

    float yaw = 0, pitch = 0, aspect = 1;

    verso::SkyView view() const {
        const float sy = std::sin(yaw), cy = std::cos(yaw), sp = std::sin(pitch), cp = std::cos(pitch);
        const float half_width = half_height * aspect;
        return {.forward = {-sy * cp, -sp, -cy * cp},
                .right = {cy * half_width, 0, -sy * half_width},
                .up = {-sy * sp * half_height, cp * half_height, -cy * sp * half_height}};
    }

    Vector3 eye() const {
        const Vector3 forward = view().forward;
        return {-distance * forward[0], -distance * forward[1], -distance * forward[2]};
    }

    verso::Matrix4 clip_from_world() const {
        const verso::SkyView axes = view();
        const float half_width = half_height * aspect;
        verso::Matrix4 matrix{};
        for (size_t axis = 0; axis < 3; ++axis) {
            matrix[4 * axis] = axes.right[axis] / (half_width * half_width);
            matrix[4 * axis + 1] = axes.up[axis] / (half_height * half_height);
            matrix[4 * axis + 2] = axes.forward[axis] * depth_scale;
            matrix[4 * axis + 3] = axes.forward[axis];
        }
        matrix[14] = (distance - near) * depth_scale;
        matrix[15] = distance;
        return matrix;
    }

    verso::Matrix4 world_from_clip() const {
        const verso::SkyView axes = view();
        const Vector3 from = eye();
        verso::Matrix4 matrix{};
        matrix[11] = -1 / (near * depth_scale);
        matrix[15] = 1 / near;
        for (size_t axis = 0; axis < 3; ++axis) {
            matrix[axis] = axes.right[axis];
            matrix[4 + axis] = axes.up[axis];
            matrix[8 + axis] = from[axis] * matrix[11];
            matrix[12 + axis] = from[axis] * matrix[15] + axes.forward[axis];
        }
        return matrix;
    }
};

} // namespace demo
