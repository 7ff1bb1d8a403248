#include <verso/scene/camera.h>

#include "base/exact_math.h"
#include "base/fail.h"
#include "scene/names.h"
#include "scene/projection.h"

#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include <cmath>
#include <numbers>

namespace verso::scene {
namespace {

bool is_positive(double value) { return value > 0 && std::isfinite(value); }

Result<void> validate(const Lens& lens) {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    if (const auto* perspective = std::get_if<Perspective>(&lens)) {
        if (is_positive(perspective->fov_degrees) && perspective->fov_degrees < 180) return {};
        return fail(invalid, "the field of view is {} degrees, and must lie between 0 and 180",
                    perspective->fov_degrees);
    }
    if (const auto* orthographic = std::get_if<Orthographic>(&lens)) {
        if (is_positive(orthographic->height)) return {};
        return fail(invalid, "the orthographic height is {}, and must be above 0", orthographic->height);
    }
    const auto& [fx, fy, cx, cy] = std::get<Intrinsics>(lens);
    if (is_positive(fx) && is_positive(fy) && std::isfinite(cx + cy)) return {};
    return fail(invalid, "the intrinsics are {}, {}, {}, {}; they must be finite, and fx and fy above 0", fx, fy, cx,
                cy);
}

Lens lens_of(const ModelCamera& camera) {
    const double height = camera.ortho_height, width = camera.ortho_width;
    if (height > 0) return Orthographic{height, width > 0 ? width / height : camera.aspect};
    return Perspective{camera.fov_degrees, camera.aspect};
}

} // namespace

glm::dmat4 frame_at(const glm::dvec3& eye, const glm::dvec3& back, const glm::dvec3& up) {
    const glm::dvec3 z = glm::normalize(back), x = glm::normalize(glm::cross(up, z));
    return {glm::dvec4(x, 0), glm::dvec4(glm::cross(z, x), 0), glm::dvec4(z, 0), glm::dvec4(eye, 1)};
}

Camera look_at(const glm::dvec3& eye, const glm::dvec3& target, const Lens& lens) {
    const glm::dvec3 back = eye - target;
    const bool vertical = std::abs(back.x) + std::abs(back.z) <= std::abs(back.y) * 1e-12;
    return look_at(eye, target, vertical ? glm::dvec3(0, 0, -back.y) : glm::dvec3(0, 1, 0), lens);
}

Camera look_at(const glm::dvec3& eye, const glm::dvec3& target, const glm::dvec3& up, const Lens& lens) {
    return {frame_at(eye, eye - target, up), lens};
}

glm::dvec3 Heading::direction() const {
    const double around = azimuth * std::numbers::pi / 180, above = elevation * std::numbers::pi / 180;
    return {exact::sin(around) * exact::cos(above), exact::sin(above), exact::cos(around) * exact::cos(above)};
}

glm::dvec3 Heading::up() const { return Heading{azimuth, elevation + 90}.direction(); }

Result<Intrinsics> intrinsics_of(const Lens& lens, Size picture) {
    VERSO_TRY(validate(lens));
    if (const auto* intrinsics = std::get_if<Intrinsics>(&lens)) return *intrinsics;
    if (std::holds_alternative<Orthographic>(lens))
        return fail(ErrorCode::invalid_argument, "an orthographic camera has no intrinsics: give it a field of view");
    if (picture.width == 0 || picture.height == 0)
        return fail(ErrorCode::invalid_argument, "a {}x{} picture is empty: give it a size", picture.width,
                    picture.height);
    const double focal = picture.height / (2 * window_of(lens, picture).high.y);
    return Intrinsics{focal, focal, (picture.width - 1) / 2.0, (picture.height - 1) / 2.0};
}

Camera opencv_camera(const glm::dmat4& world_to_camera, const Intrinsics& intrinsics) {
    return {glm::inverse(world_to_camera) * Transform{.scale = {1, -1, -1}}.matrix(), intrinsics};
}

Result<Camera> find_camera(const Model& model, const Pose& pose, std::string_view name_or_index) {
    std::vector<std::string_view> names;
    names.reserve(model.cameras.size());
    for (const ModelCamera& camera : model.cameras) names.push_back(camera.name);
    std::vector<std::optional<uint32_t>> holders(model.cameras.size());
    std::optional<uint32_t> holder;
    for (uint32_t index = 0; index < model.nodes.size(); ++index) {
        const Node& node = model.nodes[index];
        if (!node.camera) continue;
        if (!holder && node.name == name_or_index) holder = index;
        if (!holders[*node.camera]) holders[*node.camera] = index;
        if (names[*node.camera].empty()) names[*node.camera] = node.name;
    }
    if (!holder) {
        VERSO_TRY_ASSIGN(const uint32_t index, find_by_name(names, name_or_index, "camera"));
        holder = holders[index];
        if (!holder)
            return fail(ErrorCode::invalid_argument,
                        "no node holds camera {}, so it is nowhere: choose another, or give an eye and a target",
                        index);
    }

    const uint32_t held = *model.nodes[*holder].camera;
    const ModelCamera& found = pose.cameras.contains(held) ? pose.cameras.at(held) : model.cameras[held];
    if (!found.flaw.empty()) return fail(ErrorCode::bad_file, "that camera could not be read: {}", found.flaw);
    const glm::dmat4& world = pose.world[*holder];
    return Camera{frame_at(world[3], world[2], world[1]), lens_of(found), found.near, found.far};
}

Camera orbit(const Camera& camera, const glm::dvec3& center, double turns) {
    if (turns == 0) return camera;
    const double half_angle = turns * std::numbers::pi;
    const Transform turn{.translation = center, .rotation = {0, exact::sin(half_angle), 0, exact::cos(half_angle)}};
    Camera moved = camera;
    moved.to_world[3] -= glm::dvec4(center, 0);
    moved.to_world = turn.matrix() * moved.to_world;
    return moved;
}

Window window_of(const Lens& lens, Size picture) {
    if (const auto* intrinsics = std::get_if<Intrinsics>(&lens)) {
        // The picture's edges lie half a pixel beyond the outer pixels' centers.
        const auto& [fx, fy, cx, cy] = *intrinsics;
        return {{(-0.5 - cx) / fx, (cy + 0.5 - picture.height) / fy},
                {(picture.width - 0.5 - cx) / fx, (cy + 0.5) / fy}};
    }
    const double aspect = double(picture.width) / picture.height;
    const auto half_of = [&](double half_height, double least_aspect) {
        return glm::dvec2(aspect, 1) * (half_height * (least_aspect > aspect ? least_aspect / aspect : 1));
    };
    if (const auto* orthographic = std::get_if<Orthographic>(&lens)) {
        const glm::dvec2 half = half_of(orthographic->height / 2, orthographic->least_aspect);
        return {-half, half, true};
    }
    const auto& [fov_degrees, least_aspect] = std::get<Perspective>(lens);
    const double half_angle = fov_degrees * std::numbers::pi / 360;
    const glm::dvec2 half = half_of(exact::sin(half_angle) / exact::cos(half_angle), least_aspect);
    return {-half, half};
}

Window Window::crop(Size picture, Region part) const {
    const glm::dvec2 pixel = (high - low) / glm::dvec2(picture.width, picture.height);
    const glm::dvec2 corner = low + pixel * glm::dvec2(part.x, double(picture.height) - part.y - part.height);
    return {corner, corner + pixel * glm::dvec2(part.width, part.height), orthographic};
}

glm::dmat4 Window::projection(double near, double far) const {
    const glm::dvec2 scale = 2.0 / (high - low), shift = (high + low) / (high - low);
    const glm::dvec4 x(scale.x, 0, 0, 0), y(0, scale.y, 0, 0);
    if (orthographic) return {x, y, {0, 0, 1 / (far - near), 0}, {-shift, far / (far - near), 1}};
    return {x, y, {shift, near / (far - near), -1}, {0, 0, near * far / (far - near), 0}};
}

Result<void> validate(const Camera& camera) {
    VERSO_TRY(validate(camera.lens));
    const glm::dmat3 rotation(camera.to_world), error = glm::transpose(rotation) * rotation - glm::dmat3(1);
    const double deviation = glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]);
    if (!(deviation < 1e-2) || glm::determinant(rotation) < 0 || !std::isfinite(glm::length(camera.eye())))
        return fail(ErrorCode::invalid_argument,
                    "the camera's pose must be a finite rotation and translation, with no scale or mirroring; an eye "
                    "must differ from its target");
    if (!(camera.near >= 0 && (camera.far == 0 || camera.far > camera.near) && std::isfinite(camera.near + camera.far)))
        return fail(ErrorCode::invalid_argument,
                    "the clipping planes at {} and {} leave nothing between them: put the far one beyond the near one",
                    camera.near, camera.far);
    return {};
}

} // namespace verso::scene
