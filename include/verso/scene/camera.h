#pragma once

#include <verso/base/api.h>
#include <verso/scene/pose.h>

#include <functional>
#include <variant>

namespace verso::scene {

struct Perspective {
    double fov_degrees = 30; ///< Vertical.
    /// A picture whose width over its height is less than this sees more above and below, and loses nothing at the
    /// sides.
    double least_aspect = 0;
};

struct Orthographic {
    double height = 2;       ///< Of the picture, in model units.
    double least_aspect = 0; ///< As for a Perspective.
};

/// OpenCV's pinhole model, in pixels: the center of the top left pixel is (0, 0).
struct Intrinsics {
    double fx = 0, fy = 0, cx = 0, cy = 0;
};

using Lens = std::variant<Perspective, Orthographic, Intrinsics>;

/// Looks along its own -Z, with +Y up in the picture.
struct Camera {
    glm::dmat4 to_world{1}; ///< A rotation and a translation.
    Lens lens{};
    double near = 0, far = 0; ///< Distances to the clipping planes. Where 0, the plane cuts nothing off the model.

    glm::dvec3 eye() const { return to_world[3]; }
    glm::dvec3 forward() const { return -to_world[2]; }
};

/// +Y is up, or -Z when looking straight down. `eye` and `target` must differ.
VERSO_API Camera look_at(const glm::dvec3& eye, const glm::dvec3& target, const Lens& lens = {});
/// With another direction up, which must not lie along the line of sight.
VERSO_API Camera look_at(const glm::dvec3& eye, const glm::dvec3& target, const glm::dvec3& up, const Lens& lens);

/// From OpenCV's extrinsics: world to camera, with +X right, +Y down and +Z forward.
VERSO_API Camera opencv_camera(const glm::dmat4& world_to_camera, const Intrinsics& intrinsics);

/// The pinhole that makes the same picture. An orthographic lens has none, and is refused.
VERSO_API Result<Intrinsics> intrinsics_of(const Lens& lens, Size picture);

/// One of the model's own cameras, by its name, its node's name, or its index written in digits. It keeps its clipping
/// planes, and shows its whole view in a picture of any shape.
VERSO_API Result<Camera> find_camera(const Model& model, const Pose& pose, std::string_view name_or_index);

/// The camera, carried around the vertical line through `center` by a share of one turn.
VERSO_API Camera orbit(const Camera& camera, const glm::dvec3& center, double turns);

/// Where a camera stands around what it looks at, in degrees. The defaults are a Framing's.
struct VERSO_API Heading {
    double azimuth = 24.22774531795417;   ///< 0 is in front, on +Z, and 90 is on +X.
    double elevation = 17.70165447789011; ///< 90 is above, on +Y.

    /// For a Framing.
    glm::dvec3 direction() const;
    glm::dvec3 up() const;
};

struct Framing {
    Size size{1024, 1024};
    Lens lens{};                           ///< An orthographic height of 0 is fitted too.
    glm::dvec3 direction{0.45, 0.35, 1.0}; ///< From the model to the camera.
    double fill = 0.9;                     ///< The share of the picture's width or height that the model may take.
    bool turntable = false;                ///< Leaves room for any `orbit` around the target.
    std::optional<glm::dvec3> target{};    ///< A point that the camera must look at, wherever the model is.
    std::optional<glm::dvec3> up{};        ///< By default as for `look_at`.
    bool contact_shadow = false;           ///< Leaves room for the `contact_shadow_under` what is framed.
};

struct Framed {
    Camera camera{};
    glm::dvec3 target{}; ///< The one asked for, or else in the middle of the model. It is on the camera's axis.
    Bounds bounds{};     ///< Of what is framed, in all its poses.
};

/// A camera that shows all that can be seen of the model in each of the poses, whatever its scale and place.
VERSO_API Framed frame_model(const Model& model, std::span<const Pose> poses, const Framing& framing = {});
/// The same for more poses than are worth keeping. It asks for each of them more than once.
VERSO_API Framed frame_model(const Model& model, size_t pose_count, const std::function<Pose(size_t)>& pose_of,
                             const Framing& framing = {});

struct Surrounding {
    uint32_t count = 100;
    double lowest = -90, highest = 90; ///< Elevations. From 0, the cameras cover only the upper half of the sphere.
};

/// Cameras spread evenly over a sphere around the framing's target, from the top down. They share their lens, and the
/// least distance at which the model fits from any side. The framing's direction and up are not used.
VERSO_API std::vector<Camera> surround_model(const Model& model, const Pose& pose, const Surrounding& surrounding,
                                             const Framing& framing = {});

/// One picture of a posed set. Paths are as the file of cameras should spell them: from its own folder.
struct PosedPicture {
    Camera camera{};
    Size size{};
    std::string path{}, depth_path{};
};

/// The text of a transforms.json, as nerfstudio reads it: poses from OpenGL's camera axes to the world, and intrinsics
/// whose pixel centers are at halves.
VERSO_API Result<std::string> transforms_json(std::span<const PosedPicture> pictures);

} // namespace verso::scene
