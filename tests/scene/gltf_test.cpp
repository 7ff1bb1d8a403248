#include <verso/image/encode.h>
#include <verso/image/file.h>
#include <verso/scene/gltf.h>
#include <verso/scene/renderer.h>
#include <verso/verso.h>

#include "image/scratch_folder.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <sys/stat.h>

#include <filesystem>
#include <random>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;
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
        const int code = std::is_same_v<T, float> ? 5126 : 5120 + 2 * (sizeof(T) == 2) + std::is_unsigned_v<T>;
        const size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        const int view = add_view(bytes_of(values));
        root["accessors"].push_back({{"bufferView", view},
                                     {"componentType", code},
                                     {"type", type},
                                     {"count", values.size() / width},
                                     {"normalized", normalized}});
        return int(root["accessors"].size()) - 1;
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
Document rich_document() {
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

template <class T>
testing::AssertionResult refused(const Result<T>& result, const std::string& words,
                                 ErrorCode code = ErrorCode::bad_file) {
    if (result) return testing::AssertionFailure() << "it was accepted";
    if (result.error().code == code && result.error().message.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << name_of(result.error().code) << ": " << result.error().message;
}

TEST(Gltf, ReadsQuantizedSparseAndSkinnedVertices) {
    const Vertices vertices = rich_document().parse().value().vertices.at(0);
    EXPECT_EQ(vertices.uvs[1].at(1), glm::vec2(1, 0));
    EXPECT_EQ(vertices.normals.at(1), glm::vec3(0, 0, -1));
    EXPECT_EQ(vertices.colors.at(2), glm::vec4(0, 0, 0.2f, 1));
    EXPECT_EQ(vertices.influences.at(0).joints.at(2).y, 1);
    EXPECT_EQ(vertices.targets.at(0).positions, (std::vector<glm::vec3>{{0, 0, 0}, {0, 0, 0}, {0, 0, 4}}));
}

TEST(Gltf, ReadsMaterialExtensions) {
    const Material material = rich_document().parse().value().materials.at(0);
    EXPECT_EQ(material.emissive, glm::vec3(4, 2, 0));
    EXPECT_EQ(glm::vec4(material.ior, material.specular, material.transmission, material.thickness),
              glm::vec4(1.25, 0.5, 0.75, 2));
    const TextureMap expected{0,
                              {Filter::nearest, Filter::linear, Filter::nearest, Wrap::clamp, Wrap::mirror},
                              {.set = 1, .offset = {0.5, 0}, .rotation = 1}};
    EXPECT_EQ(material.map(Map::base_color), expected);
    EXPECT_TRUE(material.map(Map::specular_color));
}

TEST(Gltf, ShowsOnlyTheDefaultSceneWithItsLightsAndInstances) {
    const Model model = rich_document().parse().value();
    EXPECT_TRUE(model.nodes[2].visible);
    EXPECT_FALSE(model.nodes[4].visible);
    EXPECT_EQ(model.nodes[2].light->outer_cone, 0.5f);
    EXPECT_EQ(model.nodes[3].instances.at(1).translation, glm::dvec3(4, 0, 0));
    EXPECT_EQ(bounds_of(model, rest_pose(model)).max, glm::dvec3(15, 8, 7));
}

TEST(Gltf, DrawsAWebpTexture) {
    Document document = rich_document();
    document.root["materials"][0]["extensions"] = {{"KHR_materials_unlit", json::object()}};
    document.root["scenes"][0]["nodes"] = {4};
    document.primitive()["attributes"].erase("COLOR_0");
    Device device = open_device().value();
    Renderer renderer = Renderer::create(device).value();
    const View view{look_at({0.2, 0.2, 1}, {0.2, 0.2, 0}, Perspective{1}), {1, 1}, {}, {}, {}, 0, Tonemap::none};
    const Frame frame = renderer.render(renderer.upload(document.parse().value()).value(), view).value();
    EXPECT_EQ(frame.color.bytes, (std::vector{std::byte(0), std::byte(0), std::byte(255), std::byte(255)}));
}

TEST(Gltf, LoopsStripsAndFansBecomeLists) {
    const std::map<int, std::vector<uint32_t>> expected{
        {2, {0, 1, 1, 2, 2, 3, 3, 0}}, {3, {0, 1, 1, 2, 2, 3}}, {5, {0, 1, 2, 1, 3, 2}}, {6, {1, 2, 0, 2, 3, 0}}};
    for (const auto& [mode, indices] : expected) {
        Document document;
        document.primitive()["attributes"]["POSITION"] = document.add(std::vector<float>(12), "VEC3");
        document.primitive()["mode"] = mode;
        EXPECT_EQ(document.parse().value().meshes[0].primitives[0].indices, indices) << mode;
    }
}

TEST(Gltf, PrimitivesShareTheirVertices) {
    Document document;
    document.root["meshes"].push_back(json(document.root["meshes"][0]));
    EXPECT_EQ(document.parse().value().vertices.size(), 1u);
}

TEST(Gltf, RefusesARequiredExtensionAndWarnsOfAnOptionalOne) {
    Document document;
    document.root["extensionsUsed"] = {"KHR_materials_ior", "ACME_\033[2Jfur"};
    const Model model = document.parse().value();
    ASSERT_EQ(model.warnings.size(), 1u);
    EXPECT_NE(model.warnings[0].find(R"(ACME_\x1b[2Jfur)"), std::string::npos);
    document.root["extensionsRequired"] = {"ACME_fur"};
    EXPECT_TRUE(refused(document.parse(), "ACME_fur", ErrorCode::missing_feature));
}

TEST(Gltf, RefusesBasisUnlessThereIsAFallback) {
    Document document = rich_document();
    document.root["textures"][0] = json::parse(R"({"extensions": {"KHR_texture_basisu": {"source": 0}}})");
    EXPECT_TRUE(refused(document.parse(), "KHR_texture_basisu"));
    document.root["textures"][0]["source"] = 0;
    EXPECT_TRUE(document.parse());
}

TEST(Gltf, NamesThePlaceOfEachFault) {
    const std::vector<std::tuple<std::string, json, std::string>> faults{
        {"/asset/version", "1.0", "only glTF 2"},
        {"/nodes/0/mesh", 7, "nodes[0].mesh is 7"},
        {"/nodes/0/mesh", -1, "nodes[0].mesh is -1"},
        {"/nodes/1/translation", {1, 2}, "nodes[1].translation has 2 numbers"},
        {"/nodes/2/children", {1}, "its own ancestor"},
        {"/nodes/3/children", {2}, "already has a parent"},
        {"/materials/0/alphaMode", "CLEAR", "one of OPAQUE, MASK, BLEND"},
        {"/materials/0/pbrMetallicRoughness", 3, "must be an object"},
        {"/accessors/0/count", 4, "accessors[0] takes 48 bytes"},
        {"/accessors/0/type", "VEC2", "2 components"},
        {"/accessors/2/count", 2, "3 positions but 2 normals"},
        {"/accessors/6/count", 2, "no multiple of 3"},
        {"/accessors/7/count", 2, "replaces element 2"},
        {"/bufferViews/0/byteOffset", 1e15, "bufferViews[0] takes"},
        {"/bufferViews/0/byteStride", 8, "stride of 8"},
        {"/buffers/0/byteLength", 9999, "should have 9999 bytes"},
        {"/skins/0/joints", {1}, "joint 1"},
        {"/animations/0/samplers/0/interpolation", "CUBICSPLINE", "6 numbers for 2 keys"},
        {"/images/0/uri", "data:image/png;base64,@", "not valid base64"},
    };
    for (const auto& [place, value, words] : faults) {
        Document document = rich_document();
        document.root[json::json_pointer(place)] = value;
        EXPECT_TRUE(refused(document.parse(), words)) << place;
    }
}

TEST(Gltf, NamesTheLineOfASyntaxError) {
    EXPECT_TRUE(refused(parse_gltf(bytes_of(std::string("{\n\"scene\": NaN}"))), "line 2, column 10"));
}

TEST(Gltf, RefusesEveryTruncation) {
    const std::string file = Document().glb();
    for (size_t length = 0; length < file.size(); ++length)
        EXPECT_FALSE(parse_gltf(bytes_of(file).first(length))) << length;
}

TEST(Gltf, RefusesWhatIsPastALimit) {
    constexpr ErrorCode limit = ErrorCode::limit_exceeded;
    Document huge;
    huge.root["accessors"][0] = {{"componentType", 5126}, {"type", "VEC3"}, {"count", 1e15}};
    EXPECT_TRUE(refused(huge.parse(), "limit of 4096 MiB", limit));
    EXPECT_TRUE(refused(parse_gltf(bytes_of(std::string(5000, '[') + std::string(5000, ']'))), "nests", limit));

    Document bright = rich_document();
    bright.root.erase("scenes");
    for (size_t light = 0; light < max_lights; ++light) bright.root["nodes"].push_back(json(bright.root["nodes"][2]));
    EXPECT_TRUE(refused(bright.parse(), "256 lights", limit));

    Device device = open_device({.backend = Backend::fake}).value();
    Renderer renderer = Renderer::create(device, {.max_texture_bytes = 3}).value();
    EXPECT_TRUE(refused(renderer.upload(rich_document().parse().value()), "limit", limit));
}

class GltfFiles : public testing::Test {
protected:
    void save(const std::string& name, const std::string& text) {
        fs::create_directories(fs::path(folder / name).parent_path());
        write_file(folder / name, bytes_of(text)).value();
    }
    std::string text_with(const std::string& uri) {
        document.root["buffers"][0]["uri"] = uri;
        return document.root.dump(2);
    }
    Result<Model> load_with(const std::string& uri, const std::string& root = "") {
        save("model/a.gltf", text_with(uri));
        return load_gltf(folder / "model/a.gltf", {.asset_root = root});
    }

    ScratchFolder folder;
    Document document;
};

TEST_F(GltfFiles, FindsAFileHoweverItsUriIsSpelled) {
    save("model/my data/100%25 é.BIN", document.binary);
    for (const char* uri : {"my%20data/100%2525%20%C3%A9.BIN", "my data/100%25 é.BIN", ".\\my data\\100%25 é.BIN",
                            "My Data/100%25 é.bin", "../model/my data/100%25 é.BIN"})
        EXPECT_EQ(load_with(uri).value().vertices[0].positions[1], glm::vec3(1, 0, 0)) << uri;
    EXPECT_TRUE(refused(load_with("gone.bin"), "\"gone.bin\", and there is no such file"));
}

TEST_F(GltfFiles, ReadsTextAsWindowsSavesIt) {
    save("a.bin", document.binary);
    std::string text = "\xEF\xBB\xBF";
    for (char letter : text_with("a.bin")) text += letter == '\n' ? "\r\n" : std::string(1, letter);
    save("A.GLTF", text);
    EXPECT_EQ(load_gltf(folder / "A.GLTF").value().vertices[0].positions[2], glm::vec3(0, 1, 0));
    save("wide.gltf", std::string("\xFF\xFE{\0}\0", 6));
    EXPECT_TRUE(refused(load_gltf(folder / "wide.gltf"), "save it as UTF-8"));
}

TEST_F(GltfFiles, UrisStayWithinTheAssetRoot) {
    save("outside.bin", document.binary);
    save("model-twin/a.bin", document.binary);
    save("model/a.gltf", "");
    fs::create_symlink(folder / "outside.bin", folder / "model/link.bin");
    fs::create_directory_symlink(folder / "model-twin", folder / "model/door");
    for (const std::string& uri :
         std::vector<std::string>{"../outside.bin", "..\\outside.bin", "%2e%2e%2foutside.bin", "link.bin", "LINK.bin",
                                  "door/a.bin", "../model-twin/a.bin", folder / "outside.bin"}) {
        EXPECT_TRUE(refused(load_with(uri), "--asset-root")) << uri;
        EXPECT_TRUE(load_with(uri, folder / "")) << uri;
    }
    EXPECT_TRUE(refused(load_with("../absent.bin"), "--asset-root"));
    EXPECT_TRUE(refused(load_with("file://" + folder / "outside.bin"), "only data URIs and relative paths"));
    EXPECT_TRUE(refused(parse_gltf(bytes_of(text_with("outside.bin"))), "no asset root"));
}

TEST_F(GltfFiles, RefusesAPipeWithoutWaitingOnIt) {
    save("model/a.gltf", "");
    ASSERT_EQ(mkfifo((folder / "model/pipe").c_str(), 0600), 0);
    EXPECT_TRUE(refused(load_with("pipe"), "cannot be read"));
}

/// Whatever the importer accepts must be safe to pose and frame, and give the device nothing to refuse.
TEST(Gltf, DamagedFilesAreRefusedOrDrawn) {
    Device device = open_device({.backend = Backend::fake}).value();
    Renderer renderer = Renderer::create(device).value();
    const Document original = rich_document();
    std::vector<json::json_pointer> places;
    const json leaves = original.root.flatten();
    for (const auto& leaf : leaves.items()) places.emplace_back(leaf.key());
    const json values = json::parse(R"([0, 1, 2, 3, 5, 8, -1, 0.5, 255, 5120, 5123, 5125, 4294967295, 1e18, 1e300,
                                        -1e300, null, true, "", "VEC4", "SCALAR", "weights", "rotation", [], {}, [0]])");

    const char* rounds = std::getenv("VERSO_FUZZ_ROUNDS");
    std::mt19937 random(1);
    size_t drawn = 0;
    for (int round = 0; round < (rounds ? std::atoi(rounds) : 1000); ++round) {
        Document document = original;
        const json::json_pointer& place = places[random() % places.size()];
        document.root[places[random() % places.size()]] =
            round % 2 ? json(random() % 4) : values[random() % values.size()];
        document.root[round % 5 == 0 ? place.parent_pointer() : place] = values[random() % values.size()];
        for (int flip = 0; flip < round % 3; ++flip)
            document.binary[random() % document.binary.size()] = char(random());

        Result<Model> model = document.parse({.max_bytes = 1 << 20});
        if (!model) continue;
        Scene scene = renderer.upload(std::move(*model)).value();
        for (const Animation& animation : scene.model().animations)
            scene.set_pose(pose_at(scene.model(), animation, 1)).value();
        const View view{frame_model(scene.model(), {&scene.pose(), 1}).camera, {8, 8}, {true, true, true, true}};
        const Result<Frame> frame = renderer.render(scene, view);
        EXPECT_TRUE(frame || refused(frame, "camera", ErrorCode::invalid_argument)) << frame.error().message;
        drawn += frame.has_value();
    }
    EXPECT_GT(drawn, 50u);
}

} // namespace
} // namespace verso::scene
