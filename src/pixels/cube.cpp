#include <verso/pixels/cube.h>

#include <cmath>

namespace verso {
namespace {

struct FaceAxes {
    Vector3 forward, right, down;
};

FaceAxes axes_of(uint32_t face) {
    FaceAxes axes{cube_direction(face, 0, 0), cube_direction(face, 1, 0), cube_direction(face, 0, 1)};
    for (size_t i = 0; i < 3; ++i) axes.right[i] -= axes.forward[i], axes.down[i] -= axes.forward[i];
    return axes;
}

float dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

} // namespace

CubePoint cube_point(const Vector3& direction) {
    uint32_t major = 2;
    for (uint32_t axis : {1, 0})
        if (std::abs(direction[axis]) > std::abs(direction[major])) major = axis;
    const uint32_t face = 2 * major + (direction[major] < 0);
    const FaceAxes axes = axes_of(face);
    const float distance = std::abs(direction[major]);
    return {face, dot(direction, axes.right) / distance, dot(direction, axes.down) / distance};
}

Matrix4 cube_face_camera(uint32_t face, const Vector3& eye, float near_distance, float far_distance) {
    const FaceAxes axes = axes_of(face);
    const float depth_scale = far_distance / (far_distance - near_distance);
    Matrix4 matrix{};
    const auto set_row = [&](size_t row, const Vector3& axis, float scale, float offset) {
        for (size_t column = 0; column < 3; ++column) matrix[4 * column + row] = axis[column] * scale;
        matrix[12 + row] = (offset - dot(axis, eye)) * scale;
    };
    set_row(0, axes.right, 1, 0);
    set_row(1, axes.down, -1, 0);
    set_row(2, axes.forward, depth_scale, -near_distance);
    set_row(3, axes.forward, 1, 0);
    return matrix;
}

} // namespace verso
