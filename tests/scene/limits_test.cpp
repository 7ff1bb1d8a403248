#include <verso/image/encode.h>
#include <verso/scene/renderer.h>
#include <verso/verso.h>

#include "scene/gltf_document.h"

namespace verso::scene {
namespace {

using namespace std::string_literals;

constexpr ErrorCode limit = ErrorCode::limit_exceeded;

/// Its first vertices are damaged in a way that only decoding finds. So if it is refused for a limit, none was decoded.
Document undecodable() {
    Document document;
    document.compress_positions()["count"] = 280;
    return document;
}

TEST(Limits, SharedAccessorsAddUpBeforeAnyIsDecoded) {
    using Use = void (*)(Document&, int);
    const std::vector<std::pair<std::string, Use>> uses{
        {"SCALAR",
         [](Document& document, int large) {
             document.root["meshes"][0]["primitives"].push_back(
                 {{"attributes", {{"POSITION", 0}}}, {"indices", large}});
         }},
        {"VEC3", [](Document& document, int large) { document.primitive()["targets"].push_back({{"NORMAL", large}}); }},
        {"MAT4",
         [](Document& document, int large) {
             document.root["skins"].push_back({{"joints", {0}}, {"inverseBindMatrices", large}});
         }},
        {"VEC3", [](Document& document, int large) {
             json animation = json::parse(R"({"channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]})");
             animation["samplers"][0] = {{"input", 0}, {"output", large}};
             document.root["animations"].push_back(animation);
         }}};
    for (const auto& [type, use] : uses) {
        Document document = undecodable();
        const int large = document.add_zeros(20'000'000, type);
        use(document, large);
        EXPECT_TRUE(refused(document.parse(), "damaged")) << type;
        for (int copy = 0; copy < 60; ++copy) use(document, large);
        EXPECT_TRUE(refused(document.parse(), "limit of 4096 MiB", limit)) << type;
    }
}

TEST(Limits, InstancesAndWeightsAddUpBeforeAnyIsDecoded) {
    Document crowd = undecodable(), faces = undecodable();
    const int places = crowd.add_zeros(1'000'000, "VEC3");
    crowd.root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = places;
    crowd.root["nodes"] = std::vector(5, crowd.root["nodes"][0]);
    EXPECT_TRUE(refused(crowd.parse(), "limit of 4000000 instances", limit));

    faces.root["meshes"][0]["weights"] = std::vector(4001, 0);
    faces.root["nodes"] = std::vector(1000, faces.root["nodes"][0]);
    EXPECT_TRUE(refused(faces.parse(), "limit of 4000000 morph weights", limit));
}

TEST(Limits, DracoCountsAreCheckedBeforeTheLibraryBelievesThem) {
    const auto parse = [](const std::string& data) {
        Document document;
        document.set_draco("DRACO\2\2\1"s + data);
        return document.parse({.max_bytes = 64 << 20});
    };
    const std::string sequential = "\0\0\0"s, edgebreaker = "\1\0\0\0"s;
    const std::string many = "\xff\xff\xff\x7f", some = "\xff\xff\x3f";
    EXPECT_TRUE(refused(parse(sequential + many + "\3"), "limit of 64 MiB", limit));
    EXPECT_TRUE(refused(parse(sequential + "\1" + many), "limit of 64 MiB", limit));
    EXPECT_TRUE(refused(parse(edgebreaker + "\3" + many + "\0"s), "limit of 64 MiB", limit));
    EXPECT_TRUE(refused(parse(edgebreaker + "\3" + some + "\xff"), "limit of 64 MiB", limit)); // Attributes with seams.
    const std::string faces = "\xd5\xaa\1\xff\xff\3\1" + std::string(2 * 65535, 0); // 21,845, with their own points.
    EXPECT_TRUE(refused(parse(sequential + faces + "\1\1\0\x09\xff\0\0\0"s), "limit", limit)); // 255 floats a point.
    EXPECT_TRUE(refused(parse(sequential + "\1"), "damaged"));
}

TEST(Limits, JsonIsBounded) {
    EXPECT_TRUE(refused(parse_gltf(bytes_of(std::string(5000, '[') + std::string(5000, ']'))), "nests", limit));
    Document document;
    document.root["extensionsUsed"] = std::vector(1025, "A"s);
    EXPECT_TRUE(refused(document.parse(), "1024 names", limit));
    std::string text = R"({"asset": {"version": "2.0"}, "materials": [{})";
    for (int material = 0; material < 250'000; ++material) text += ",{}";
    EXPECT_TRUE(refused(parse_gltf(bytes_of(text + "]}")), "250000 materials", limit));
}

TEST(Limits, WorkThatNodesShareIsCountedForEach) {
    const auto copies = [](size_t count, Vertices vertices, size_t indices, const auto& change) {
        Model model;
        model.add_mesh(std::move(vertices), std::vector<uint32_t>(indices), {}, Shape::points);
        change(model.nodes[0]);
        model.nodes.resize(count, Node(model.nodes[0]));
        return validate(model);
    };
    const auto plain = [](Node&) {};
    const auto morphed = [](size_t count, size_t targets) {
        return Vertices{.positions = std::vector<glm::vec3>(count), .targets = std::vector<MorphTarget>(targets)};
    };
    EXPECT_TRUE(refused(copies(257, morphed(1, 0), 1, [](Node& node) { node.light.emplace(); }), "256 lights", limit));
    EXPECT_TRUE(refused(copies(5, morphed(1, 0), 1'000'000, [](Node& node) { node.instances.resize(1000); }),
                        "4000000000 triangles", limit));
    EXPECT_TRUE(refused(copies(1001, morphed(100'000, 1), 1, plain), "100000000 vertices", limit));
    EXPECT_TRUE(refused(copies(41, morphed(100'000, 1000), 1, plain), "4000000000 morph offsets", limit));
    EXPECT_TRUE(copies(40, morphed(100'000, 1000), 1, plain));
}

TEST(Limits, TexturesAddUpFromTheirHeadersForEachWayThatTheyAreRead) {
    const std::vector<std::byte> black(512 * 512 * 4);
    std::vector<std::byte> file = encode_image({{512, 512}, Format::rgba8, black}, FileType::png).value();
    std::fill(file.end() - 100, file.end(), std::byte{1});
    Model model;
    model.pictures.push_back({.name = "damaged", .file = file});
    Material material;
    material.map(Map::base_color) = material.map(Map::normal) = material.map(Map::occlusion) = TextureMap{};
    model.add_mesh({.positions = {{0, 0, 0}}}, {0, 0, 0}, material);

    Device device = open_device({.backend = Backend::fake}).value();
    const auto upload = [&](uint64_t bytes) {
        return Renderer::create(device, {.max_texture_bytes = bytes}).value().upload(model);
    };
    EXPECT_TRUE(refused(upload(1 << 20), "take 2 MiB, past the limit of 1 MiB", limit));
    EXPECT_TRUE(refused(upload(2 << 20), "damaged: the PNG"));
}

} // namespace
} // namespace verso::scene
