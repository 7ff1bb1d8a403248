#include <verso/kit/compare.h>

#include "scene/drawing.h"

#include <cmath>
#include <numbers>
#include <random>
#include <set>

namespace verso::scene {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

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
    light_with(even_sky(1));
    for (float metallic : {0.0f, 1.0f})
        for (float roughness : {0.0f, 0.5f, 1.0f})
            for (double tilt : {0.0, 0.7})
                EXPECT_TRUE(near(
                    light_of(square({.metallic = metallic, .roughness = roughness}, {.rotation = {0, tilt, 0, 1}})),
                    glm::vec4(1), 0.03));
}

TEST_P(Drawing, EachLayerReflectsItsShare) {
    light_with(even_sky(1));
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
    light_with(even_sky(0));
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
    light_with(even_sky(0));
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

TEST_P(Drawing, ASmallPaneShowsAnEvenWallEvenlyHoweverFarItsBlurReaches) {
    light_with(even_sky(0));
    view.size = {301, 203};
    for (float roughness : {0.0f, 0.4f, 0.6f, 0.8f, 1.0f}) {
        Model model =
            square({.metallic = 0, .roughness = roughness, .specular = 0, .transmission = 1, .thickness = 0.1},
                   {.scale = glm::dvec3(0.1)});
        add_square(model, unlit({1, 0.5, 0.25, 1}), {.translation = {0, 0, -3}, .scale = glm::dvec3(2)});
        const Image color = render(model).color;
        for (uint32_t step = 0; step < 20; ++step)
            ASSERT_TRUE(near(light_at(color, 141 + step, 92 + step), {1, 0.5, 0.25, 1}, 0.01)) << roughness;
    }
}

TEST_P(Drawing, NormalMapsAgreeWithAndWithoutTangentsAndInMirrors) {
    light_with(sky_of({{{1, 0, 0, 1}, {0, 1, 1, 1}, {0, 1, 0, 1}, {1, 0, 1, 1}, {}, {}}}));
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
    light_with(even_sky(1));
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
        use_renderer({.tile_side = side});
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

TEST_P(Drawing, LinesWithoutNormalsShowTheirBaseAndEmissiveColors) {
    Model model;
    model.add_mesh({.positions = {{-1, 0, 0}, {1, 0, 0}}}, {}, {.base_color = {0, 0, 0.5, 1}, .emissive = {1, 0, 0}},
                   Shape::lines);
    use_renderer({.samples = 1});
    EXPECT_TRUE(near(light_of(model), {1, 0, 0.5, 1}, 0));
    model.materials[0].unlit = true;
    EXPECT_TRUE(near(light_of(model), {0, 0, 0.5, 1}, 0));
}

TEST_P(Drawing, MorphTargetsMoveColorsAndCoordinates) {
    Model model = square(unlit(glm::vec4(1)));
    model.pictures = {row_of({255, 255, 0, 255, 255, 255, 255, 255})};
    model.materials[0].map(Map::base_color) = {0, {Filter::nearest, Filter::nearest, std::nullopt}};
    model.vertices[0].colors.assign(4, {1, 0, 1, 1});
    model.vertices[0].targets = {
        {.colors = std::vector<glm::vec4>(4, {-4, 1, 0, 0}), .uvs = {std::vector<glm::vec2>(4, {1, 0})}}};
    EXPECT_TRUE(near(light_at(render(model).color, 1, 4), {1, 0, 0, 1}, 0.001));
    model.nodes[0].weights = {0.5};
    EXPECT_TRUE(near(light_at(render(model).color, 1, 4), {0, 0.5, 1, 1}, 0.001));
}

TEST_P(Drawing, TheStudioTellsAWhiteCubesFacesFromEachOtherAndFromThePage) {
    view.linear = false;
    const auto shade_toward = [&](const glm::dvec4& rotation) {
        const Transform turn{.rotation = rotation};
        view.camera = look_at(glm::dvec3(turn.matrix() * glm::dvec4(0.5, 0.4, 1, 0)) * 5.0, {}, Orthographic{1});
        return bytes_at(render(square({.metallic = 0, .roughness = 0.5}, turn)).color, 4, 4).g;
    };
    const float top = shade_toward({-1, 0, 0, 1});
    EXPECT_LT(top, 245);
    for (const glm::dvec4& front_or_back : {glm::dvec4(0, 0, 0, 1), glm::dvec4(0, 1, 0, 0)}) {
        const float face = shade_toward(front_or_back);
        EXPECT_LT(face, top - 15);
        for (double side : {-1, 1}) EXPECT_LT(shade_toward({0, side, 0, 1}), face - 15);
    }
}

TEST_P(Drawing, StripesStaySharpAtAGrazingAngle) {
    constexpr uint32_t side = 256;
    std::vector<uint32_t> texels(side * side);
    for (uint32_t texel = 0; texel < texels.size(); ++texel) texels[texel] = texel / 8 % 2 == 0 ? ~0u : 0xff000000;
    const Bytes bytes = bytes_of(texels);
    view.size = {64, 64};
    // A stripe is two pixels wide, and each pixel spans twelve times as many texels along it as across.
    for (const Sampling& sampling : {Sampling{}, Sampling{Filter::linear, Filter::nearest, Filter::linear},
                                     Sampling{Filter::nearest, Filter::nearest, Filter::nearest}}) {
        Model model = square(unlit(glm::vec4(1)), {.rotation = {-0.92, 0, 0, 1}});
        model.pictures = {{.pixels = {{side, side}, Format::rgba8, {bytes.begin(), bytes.end()}}}};
        model.materials[0].map(Map::base_color) = {0, sampling};
        const Image color = render(model).color;
        for (uint32_t x = 8; x < 56; ++x) ASSERT_NEAR(light_at(color, x, 32).r, x / 2 % 2 == 0 ? 1 : 0, 0.1) << x;
    }
}

TEST_P(Drawing, TrianglesInNoOrderGiveThePictureOfOrderedOnes) {
    constexpr uint32_t side = 80;
    Vertices hills;
    std::vector<std::array<uint32_t, 3>> triangles;
    for (uint32_t vertex = 0; vertex < side * side; ++vertex) {
        const uint32_t x = vertex % side, y = vertex / side;
        hills.positions.emplace_back(x / 39.0 - 1, y / 39.0 - 1, std::sin(x * 0.3) * std::cos(y * 0.2) * 0.1);
        if (x == 0 || y == 0) continue;
        triangles.push_back({vertex, vertex - 1, vertex - side});
        triangles.push_back({vertex - 1, vertex - side - 1, vertex - side});
    }
    view.size = {100, 100};
    view.outputs = {.color = false, .depth = true};
    const auto depths = [&] {
        std::vector<uint32_t> indices;
        for (const auto& triangle : triangles) indices.insert(indices.end(), triangle.begin(), triangle.end());
        Model model;
        model.add_mesh(hills, indices, {});
        return render(model).depth;
    };
    const FrameImage ordered = depths();
    EXPECT_NEAR(at<float>(ordered, 50, 50), 5, 0.1);
    std::ranges::shuffle(triangles, std::mt19937(1));
    EXPECT_TRUE(depths().bytes == ordered.bytes);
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
