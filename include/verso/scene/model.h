// A model as plain data, with glTF's concepts and conventions: +Y is up, and colors are linear. `load_model` makes one,
// and so can a program. Parts refer to each other by their index in the model's lists.
#pragma once

#include <verso/base/api.h>
#include <verso/base/result.h>
#include <verso/core/sampler.h>
#include <verso/pixels/image.h>
#include <verso/scene/near_and_far.h>

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace verso::scene {

// Geometry.

/// Offsets that a weight adds to each vertex. A list is empty, or has one for each vertex.
struct MorphTarget {
    std::vector<glm::vec3> positions{}, normals{}, tangents{};
    std::vector<glm::vec4> colors{};
    std::array<std::vector<glm::vec2>, 2> uvs{};
};

/// Four of the joints that move each vertex. They index the skin's joints.
struct Influences {
    std::vector<glm::vec<4, uint16_t>> joints{};
    std::vector<glm::vec4> weights{};
};

/// Every list of attributes is empty, or as long as `positions`.
struct Vertices {
    std::vector<glm::vec3> positions{};
    std::vector<glm::vec3> normals{};  ///< Without them, triangles are shaded flat, and points and lines are unlit.
    std::vector<glm::vec4> tangents{}; ///< `w` is the bitangent's sign. Without them, they follow the texture's axes.
    std::array<std::vector<glm::vec2>, 2> uvs{};
    std::vector<glm::vec4> colors{};
    std::vector<Influences> influences{};
    std::vector<MorphTarget> targets{};
};

/// The value is the number of indices that make one.
enum class Shape : uint8_t { points = 1, lines, triangles };

/// From a primitive's shape `first` on, its shapes have the file's numbers from `number` on.
struct ShapeRun {
    uint32_t first = 0, number = 0;
};

struct Primitive {
    uint32_t vertices = 0;
    std::vector<uint32_t> indices{};
    Shape shape = Shape::triangles;
    std::optional<uint32_t> material{}; ///< `Material{}` if absent.
    float point_size = 1;               ///< The side of each point's square, in pixels, from 1 to `max_point_size`.
    /// In order. Without any, its shapes are numbered after those of the mesh's earlier primitives, from 0.
    std::vector<ShapeRun> runs{};
};
constexpr float max_point_size = 256;

struct Mesh {
    std::string name{};
    std::vector<Primitive> primitives{};
};

// Materials.

/// A texture's picture: the bytes of an image file, which are decoded on upload, or else 8-bit pixels.
struct Picture {
    std::string name{};
    std::vector<std::byte> file{};
    Image pixels{};
};

/// The textures that a material may have. Each multiplies the factor of its name, with glTF's choice of channels.
enum class Map : uint8_t {
    base_color,
    metallic_roughness,
    normal,
    occlusion,
    emissive,
    clearcoat,
    clearcoat_roughness,
    clearcoat_normal,
    sheen_color,
    sheen_roughness,
    specular,
    specular_color,
    transmission,
    thickness,
    glossiness, ///< Its alpha multiplies 1 - roughness, and its color is sRGB, as in
                ///< KHR_materials_pbrSpecularGlossiness.
    iridescence,
    iridescence_thickness,
    anisotropy,
};
constexpr size_t map_count = size_t(Map::anisotropy) + 1;
/// Of the maps after `emissive`, a material shows those of the first so many textures.
constexpr size_t max_layer_textures = 7;

/// Where on a picture a vertex lies: one of its sets of coordinates, scaled, then rotated, then offset.
struct UvMapping {
    uint32_t set = 0;
    glm::vec2 offset{0}, scale{1};
    float rotation = 0; ///< In radians.
    bool operator==(const UvMapping&) const = default;
};

struct Sampling {
    Filter magnify = Filter::linear, minify = Filter::linear;
    std::optional<Filter> mip = Filter::linear;
    Wrap wrap_u = Wrap::repeat, wrap_v = Wrap::repeat;
    auto operator<=>(const Sampling&) const = default;
};

struct TextureMap {
    uint32_t picture = 0;
    Sampling sampling{};
    UvMapping uv{};
    bool operator==(const TextureMap&) const = default;
};

enum class AlphaMode : uint8_t { opaque, mask, blend };

/// The defaults are glTF's: a rough white metal.
struct VERSO_API Material {
    std::string name{};
    glm::vec4 base_color{1};
    float metallic = 1, roughness = 1;
    glm::vec3 emissive{0}; ///< A file's has its strength multiplied in, unless an animation changes either.
    float normal_scale = 1, occlusion_strength = 1;
    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5f;
    bool double_sided = false;
    bool unlit = false;

    float ior = 1.5f, specular = 1;
    glm::vec3 specular_color{1};
    float clearcoat = 0, clearcoat_roughness = 0, clearcoat_normal_scale = 1;
    glm::vec3 sheen_color{0};
    float sheen_roughness = 0;
    float transmission = 0;
    float thickness = 0; ///< In the mesh's own units. 0 is a thin wall, which bends no light.
    glm::vec3 attenuation_color{1};
    float attenuation_distance = 0; ///< Where white light has turned to `attenuation_color`. 0 is never.
    float dispersion = 0;           ///< 20 over the Abbe number.
    float iridescence = 0, iridescence_ior = 1.3f;
    /// In nanometers, where the map is 0, and where it is 1 or absent.
    float iridescence_thickness_min = 100, iridescence_thickness_max = 400;
    float anisotropy = 0, anisotropy_rotation = 0; ///< The angle is in radians, from the tangent.
    float emissive_strength = 1;

    std::array<std::optional<TextureMap>, map_count> maps{};

    std::optional<TextureMap>& map(Map which) { return maps[size_t(which)]; }
    const std::optional<TextureMap>& map(Map which) const { return maps[size_t(which)]; }
    /// Whether the factors leave such a map any effect on the picture.
    bool shows(Map which) const;
};

// The hierarchy.

/// Scales, then rotates, then translates.
struct VERSO_API Transform {
    glm::dvec3 translation{0};
    glm::dvec4 rotation{0, 0, 0, 1}; ///< A quaternion: x, y, z, w.
    glm::dvec3 scale{1};

    glm::dmat4 matrix() const;
};

/// Shines along its node's -Z.
struct Light {
    enum class Type : uint8_t { directional, point, spot };
    Type type = Type::point;
    glm::vec3 color{1};
    float intensity = 1;                            ///< In lux if directional, else in candela.
    float range = 0;                                ///< 0 is without end.
    float inner_cone = 0, outer_cone = 0.78539816f; ///< In radians from the axis.
};

/// One of the file's cameras. It looks along its node's -Z.
struct ModelCamera {
    std::string name{};
    double fov_degrees = 45; ///< Vertical.
    double ortho_height = 0; ///< Above 0, the camera is orthographic.
    double near = 0, far = 0;
    double aspect = 0;  ///< The view's width over its height. 0 leaves that to the picture.
    std::string flaw{}; ///< Why the file's camera could not be read, if it could not. `find_camera` then refuses it.
    double ortho_width = 0; ///< Above 0, it stands in for an orthographic camera's `aspect`.
};

struct Skin {
    std::vector<uint32_t> joints{}; ///< Nodes.
    std::vector<glm::mat4> inverse_binds{};
};

struct Node {
    std::string name{};
    std::optional<uint32_t> parent{};
    Transform transform{};
    std::optional<glm::dmat4> matrix{}; ///< Stands in for `transform`.
    std::optional<uint32_t> mesh{}, skin{}, camera{};
    std::optional<Light> light{};
    std::vector<float> weights{};       ///< Of the mesh's morph targets. Missing ones are 0.
    std::vector<Transform> instances{}; ///< If there are any, the mesh is drawn once under each.
    bool visible = true;                ///< Whether its own mesh and light are in the scene.
};

/// What a channel may change, other than a node's properties.
struct Setting {
    struct Mapping {
        Map map;
        std::variant<glm::vec2 UvMapping::*, float UvMapping::*> member;
    };
    struct Weight {
        uint32_t target;
    };

    uint32_t index = 0; ///< Of the material or the camera, or of the node that has the light or the weight.
    std::variant<float Material::*, glm::vec3 Material::*, glm::vec4 Material::*, Mapping, float Light::*,
                 glm::vec3 Light::*, double ModelCamera::*, Weight>
        member = &Material::base_color;
};

/// One property of one node, or one setting, over time.
struct Channel {
    enum class Property : uint8_t { translation, rotation, scale, weights };
    enum class Interpolation : uint8_t { step, linear, cubic_spline };

    uint32_t node = 0;
    Property property = Property::translation;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> times{};  ///< In seconds, never falling.
    std::vector<float> values{}; ///< Each key's numbers. A spline's key has an in-tangent, a value and an out-tangent.
    std::optional<Setting> setting{}; ///< Stands in for `node` and `property`.
};

struct VERSO_API Animation {
    std::string name{};
    std::vector<Channel> channels{};
    std::string flaw{}; ///< Why the file's channels could not be read, if not. `find_animation` then refuses it.

    /// The time of its last key.
    double duration() const;
};

struct VERSO_API Model {
    std::string name{}; ///< What messages call it.
    std::vector<Node> nodes{};
    std::vector<Mesh> meshes{};
    std::vector<Vertices> vertices{};
    std::vector<Material> materials{};
    std::vector<Picture> pictures{};
    std::vector<Skin> skins{};
    std::vector<ModelCamera> cameras{};
    std::vector<Animation> animations{};
    std::vector<std::string> variants{}; ///< The names of the sets of materials that its file offers.
    std::vector<std::string> warnings{}; ///< A line for each flaw of the file that was mended or passed over.

    /// Adds a node that shows one mesh, and returns its index. Without indices, the vertices are taken in order.
    uint32_t add_mesh(Vertices geometry, std::vector<uint32_t> indices, const Material& material,
                      Shape shape = Shape::triangles);
};

// Many nodes can share one mesh, so a small model can ask for endless work. These count what its nodes show.

constexpr size_t max_lights = 256;
/// Each primitive of each instance of each node is one.
constexpr size_t max_draws = 4'000'000;
/// The triangles, lines and points of all those draws.
constexpr uint64_t max_shapes = 4'000'000'000;
/// Skinned or morphed. Each node moves a copy of its own.
constexpr uint64_t max_moved_vertices = 100'000'000;
/// One for each morph target of each of those vertices.
constexpr uint64_t max_morph_offsets = 4'000'000'000;
/// Of all nodes at rest, and again of all the channels of one animation.
constexpr uint64_t max_weights = 4'000'000;

/// Checks every index, length and limit, and that no node is its own ancestor. `load_model` and `Renderer::upload` do
/// this themselves; every other call expects a model that passes.
VERSO_API Result<void> validate(const Model& model);

/// A normal for each vertex: the mean of its triangles', weighted by area. The indices must be in range.
VERSO_API std::vector<glm::vec3> smooth_normals(std::span<const glm::vec3> positions,
                                                std::span<const uint32_t> triangles);

/// A small showpiece that needs no file.
VERSO_API Model sample_model();

} // namespace verso::scene
