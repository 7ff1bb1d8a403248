// Where nodes stand, and what hangs on them.
#include "scene/gltf/accessor.h"
#include "scene/gltf/import.h"

#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

namespace verso::scene::gltf {
namespace {

constexpr double pi = std::numbers::pi;

double import_field_of_view(const Json& json) {
    const double angle = json.number();
    if (angle <= 0 || angle >= 180) json.reject("is {}, and must be between 0 and pi", angle);
    if (angle < pi) return angle * 180 / pi;
    json.warn("is {}, which is too wide for radians, and is taken as degrees", angle);
    return angle;
}

void import_lens(const Json& json, ModelCamera& camera) {
    const char* only_lens = json["perspective"] ? "perspective" : "orthographic";
    const bool orthographic = json["type"].choice({"perspective", "orthographic"}, only_lens) == 1;
    const Json lens = json[orthographic ? "orthographic" : "perspective"];
    if (orthographic) {
        camera.ortho_height = 2 * std::abs(lens["ymag"].number());
        if (camera.ortho_height == 0) lens["ymag"].reject("is 0, so the camera sees nothing");
        camera.aspect = 2 * std::abs(lens["xmag"].number(0)) / camera.ortho_height;
    } else {
        camera.fov_degrees = import_field_of_view(lens["yfov"]);
        camera.aspect = lens["aspectRatio"].number_within(0, Json::endless, 0);
    }
    if (camera.aspect >= Json::endless) camera.aspect = 0; // A width over a height of 0.
    camera.ortho_width = camera.ortho_height * camera.aspect;
    camera.near = lens["znear"].number_within(0, Json::endless, 0);
    camera.far = lens["zfar"].number(0);
    if (lens["zfar"] && camera.far <= camera.near) {
        lens["zfar"].warn("is {}, which is not beyond znear, and is ignored", camera.far);
        camera.far = 0;
    }
}

Light import_light(const Json& json) {
    Light light;
    light.type = Light::Type(json["type"].choice({"directional", "point", "spot"}));
    light.color = import_color(json["color"], glm::vec4(1), Json::endless);
    light.intensity = json["intensity"].number_within(0, Json::endless, 1);
    light.range = json["range"].number_within(0, Json::endless, 0);
    if (light.type != Light::Type::spot) return light;
    light.outer_cone = json["spot"]["outerConeAngle"].number_within(0, pi / 2, light.outer_cone);
    light.inner_cone = json["spot"]["innerConeAngle"].number_within(0, light.outer_cone, 0);
    return light;
}

Transform import_transform(const Json& node) {
    const Json rotation = node["rotation"];
    const Transform transform{node["translation"].vector(glm::dvec3(0)), rotation.vector(glm::dvec4(0, 0, 0, 1)),
                              node["scale"].vector(glm::dvec3(1))};
    const double length = glm::length(transform.rotation);
    if (std::abs(length - 1) > 0.01)
        rotation.warn("has a length of {:.3}, and is {}", length, length == 0 ? "ignored" : "scaled to 1");
    return transform;
}

std::optional<glm::dmat4> import_matrix(const Json& json, const Transform& transform) {
    if (!json) return std::nullopt;
    std::array<double, 16> numbers{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    json.read_numbers(numbers);
    glm::dmat4 matrix(1);
    for (int column = 0; column < 4; ++column)
        for (int row = 0; row < 3; ++row) matrix[column][row] = numbers[4 * column + row];
    if (glm::distance(glm::dvec4(numbers[3], numbers[7], numbers[11], numbers[15]), glm::dvec4(0, 0, 0, 1)) > 1e-3)
        json.warn("has a last row that is not 0, 0, 0, 1, which is ignored; glTF lists a matrix column by column");
    if (matrix == glm::dmat4(1)) return std::nullopt;
    if (transform.matrix() != glm::dmat4(1))
        json.warn("stands beside a translation, rotation or scale, which is ignored");
    return matrix;
}

class NodeImporter {
public:
    explicit NodeImporter(Source& source) : source_(source) {
        source.warnings().tolerate("KHR_lights_punctual",
                                   [&] { lights_ = source.root().extension("KHR_lights_punctual")["lights"].items(); });
    }

    /// What is drawn of it, if it is visible.
    void import_contents(const Json& json, Node& node) {
        if (const Json light = json.extension("KHR_lights_punctual").reference("light"))
            node.light = import_light(lights_[light.index(lights_.size())]);
        const std::optional<uint32_t> mesh = json.reference("mesh").optional_index(source_.list("meshes").size());
        if (!mesh) return;
        if (const Json instancing = json.extension("EXT_mesh_gpu_instancing"))
            import_instances(instancing["attributes"], node);
        const Json own = json["weights"];
        import_weights(own ? own : source_.list("meshes")[*mesh]["weights"], node.weights);
        node.mesh = mesh;
    }

private:
    void import_weights(const Json& json, std::vector<float>& weights) {
        weights_.spend(json.length(), 1, json.path());
        std::vector<double> numbers(json.length());
        json.read_numbers(numbers);
        weights.assign(numbers.begin(), numbers.end());
    }

    void import_instances(const Json& attributes, Node& node) {
        std::optional<size_t> count;
        const auto fill = [&]<class Stored>(std::string_view name, auto Transform::* member, Stored) {
            const Json reference = attributes.reference(name);
            if (!reference) return;
            const Accessor accessor(source_, reference);
            if (!count) {
                count = accessor.count();
                instances_.spend(*count, 1, attributes.path());
                source_.budget().spend(*count, sizeof(Transform), attributes.path());
            }
            if (accessor.count() != count) reference.reject("has {} values for {} instances", accessor.count(), *count);
            source_.later([accessor, member, &node, &warnings = source_.warnings()] {
                std::vector<Stored> values;
                const Flaw flaw = warnings.tolerate(accessor.json().path(), [&] { values = accessor.read<Stored>(); });
                if (node.visible) refuse_if(flaw);
                if (replace_non_finite(floats_of(values), 0))
                    accessor.json().warn("has numbers that are not finite, which are taken as 0");
                node.instances.resize(accessor.count());
                for (size_t index = 0; index < values.size(); ++index) node.instances[index].*member = values[index];
            });
        };
        fill("TRANSLATION", &Transform::translation, glm::vec3());
        fill("ROTATION", &Transform::rotation, glm::vec4());
        fill("SCALE", &Transform::scale, glm::vec3());
    }

    Source& source_;
    std::vector<Json> lights_;
    Budget instances_{max_draws, fmt::format("{} instances", max_draws)};
    Budget weights_{max_weights, fmt::format("{} morph weights", max_weights)};
};

} // namespace

void import_cameras(Source& source, Model& model) {
    for (const Json& json : source.optional_list("cameras")) {
        ModelCamera& camera = model.cameras.emplace_back(ModelCamera{.name = json.name()});
        if (const Flaw flaw = source.warnings().tolerate(json.path(), [&] { import_lens(json, camera); }))
            camera = {.name = json.name(), .flaw = flaw->message};
    }
}

std::vector<Flaw> import_nodes(Source& source, Model& model) {
    NodeImporter importer(source);
    Warnings& warnings = source.warnings();
    std::vector<Flaw> flaws(model.nodes.size());
    for (size_t index = 0; index < model.nodes.size(); ++index) {
        const Json& json = source.list("nodes")[index];
        Node& node = model.nodes[index];
        node.name = json.name();
        flaws[index] = warnings.tolerate(json.path(), [&] {
            node.transform = import_transform(json);
            node.matrix = import_matrix(json["matrix"], node.transform);
        });
        if (flaws[index]) continue;
        const Flaw flaw = warnings.tolerate(json.path(), [&] { importer.import_contents(json, node); });
        if (node.visible) refuse_if(flaw);
        warnings.tolerate("a camera",
                          [&] { node.camera = json.reference("camera").optional_index(model.cameras.size()); });
    }
    return flaws;
}

} // namespace verso::scene::gltf
