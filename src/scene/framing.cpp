// Fitting a camera to a model. Each side of the view is a plane of known direction, so each is pushed in until it
// touches the model; the eye goes where they meet.
#include <verso/scene/lighting.h>
#include <verso/scene/scene.h>

#include "base/exact_math.h"
#include "scene/boxes.h"
#include "scene/outline.h"
#include "scene/projection.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace verso::scene {
namespace {

/// The part of a contact shadow that one point accounts for, out to where it is too faint to miss.
struct ShadowDisk {
    ShadowDisk(const ContactShadow& floor, const glm::dvec3& point)
        : center(point.x, floor.height, point.z), radius(std::min(0.55 * floor.reach, 3 * (point.y - floor.height))) {}

    glm::dvec3 center;
    double radius;
};

/// How far the model reaches along a few directions, measured from its center.
class Reach {
public:
    static constexpr size_t count = 5;

    Reach(const std::array<glm::dvec3, count>& directions, const glm::dvec3& center, bool turning)
        : directions_(directions), center_(center), turning_(turning) {
        for (size_t i = 0; i < count; ++i) level_lengths_[i] = level_length(directions[i]);
        farthest_.fill(-std::numeric_limits<double>::infinity());
    }

    /// A level disk, or with no `spread` a point.
    void add(const glm::dvec3& point, double spread = 0) {
        const glm::dvec3 offset = point - center_;
        // A turning point reaches farthest when it lines up with the direction's level part.
        const double radius = spread + (turning_ ? level_length(offset) : 0);
        for (size_t i = 0; i < count; ++i)
            farthest_[i] =
                std::max(farthest_[i], radius * level_lengths_[i] +
                                           (turning_ ? offset.y * directions_[i].y : glm::dot(offset, directions_[i])));
    }

    const std::array<double, count>& farthest() const { return farthest_; }

private:
    static double level_length(const glm::dvec3& vector) { return glm::length(glm::dvec2(vector.x, vector.z)); }

    std::array<glm::dvec3, count> directions_;
    std::array<double, count> level_lengths_{}, farthest_{};
    glm::dvec3 center_;
    bool turning_;
};

/// Shows a visitor every piece of something, each time that it is called.
using Tour = std::function<void(const Outline::Visitor&)>;

Tour tour_of(const Model& model, size_t pose_count, std::function<Pose(size_t)> pose_of) {
    return
        [outline = Outline(model), pose_count, pose_of = std::move(pose_of)](const Outline::Visitor& visitor) mutable {
            std::optional<Pose> before;
            for (size_t index = 0; index < pose_count; ++index) {
                Pose pose = pose_of(index);
                outline.visit(pose, before ? &*before : nullptr, visitor);
                before = std::move(pose);
            }
        };
}

Tour tour_of(const Scene& scene) {
    return [&scene, outlines = std::map<const Model*, Outline>()](const Outline::Visitor& visitor) mutable {
        for (const SceneObject& object : scene.objects())
            if (object.visible)
                outlines.try_emplace(&object.model(), object.model())
                    .first->second.visit(object.pose_in_world(), nullptr, visitor);
    };
}

/// What is worth framing, which specks are not.
class Subject {
public:
    explicit Subject(Tour tour) : tour_(std::move(tour)) {
        double smallest = std::numeric_limits<double>::infinity(), largest = 0;
        visit([&](const Outline::Piece& piece) {
            if (piece.shape == Shape::triangles) smallest = std::min(smallest, diagonal_of(piece.bounds));
            largest = std::max(largest, diagonal_of(piece.bounds));
            include(piece);
        });
        if (bounds_.empty()) return;
        least_size_ = speck_size(diagonal_of(bounds_), largest);
        if (smallest >= least_size_) return;
        bounds_ = {};
        visit([&](const Outline::Piece& piece) { include(piece); });
    }

    const Bounds& bounds() const { return bounds_; }

    void visit(const Outline::Visitor& visitor) {
        tour_([&](const Outline::Piece& piece) {
            if (piece.shape != Shape::triangles || diagonal_of(piece.bounds) >= least_size_) visitor(piece);
        });
    }

private:
    void include(const Outline::Piece& piece) {
        bounds_.add(piece.bounds.min);
        bounds_.add(piece.bounds.max);
    }

    Tour tour_;
    Bounds bounds_;
    double least_size_ = 0;
};

Framed frame(Subject subject, const Framing& framing) {
    const glm::dvec3 center =
        framing.target.value_or(subject.bounds().empty() ? glm::dvec3(0) : subject.bounds().center());
    Bounds bounds = subject.bounds();
    bounds.add(center);
    const double diagonal = diagonal_of(bounds);

    Camera camera = look_at(framing.direction, glm::dvec3(0), framing.lens);
    if (framing.up) camera.to_world = frame_at(framing.direction, framing.direction, *framing.up);
    const glm::dvec3 right = camera.to_world[0], up = camera.to_world[1], back = camera.to_world[2];
    auto* orthographic = std::get_if<Orthographic>(&camera.lens);
    const bool fit_height = orthographic && orthographic->height == 0;
    if (diagonal == 0 || subject.bounds().empty()) { // Nothing, or one point.
        if (fit_height) orthographic->height = 1;
        camera.to_world[3] = {center + back, 1};
        return {camera, center, subject.bounds()};
    }

    const Window window = orthographic ? Window{} : window_of(camera.lens, framing.size);
    const glm::dvec2 middle = (window.low + window.high) * 0.5, half = (window.high - middle) * framing.fill;
    const glm::dvec2 low = middle - half, high = middle + half;
    Reach reach({right + high.x * back, up + high.y * back, -right - low.x * back, -up - low.y * back, back}, center,
                framing.turntable);
    const auto floor = framing.contact_shadow ? contact_shadow_under(subject.bounds()) : std::nullopt;
    subject.visit([&](const Outline::Piece& piece) {
        for (const glm::dvec3& point : piece.points) reach.add(point);
        for (const glm::dvec3& point : floor ? piece.points : piece.points.first(0)) {
            const ShadowDisk disk(*floor, point);
            reach.add(disk.center, disk.radius);
        }
    });
    const auto [to_right, to_top, to_left, to_bottom, to_front] = reach.farthest();
    const glm::dvec2 forth(to_right, to_top), against(to_left, to_bottom);

    // A camera that may slide sideways shares its room between two opposite sides. One with a target cannot.
    const bool aimed = framing.target && (orthographic || (low.x < 0 && low.y < 0 && high.x > 0 && high.y > 0));
    double distance = std::max(to_front, 0.0) + diagonal * (orthographic ? 1 : 0.05);
    if (!orthographic) {
        const glm::dvec2 needed = aimed ? glm::max(forth / high, against / -low) : (forth + against) / (high - low);
        distance = std::max({distance, needed.x, needed.y});
    } else if (fit_height) {
        const glm::dvec2 extent = (aimed ? 2.0 * glm::max(forth, against) : forth + against) / framing.fill;
        orthographic->height =
            std::max({extent.y, extent.x * framing.size.height / framing.size.width, diagonal * 1e-3});
    }
    const glm::dvec2 shift = aimed ? glm::dvec2(0) : (forth - against) * 0.5 - middle * distance;
    const glm::dvec3 eye = center + right * shift.x + up * shift.y + back * distance;
    camera.to_world[3] = {eye, 1};
    if (aimed) return {camera, center, subject.bounds()};

    // A turntable's axis passes through the center, so its target is where the camera's axis comes nearest to that.
    const double level = 1 - back.y * back.y;
    const double along = framing.turntable && level > 1e-6 ? distance - shift.y * up.y * back.y / level : distance;
    return {camera, eye - back * along, subject.bounds()};
}

std::vector<Camera> surround(Subject subject, const Surrounding& surrounding, const Framing& framing) {
    const glm::dvec3 center =
        framing.target.value_or(subject.bounds().empty() ? glm::dvec3(0) : subject.bounds().center());
    const auto floor = framing.contact_shadow ? contact_shadow_under(subject.bounds()) : std::nullopt;
    double squared_radius = 0;
    subject.visit([&](const Outline::Piece& piece) {
        for (const glm::dvec3& point : piece.points) {
            squared_radius = std::max(squared_radius, glm::dot(point - center, point - center));
            if (!floor) continue;
            const ShadowDisk disk(*floor, point);
            const glm::dvec3 offset = disk.center - center;
            const glm::dvec2 rim(glm::length(glm::dvec2(offset.x, offset.z)) + disk.radius, offset.y);
            squared_radius = std::max(squared_radius, glm::dot(rim, rim));
        }
    });
    const double radius = squared_radius > 0 ? std::sqrt(squared_radius) : 1;

    Lens lens = framing.lens;
    double distance = 3 * radius;
    if (auto* orthographic = std::get_if<Orthographic>(&lens)) {
        const double tallness = std::max(double(framing.size.height) / framing.size.width, 1.0);
        if (orthographic->height == 0) orthographic->height = 2 * radius * tallness / framing.fill;
    } else {
        // The ball around the model touches the nearest side of the view. The axis may lie outside a cropped one.
        const Window window = window_of(lens, framing.size);
        const double room = std::min({window.high.x, window.high.y, -window.low.x, -window.low.y}) * framing.fill;
        if (room > 0) distance = radius * std::sqrt(1 + room * room) / room;
    }

    // Even steps in height cut a sphere into equal areas, and turns by the golden angle never line up (Vogel 1979).
    constexpr double golden_angle = 360 * (2 - std::numbers::phi);
    const double top = Heading{0, surrounding.highest}.direction().y,
                 bottom = Heading{0, surrounding.lowest}.direction().y;
    std::vector<Camera> cameras;
    cameras.reserve(surrounding.count);
    for (uint32_t index = 0; index < surrounding.count; ++index) {
        const double height = glm::mix(top, bottom, (index + 0.5) / surrounding.count);
        const Heading heading{std::fmod(index * golden_angle, 360), 90 - exact::acos(height) * 180 / std::numbers::pi};
        cameras.push_back({frame_at(center + heading.direction() * distance, heading.direction(), heading.up()), lens});
    }
    return cameras;
}

} // namespace

Framed frame_model(const Model& model, std::span<const Pose> poses, const Framing& framing) {
    return frame_model(model, poses.size(), [&](size_t index) { return poses[index]; }, framing);
}

Framed frame_model(const Model& model, size_t pose_count, const std::function<Pose(size_t)>& pose_of,
                   const Framing& framing) {
    return frame(Subject(tour_of(model, pose_count, std::cref(pose_of))), framing);
}

Framed frame_scene(const Scene& scene, const Framing& framing) { return frame(Subject(tour_of(scene)), framing); }

std::vector<Camera> surround_model(const Model& model, const Pose& pose, const Surrounding& surrounding,
                                   const Framing& framing) {
    return surround(Subject(tour_of(model, 1, [&](size_t) { return pose; })), surrounding, framing);
}

std::vector<Camera> surround_scene(const Scene& scene, const Surrounding& surrounding, const Framing& framing) {
    return surround(Subject(tour_of(scene)), surrounding, framing);
}

Bounds bounds_of(const Scene& scene) {
    Bounds bounds;
    tour_of(scene)([&](const Outline::Piece& piece) {
        bounds.add(piece.bounds.min);
        bounds.add(piece.bounds.max);
    });
    return bounds;
}

} // namespace verso::scene
