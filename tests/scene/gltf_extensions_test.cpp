// Reading glTF's later materials, its variants and its animation pointers.
#include <verso/scene/camera.h>

#include "scene/gltf_document.h"

namespace verso::scene {
namespace {

void point_at(Document& document, const std::string& pointer, const std::vector<float>& values, const char* type) {
    const json sampler{{"input", document.add<float>({0, 2}, "SCALAR")}, {"output", document.add(values, type)}};
    json& animation = document.root["animations"][0];
    json& channel = animation["channels"].emplace_back();
    channel = {{"sampler", animation["samplers"].size()}, {"target", {{"path", "pointer"}}}};
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] = pointer;
    animation["samplers"].push_back(sampler);
}

TEST(GltfExtensions, SpecularGlossinessComesBeforeItsFallback) {
    Document document = rich_document();
    document.root["extensionsRequired"] = {"KHR_materials_pbrSpecularGlossiness"};
    document.root["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] = json::parse(R"({
        "diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0, 0.25, 0], "glossinessFactor": 0.75,
        "specularGlossinessTexture": {"index": 0}})");
    const Material material = document.parse().value().materials[0];
    EXPECT_EQ(material.base_color, glm::vec4(0.5, 0, 0, 1));
    EXPECT_EQ(material.specular_color, glm::vec3(0, 0.25, 0));
    EXPECT_EQ(glm::vec4(material.metallic, material.roughness, material.ior, material.specular),
              glm::vec4(0, 0.25, 0, 1));
    EXPECT_TRUE(material.map(Map::glossiness) && material.map(Map::specular_color) && !material.map(Map::base_color));
}

TEST(GltfExtensions, FilmGrainAndDispersionAreReadAndAnEighthTextureIsNamed) {
    Document document = rich_document();
    json& extensions = document.root["materials"][0]["extensions"];
    extensions.update(json::parse(R"({
        "KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceThicknessMinimum": 7},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.25, "anisotropyRotation": -1},
        "KHR_materials_dispersion": {"dispersion": 2}, "KHR_materials_clearcoat": {"clearcoatFactor": 1}})"));
    const std::vector<std::pair<std::string, std::string>> textures{
        {"clearcoat", "clearcoat"},  {"clearcoat", "clearcoatRoughness"}, {"clearcoat", "clearcoatNormal"},
        {"volume", "thickness"},     {"iridescence", "iridescence"},      {"iridescence", "iridescenceThickness"},
        {"anisotropy", "anisotropy"}};
    for (const auto& [extension, name] : textures)
        extensions["KHR_materials_" + extension][name + "Texture"]["index"] = 0;
    const Model model = document.parse().value();
    const Material& material = model.materials[0];
    EXPECT_EQ(glm::vec4(material.iridescence, material.iridescence_ior, material.iridescence_thickness_min,
                        material.iridescence_thickness_max),
              glm::vec4(0.5, 1.3f, 7, 400));
    EXPECT_EQ(glm::vec3(material.anisotropy, material.anisotropy_rotation, material.dispersion),
              glm::vec3(0.25, -1, 2));
    EXPECT_FALSE(warns(model, "is left out")) << "they are all one texture";

    int turn = 0;
    for (const auto& [extension, name] : textures)
        extensions["KHR_materials_" + extension][name + "Texture"]["extensions"]["KHR_texture_transform"]["rotation"] =
            ++turn;
    EXPECT_TRUE(warns(document.parse().value(), "anisotropyTexture is left out"));
}

TEST(GltfExtensions, AVariantIsChosenByNameOrIndex) {
    Document document;
    document.root["materials"] = json::parse("[{}, {}, {}]");
    document.root["extensions"]["KHR_materials_variants"]["variants"] =
        json::parse(R"([{"name": "Oak"}, {"name": "Ash"}, {"name": "Elm"}])");
    document.primitive()["material"] = 0;
    document.primitive()["extensions"]["KHR_materials_variants"]["mappings"] =
        json::parse(R"([{"material": 2, "variants": [0]}, {"material": 1, "variants": [1]}])");
    for (const auto& [variant, material] : {std::pair("", 0u), {"Oak", 2u}, {"1", 1u}, {"Elm", 0u}})
        EXPECT_EQ(document.parse({.variant = variant}).value().meshes[0].primitives[0].material, material) << variant;
    EXPECT_EQ(document.parse().value().variants, (std::vector<std::string>{"Oak", "Ash", "Elm"}));
    EXPECT_TRUE(refused(document.parse({.variant = "Yew"}), "\"Ash\"", ErrorCode::invalid_argument));
    EXPECT_TRUE(refused(parse_model(bytes_of(std::string("v 0 0 0")), {.variant = "Oak"}), "variant",
                        ErrorCode::invalid_argument));
}

TEST(GltfExtensions, PointersAnimateNodesMaterialsLightsAndCameras) {
    Document document = rich_document();
    point_at(document, "/nodes/2/scale", {1, 1, 1, 3, 3, 3}, "VEC3");
    point_at(document, "/nodes/0/weights/0", {0, 0.5}, "SCALAR");
    point_at(document, "/materials/0/emissiveFactor", {0, 0, 0, 0, 0, 1}, "VEC3");
    point_at(document, "/materials/0/extensions/KHR_materials_ior/ior", {1, 2}, "SCALAR");
    point_at(document, "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/scale",
             {0, 0, 4, 6}, "VEC2");
    point_at(document, "/extensions/KHR_lights_punctual/lights/0/color", {0, 0, 0, 1, 0, 0}, "VEC3");
    point_at(document, "/cameras/0/perspective/yfov", {0.5, 1.5}, "SCALAR");
    for (const char* stray :
         {"/materials/1/alphaCutoff", "/materials/0/extras/a", "/nodes/0x/scale", "", "/nodes/0/weights/99999999"})
        point_at(document, stray, {0, 1}, "SCALAR");

    const Model model = document.parse().value();
    EXPECT_TRUE(warns(model, "\"/materials/0/extras/a\", which names nothing"));
    ASSERT_EQ(model.animations[0].channels.size(), 8u);
    const Pose pose = pose_at(model, model.animations[0], 1);
    const Material& material = pose.materials.at(0);
    EXPECT_EQ(pose.world[2][2].z, 2);
    EXPECT_EQ(pose.weights[0], std::vector{0.25f});
    EXPECT_EQ(material.emissive * material.emissive_strength, glm::vec3(0, 0, 2));
    EXPECT_EQ(material.ior, 1.5f);
    EXPECT_EQ(material.map(Map::base_color)->uv, (UvMapping{1, {0.5, 0}, {2, 3}, 1}));
    EXPECT_EQ(pose.lights.at(2).color, glm::vec3(0.5, 0, 0));
    EXPECT_NEAR(
        std::get<Perspective>(find_camera(model, pose_at(model, model.animations[0], 2), "0").value().lens).fov_degrees,
        85.944, 1e-3);

    point_at(document, "/materials/0/pbrMetallicRoughness/baseColorFactor", {0, 1}, "SCALAR");
    EXPECT_TRUE(refused(find_animation(document.parse().value(), "0"), "2 numbers for 2 keys"));
}

TEST(GltfExtensions, PointersAnimateEachSideOfAnOrthographicView) {
    for (const auto& [side, height, aspect] : {std::tuple("xmag", 4.0, 3.0), {"ymag", 12.0, 0.5}}) {
        Document document = rich_document();
        document.root["cameras"][0] =
            json::parse(R"({"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2}})");
        point_at(document, std::string("/cameras/0/orthographic/") + side, {1, 6}, "SCALAR");
        const Model model = document.parse().value();
        const auto lens =
            std::get<Orthographic>(find_camera(model, pose_at(model, model.animations[0], 2), "0").value().lens);
        EXPECT_EQ(std::pair(lens.height, lens.least_aspect), std::pair(height, aspect)) << side;
    }
}

} // namespace
} // namespace verso::scene
