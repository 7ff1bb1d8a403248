// Files as exporters really write them. A flaw with one reading, or in a part that is not drawn, costs a warning.
#include <verso/scene/camera.h>

#include "scene/gltf_document.h"

#include <glm/geometric.hpp>

#include <cmath>

namespace verso::scene {
namespace {

using Indices = std::vector<uint32_t>;

const std::vector<glm::vec3> triangle{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

/// Loads a document that must warn in these words.
Model mended(const Document& document, const std::string& words) {
    Model model = document.parse().value();
    EXPECT_TRUE(warns(model, words));
    return model;
}

Document changed(Document document, const std::string& place, const json& value) {
    document.root[json::json_pointer(place)] = value;
    return document;
}

template <class T>
Document with_attribute(const char* name, const std::vector<T>& values, const char* type) {
    Document document;
    document.primitive()["attributes"][name] = document.add(values, type);
    return document;
}

template <class T>
Document with_indices(const std::vector<T>& values, const char* type = "SCALAR") {
    Document document;
    document.primitive()["indices"] = document.add(values, type);
    return document;
}

const Indices& indices_of(const Model& model) { return model.meshes.at(0).primitives.at(0).indices; }

Model with_node(const std::string& members) {
    return parse_gltf(bytes_of(R"({"asset": {"version": "2.0"}, "nodes": [{)" + members + "}]}")).value();
}

TEST(GltfText, NumbersMayBeSpelledAsProgramsPrintThem) {
    const std::vector<std::pair<std::string, double>> spellings{{"100000000000000000000", 1e20},
                                                                {"-18446744073709551616", -0x1p64},
                                                                {"+2", 2},
                                                                {".5", 0.5},
                                                                {"3.", 3},
                                                                {"007", 7},
                                                                {"1e-999", 0},
                                                                {"\"2.5\"", 2.5}};
    for (const auto& [text, value] : spellings)
        EXPECT_EQ(with_node("\"scale\": [" + text + ", 1, 1]").nodes[0].transform.scale.x, value) << text;
    for (const std::string text : {"NaN", "-nan(ind)", "-1.#IND00", "null", "Infinity", "-inf", "1.#INF", "1e999"}) {
        const Model model = with_node("\"scale\": [" + text + ", 2, 3]");
        EXPECT_EQ(model.nodes[0].transform.scale, glm::dvec3(1, 2, 3)) << text;
        EXPECT_TRUE(warns(model, "nodes[0].scale[0] is not a finite number")) << text;
    }
}

TEST(GltfText, StringsKeepWhatTheirAuthorTyped) {
    const std::vector<std::pair<std::string, std::string>> names{{"fa\xe7"
                                                                  "ade",
                                                                  "fa\u00e7ade"},
                                                                 {"a\tb", "a\tb"},
                                                                 {R"(C:\users\x)", R"(C:\users\x)"},
                                                                 {R"(\ud83d\ude00\ud83d)", "\U0001f600\ufffd"},
                                                                 {R"(NaN, // \" ,] \q)", R"(NaN, // " ,] \q)"}};
    for (const auto& [text, name] : names) {
        const Model model = with_node("\n\"name\": \"" + text + "\"");
        EXPECT_EQ(model.nodes[0].name, name);
        EXPECT_TRUE(warns(model, "line 2 has")) << text;
    }
    EXPECT_EQ(with_node("/* a\n */ \"scale\": [1, 2, 3, ], // b\n").nodes[0].transform.scale, glm::dvec3(1, 2, 3));
}

TEST(GltfText, OtherFormatsAreRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> kinds{
        {"# A cube\nv 0 0 0\n", "an OBJ file"},
        {"solid cube", "an STL file"},
        {"PK\3\4", "a ZIP archive"},
        {"version https://git-lfs.github.com/spec/v1", "Git LFS"},
        {"<!DOCTYPE html>", "a web page"},
        {"{\"a\": 1}", "JSON, but not glTF"},
        {"\1\2", "not glTF, GLB"},
        {"", "empty"}};
    for (const auto& [text, words] : kinds) EXPECT_TRUE(refused(parse_gltf(bytes_of(text)), words));
}

TEST(GltfFlaws, SlipsInLengthsAndTypesLeaveTheTriangle) {
    const std::vector<std::tuple<std::string, json, std::string>> slips{
        {"/buffers/0/byteLength", 40, "should have 40 bytes"},
        {"/buffers/0/uri", "packed.bin", "binary chunk is read"},
        {"/bufferViews/0/byteLength", 48, "runs past the end"},
        {"/bufferViews/0/byteLength", 9, "is too short for accessors[0]"},
        {"/bufferViews/0/byteStride", 4, "byteStride is 4"},
        {"/bufferViews/0/byteStride", 32, "byteStride is 32"},
        {"/accessors/0/count", "3", "is text"},
        {"/accessors/0/type", "vec3", "taken as VEC3"},
        {"/accessors/0/normalized", 0, "taken as false"},
        {"/meshes/0/primitives/0/indices", -1, "taken as none"},
        {"/meshes/0/primitives/0/material", 0, "has no materials"},
        {"/nodes/0/skin", 0, "a skin is left out"},
        {"/nodes/0/camera", 0, "a camera is left out"},
        {"/nodes/0/rotation", {0, 0, 0, 0}, "length of 0"},
        {"/nodes/0/rotation", {0, 0, 0, 3}, "length of 3"},
        {"/nodes/0/matrix", {1, 0, 0, 7, 0, 1, 0, 8, 0, 0, 1, 9, 0, 0, 0, 0}, "last row"},
        {"/scene", 1, "the only one is shown"},
        {"/asset", nullptr, "version is missing"}};
    for (const auto& [place, value, words] : slips) {
        const Model model = mended(changed({}, place, value), words);
        EXPECT_EQ(model.vertices.at(0).positions, triangle) << place;
        EXPECT_EQ(bounds_of(model, rest_pose(model)).max, glm::dvec3(1, 1, 0)) << place;
    }
    const std::vector<std::pair<std::string, json>> harmless{
        {"/nodes/0/mesh", 0.0},      {"/nodes/0/name", 7},         {"/nodes/0/extensions", json::array()},
        {"/asset/version", 2},       {"/accessors/0/min", {9, 9}}, {"/accessors/0/normalized", true},
        {"/buffers/0/byteLength", 4}};
    for (const auto& [place, value] : harmless)
        EXPECT_EQ(changed({}, place, value).parse().value().vertices.at(0).positions, triangle) << place;
}

TEST(GltfFlaws, AnAccessorNeverRunsOnIntoAnotherView) {
    Document document = with_indices<uint32_t>({0, 1, 2});
    EXPECT_TRUE(refused(changed(document, "/accessors/0/count", 4).parse(), "accessors[0] takes 48 bytes"));
}

TEST(GltfFlaws, AGlbMayMiscountItsLengthAndItsPadding) {
    const Document document;
    const auto word = [](uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
    std::string text = document.root.dump();
    text.resize(text.size() / 4 * 4 + 5, ' ');
    for (const uint32_t length : {0, 9999}) {
        for (const char* padding : {"", "   "}) {
            std::string file = "glTF" + word(2) + word(length) + word(text.size()) + "JSON";
            file.append(text).append(padding).append(word(40)).append("BIN\0", 4).append(document.binary);
            EXPECT_EQ(parse_gltf(bytes_of(file)).value().vertices.at(0).positions, triangle);
        }
    }
}

TEST(GltfFlaws, DataUrisTakeEitherAlphabetOrNone) {
    for (const char* uri : {"DATA:image/png;BASE64,-_8=YQ==", "data:,%FB%FFa", "data:;base64,+/\n9h"}) {
        const Model model = changed(rich_document(), "/images/0/uri", uri).parse().value();
        EXPECT_TRUE(std::ranges::equal(model.pictures.at(0).file, bytes_of(std::string("\xfb\xff"
                                                                                       "a"))))
            << uri;
    }
}

TEST(GltfAttributes, SpareComponentsAreDroppedAndMissingOnesFilled) {
    const auto vertices = [](const char* name, const std::vector<float>& values, const char* type) {
        return mended(with_attribute(name, values, type), "components to an element").vertices.at(0);
    };
    EXPECT_EQ(vertices("POSITION", {0, 0, 1, 0, 0, 1}, "VEC2").positions, triangle);
    EXPECT_EQ(vertices("POSITION", {0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1}, "VEC4").positions, triangle);
    EXPECT_EQ(vertices("TEXCOORD_0", {0, 0, 9, 1, 0, 9, 2, 3, 9}, "VEC3").uvs[0].at(2), glm::vec2(2, 3));
    EXPECT_EQ(vertices("TANGENT", {1, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3").tangents.at(2), glm::vec4(0, 1, 0, 1));
}

TEST(GltfAttributes, FractionsAreNormalizedWhateverTheirType) {
    const auto color = [](const Document& document, const char* words) {
        return mended(document, words).vertices.at(0).colors.at(0);
    };
    const glm::vec4 expected(1, 0.2f, 0, 1);
    EXPECT_EQ(color(with_attribute<uint8_t>("COLOR_0", {255, 51, 0, 0, 0, 0, 0, 0, 0}, "VEC3"), "normalized"),
              expected);
    EXPECT_EQ(color(with_attribute<uint16_t>("COLOR_0", {65535, 13107, 0, 0, 0, 0, 0, 0, 0}, "VEC3"), "normalized"),
              expected);
    EXPECT_EQ(color(with_attribute<float>("COLOR_0", {255, 51, 0, 0, 0, 0, 0, 0, 0}, "VEC3"), "by 255"), expected);
    EXPECT_EQ(color(with_attribute<float>("COLOR_0", {NAN, 0.2, -1, 0, 0, 0, 0, 0, 0}, "VEC3"), "clamped"), expected);

    Document uvs = with_attribute<uint8_t>("TEXCOORD_0", {0, 0, 255, 0, 0, 51}, "VEC2");
    EXPECT_EQ(mended(uvs, "normalized").vertices[0].uvs[0].at(2), glm::vec2(0, 0.2f));
    uvs.root["extensionsUsed"] = {"KHR_mesh_quantization"};
    EXPECT_EQ(uvs.parse().value().vertices[0].uvs[0].at(2), glm::vec2(0, 51));
}

TEST(GltfAttributes, TangentsThatWereNeverFilledInAreMended) {
    std::vector<float> tangents(12);
    EXPECT_TRUE(mended(with_attribute("TANGENT", tangents, "VEC4"), "all zeros").vertices[0].tangents.empty());
    tangents[0] = 1;
    EXPECT_EQ(with_attribute("TANGENT", tangents, "VEC4").parse().value().vertices[0].tangents.at(0),
              glm::vec4(1, 0, 0, 1));
}

TEST(GltfAttributes, AnyTypeOfNumberServes) {
    EXPECT_EQ(
        with_attribute<double>("POSITION", {0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3").parse().value().vertices[0].positions,
        triangle);
    for (const Document& document : {with_indices<int32_t>({2, 1, 0}), with_indices<int16_t>({2, 1, 0}),
                                     with_indices<float>({2, 1, 0}), with_indices<uint32_t>({2, 1, 0}, "VEC3")})
        EXPECT_EQ(indices_of(document.parse().value()), (Indices{2, 1, 0}));
}

TEST(GltfAttributes, CountsMayDifferWhereNothingDrawnIsLost) {
    EXPECT_EQ(mended(with_attribute("COLOR_0", std::vector<float>(12), "VEC3"), "the rest are ignored")
                  .vertices[0]
                  .colors.size(),
              3);
    EXPECT_TRUE(
        mended(with_attribute("NORMAL", std::vector<float>(6), "VEC3"), "only 2 elements").vertices[0].normals.empty());
    mended(with_attribute("TEXCOORD_0", std::vector<float>(2), "VEC2"), "only 1 elements");
    mended(changed({}, "/meshes/0/primitives/0/attributes/TEXCOORD_1", 99), "TEXCOORD_1 is 99");

    Document colors = with_attribute("COLOR_0", std::vector<float>(6), "VEC3");
    EXPECT_TRUE(refused(colors.parse(), "accessors[1] has only 2 elements"));
    colors.primitive().update({{"indices", colors.add<uint8_t>({0, 1}, "SCALAR")}, {"mode", 1}});
    mended(colors, "where nothing is drawn");
}

TEST(GltfShapes, StrayOnesAreLeftOut) {
    EXPECT_EQ(indices_of(mended(with_indices<uint16_t>({0, 1, 9, 2, 1, 0}), "1 of its 2 shapes")), (Indices{2, 1, 0}));
    EXPECT_EQ(indices_of(mended(with_indices<uint16_t>({2, 1, 0, 1}), "ends within a shape")), (Indices{2, 1, 0}));
    EXPECT_TRUE(refused(with_indices<uint16_t>({0, 1, 9}).parse(), "meshes[0].primitives[0] has indices up to 9"));
    EXPECT_TRUE(refused(with_indices<uint16_t>({1, 2, 3, 1, 2, 2}).parse(), "counts from 0"));

    for (const float nowhere : {NAN, INFINITY}) {
        Document document = with_attribute<float>("POSITION", {0, 0, 0, 1, 0, 0, 0, 1, 0, 5, nowhere, 5}, "VEC3");
        document.primitive()["indices"] = document.add<uint8_t>({0, 1, 3, 0, 1, 2}, "SCALAR");
        EXPECT_EQ(indices_of(mended(document, "infinite or not a number")), (Indices{0, 1, 2}));
        EXPECT_TRUE(refused(changed(document, "/accessors/2/count", 3).parse(), "every shape of meshes[0]"));
    }
}

TEST(GltfShapes, StripsAndLoopsRestart) {
    const Document document = with_indices<uint16_t>({0, 1, 2, 65535, 2, 1, 0});
    const auto as = [&](int mode) {
        return indices_of(changed(document, "/meshes/0/primitives/0/mode", mode).parse().value());
    };
    EXPECT_EQ(as(5), (Indices{0, 1, 2, 2, 1, 0}));
    EXPECT_EQ(as(2), (Indices{0, 1, 1, 2, 2, 0, 2, 1, 1, 0, 0, 2}));
}

TEST(GltfMaterials, FactorsAreBroughtIntoRange) {
    const auto material = [](const std::string& place, const json& value) {
        return changed(rich_document(), "/materials/0/" + place, value).parse().value().materials.at(0);
    };
    EXPECT_EQ(material("pbrMetallicRoughness/baseColorFactor", {255, 51, 0, 255}).base_color, glm::vec4(1, 0.2f, 0, 1));
    EXPECT_EQ(material("pbrMetallicRoughness/baseColorFactor", {2, -1, 0.5}).base_color, glm::vec4(1, 0, 0.5, 1));
    EXPECT_EQ(material("pbrMetallicRoughness/roughnessFactor", 40).roughness, 1);
    EXPECT_EQ(material("emissiveFactor", {5, 0, 0, 1}).emissive, glm::vec3(20, 0, 0));
    EXPECT_EQ(material("alphaMode", "blend").alpha_mode, AlphaMode::blend);
    EXPECT_TRUE(material("doubleSided", "True").double_sided);
    const Model model =
        mended(changed(rich_document(), "/samplers/0", {{"wrapS", 0}, {"minFilter", -1}}), "wrapS is 0");
    EXPECT_EQ(model.materials[0].map(Map::base_color)->sampling, Sampling{});
}

TEST(GltfMaterials, AnySetOfCoordinatesIsRead) {
    Document document = with_attribute<float>("TEXCOORD_3", {0, 0, 0, 0, 3, 3}, "VEC2");
    document.primitive()["attributes"]["TEXCOORD_0"] = document.add<float>({0, 0, 0, 0, 7, 7}, "VEC2");
    document.primitive()["material"] = 0;
    document.root["images"][0]["uri"] = blue_webp;
    document.root["textures"][0]["source"] = 0;
    document.root["materials"][0]["normalTexture"]["index"] = 0;
    for (const auto& [set, u] : {std::pair{3, 3.0f}, {1, 7.0f}}) { // One that is missing is the first.
        document.root["materials"][0]["occlusionTexture"] = {{"index", 0}, {"texCoord", set}};
        const Model model = document.parse().value();
        EXPECT_EQ(model.vertices[0].uvs.at(model.materials[0].map(Map::occlusion)->uv.set).at(2).x, u);
        EXPECT_EQ(model.vertices[0].uvs.at(model.materials[0].map(Map::normal)->uv.set).at(2).x, 7);
    }
}

TEST(GltfMaterials, AMissingTextureMattersOnlyIfItWouldShow) {
    Document document;
    document.root.merge_patch(json::parse(R"({"images": [{"uri": "gone.png"}], "textures": [{"source": 0}],
        "materials": [{"emissiveTexture": {"index": 0}}, {"normalTexture": {"index": 0}},
                      {"normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}}}]})"));
    for (const int material : {0, 2})
        mended(changed(document, "/meshes/0/primitives/0/material", material),
               "materials[1] is left out: images[0].uri");
    EXPECT_TRUE(refused(changed(document, "/meshes/0/primitives/0/material", 1).parse(), "images[0].uri"));
}

TEST(GltfFlaws, NothingOutsideTheSceneCostsThePicture) {
    for (const char* patch :
         {R"({"scenes": [{"nodes": [0]}, {"nodes": [1, 99]}], "nodes": [{"mesh": 0}, {"mesh": 9}]})",
          R"({"nodes": [{"mesh": 0}, {"children": [2]}, {"children": [1, 77]}, {"matrix": [1]}, 5]})",
          R"({"nodes": [{"children": [2]}, {"children": [2], "scale": [9, 9, 9]}, {"mesh": 0}]})",
          R"({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]},
                            {"primitives": [{"attributes": {"POSITION": 9}}]}, {"primitives": 3},
                            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 0, "material": 4, "mode": 9}]}]})",
          R"({"materials": [{"alphaMode": 3}, {"normalTexture": {"index": 5}}]})",
          R"({"skins": [{"joints": [9]}, {"joints": [0], "inverseBindMatrices": 0}]})",
          R"({"extensions": {"KHR_lights_punctual": {"lights": 3}}})",
          R"({"cameras": 1, "skins": "", "animations": true, "materials": 2, "extensionsUsed": [4]})"}) {
        Document document;
        document.root.merge_patch(json::parse(patch));
        const Model model = mended(document, "is left out");
        EXPECT_EQ(bounds_of(model, rest_pose(model)).max, glm::dvec3(1, 1, 0)) << patch;
    }
}

TEST(GltfFlaws, ANodeOutsideTheSceneIsNeededIfItPlacesOneInIt) {
    Document document;
    document.root["nodes"][1] = {{"children", {0}}, {"scale", {2}}};
    EXPECT_TRUE(refused(document.parse(), "nodes[1].scale has 1 numbers"));
}

TEST(GltfFlaws, AFlawedCameraOrAnimationIsRefusedOnlyWhenChosen) {
    Document document = changed(rich_document(), "/cameras/0/perspective/yfov", 0);
    document.root["animations"][0]["samplers"][0]["output"] = 0;
    const Model model = mended(document, "cameras[0] is left out");
    EXPECT_TRUE(refused(find_camera(model, rest_pose(model), "0"), "cameras[0].perspective.yfov is 0"));
    EXPECT_TRUE(refused(find_animation(model, "0"), "animations[0].samplers[0] has 9 numbers for 2 keys"));
}

TEST(GltfCameras, KeepTheirAspectAndTakeDegrees) {
    const auto camera = [](const char* text) {
        return changed(rich_document(), "/cameras/0", json::parse(text)).parse().value().cameras.at(0);
    };
    const ModelCamera wide = camera(R"({"perspective": {"yfov": 50, "aspectRatio": 2, "znear": 1, "zfar": -1}})");
    EXPECT_EQ(glm::dvec4(wide.fov_degrees, wide.aspect, wide.near, wide.far), glm::dvec4(50, 2, 1, 0));
    EXPECT_EQ(camera(R"({"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2}})").aspect, 1.5);
}

TEST(GltfAnimations, KeysAreTidiedAndMatricesSplit) {
    Document document;
    document.root["nodes"][0]["matrix"] = {0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1};
    document.root["animations"][0] = json::parse(R"({"channels": [
        {"sampler": 0, "target": {"node": 0, "path": "rotation"}}, {"sampler": 0, "target": {"node": 9}}]})");
    document.root["animations"][0]["samplers"][0] = {
        {"input", document.add<float>({4, 1, 0}, "SCALAR")},
        {"output", document.add<float>({0, 0, 5, 0, NAN, 0, 0, 0, 0, 0, 0, 0}, "VEC4")}};
    const Model model = mended(document, "channels[1] is left out");
    const auto x_axis_end = [](const Pose& pose) { return glm::dvec3(pose.world[0] * glm::dvec4(1, 0, 0, 1)); };
    EXPECT_LT(glm::distance(x_axis_end(rest_pose(model)), {5, 2, 0}), 1e-9);
    const Pose eighth_turn = pose_at(model, model.animations.at(0), 1);
    EXPECT_LT(glm::distance(x_axis_end(eighth_turn), {5 + std::sqrt(2), std::sqrt(2), 0}), 1e-6);
}

TEST(GltfSkins, AJointWithNoSoundMatrixIsBoundWhereItRests) {
    const std::vector<float> sound{1, 0, 0, 7, 0, 1, 0, 7, 0, 0, 1, 7, -3, 0, 0, 7};
    for (const std::vector<float>& second : {std::vector<float>(16), std::vector<float>(16, NAN), {}}) {
        Document document = with_attribute<float>("JOINTS_0", {0, 9, 1, 0, 1, 0}, "VEC2");
        document.primitive()["attributes"]["WEIGHTS_0"] = document.add<uint8_t>({250, 5, 255, 0, 255, 0}, "VEC2");
        std::vector<float> matrices = sound;
        matrices.insert(matrices.end(), second.begin(), second.end());
        document.root["nodes"] =
            json::parse(R"([{"mesh": 0, "skin": 0}, {"translation": [3, 0, 0]}, {"translation": [0, 8, 0]}])");
        document.root["skins"][0] = {{"joints", {1, 2}}, {"inverseBindMatrices", document.add(matrices, "MAT4")}};
        const Model model = mended(document, "bound where they rest");
        const Bounds bounds = bounds_of(model, rest_pose(model));
        EXPECT_EQ(bounds.min, glm::dvec3(0));
        EXPECT_EQ(bounds.max, glm::dvec3(1, 1, 0));
    }
}

TEST(GltfMorphs, ColorsAndCoordinatesAreRead) {
    Document document;
    document.primitive()["targets"][0] = {{"COLOR_0", document.add<float>({0, 0, 0, 0, 0, 0, -1, 1, 0}, "VEC3")},
                                          {"TEXCOORD_1", document.add<float>({0, 0, 0, 0, 2, 3}, "VEC2")}};
    const MorphTarget target = document.parse().value().vertices[0].targets.at(0);
    EXPECT_EQ(target.colors.at(2), glm::vec4(-1, 1, 0, 0));
    EXPECT_EQ(target.uvs[1].at(2), glm::vec2(2, 3));
}

TEST(GltfFlaws, AMistakeInEveryNodeGivesAFewLines) {
    const Model model = changed({}, "/nodes", std::vector(1000, json{{"camera", -1}})).parse().value();
    EXPECT_EQ(model.warnings.size(), 9);
}

} // namespace
} // namespace verso::scene
