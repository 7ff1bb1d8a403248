#include <verso/kit/compare.h>
#include <verso/pixels/convert.h>
#include <verso/scene/renderer.h>

#include "kit/on_each_backend.h"

#include <glm/geometric.hpp>

#include <cmath>
#include <cstring>
#include <numbers>
#include <set>

namespace verso::scene {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

template <class T>
T at(const Image& image, uint32_t x, uint32_t y) {
    T value;
    std::memcpy(&value, &image.bytes.at((y * image.size.width + x) * sizeof(T)), sizeof(T));
    return value;
}

glm::vec4 light_at(const Image& image, uint32_t x, uint32_t y) {
    const auto halves = at<std::array<uint16_t, 4>>(image, x, y);
    return {float_from_half(halves[0]), float_from_half(halves[1]), float_from_half(halves[2]),
            float_from_half(halves[3])};
}

glm::vec4 bytes_at(const Image& image, uint32_t x, uint32_t y) { return at<glm::vec<4, uint8_t>>(image, x, y); }

testing::AssertionResult near(const glm::vec4& got, const glm::vec4& wanted, float tolerance) {
    if (glm::distance(got, wanted) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << got.x << ", " << got.y << ", " << got.z << ", " << got.w;
}

/// Adds a square from -1 to 1 that faces +Z, with (0, 0) of its texture at the top left.
uint32_t add_square(Model& model, const Material& material, const Transform& transform = {}) {
    const uint32_t node =
        model.add_mesh({.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
                        .uvs = {{{{0, 1}, {1, 1}, {1, 0}, {0, 0}}, {{1, 1}, {0, 1}, {0, 0}, {1, 0}}}}},
                       {0, 1, 2, 0, 2, 3}, material);
    model.nodes[node].transform = transform;
    return node;
}

Model square(const Material& material, const Transform& transform = {}) {
    Model model;
    add_square(model, material, transform);
    return model;
}

/// One row of texels.
Picture row_of(const std::vector<uint8_t>& rgba) {
    const Bytes bytes = bytes_of(rgba);
    return {.pixels = {{uint32_t(rgba.size() / 4), 1}, Format::rgba8, {bytes.begin(), bytes.end()}}};
}

Material unlit(const glm::vec4& color, AlphaMode mode = AlphaMode::opaque) {
    return {.base_color = color, .alpha_mode = mode, .unlit = true};
}

/// A sky whose faces each have one color.
EnvironmentMaps sky_of(const std::array<glm::vec4, 6>& colors) {
    std::vector<ImageView> faces;
    faces.reserve(colors.size());
    for (const glm::vec4& color : colors) faces.push_back({{1, 1}, Format::rgba32f, bytes_of(color)});
    return prefilter_cube(faces, {.size = 16}).value();
}

EnvironmentMaps even_sky(float level) {
    const glm::vec4 color(level);
    return sky_of({color, color, color, color, color, color});
}

class Drawing : public OnEachBackend {
protected:
    void SetUp() override {
        OnEachBackend::SetUp();
        if (!IsSkipped()) renderer = Renderer::create(device()).value();
    }
    void TearDown() override { renderer.reset(); }

    Frame render(const Model& model) { return renderer->render(renderer->upload(model).value(), view).value(); }
    /// The linear light in the middle of the view.
    glm::vec4 light_of(const Model& model) { return light_at(render(model).color, 4, 4); }

    std::optional<Renderer> renderer;
    View view{.camera = look_at({0, 0, 5}, {0, 0, 0}, Orthographic{2}), .size = {9, 9}, .linear = true};
};

TEST_P(Drawing, EdgesKeepTheirColorAndGetTheirCoverage) {
    view.linear = false;
    view.tonemap = Tonemap::none;
    const Model model = square(unlit({0.2158605, 0, 1, 1}), {.translation = {-1, 0, 0}});
    Image color = render(model).color;
    EXPECT_TRUE(near(bytes_at(color, 0, 4), {128, 0, 255, 255}, 0));
    EXPECT_TRUE(near(bytes_at(color, 4, 4), {128, 0, 255, 128}, 1));
    EXPECT_TRUE(near(bytes_at(color, 8, 4), {0, 0, 0, 0}, 0));

    view.background = Background::color;
    view.background_color = glm::vec3(10, 255, 0) / 255.0f;
    EXPECT_TRUE(near(bytes_at(render(model).color, 4, 4), {93, 188, 188, 255}, 2));
    view.tonemap = Tonemap::aces;
    view.exposure = 3;
    EXPECT_TRUE(near(bytes_at(render(model).color, 8, 4), {10, 255, 0, 255}, 0));
}

TEST_P(Drawing, ToneMapsFollowTheirFormulas) {
    view.linear = false;
    view.exposure = 1;
    const Model model = square(unlit({1, 0.25, 0.1, 1}));
    EXPECT_TRUE(near(bytes_at(render(model).color, 4, 4), {250, 154, 122, 255}, 1.5));
    view.tonemap = Tonemap::aces;
    EXPECT_TRUE(near(bytes_at(render(model).color, 4, 4), {252, 203, 157, 255}, 1.5));
}

TEST_P(Drawing, WhiteMaterialsVanishUnderAnEvenSky) {
    renderer->set_environment(even_sky(1)).value();
    for (float metallic : {0.0f, 1.0f})
        for (float roughness : {0.0f, 0.5f, 1.0f})
            for (double tilt : {0.0, 0.7})
                EXPECT_TRUE(near(
                    light_of(square({.metallic = metallic, .roughness = roughness}, {.rotation = {0, tilt, 0, 1}})),
                    glm::vec4(1), 0.03));
}

TEST_P(Drawing, EachLayerReflectsItsShare) {
    renderer->set_environment(even_sky(1)).value();
    const auto black = [&](Material material) {
        material.base_color = {0, 0, 0, 1};
        material.metallic = material.roughness = 0;
        return light_of(square(material));
    };
    EXPECT_TRUE(near(black({}), {0.04, 0.04, 0.04, 1}, 0.001));
    EXPECT_TRUE(near(black({.ior = 3}), {0.25, 0.25, 0.25, 1}, 0.002));
    EXPECT_TRUE(near(black({.specular = 0.5, .specular_color = {2, 1, 0}}), {0.04, 0.02, 0, 1}, 0.001));
    EXPECT_TRUE(near(black({.emissive = {5, 0, 0}, .specular = 0, .clearcoat = 1}), {4.84, 0.04, 0.04, 1}, 0.01));
    EXPECT_TRUE(near(black({.specular = 0, .sheen_color = {0, 1, 0}, .sheen_roughness = 1}), {0, 0.16, 0, 1}, 0.01));
}

TEST_P(Drawing, LightsFallOffWithDistanceRangeAndCone) {
    renderer->set_environment(even_sky(0)).value();
    Model model = square({.metallic = 0, .specular = 0});
    model.nodes.push_back({.transform = {.translation = {0, 0, 2}}});
    const auto lit_by = [&](const Light& light) {
        model.nodes[1].light = light;
        return render(model).color;
    };
    EXPECT_TRUE(near(light_at(lit_by({Light::Type::directional, {1, 0.5, 0}, pi}), 0, 0), {1, 0.5, 0, 1}, 0.003));
    EXPECT_NEAR(light_at(lit_by({.intensity = pi}), 4, 4).x, 0.25, 0.001);
    EXPECT_NEAR(light_at(lit_by({.intensity = pi, .range = 4}), 4, 4).x, 0.25 * 15 / 16, 0.001);
    const Image spot = lit_by({.type = Light::Type::spot, .intensity = pi, .outer_cone = 0.3f});
    EXPECT_NEAR(light_at(spot, 4, 4).x, 0.25, 0.001);
    EXPECT_EQ(light_at(spot, 0, 4).x, 0);
}

TEST_P(Drawing, GlassShowsWhatIsBehindItThroughItsVolume) {
    renderer->set_environment(even_sky(0)).value();
    for (float roughness : {0.0f, 0.3f}) {
        Model model = square({.base_color = {1, 1, 0.5, 1},
                              .metallic = 0,
                              .roughness = roughness,
                              .specular = 0,
                              .transmission = 1,
                              .thickness = 1,
                              .attenuation_color = {1, 0.5, 1},
                              .attenuation_distance = 1},
                             {.scale = glm::dvec3(2)});
        add_square(model, unlit(glm::vec4(1)), {.translation = {0, 0, -3}});
        EXPECT_TRUE(near(light_of(model), {1, 0.25, 0.5, 1}, 0.01));
    }
}

TEST_P(Drawing, NormalMapsAgreeWithAndWithoutTangentsAndInMirrors) {
    renderer->set_environment(sky_of({{{1, 0, 0, 1}, {0, 1, 1, 1}, {0, 1, 0, 1}, {1, 0, 1, 1}, {}, {}}})).value();
    for (bool tangents : {false, true}) {
        const auto mirror_of = [&](const std::vector<uint8_t>& texel, const Transform& transform) {
            Model model = square({.roughness = 0, .double_sided = true}, transform);
            model.materials[0].map(Map::normal).emplace();
            model.pictures = {row_of(texel)};
            if (tangents) model.vertices[0].normals.assign(4, {0, 0, 1});
            if (tangents) model.vertices[0].tangents.assign(4, {1, 0, 0, 1});
            return light_of(model);
        };
        const std::vector<uint8_t> right{218, 128, 218, 255}, up{128, 218, 218, 255};
        EXPECT_TRUE(near(mirror_of(right, {}), {1, 0, 0, 1}, 0.1));
        EXPECT_TRUE(near(mirror_of(up, {}), {0, 1, 0, 1}, 0.1));
        EXPECT_TRUE(near(mirror_of(right, {.scale = {-1, 1, 1}}), {0, 1, 1, 1}, 0.1));
        EXPECT_TRUE(near(mirror_of(up, {.scale = {-1, 1, 1}}), {0, 1, 0, 1}, 0.1));
        EXPECT_TRUE(
            near(mirror_of(up, {.rotation = {0, 1, 0, 0}}), {1, 0, 1, 1}, 0.1)); // From behind, a bump is a dent.
    }
}

TEST_P(Drawing, EachMapHasItsOwnCoordinates) {
    renderer->set_environment(even_sky(1)).value();
    Model model = square({.metallic = 0, .emissive = {0, 0, 1}, .specular = 0});
    model.pictures = {row_of({255, 0, 255, 255, 0, 255, 0, 255})};
    const Sampling nearest{Filter::nearest, Filter::nearest, std::nullopt};
    model.materials[0].map(Map::base_color) = {0, nearest, {.set = 1}};
    EXPECT_TRUE(near(light_at(render(model).color, 1, 4), {0, 1, 1, 1}, 0.01));
    model.materials[0].map(Map::emissive) = {0, nearest, {.offset = {0.5, 0}}};
    EXPECT_TRUE(near(light_at(render(model).color, 1, 4), {0, 1, 0, 1}, 0.01));
    EXPECT_TRUE(near(light_at(render(model).color, 7, 4), {1, 0, 2, 1}, 0.01));
}

TEST_P(Drawing, BackFacesAreCulledUnlessDoubleSided) {
    Material material = unlit(glm::vec4(1));
    EXPECT_EQ(light_of(square(material, {.scale = {-1, 1, 1}})).w, 1);
    EXPECT_EQ(light_of(square(material, {.rotation = {0, 1, 0, 0}})).w, 0);
    material.double_sided = true;
    EXPECT_EQ(light_of(square(material, {.rotation = {0, 1, 0, 0}})).w, 1);
}

TEST_P(Drawing, BlendsFromFarToNearAndLabelsWhatIsNotCutOut) {
    Model model = square(unlit({1, 0, 0, 0.25}, AlphaMode::blend), {.translation = {0, 0, 1}});
    add_square(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend));
    add_square(model, unlit({0, 0, 1, 1}, AlphaMode::mask), {.translation = {0, 0, 2}});
    model.pictures = {row_of({255, 255, 255, 160, 255, 255, 255, 100})};
    model.materials[2].map(Map::base_color) = {0, {Filter::nearest, Filter::nearest, std::nullopt}};
    view.outputs.ids = true;
    const Frame frame = render(model);
    EXPECT_TRUE(near(light_at(frame.color, 1, 4), {0, 0, 1, 1}, 0));
    EXPECT_TRUE(near(light_at(frame.color, 7, 4), {0.25, 0.375, 0, 0.625}, 0.002));
    EXPECT_NEAR(light_at(frame.color, 4, 4).z, 0.5, 0.002) << "the mask's edge is antialiased";
    EXPECT_EQ(at<uint32_t>(frame.ids, 1, 4), 3u);
    EXPECT_EQ(at<uint32_t>(frame.ids, 7, 4), 1u);
}

TEST_P(Drawing, DepthAndNormalsAreThoseOfTheSurfaceAtEachPixelCenter) {
    view.size = {160, 120};
    view.outputs = {false, true, true, true};
    const glm::dvec3 normal(0.6, 0, 0.8);
    for (bool orthographic : {false, true}) {
        for (double scale : {1.0, 1e-6, 1e6}) {
            const glm::dvec3 center(7e5 * scale, 0, 0);
            view.camera = look_at(center + glm::dvec3(0, 0, 3 * scale), center,
                                  orthographic ? Lens(Orthographic{3 * scale}) : Intrinsics{120, 120, 79.5, 59.5});
            const Frame frame = render(square({}, {center, {0, 1, 0, 3}, glm::dvec3(scale)}));
            for (uint32_t x = 60; x < 100; ++x) {
                const double slope = (x - 79.5) / 120 * normal.x / normal.z;
                ASSERT_NEAR(at<float>(frame.depth, x, 50) / scale, orthographic ? 3 + 3 * slope : 3 / (1 - slope),
                            1e-4);
                ASSERT_TRUE(near(at<glm::vec4>(frame.normals, x, 50), {normal, 0}, 1e-3));
            }
            EXPECT_EQ(at<float>(frame.depth, 0, 0), 0);
            EXPECT_EQ(at<uint32_t>(frame.ids, 0, 0), 0u);
            EXPECT_EQ(at<glm::vec4>(frame.normals, 0, 0), glm::vec4(0));
        }
    }
}

TEST_P(Drawing, APointLandsWhereOpenCvPutsIt) {
    const Intrinsics lens{50, 70, 12.3, 30.8};
    const glm::dmat4 extrinsics = Transform{{0.1, -0.2, 4}, {0.3, 0.2, -0.1, 0.9}}.matrix();
    view = {opencv_camera(extrinsics, lens), {48, 64}, {.color = false, .ids = true}};
    Model model;
    std::vector<uint32_t> expected(48 * 64);
    for (uint32_t index = 0; index < 12; ++index) {
        const glm::vec3 position(0.17 * index - 0.5, 0.6 * std::sin(index) + 0.3, 0.1 * index);
        model.add_mesh({.positions = {position}}, {}, {}, Shape::points);
        const glm::dvec3 seen = extrinsics * glm::dvec4(position, 1);
        expected.at(std::lround(lens.fy * seen.y / seen.z + lens.cy) * 48 +
                    std::lround(lens.fx * seen.x / seen.z + lens.cx)) = index + 1;
    }
    EXPECT_TRUE(std::ranges::equal(render(model).ids.bytes, bytes_of(expected)));
}

TEST_P(Drawing, ZeroNormalsGiveWayToTheFaces) {
    Model model = square({}, {.rotation = {0, 1, 0, 3}});
    model.vertices[0].normals.assign(4, glm::vec3(0));
    view.outputs = {.color = false, .normals = true};
    EXPECT_TRUE(near(at<glm::vec4>(render(model).normals, 4, 4), {0.6, 0, 0.8, 0}, 1e-3));
}

TEST_P(Drawing, NoIdIsABlendOfTwo) {
    Model model = square({}, {.rotation = {0, 0, 0.2, 1}, .scale = glm::dvec3(0.8)});
    model.nodes.resize(1000);
    add_square(model, {}, {.translation = {0, 0, 1}, .rotation = {0, 0, 0.3, 1}, .scale = glm::dvec3(0.4)});
    view.size = {32, 32};
    view.outputs.ids = true;
    const Image ids = render(model).ids;
    std::set<uint32_t> seen;
    for (uint32_t pixel = 0; pixel < 32 * 32; ++pixel) seen.insert(at<uint32_t>(ids, pixel, 0));
    EXPECT_EQ(seen, (std::set<uint32_t>{0, 1, 1001}));
}

TEST_P(Drawing, FramesOnTheirWayKeepTheirOwnPose) {
    Model model = square({});
    model.vertices[0].targets = {{.positions = std::vector<glm::vec3>(4, {0, 0, 1})}};
    Scene scene = renderer->upload(model).value();
    view.outputs = {.color = false, .depth = true};
    std::vector<PendingFrame> frames;
    for (int frame = 0; frame < 4; ++frame) {
        scene.set_pose({scene.pose().world, {{float(frame)}}}).value();
        frames.push_back(renderer->submit(scene, view).value());
    }
    for (int frame = 3; frame >= 0; --frame)
        EXPECT_NEAR(at<float>(std::move(frames[frame]).finish().value().depth, 4, 4), 5 - frame, 1e-5);
}

TEST_P(Drawing, APickerFindsTheNodeAndThePoint) {
    view.camera = look_at({1, 2, 6}, {0.5, 0.25, 1});
    view.outputs.ids = true;
    const Scene scene = renderer->upload(square({}, {.translation = {0, 0, 1}})).value();
    Picker picker(device());
    picker.click(renderer->draw(scene, view).value().pick, {4, 4}).value();
    std::optional<Pick> pick;
    while (!pick) pick = picker.take_click().value();
    EXPECT_EQ(pick->id, 1u);
    EXPECT_TRUE(near({pick->position[0], pick->position[1], pick->position[2], 0}, {0.5, 0.25, 1, 0}, 0.01));
}

TEST_P(Drawing, TheMeterBringsWhatIsDrawnToMiddleGray) {
    const Scene scene = renderer->upload(square(unlit({2.88, 2.88, 2.88, 1}), {.scale = glm::dvec3(0.3)})).value();
    view.size = {600, 400};
    EXPECT_NEAR(renderer->meter(scene, view).value(), -4, 0.1);
}

TEST_P(Drawing, TilesMatchTheWholePictureWithOneExposure) {
    const Model model = sample_model();
    const std::array poses{rest_pose(model)};
    view = {frame_model(model, poses, {.size = {200, 130}}).camera, {200, 130}, {.ids = true}, Background::sky};
    std::vector<Frame> frames;
    std::vector<float> exposures;
    for (uint32_t side : {4096, 64}) {
        renderer = Renderer::create(device(), {.tile_side = side}).value();
        const Scene scene = renderer->upload(model).value();
        exposures.push_back(view.exposure = renderer->meter(scene, view).value());
        frames.push_back(renderer->render(scene, view).value());
    }
    EXPECT_EQ(exposures[0], exposures[1]);
    const Comparison comparison = compare_images(frames[0].color, frames[1].color).value();
    EXPECT_TRUE(comparison.matches && comparison.psnr > 55) << comparison.summary();
    frames[0].ids.format = frames[1].ids.format = Format::rgba8;
    EXPECT_LE(compare_images(frames[0].ids, frames[1].ids).value().different, 2u);
}

TEST_P(Drawing, ASkinnedMeshUnderAMirrorKeepsItsFront) {
    Model model = square(unlit({1, 0, 0, 1}), {.scale = {-1, 1, 1}});
    model.nodes[0].skin = 0;
    model.nodes.push_back({.parent = 0});
    model.skins.push_back({{1}, {glm::mat4(1)}});
    model.vertices[0].influences.push_back(
        {std::vector(4, glm::vec<4, uint16_t>(0)), std::vector(4, glm::vec4(1, 0, 0, 0))});
    EXPECT_TRUE(near(light_of(model), {1, 0, 0, 1}, 0));
}

TEST_P(Drawing, RefusesViewsAndModelsThatMakeNoPicture) {
    const Scene scene = renderer->upload(square({})).value();
    const auto code_of = [&](const View& bad) { return renderer->render(scene, bad).error().code; };
    EXPECT_EQ(code_of({.size = {0, 4}}), ErrorCode::invalid_argument);
    EXPECT_EQ(code_of({.size = {30000, 30000}}), ErrorCode::limit_exceeded);
    EXPECT_EQ(code_of({.camera = look_at({1, 1, 1}, {1, 1, 1})}), ErrorCode::invalid_argument);
    EXPECT_EQ(code_of({.camera = {.lens = Perspective{180}}}), ErrorCode::invalid_argument);

    Model model = square({});
    model.meshes[0].primitives[0].indices[5] = 4;
    EXPECT_EQ(renderer->upload(model).error().message, "mesh 0 refers to vertex 4, but there are 4");
}

INSTANTIATE_TEST_SUITE_P(, Drawing, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
