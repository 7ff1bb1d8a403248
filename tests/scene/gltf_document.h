#pragma once

#include <verso/scene/gltf.h>

#include "scene/refusals.h"

#include <meshoptimizer.h>
#include <nlohmann/json.hpp>

namespace verso::scene {

using nlohmann::json;

constexpr const char* blue_webp = "data:image/webp;base64,UklGRhwAAABXRUJQVlA4TA8AAAAvAAAAAAcQ0f/+ByKi/wEA";

/// A model of one triangle, for tests to add to and to damage.
struct Document {
    Document() {
        root = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                               "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
        add<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3");
    }

    int add_view(Bytes bytes) {
        root["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
        binary.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        binary.resize((binary.size() + 3) / 4 * 4);
        root["buffers"][0]["byteLength"] = binary.size();
        return int(root["bufferViews"].size()) - 1;
    }

    template <class T>
    int add(const std::vector<T>& values, const std::string& type, bool normalized = false) {
        const int code =
            std::is_floating_point_v<T> ? 5122 + sizeof(T) : 5120 + 2 * (sizeof(T) / 2) + std::is_unsigned_v<T>;
        const size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        const int view = add_view(bytes_of(values));
        root["accessors"].push_back({{"bufferView", view},
                                     {"componentType", code},
                                     {"type", type},
                                     {"count", values.size() / width},
                                     {"normalized", normalized}});
        return int(root["accessors"].size()) - 1;
    }

    /// An accessor of zeros, which takes no room in the file.
    int add_zeros(uint64_t count, const std::string& type, int component_type = 5126) {
        root["accessors"].push_back({{"componentType", component_type}, {"type", type}, {"count", count}});
        return int(root["accessors"].size()) - 1;
    }

    void set_draco(const std::string& data) {
        primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", add_view(bytes_of(data))},
                                                                   {"attributes", {{"POSITION", 0}}}};
    }

    /// Returns the extension of the view that it adds.
    json& compress_positions() {
        const std::array<glm::vec3, 3> positions{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
        std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(3, 12));
        packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), positions.data(), 3, 12));
        const int view = add_view(bytes_of(packed));
        root["accessors"][0]["bufferView"] = view;
        json compression = root["bufferViews"][view];
        compression.update({{"mode", "ATTRIBUTES"}, {"count", 3}, {"byteStride", 12}});
        return root["bufferViews"][view]["extensions"]["EXT_meshopt_compression"] = compression;
    }

    json& primitive() { return root["meshes"][0]["primitives"][0]; }

    std::string glb() const {
        std::string text = root.dump();
        text.resize((text.size() + 3) / 4 * 4, ' ');
        const auto word = [](uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
        return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
               word(binary.size()) + std::string("BIN\0", 4) + binary;
    }
    Result<Model> parse(const GltfOptions& options = {}) const { return parse_gltf(bytes_of(glb()), options); }

    json root;
    std::string binary;
};

/// Uses nearly all that the importer reads.
inline Document rich_document() {
    Document document;
    json& root = document.root;
    root.merge_patch(json::parse(R"({
        "scene": 0, "scenes": [{"nodes": [0, 1, 3]}],
        "nodes": [{"mesh": 0, "skin": 0, "weights": [0.5]},
                  {"name": "arm", "children": [2], "translation": [1, 2, 3], "camera": 0},
                  {"rotation": [0, 0, 1, 0], "scale": [1, 2, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
                  {"mesh": 0, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1]},
                  {"mesh": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "skins": [{"joints": [1, 2]}],
        "extensions": {"KHR_lights_punctual": {"lights": [
            {"type": "spot", "intensity": 7, "range": 9, "spot": {"outerConeAngle": 0.5}}]}},
        "samplers": [{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}],
        "textures": [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}],
        "materials": [{
            "alphaMode": "MASK", "emissiveFactor": [1, 0.5, 0],
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {
                "KHR_texture_transform": {"texCoord": 1, "offset": [0.5, 0], "rotation": 1}}}},
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4},
                           "KHR_materials_ior": {"ior": 1.25},
                           "KHR_materials_specular": {"specularFactor": 0.5, "specularColorTexture": {"index": 0}},
                           "KHR_materials_transmission": {"transmissionFactor": 0.75},
                           "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3}}}]})"));
    root["images"][0]["uri"] = blue_webp;
    document.compress_positions();
    const json attributes{{"TEXCOORD_1", document.add<uint16_t>({0, 0, 65535, 0, 0, 65535}, "VEC2", true)},
                          {"NORMAL", document.add<int8_t>({0, 0, 127, 0, 0, -128, 0, 0, 127}, "VEC3", true)},
                          {"COLOR_0", document.add<uint8_t>({255, 0, 0, 0, 255, 0, 0, 0, 51}, "VEC3", true)},
                          {"JOINTS_0", document.add<uint8_t>({0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0}, "VEC4")},
                          {"WEIGHTS_0", document.add<float>({1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}, "VEC4")}};
    const int indices = document.add<uint8_t>({0, 1, 2}, "SCALAR");
    const int places = document.add_view(bytes_of(uint8_t(2))),
              values = document.add_view(bytes_of(glm::vec3(0, 0, 4)));
    root["accessors"].push_back({{"componentType", 5126},
                                 {"type", "VEC3"},
                                 {"count", 3},
                                 {"sparse",
                                  {{"count", 1},
                                   {"indices", {{"bufferView", places}, {"componentType", 5121}}},
                                   {"values", {{"bufferView", values}}}}}});
    document.primitive()["attributes"].update(attributes);
    document.primitive().update({{"indices", indices}, {"material", 0}});
    document.primitive()["targets"][0]["POSITION"] = root["accessors"].size() - 1;

    const int times = document.add<float>({0, 2}, "SCALAR"), moves = document.add<float>({0, 0, 0, 4, 0, 0}, "VEC3");
    root["nodes"][3]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = moves;
    root["animations"][0] =
        json::parse(R"({"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]})");
    root["animations"][0]["samplers"][0] = {{"input", times}, {"output", moves}};
    return document;
}

} // namespace verso::scene
