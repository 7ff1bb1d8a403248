#include <verso/image/file.h>
#include <verso/scene/renderer.h>
#include <verso/verso.h>

#include "image/fuzzing.h"
#include "image/scratch_folder.h"
#include "scene/gltf_document.h"

#include <glm/geometric.hpp>

#include <sys/stat.h>

#include <filesystem>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;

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

TEST(Gltf, DrawsABasisTextureOrElseItsFallback) {
    // One green UASTC block: the header, a level, a descriptor that names its model, and the block.
    const std::array<uint32_t, 31> fields{0, 1,   4, 4,  0, 0,  1, 1,  0, 104, 16,  0,          0,    0, 0, 0,
                                          0, 120, 0, 16, 0, 16, 0, 16, 0, 0,   166, 0xe01fe017, 0x1f, 0, 0};
    const std::string ktx2 =
        "\xabKTX 20\xbb\r\n\x1a\n" + std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields);
    Document document = rich_document();
    document.root["materials"][0]["extensions"] = {{"KHR_materials_unlit", json::object()}};
    document.root["scenes"][0]["nodes"] = {4};
    document.primitive()["attributes"].erase("COLOR_0");
    document.root["extensionsRequired"] = {"KHR_texture_basisu"};
    document.root["images"][1] = {{"bufferView", document.add_view(bytes_of(ktx2))}, {"mimeType", "image/ktx2"}};
    document.root["textures"][0] = json::parse(R"({"extensions": {"KHR_texture_basisu": {"source": 1}}})");

    Device device = open_device().value();
    Renderer renderer = Renderer::create(device).value();
    const auto is_drawn_in = [&](uint8_t green, uint8_t blue) {
        const View view{
            .camera = look_at({0.2, 0.2, 1}, {0.2, 0.2, 0}, Perspective{1}), .size = {1, 1}, .tonemap = Tonemap::none};
        const Frame frame = renderer.render(renderer.upload(document.parse().value()).value(), view).value();
        return frame.color.bytes == std::vector{std::byte(0), std::byte(green), std::byte(blue), std::byte(255)};
    };
    EXPECT_TRUE(is_drawn_in(255, 0));
    document.root["textures"][0]["source"] = 0;
    EXPECT_TRUE(is_drawn_in(255, 0));
    document.root["images"][1] = {{"uri", "missing.ktx2"}};
    EXPECT_TRUE(is_drawn_in(0, 255));
}

TEST(Gltf, NamesThePlaceOfEachFault) {
    const std::vector<std::tuple<std::string, json, std::string>> faults{
        {"/asset/version", "1.0", "only glTF 2"},
        {"/nodes/0/mesh", 7, "nodes[0].mesh is 7"},
        {"/nodes/0/mesh", -2, "nodes[0].mesh is -2"},
        {"/nodes/1/translation", {1, 2}, "nodes[1].translation has 2 numbers"},
        {"/nodes/2/children", {1}, "nodes[2].children[0] is node 1, which would be its own ancestor"},
        {"/nodes/3/children", {2}, "already has a parent"},
        {"/materials/0/alphaMode", "CLEAR", "one of OPAQUE, MASK, BLEND"},
        {"/materials/0/pbrMetallicRoughness", 3, "must be an object"},
        {"/extensions/KHR_lights_punctual/lights/0/type", "area", "lights[0].type"},
        {"/accessors/0/count", 4, "accessors[0] takes 48 bytes from offset 0 of bufferViews[1]"},
        {"/accessors/0/type", "SCALAR", "accessors[0] has 1 components"},
        {"/accessors/1/count", 2, "accessors[1] has only 2 elements for the 3 positions of meshes[0].primitives[0]"},
        {"/accessors/3/count", 2, "accessors[3] has only 2 elements"},
        {"/accessors/7/count", 2, "replaces element 2"},
        {"/accessors/7/sparse/count", 4, "replaces 4 elements"},
        {"/bufferViews/1/extensions/EXT_meshopt_compression/count", 1e6, "cannot hold 1000000 elements"},
        {"/bufferViews/1/extensions/EXT_meshopt_compression/count", 280, "has damaged data"},
        {"/bufferViews/2/byteOffset", 1e15, "bufferViews[2] takes"},
        {"/skins/0/joints", {1}, "meshes[0].primitives[0].attributes binds vertex 1 to joint 1"},
        {"/skins/0/joints", {1, 9}, "skins[0].joints[1] is 9"},
        {"/images/0/uri", "data:image/png;base64,@", "not valid base64"},
    };
    for (const auto& [place, value, words] : faults) {
        Document document = rich_document();
        document.root[json::json_pointer(place)] = value;
        EXPECT_TRUE(refused(document.parse(), words)) << place;
    }
}

TEST(Gltf, NamesTheLineOfASyntaxError) {
    EXPECT_TRUE(refused(parse_gltf(bytes_of(std::string("{\n\"scene\": oops}"))), "line 2, column 10"));
}

TEST(Gltf, RefusesEveryTruncation) {
    const std::string file = Document().glb();
    for (size_t length = 0; length < file.size(); ++length)
        EXPECT_FALSE(parse_gltf(bytes_of(file).first(length))) << length;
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

TEST_F(GltfFiles, FindsAFileWhoseNameAnotherSystemRespelled) {
    const std::vector<std::pair<std::string, std::string>> saved_and_named{{"caf\u00e9.bin", "cafe\u0301.bin"},
                                                                           {"nai\u0308ve.bin", "NA\u00cfVE.bin"},
                                                                           {"\xfc"
                                                                            "ber.bin",
                                                                            "\u00fcber.bin"},
                                                                           {"\u00f1u.bin", "%F1u.bin"},
                                                                           {"two words.bin", "two+words.bin"},
                                                                           {"a+b.bin", "a+b.bin"},
                                                                           {"tw ice.bin", "tw%2520ice.bin"},
                                                                           {"query.bin", "query.bin?v=2"},
                                                                           {"no#1.bin", "no#1.bin"},
                                                                           {"12:30.bin", "12:30.bin"},
                                                                           {"bin/table.bin", "bin\table.bin"}};
    for (const auto& [saved, named] : saved_and_named) {
        save("model/" + saved, document.binary);
        EXPECT_EQ(load_with(named).value().warnings, std::vector<std::string>()) << named;
    }
}

TEST_F(GltfFiles, FindsAFileThatWasMovedBesideTheModel) {
    save("model/flat.bin", document.binary);
    save("model/data/deep.bin", document.binary);
    save("model/deep.bin", "not the one in data");
    save("model/Textures/gathered.bin", document.binary);
    for (const char* uri :
         {"C:\\Users\\me\\flat.bin", "/home/me/work/data/deep.bin", "file:///D:/my%20work/Flat.bin", "../old/flat.bin",
          "buffers/flat.bin", "\\\\server\\share\\data\\deep.bin", "gathered.bin"}) {
        const Model model = load_with(uri).value();
        EXPECT_EQ(model.vertices[0].positions[1], glm::vec3(1, 0, 0)) << uri;
        EXPECT_TRUE(warns(model, "is read")) << uri;
    }
}

TEST_F(GltfFiles, NeverGuessesTwoFilesToBeOne) {
    save("model/a.bin", document.binary);
    save("model/color.png", "not decoded yet");
    document.root.merge_patch(json::parse(R"({
        "images": [{"uri": "wood/color.png"}, {"uri": "stone/color.png"}], "textures": [{"source": 0}, {"source": 1}],
        "materials": [{"normalTexture": {"index": 0}, "occlusionTexture": {"index": 1}}]})"));
    document.primitive()["material"] = 0;
    EXPECT_TRUE(refused(load_with("a.bin"), "put each in its folder"));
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
    EXPECT_TRUE(refused(load_with("file://" + folder / "outside.bin"), "--asset-root"));
    EXPECT_TRUE(refused(load_with("gone/../../outside.bin"), "--asset-root"));
    EXPECT_TRUE(refused(load_with("C:/work/link.bin"), "no such file"));
    EXPECT_TRUE(refused(parse_gltf(bytes_of(text_with("outside.bin"))), "no asset root"));
}

TEST_F(GltfFiles, RefusesAPipeOrDeviceWithoutWaitingOnIt) {
    save("model/a.gltf", "");
    ASSERT_EQ(mkfifo((folder / "model/pi\033pe").c_str(), 0600), 0);
    EXPECT_TRUE(refused(load_with("pi\033pe"), R"(a.gltf": buffers[0].uri "pi\x1bpe": this is a pipe or device)"));
    EXPECT_TRUE(refused(load_with("/dev/zero", "/"), "this is a pipe or device"));
    EXPECT_TRUE(refused(load_gltf(folder / "absent.glb"), "absent.glb\": cannot open it", ErrorCode::io_error));
}

TEST_F(GltfFiles, AGlbThatWouldNotLoadStillListsTheFilesItCanReach) {
    save("model/wood.png", "");
    save("outside.png", "");
    document.root["images"] = json::parse(R"([{"uri": "gone.png"}, {"uri": "../outside.png"}, {"uri": "wood.png"}])");
    document.root["extensionsRequired"] = {"VENDOR_unknown"};
    save("model/a.glb", document.glb());
    EXPECT_EQ(list_gltf_files(folder / "model/a.glb").value(),
              std::vector<std::string>{fs::canonical(folder / "model/wood.png")});
}

TEST_F(GltfFiles, ImagesThatNameOneFileShareAPicture) {
    save("model/a.bin", document.binary);
    save("model/wood.png", "not decoded yet");
    document.root["images"] = json::parse(R"([{"uri": "wood.png"}, {"uri": "./wood.png"}, {"bufferView": 0},
                                              {"bufferView": 0}])");
    for (int image = 0; image < 4; ++image) {
        document.root["textures"][image]["source"] = image;
        document.root["materials"][image]["normalTexture"]["index"] = image;
    }
    const Model model = load_with("a.bin").value();
    EXPECT_EQ(model.pictures.size(), 2u);
    EXPECT_EQ(model.materials[1].map(Map::normal)->picture, 0u);
    EXPECT_EQ(model.pictures.at(model.materials[3].map(Map::normal)->picture).file.size(), 36u);
}

/// The Open Asset Import Library's test models, from Debian's assimp-testmodels.
TEST(Gltf, LoadsOtherWritersFilesAndRefusesTheMalformedByCause) {
    const fs::path folder = "/usr/share/assimp/models/glTF2";
    if (!fs::exists(folder)) GTEST_SKIP() << "install assimp-testmodels";
    const std::map<std::string, std::string> causes{
        {"BoxTextured-glTF-techniqueWebGL/BoxTextured.gltf", "requires \"KHR_technique_webgl\""},
        {"BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb", "infinite or not a number"},
        {"IndexOutOfRange/AllIndicesOutOfRange.gltf", "meshes[0].primitives[0] has indices up to 65535"},
        {"MissingBin/BoxTextured.gltf", "no such file"},
        {"RecursiveNodes/RecursiveNodes.gltf", "its own ancestor"},
        {"SchemaFailures/sceneWrongType.gltf", "no such file"},
        {"wrongTypes/badArray.gltf", "must be a list"},
        {"wrongTypes/badExtension.gltf", "must be an object"},
        {"wrongTypes/badNumber.gltf", "must be a number"},
        {"wrongTypes/badObject.gltf", "must be an object"},
    };
    size_t loaded = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const std::string name = entry.path().lexically_relative(folder);
        if (!name.ends_with(".gltf") && !name.ends_with(".glb")) continue;
        const Result<Model> model = load_gltf(entry.path());
        if (causes.contains(name)) {
            EXPECT_TRUE(refused(model, causes.at(name), model ? ErrorCode::bad_file : model.error().code)) << name;
            continue;
        }
        ASSERT_TRUE(model) << model.error().message;
        EXPECT_EQ(bounds_of(*model, rest_pose(*model)).empty(), name.starts_with("TestNoRootNode")) << name;
        ++loaded;
    }
    EXPECT_GE(loaded, 33u);

    const auto size_of = [&](const char* name) {
        const Model model = load_gltf(folder / name).value();
        const Bounds bounds = bounds_of(model, rest_pose(model));
        return glm::distance(bounds.min, bounds.max);
    };
    EXPECT_NEAR(size_of("draco/2CylinderEngine.gltf"), size_of("2CylinderEngine-glTF-Binary/2CylinderEngine.glb"), 0.5);
}

TEST(Gltf, DamagedTextIsRefusedOrValid) {
    const std::string original = rich_document().glb();
    const std::vector<std::string> scraps{"\\",  "\\ud83d", "\"", "/*",   "//", "\n", ",",
                                          "NaN", "1e999",   "-1", "\xe7", "]",  "9"};
    std::mt19937 random(fuzz_seed());
    int loaded = 0;
    for (int round = 0; round < fuzz_rounds(2000); ++round) {
        std::string file = original;
        for (int change = 0; change <= round % 2; ++change) {
            const std::string& scrap = scraps[random() % scraps.size()];
            file.replace(random() % file.size(), scrap.size(), scrap);
        }
        const std::vector<char> exact(file.begin(), file.end() - ptrdiff_t(round % 9 == 0 ? random() % 200 : 0));
        const Result<Model> model = parse_gltf(bytes_of(exact), {.max_bytes = 1 << 20});
        loaded += model.has_value();
        // Those are the words of `validate`, which the importer should never need.
        ASSERT_FALSE(refused(model, "vertex list") || refused(model, "refers to vertex")) << round;
    }
    EXPECT_GT(loaded, fuzz_rounds(2000) / 10);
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

    std::mt19937 random(fuzz_seed());
    size_t drawn = 0;
    for (int round = 0; round < fuzz_rounds(1000); ++round) {
        Document document = original;
        const json::json_pointer& place = places[random() % places.size()];
        document.root[places[random() % places.size()]] =
            round % 2 ? json(random() % 4) : values[random() % values.size()];
        document.root[round % 5 == 0 ? place.parent_pointer() : place] = values[random() % values.size()];
        for (int flip = 0; flip < round % 3; ++flip)
            document.binary[random() % document.binary.size()] = char(random());

        Result<Model> model = document.parse({.max_bytes = 1 << 20});
        if (!model) continue;
        Result<Scene> uploaded = renderer.upload(std::move(*model));
        if (!uploaded && refused(uploaded, "images[0]")) continue;
        Scene scene = std::move(uploaded).value();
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
