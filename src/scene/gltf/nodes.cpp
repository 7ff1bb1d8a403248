// The hierarchy, what hangs on it, and what moves it.
#include "scene/gltf/source.h"

#include <algorithm>
#include <numbers>

namespace verso::scene::gltf {
namespace {

ModelCamera import_camera(const Json& json) {
    ModelCamera camera{.name = std::string(json["name"].text(""))};
    const bool orthographic = json["type"].choice({"perspective", "orthographic"}) == 1;
    const Json lens = json[json["type"].text()];
    if (orthographic) {
        camera.ortho_height = 2 * std::abs(lens["ymag"].number());
    } else {
        camera.fov_degrees = lens["yfov"].number() * 180 / std::numbers::pi;
    }
    camera.near = lens["znear"].number(0);
    camera.far = lens["zfar"].number(0);
    return camera;
}

Light import_light(const Json& json) {
    Light light;
    light.type = Light::Type(json["type"].choice({"directional", "point", "spot"}));
    light.color = json["color"].vector(light.color);
    light.intensity = json["intensity"].number(1);
    light.range = json["range"].number(0);
    light.inner_cone = json["spot"]["innerConeAngle"].number(light.inner_cone);
    light.outer_cone = json["spot"]["outerConeAngle"].number(light.outer_cone);
    return light;
}

Skin import_skin(Source& source, const Json& json) {
    Skin skin;
    for (const Json& joint : json["joints"].items()) skin.joints.push_back(joint.index(source.list("nodes").size()));
    if (const Json matrices = json["inverseBindMatrices"]) {
        skin.inverse_binds = source.read<glm::mat4>(source.elements(matrices));
    } else {
        skin.inverse_binds.assign(skin.joints.size(), glm::mat4(1));
    }
    return skin;
}

std::vector<Transform> import_instances(Source& source, const Json& attributes) {
    std::vector<Transform> instances;
    const auto fill = [&]<class Stored>(std::string_view name, auto Transform::* member, Stored) {
        const Json reference = attributes[name];
        if (!reference) return;
        const std::vector<Stored> values = source.read<Stored>(source.elements(reference));
        if (instances.empty()) {
            source.budget().spend(values.size(), sizeof(Transform), attributes.path());
            instances.resize(values.size());
        }
        if (values.size() != instances.size())
            reference.reject("has {} values for {} instances", values.size(), instances.size());
        for (size_t index = 0; index < values.size(); ++index) instances[index].*member = values[index];
    };
    fill("TRANSLATION", &Transform::translation, glm::vec3());
    fill("ROTATION", &Transform::rotation, glm::vec4());
    fill("SCALE", &Transform::scale, glm::vec3());
    return instances;
}

std::optional<glm::dmat4> import_matrix(const Json& json) {
    if (!json) return std::nullopt;
    const std::vector<double> numbers = json.numbers(16);
    glm::dmat4 matrix(1);
    for (int column = 0; column < 4; ++column)
        for (int row = 0; row < 3; ++row) matrix[column][row] = numbers[4 * column + row];
    return matrix == glm::dmat4(1) ? std::nullopt : std::optional(matrix);
}

Node import_node(Source& source, const Json& json, const std::vector<Light>& lights) {
    Node node{.name = std::string(json["name"].text("")),
              .transform = {json["translation"].vector(glm::dvec3(0)), json["rotation"].vector(glm::dvec4(0, 0, 0, 1)),
                            json["scale"].vector(glm::dvec3(1))},
              .matrix = import_matrix(json["matrix"]),
              .mesh = json["mesh"].optional_index(source.list("meshes").size()),
              .skin = json["skin"].optional_index(source.list("skins").size()),
              .camera = json["camera"].optional_index(source.list("cameras").size()),
              .instances = import_instances(source, json.extension("EXT_mesh_gpu_instancing")["attributes"])};
    if (const Json light = json.extension("KHR_lights_punctual")["light"])
        node.light = lights[light.index(lights.size())];
    if (node.mesh) {
        const Json own = json["weights"];
        const std::vector<double> weights = (own ? own : source.list("meshes")[*node.mesh]["weights"]).numbers();
        source.budget().spend(weights.size(), sizeof(double), json.path());
        node.weights.assign(weights.begin(), weights.end());
    }
    return node;
}

/// Links children to parents, and leaves visible only the default scene, or everything if there is no scene.
void import_hierarchy(Source& source, std::vector<Node>& nodes) {
    std::vector<std::vector<uint32_t>> children(nodes.size());
    for (uint32_t parent = 0; parent < nodes.size(); ++parent) {
        for (const Json& reference : source.list("nodes")[parent]["children"].items()) {
            const uint32_t child = reference.index(nodes.size());
            if (nodes[child].parent) reference.reject("is node {}, which already has a parent", child);
            nodes[child].parent = parent;
            children[parent].push_back(child);
        }
    }

    const std::vector<Json>& scenes = source.list("scenes");
    const uint32_t shown = source.root()["scene"].optional_index(std::max<size_t>(scenes.size(), 1)).value_or(0);
    if (scenes.empty()) return;
    for (Node& node : nodes) node.visible = false;
    std::vector<uint32_t> pending;
    for (const Json& root : scenes[shown]["nodes"].items()) pending.push_back(root.index(nodes.size()));
    while (!pending.empty()) {
        const uint32_t node = pending.back();
        pending.pop_back();
        if (!std::exchange(nodes[node].visible, true))
            pending.insert(pending.end(), children[node].begin(), children[node].end());
    }
}

Channel import_channel(Source& source, const Json& json, const std::vector<Json>& samplers, const Model& model) {
    const Json target = json["target"];
    const Json& sampler = samplers[json["sampler"].index(samplers.size())];
    Channel channel{
        .node = target["node"].index(model.nodes.size()),
        .property = Channel::Property(target["path"].choice({"translation", "rotation", "scale", "weights"})),
        .interpolation =
            Channel::Interpolation(sampler["interpolation"].choice({"STEP", "LINEAR", "CUBICSPLINE"}, "LINEAR")),
        .times = source.read<float>(source.elements(sampler["input"])),
        .values = source.read_flat(source.elements(sampler["output"]))};
    if (model.nodes[channel.node].matrix && channel.property != Channel::Property::weights)
        target.reject("moves node {}, which glTF forbids for a node that has a matrix", channel.node);
    return channel;
}

} // namespace

void import_nodes(Source& source, Model& model) {
    for (const Json& json : source.list("cameras")) model.cameras.push_back(import_camera(json));
    for (const Json& json : source.list("skins")) model.skins.push_back(import_skin(source, json));
    std::vector<Light> lights;
    for (const Json& json : source.root().extension("KHR_lights_punctual")["lights"].items())
        lights.push_back(import_light(json));

    source.budget().spend(source.list("nodes").size(), sizeof(Node), "nodes");
    model.nodes.reserve(source.list("nodes").size());
    for (const Json& json : source.list("nodes")) model.nodes.push_back(import_node(source, json, lights));
    import_hierarchy(source, model.nodes);
}

void import_animations(Source& source, Model& model) {
    for (const Json& json : source.list("animations")) {
        Animation animation{.name = std::string(json["name"].text(""))};
        const std::vector<Json> samplers = json["samplers"].items();
        for (const Json& channel : json["channels"].items())
            if (channel["target"]["node"]) // Without one, it belongs to some extension.
                animation.channels.push_back(import_channel(source, channel, samplers, model));
        model.animations.push_back(std::move(animation));
    }
}

} // namespace verso::scene::gltf
