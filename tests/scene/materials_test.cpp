// glTF's later extensions to materials, and materials that are animated.
#include "scene/drawing.h"

#include <numbers>

namespace verso::scene {
namespace {

class Materials : public Drawing {
protected:
    /// One light, which a square that faces the eye mirrors from a little to one side.
    void light_from(const glm::dvec3& side) {
        view.lighting = {.lights = {{{Light::Type::directional}, {}, -side - glm::dvec3(0, 0, 1), false}},
                         .environment_intensity = 0};
    }
    glm::vec4 light_at_time(const Model& model, double seconds, uint32_t x = 4) {
        Scene scene = renderer->upload(model).value();
        scene.set_pose(pose_at(model, model.animations[0], seconds)).value();
        return light_at(renderer->render(scene, view).value().color, x, 4);
    }
};

void animate(Model& model, const Setting& setting, std::vector<float> values) {
    model.animations.resize(1);
    model.animations[0].channels.push_back({.times = {0, 1}, .values = std::move(values), .setting = setting});
}

TEST_P(Materials, AGlossinessMapScalesOneLessTheRoughness) {
    light_from({0.4, 0, 0});
    Material material{.metallic = 0, .roughness = 0.2f, .ior = 0};
    material.map(Map::specular_color) = material.map(Map::glossiness) = TextureMap{};
    Model model = square(material);
    model.pictures.push_back(row_of({255, 188, 0, 128}));
    EXPECT_TRUE(near(light_of(model), light_of(square({.base_color = {1, 0.503, 0, 1}, .roughness = 0.598f})), 0.01f));
}

TEST_P(Materials, AFilmCancelsTheColorOfWhichItIsAQuarterWave) {
    light_with(even_sky(1));
    // An index of sqrt(1.5) is the ideal coating for glass. Green is about 550 nm.
    Material material{
        .base_color = {0, 0, 0, 1}, .metallic = 0, .roughness = 0, .iridescence = 1, .iridescence_ior = 1.2247f};
    material.iridescence_thickness_max = 550.0f / 4 / 1.2247f;
    EXPECT_LT(light_of(square(material)).g, 0.004f);
    material.iridescence_thickness_max *= 2;
    const glm::vec4 half_wave = light_of(square(material));
    EXPECT_NEAR(half_wave.g, 0.04f, 0.005f);
    EXPECT_GT(half_wave.g, half_wave.b + 0.01f);

    material.map(Map::iridescence_thickness) = TextureMap{};
    material.iridescence_thickness_min = 0;
    Model model = square(material);
    model.pictures.push_back(row_of({255, 128, 255, 255}));
    EXPECT_LT(light_of(model).g, 0.004f);
}

TEST_P(Materials, AnisotropyStretchesAHighlightAlongItsGrain) {
    const auto stretch_of = [&](const Model& model) {
        light_from({0.5, 0.5, 0});
        const float rising = light_of(model).g;
        light_from({0.5, -0.5, 0});
        return rising / light_of(model).g;
    };
    Material material{.roughness = 0.3f, .anisotropy = 0.8f};
    EXPECT_NEAR(stretch_of(square(material)), 1, 0.02);
    material.anisotropy_rotation = std::numbers::pi_v<float> / 4;
    EXPECT_GT(stretch_of(square(material)), 20);

    material.map(Map::anisotropy) = TextureMap{};
    Model model = square(material);
    model.pictures.push_back(row_of({128, 255, 255, 255})); // A further quarter turn.
    EXPECT_LT(stretch_of(model), 0.05);
    model.vertices[0].normals.assign(4, {0, 0, 1});
    model.vertices[0].tangents.assign(4, {0, 1, 0, 1});
    EXPECT_GT(stretch_of(model), 20);
}

TEST_P(Materials, DispersionBendsBlueMoreThanRed) {
    light_with(even_sky(0));
    view.size = {64, 9};
    view.camera.lens = Orthographic{0.3};
    Model model = square({.metallic = 0, .roughness = 0, .specular = 0, .transmission = 1, .thickness = 0.5f},
                         {.rotation = {0, 0.38, 0, 0.92}, .scale = glm::dvec3(3)});
    add_square(model, unlit(glm::vec4(1)), {.translation = {-9, 0, -3}, .scale = glm::dvec3(9)});
    add_square(model, unlit({0, 0, 0, 1}), {.translation = {0, 0, -4}, .scale = glm::dvec3(9)});
    const auto widths = [&] {
        const Image image = render(model).color;
        glm::vec3 sums(0);
        for (uint32_t x = 0; x < 64; ++x) sums += glm::vec3(light_at(image, x, 4));
        return sums;
    };
    const glm::vec3 plain = widths();
    model.materials[0].dispersion = 10;
    const glm::vec3 spread = widths();
    EXPECT_EQ(plain.r, plain.b);
    EXPECT_NEAR(spread.g, plain.g, 0.01);
    EXPECT_GT(spread.b, spread.g + 1); // The glass turns rays to the left, where the white is.
    EXPECT_LT(spread.r, spread.g - 1);
}

TEST_P(Materials, AreAnimatedIntoLayersAndAlphaThatTheyLackAtRest) {
    Model model = square({.base_color = {0, 0, 0, 1}, .metallic = 0, .alpha_mode = AlphaMode::blend});
    model.materials[0].map(Map::emissive) = TextureMap{};
    model.pictures.push_back(row_of({255, 0, 255, 255}));
    Model halfway = model;
    animate(model, {0, &Material::base_color}, {0, 0, 0, 1, 0, 1, 0, 0});
    animate(model, {0, &Material::clearcoat}, {0, 1});
    animate(model, {0, &Material::emissive}, {0, 0, 0, 1, 1, 0});
    EXPECT_TRUE(near(light_of(model), light_of(halfway), 1e-3f));
    halfway.materials[0].base_color = {0, 0.5, 0, 0.5};
    halfway.materials[0].clearcoat = 0.5;
    halfway.materials[0].emissive = {0.5, 0.5, 0};
    EXPECT_TRUE(near(light_at_time(model, 0.5), light_of(halfway), 1e-3f));
}

TEST_P(Materials, HaveTheirMapsMovedAndTheirMasksDissolved) {
    Material material = unlit(glm::vec4(1), AlphaMode::mask);
    material.map(Map::base_color) = {0, {Filter::nearest, Filter::nearest}};
    Model model = square(material);
    std::vector<uint8_t> texels;
    for (int x = 0; x < 64; ++x) texels.insert(texels.end(), {uint8_t(x < 32 ? 255 : 0), 0, 255, 200});
    model.pictures.push_back(row_of(texels));
    animate(model, {0, Setting::Mapping{Map::base_color, &UvMapping::offset}}, {0, 0, 1, 0});
    animate(model, {0, &Material::alpha_cutoff}, {0.1f, 1});
    EXPECT_EQ(light_at_time(model, 0, 2), glm::vec4(1, 0, 1, 1));
    EXPECT_EQ(light_at_time(model, 0.5, 2), glm::vec4(0, 0, 1, 1));
    EXPECT_EQ(light_at_time(model, 0.9, 2), glm::vec4(0));
}

TEST_P(Materials, AndLightsHaveTheirOwnMomentInEachViewOfABatch) {
    Model model = square({.metallic = 0});
    model.nodes.push_back({.light = Light{Light::Type::directional}});
    animate(model, {0, &Material::base_color}, {1, 0, 0, 1, 0, 0, 1, 1});
    animate(model, {1, &Light::intensity}, {0, 3});
    view.lighting.environment_intensity = 0;
    std::vector<Pose> poses(21);
    for (size_t index = 0; index < poses.size(); ++index)
        poses[index] = pose_at(model, model.animations[0], double(index) / 20);
    Scene scene = renderer->upload(model).value();
    const Frame all = renderer->render_batch(scene, {std::vector(poses.size(), view), poses}).value();
    for (const uint32_t index : {0, 7, 20}) {
        scene.set_pose(poses[index]).value();
        EXPECT_TRUE(all.view(index).color.bytes == renderer->render(scene, view).value().color.bytes) << index;
    }
    EXPECT_EQ(light_at(all.view(0).color, 4, 4), glm::vec4(0, 0, 0, 1));
    EXPECT_TRUE(near(light_at(all.view(20).color, 4, 4), {0, 0, 0.93, 1}, 0.03f));
}

INSTANTIATE_TEST_SUITE_P(, Materials, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
