// A view's own lights, their shadows, its environment and its contact shadow.
#include <verso/backends/fake.h>
#include <verso/kit/compare.h>

#include "scene/drawing.h"
#include "scene/refusals.h"

#include <numbers>

namespace verso::scene {
namespace {

using Type = Light::Type;

const Material matte{.metallic = 0, .double_sided = true, .specular = 0};
constexpr double half_root = std::numbers::sqrt2 / 2;
const glm::dvec4 level{-half_root, 0, 0, half_root};

uint32_t add_box(Model& model, const Transform& transform) {
    Vertices vertices;
    for (uint32_t corner = 0; corner < 8; ++corner)
        vertices.positions.emplace_back(Bounds{glm::dvec3(-1), glm::dvec3(1)}.corner(corner));
    const uint32_t node = model.add_mesh(vertices, {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                                    2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3},
                                         matte);
    model.nodes[node].transform = transform;
    return node;
}

/// A wall of no thickness, 2 wide and 1 high, that stands across the middle of a large ground.
Model wall_on_ground(const Material& wall = matte) {
    Model model = square(matte, {.rotation = level, .scale = glm::dvec3(500)});
    add_square(model, wall, {.translation = {0, 0.5, 0}, .scale = {1, 0.5, 1}});
    return model;
}

class Lights : public Drawing {
protected:
    Lights() {
        view = {.camera = look_at({0.5, 3, 5}, {0, 0, 0.5}, Perspective{35}), .size = {96, 96}, .linear = true};
        view.lighting = {.lights = {{{Type::directional}, {}, {0, -1, 1}}}, .environment_intensity = 0};
    }

    /// The share of its light that shadows leave each pixel, or -1 where it has none.
    std::vector<float> shares_of(const Scene& scene) {
        View plain = view;
        for (PlacedLight& light : plain.lighting.lights) light.casts_shadows = false;
        const Image with = renderer->render(scene, view).value().color,
                    without = renderer->render(scene, plain).value().color;
        std::vector<float> shares;
        for (uint32_t y = 0; y < view.size.height; ++y)
            for (uint32_t x = 0; x < view.size.width; ++x) {
                const float full = light_at(without, x, y).g;
                shares.push_back(full > 1e-3 ? light_at(with, x, y).g / full : -1);
            }
        return shares;
    }

    static size_t pixel_of(const View& view, const glm::dvec3& point) {
        const glm::dvec3 local = (point - view.camera.eye()) * glm::dmat3(view.camera.to_world);
        const auto [fx, fy, cx, cy] = intrinsics_of(view.camera.lens, view.size).value();
        return std::lround(cy + fy * local.y / local.z) * view.size.width + std::lround(cx - fx * local.x / local.z);
    }
    float share_at(const Model& model, const glm::dvec3& point) {
        return shares_of(renderer->upload(model).value()).at(pixel_of(view, point));
    }
};

TEST_P(Lights, CastSoftShadowsWithNoGapOrAcneAtAnyScaleAndPlace) {
    const View unit = view;
    Scene scene = renderer->upload(wall_on_ground()).value();
    for (const Type type : {Type::directional, Type::point, Type::spot}) {
        for (const auto& [scale, shift] : {std::pair(1.0, 0.0), {1e-6, 0.0}, {1e6, 0.0}, {1.0, 1e8}}) {
            SCOPED_TRACE(testing::Message() << int(type) << " at " << scale << " and " << shift);
            const auto placed = [scale = scale, shift = shift](const glm::dvec3& point) {
                return point * scale + shift;
            };
            scene.place(1, Transform{.translation = glm::dvec3(shift), .scale = glm::dvec3(scale)}.matrix()).value();
            view.camera.to_world[3] = {placed(unit.camera.eye()), 1};
            view.lighting.lights[0].position = placed({0, 6, -5});
            view.lighting.lights[0].light = {type, glm::vec3(1),
                                             type == Type::directional ? 1 : float(60 * scale * scale)};
            const std::vector<float> shares = shares_of(scene);

            // From the wall's very foot outward, and then all around the shadow.
            for (int x = -7; x <= 7; ++x)
                for (const double z : {0.0, 0.03, 0.06, 0.3, 0.6})
                    ASSERT_LE(shares[pixel_of(unit, {0.1 * x, 0, z})], 0.1f) << x << ", " << z;
            for (int step = -12; step <= 12; ++step)
                for (const glm::dvec3& point :
                     {glm::dvec3(0.08 * step, 0, 1.4), {1.5, 0, 0.03 * step}, {-1.4, 0, 0.03 * step}})
                    ASSERT_GE(shares[pixel_of(unit, point)], 0.99f) << point.x << ", " << point.z;
            EXPECT_GT(std::ranges::count_if(shares, [](float share) { return share > 0.15f && share < 0.85f; }), 100);
        }
    }
}

TEST_P(Lights, LeaveAnEmptyRoomAndABallUnshadowed) {
    Model room;
    add_box(room, {.scale = {3, 1.3, 4}});
    view.camera = look_at({1, 0.2, 3.8}, {0, -0.7, 0}, Perspective{70});
    view.lighting.lights = {{{.intensity = 9}, {0.2, -0.4, 0.2}}};
    const auto is_dimmed = [](float share) { return share >= 0 && share < 0.9f; };
    EXPECT_LE(std::ranges::count_if(shares_of(renderer->upload(room).value()), is_dimmed), 20);

    Model ball = sample_model();
    for (Node& node : ball.nodes) node.visible = node.name == "Pearl";
    const Scene scene = renderer->upload(ball).value();
    view.camera = frame_scene(scene, {.size = view.size}).camera;
    view.lighting.lights = {{{Type::directional}, {}, {1, -0.3, 0}}};
    EXPECT_LE(std::ranges::count_if(shares_of(scene), is_dimmed), 20);
}

TEST_P(Lights, CastShadowsNearAnEyeThatIsInsideAVastMesh) {
    Model model;
    model.add_mesh({.positions = {{-9e3, 0, 9e3},
                                  {9e3, 0, 9e3},
                                  {0, 0, -9e3}, // The ground,
                                  {-1, 0, 0},
                                  {1, 0, 0},
                                  {0, 2, 0}, // a sail,
                                  {0, 0, -9e3},
                                  {9, 0, -9e3},
                                  {0, 99, -9e3}}}, // and a tower.
                   {}, matte);
    EXPECT_LE(share_at(model, {0, 0, 0.7}), 0.1f);
    EXPECT_GE(share_at(model, {1.3, 0, 0.7}), 0.9f);
}

TEST_P(Lights, OfANarrowSpotAreFullOnItsAxis) {
    view = {.camera = look_at({0, 0, 5}, {0, 0, 0}), .size = {9, 9}, .linear = true};
    const auto light_within = [&](float cone) {
        view.lighting = {.lights = {{{Type::spot, glm::vec3(1), 900, 0, 0.8f * cone, cone}, {0, 0, 30}, {0, 0, -1}}},
                         .environment_intensity = 0};
        return light_of(square(matte));
    };
    for (const float cone : {0.03f, 0.01f, 0.003f})
        EXPECT_TRUE(near(light_within(cone), light_within(0.5f), 1e-3f)) << cone;
}

TEST_P(Lights, PassThroughHolesAndClearGlass) {
    Material material = matte;
    material.transmission = 1;
    EXPECT_EQ(share_at(wall_on_ground(material), {0, 0, 0.5}), 1);

    material = matte;
    material.alpha_mode = AlphaMode::mask;
    material.map(Map::base_color) = {0, {Filter::nearest, Filter::nearest}};
    Model model = wall_on_ground(material);
    model.pictures.push_back(row_of({255, 255, 255, 255, 255, 255, 255, 0}));
    EXPECT_EQ(share_at(model, {-0.5, 0, 0.5}), 0);
    EXPECT_EQ(share_at(model, {0.5, 0, 0.5}), 1);
}

TEST_P(Lights, PassThroughGlassOnlyWhileAnAnimationMakesItClear) {
    Model model = wall_on_ground();
    model.animations = {
        {.channels = {{.times = {0, 1}, .values = {0, 1}, .setting = Setting{1, &Material::transmission}}}}};
    Scene scene = renderer->upload(model).value();
    const size_t pixel = pixel_of(view, {0, 0, 0.5});
    EXPECT_EQ(shares_of(scene).at(pixel), 0);
    for (const float seconds : {0.0f, 1.0f}) {
        scene.set_pose(pose_at(model, model.animations[0], seconds)).value();
        EXPECT_EQ(shares_of(scene).at(pixel), seconds);
    }
}

TEST_P(Lights, AreStoppedByWhatIsOutOfSight) {
    Model model = wall_on_ground();
    model.nodes[1].transform.translation = {0, 100, -99};
    EXPECT_EQ(share_at(model, {0, 0, 1}), 0);
}

TEST_P(Lights, OfAModelCastShadowsOnlyIfAsked) {
    Model model = wall_on_ground();
    model.nodes.push_back({.transform = {.translation = {0, 3, -3}}, .light = Light{.intensity = 20}});
    view.lighting.lights.clear();
    const auto light_with = [&](ModelLights choice, double z) {
        view.lighting.model_lights = choice;
        const size_t pixel = pixel_of(view, {0, 0, z});
        return light_at(render(model).color, pixel % view.size.width, pixel / view.size.width).g;
    };
    EXPECT_GT(light_with(ModelLights::on, 0.5), 0.1f);
    EXPECT_EQ(light_with(ModelLights::shadows, 0.5), 0);
    EXPECT_EQ(light_with(ModelLights::shadows, 2), light_with(ModelLights::on, 2));
    EXPECT_EQ(light_with(ModelLights::off, 2), 0);
}

TEST_P(Lights, FromAnEnvironmentAreTurnedDimmedAndSwapped) {
    const glm::vec4 black(0, 0, 0, 1), red(1, 0, 0, 1), blue(0, 0, 1, 1);
    const auto environment = std::make_shared<Environment>(
        create_environment(device(), sky_of({black, black, black, black, red, blue})).value());
    const Model mirror = square({.roughness = 0}, {.rotation = {0, half_root, 0, half_root}, .scale = glm::dvec3(0.2)});
    view = {.camera = look_at({5, 0, 0}, {0, 0, 0}), .size = {9, 9}, .background = Background::sky, .linear = true};
    view.lighting = {.environment = environment, .environment_rotation = 90, .environment_intensity = 0.5};
    const Image turned = render(mirror).color;
    EXPECT_TRUE(near(light_at(turned, 4, 4), {0.5, 0, 0, 1}, 0.02f));
    EXPECT_TRUE(near(light_at(turned, 0, 0), {0, 0, 0.5, 1}, 0.02f));
    view.lighting.environment_intensity = 0;
    EXPECT_EQ(light_of(mirror), black);
    view.lighting = {};
    EXPECT_GT(light_at(render(mirror).color, 0, 0).g, 0); // The studio again.
}

TEST_P(Lights, PutAContactShadowUnderAModelOnAnyBackground) {
    Model model;
    add_box(model, {.translation = {0, 7, 0}});
    const Scene scene = renderer->upload(model).value();
    const Framed framed = frame_scene(scene, {.size = {64, 64}, .direction = {0, 1, 1}, .contact_shadow = true});
    view = {framed.camera, {64, 64}, {.ids = true}};
    view.lighting.contact_shadow = contact_shadow_under(framed.bounds);
    const Frame clear = renderer->render(scene, view).value();
    view.background = Background::color;
    view.background_color = glm::vec3(1);
    const Image on_white = renderer->render(scene, view).value().color;

    float before = 255;
    for (const double z : {1.08, 1.2, 1.6}) {
        const auto [y, x] = std::div(int(pixel_of(view, {0, 6, z})), 64);
        const glm::vec4 shadow = bytes_at(clear.color, x, std::min(y, 63));
        EXPECT_EQ(glm::vec3(shadow), glm::vec3(0));
        EXPECT_LT(shadow.a, before);
        EXPECT_EQ(shadow.a > 10, z < 1.5);
        EXPECT_NEAR(bytes_at(on_white, x, std::min(y, 63)).r, 255 - shadow.a, 3);
        EXPECT_EQ(at<uint32_t>(clear.ids, x, std::min(y, 63)), 0u);
        before = shadow.a;
    }
    for (uint32_t x = 0; x < 64; ++x) EXPECT_LE(bytes_at(clear.color, x, 63).a, 3) << "the frame cuts it";

    view = {look_at({0, 0, 7}, {0, 7, 0}), {16, 16}, {}, Background::transparent};
    const Image plain = renderer->render(scene, view).value().color;
    view.lighting.contact_shadow = contact_shadow_under(framed.bounds);
    EXPECT_TRUE(renderer->render(scene, view).value().color.bytes == plain.bytes) << "from below";
}

TEST_P(Lights, PutAContactShadowUnderWhatIsThinFromAbove) {
    Model board;
    add_box(board, {.scale = {1, 1, 1e-3}});
    for (const auto& [model, turns] :
         {std::pair(square(matte), 0.0), {square(matte), 0.1}, {board, 0.0}, {board, 0.25}}) {
        const glm::dmat4 turn = orbit(Camera{}, {}, turns).to_world;
        Scene scene;
        scene.add(renderer->upload(model).value(), turn).value();
        view = {orbit(look_at({0, 3, 5}, {0, -1, 0}), {}, turns), {64, 64}};
        view.lighting.contact_shadow = contact_shadow_under(bounds_of(scene));
        const Image picture = renderer->render(scene, view).value().color;
        for (const uint32_t x : {20, 32, 44}) {
            EXPECT_GT(bytes_at(picture, x, 33).a, 10) << turns;
            EXPECT_EQ(bytes_at(picture, x, 50).a, 0) << turns;
        }
    }
}

TEST_P(Lights, PutTheSameContactShadowWhateverIsUnseenOrHoweverLargeThePoints) {
    Model model;
    add_box(model, {});
    model.add_mesh({.positions = {{0, 0, 0.5}}}, {}, matte, Shape::points);
    view = {look_at({0, 4, 7}, {0, -1, 0}), {48, 48}};
    view.lighting.contact_shadow = ContactShadow{-1, 0.4};
    const Image alone = render(model).color;

    add_box(model, {.translation = {300, 0, 0}, .scale = glm::dvec3(1e-4)});
    add_square(model, unlit(glm::vec4(0), AlphaMode::mask), {.rotation = level, .scale = glm::dvec3(60)});
    model.meshes[1].primitives[0].point_size = 16; // The box hides it.
    EXPECT_GE(compare_images(alone, render(model).color).value().psnr, 50);
}

TEST_P(Lights, DifferFromViewToViewOfABatch) {
    Model model;
    add_square(model, matte, {.rotation = level, .scale = glm::dvec3(1.5)});
    add_box(model, {.translation = {0, 0.4, 0}, .scale = glm::dvec3(0.3)});
    add_square(model, {.base_color = {1, 0, 0, 0.7}, .metallic = 0, .alpha_mode = AlphaMode::blend},
               {.translation = {1, 1, 0}});
    const Scene scene = renderer->upload(model).value();
    const auto environment = std::make_shared<Environment>(create_environment(device(), even_sky(0.3f)).value());
    view.size = {40, 30};
    std::vector views(GetParam().first == Backend::soft ? 150 : 6, view); // More maps than one page holds.
    for (size_t index = 0; index < views.size(); ++index) {
        const auto step = double(index);
        View& one = views[index];
        one.camera = orbit(view.camera, {}, 0.13 * step);
        one.background = Background(index % 3);
        one.lighting = {.environment = index % 2 != 0 ? environment : nullptr, .environment_rotation = 30 * step};
        for (size_t light = 0; index % 5 != 2 && light < (index > 6 ? max_shadow_lights : 2); ++light)
            one.lighting.lights.push_back(
                {{Type(light % 3), glm::vec3(0.2f)}, {std::sin(step + double(light)), 0.9, 0.6}, {0.3, -1, 0.1}});
        if (index % 4 != 3) one.lighting.contact_shadow = ContactShadow{index % 7 == 5 ? -0.5 : -0.2, 0.6};
    }
    const Frame all = renderer->render_batch(scene, {views}).value();
    for (uint32_t index = 0; index < views.size(); index += index < 8 ? 1 : 47)
        EXPECT_TRUE(all.view(index).color.bytes == renderer->render(scene, views[index]).value().color.bytes) << index;
}

TEST_P(Lights, GiveTheSamePictureInTilesAndAsInSoftware) {
    Model model = wall_on_ground();
    model.nodes[0].transform.scale = glm::dvec3(1.2);
    view.linear = false;
    view.background = Background::color;
    view.background_color = glm::vec3(0.8f);
    view.lighting.lights.push_back({{}, {1, 2, 1}});
    view.lighting.contact_shadow = ContactShadow{-0.2, 0.6};
    const Image picture = render(model).color;
    use_renderer({.tile_side = 40});
    EXPECT_GE(compare_images(picture, render(model).color).value().psnr, 45);

    Result<Device> soft = open_device({.backend = Backend::soft});
    if (!soft) GTEST_SKIP() << soft.error().message;
    Renderer reference = Renderer::create(*soft).value();
    EXPECT_GE(
        compare_images(picture, reference.render(reference.upload(model).value(), view).value().color).value().psnr,
        42);
}

TEST_P(Lights, AreRefusedIfImpossibleOrTooMany) {
    const Scene scene = renderer->upload(wall_on_ground()).value();
    const auto result_of = [&](const Lighting& lighting) {
        view.lighting = lighting;
        return renderer->render(scene, view);
    };
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    EXPECT_TRUE(refused(result_of({{{}, {{Type::spot}, {}, {0, 0, 0}}}}), "light 1 has no direction", invalid));
    EXPECT_TRUE(refused(result_of({{{{.intensity = NAN}}}}), "negative or not finite", invalid));
    EXPECT_TRUE(refused(result_of({.environment_intensity = -1}), "0 or more", invalid));
    EXPECT_TRUE(refused(result_of({.contact_shadow = ContactShadow{0, 0}}), "reach above 0", invalid));
    EXPECT_TRUE(
        refused(result_of({std::vector<PlacedLight>(17)}), "17 lights cast shadows", ErrorCode::limit_exceeded));
}

TEST(Shadows, FitWithinWebGlsSixteenTextures) {
    Fake fake(
        {.features = {Feature::float_targets, Feature::cube_textures}, .limits = {}, .manner = FakeManner::webgl});
    Device device = fake.open().value();
    ASSERT_EQ(device.adapter().limits.textures_per_stage, 16u);
    Renderer renderer = Renderer::create(device).value();
    const View view{.camera = look_at({0, 3, 5}, {0, 0, 0}), .size = {16, 16}, .lighting = {{{{}, {0, 2, -2}}}}};
    const Result<DrawnView> drawn = renderer.draw(renderer.upload(wall_on_ground()).value(), view);
    EXPECT_TRUE(drawn) << drawn.error().message;
}

INSTANTIATE_TEST_SUITE_P(, Lights, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
