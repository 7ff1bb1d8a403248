#include "scene/drawing.h"

#include <glm/matrix.hpp>

#include <cmath>
#include <numbers>

namespace verso::scene {
namespace {

class Cameras : public Drawing {
protected:
    Cameras() { view.outputs = {.depth = true, .ids = true, .normals = true}; }
};

TEST_P(Cameras, PointsAreSquaresOfTheirSizeEvenFromOutsideThePicture) {
    view.size = {16, 16};
    view.outputs.color = true;
    for (const float alpha : {1.0f, 0.5f}) {
        // The second is morphed to a pixel past the right edge.
        Model model;
        model.add_mesh(
            {.positions = {{-0.5, 0, 0}, {9, 0, 0}}, .targets = {{.positions = {{0, 0, 0}, {-7.875, 0, 0}}}}}, {0},
            unlit({1, 1, 1, alpha}, AlphaMode::blend), Shape::points);
        model.nodes[0].weights = {1};
        std::vector<Primitive>& primitives = model.meshes[0].primitives;
        primitives[0].point_size = 6;
        primitives.push_back({0, {1}, Shape::points, 0, 6});
        const Frame frame = render(model);
        for (uint32_t y = 0; y < 16; ++y)
            for (uint32_t x = 0; x < 16; ++x) {
                const bool covered = y >= 5 && y < 11 && ((x >= 1 && x < 7) || x >= 14);
                ASSERT_EQ(at<uint32_t>(frame.ids, x, y), covered ? 1u : 0u) << x << ", " << y;
                ASSERT_NEAR(light_at(frame.color, x, y).a, covered ? alpha : 0, 0.01) << x << ", " << y;
            }
    }
}

TEST(Surrounding, CamerasAreSpreadEvenlyAndEachFramesTheModel) {
    const Model model = square({}, {.translation = {7, 0, 0}});
    const Framing framing{.size = {100, 200}, .lens = Perspective{50}};
    const std::vector<Camera> cameras = surround_model(model, rest_pose(model), {200}, framing);
    const Intrinsics lens = intrinsics_of(framing.lens, framing.size).value();
    double widest = 0;
    for (const Camera& camera : cameras) {
        EXPECT_NEAR(glm::dot(glm::normalize(glm::dvec3(7, 0, 0) - camera.eye()), camera.forward()), 1, 1e-12);
        const auto is_neighbor = [&](const Camera& other) {
            return glm::distance(other.forward(), camera.forward()) < 0.2;
        };
        EXPECT_EQ(std::ranges::count_if(cameras, is_neighbor), 1);
        const glm::dvec4 corner = glm::inverse(camera.to_world) * glm::dvec4(8, 1, 0, 1);
        widest = std::max(widest, std::hypot(corner.x, corner.y) / -corner.z * lens.fx);
    }
    EXPECT_NEAR(widest, 44.5, 0.5); // 90% of the way to the nearer side.
    for (const Camera& camera : surround_model(model, rest_pose(model), {20, 30, 60}))
        EXPECT_NEAR(std::asin(-camera.forward().y) * 180 / std::numbers::pi, 45, 15);
}

TEST_P(Cameras, NothingIsCutAtAnyRatioOfNearToFar) {
    view.camera = {.lens = Perspective{60}};
    view.size = {32, 32};
    for (double ratio : {1e3, 1e6, 1e9, 1e15}) {
        // The floor passes under the eye. The two far walls are a thousandth apart, and the nearer comes first.
        const double far = 0.4 * ratio;
        Model model = square({}, {.translation = {0, 0, -0.4}, .scale = glm::dvec3(0.05)});
        add_square(model, {}, {.translation = {0, 0, -far}, .scale = glm::dvec3(far)});
        add_square(model, {}, {.translation = {0, 0, -far * 1.001}, .scale = glm::dvec3(far)});
        add_square(model, {}, {{0, -far / 100, 0}, {-1, 0, 0, 1}, glm::dvec3(far)});
        add_square(model, unlit({1, 0, 0, 0.5}, AlphaMode::blend), {{0.1, 0.1, -0.3}, {0, 0, 0, 1}, glm::dvec3(0.02)});
        const Frame frame = render(model);
        EXPECT_EQ(at<uint32_t>(frame.ids, 16, 16), 1u) << ratio;
        EXPECT_NEAR(at<float>(frame.depth, 16, 16), 0.4, 1e-6);
        EXPECT_TRUE(near(at<glm::vec4>(frame.normals, 16, 16), {0, 0, 1, 0}, 1e-3));
        for (uint32_t x = 0; x < 32; ++x) {
            ASSERT_EQ(at<uint32_t>(frame.ids, x, 1), 2u) << ratio;
            ASSERT_EQ(at<uint32_t>(frame.ids, x, 30), 4u) << ratio;
        }
        EXPECT_GT(light_at(frame.color, 25, 6).r, light_at(frame.color, 25, 6).g + 0.4) << ratio;
    }
}

TEST_P(Cameras, TheirOwnPlanesCut) {
    Model model = square({}, {.translation = {0, 0, 4}});
    add_square(model, {}, {.translation = {-1, 0, 0}, .scale = {0.9, 1, 1}});
    add_square(model, {}, {.translation = {0, 0, -1e7}, .scale = glm::dvec3(1e7)});
    for (const Lens& lens : {Lens(Orthographic{2}), Lens(Perspective{20})}) {
        view.camera.lens = lens;
        view.camera.near = 1.01;
        for (double far : {0.99e7, 1.01e7}) {
            view.camera.far = far;
            const Image ids = render(model).ids;
            EXPECT_EQ(at<uint32_t>(ids, 1, 4), 2u);
            EXPECT_EQ(at<uint32_t>(ids, 7, 4), far < 1e7 ? 0u : 3u);
        }
    }
}

TEST_P(Cameras, PrecisionDoesNotDependOnDistance) {
    view.size = {64, 64};
    const glm::dvec3 normal(0.6, 0, 0.8), back = glm::normalize(glm::dvec3(0.3, 0.2, 1));
    Model model = square({}, {.rotation = {0, 1, 0, 3}, .scale = glm::dvec3(0.02)});
    add_square(model, {}, {normal * -1e-6, {0, 1, 0, 3}, glm::dvec3(0.03)});
    for (double distance : {0.1, 1e3, 1e7}) {
        const double degrees = 2 * std::atan(0.01 / distance) * 180 / std::numbers::pi;
        for (const Lens& lens : {Lens(Orthographic{0.02}), Lens(Perspective{degrees})}) {
            view.camera = look_at(back * distance, {}, lens);
            const Frame frame = render(model);
            for (uint32_t pixel = 0; pixel < 64 * 64; ++pixel) {
                ASSERT_TRUE(near(at<glm::vec4>(frame.normals, pixel, 0), {normal, 0}, 1e-3)) << distance;
                ASSERT_EQ(at<uint32_t>(frame.ids, pixel, 0), 1u) << distance;
            }
        }
    }
}

TEST_P(Cameras, VerticesFarFromTheirOriginLoseNothingMore) {
    const glm::vec3 site(5e5, 4.6e6, 100);
    Model model;
    model.add_mesh({.positions = {site + glm::vec3(-4, -3, 3), site + glm::vec3(4, -3, -3), site + glm::vec3(0, 5, 0)}},
                   {}, {});
    model.nodes[0].transform.rotation = {0.1, 0.2, 0.3, 0.9};
    const glm::dmat4 world = rest_pose(model).world[0];
    view.camera = look_at(world * glm::dvec4(site + glm::vec3(1, 2, 9), 1), world * glm::dvec4(site, 1));
    EXPECT_TRUE(near(at<glm::vec4>(render(model).normals, 4, 4), world * glm::dvec4(0.6, 0, 0.8, 0), 1e-3));
}

TEST_P(Cameras, AFilesCameraKeepsItsWholeViewInAnyPicture) {
    Model model = square({}, {.scale = {1.99, 0.99, 1}});
    model.nodes.push_back({.transform = {.translation = {0, 0, 1}}, .camera = 0});
    for (const ModelCamera& camera : {ModelCamera{.fov_degrees = 90, .aspect = 2}, {.ortho_height = 2, .aspect = 2}}) {
        model.cameras = {camera};
        view.camera = find_camera(model, rest_pose(model), "0").value();
        for (const Size size : {Size{16, 16}, Size{16, 8}, Size{32, 8}}) {
            view.size = size;
            const Image ids = render(model).ids;
            uint32_t covered = 0;
            for (uint32_t pixel = 0; pixel < size.width * size.height; ++pixel) covered += at<uint32_t>(ids, pixel, 0);
            EXPECT_EQ(covered, 16u * 8);
        }
    }
}

TEST_P(Cameras, KeepSurfacesInOrderThatPassBehindTheEye) {
    Model model; // Two rooms, one within the other.
    for (const double size : {1.0, 1.1})
        for (const glm::dvec4& turn :
             {glm::dvec4(0, 0, 0, 1), {0, 1, 0, 0}, {0, 1, 0, 1}, {0, -1, 0, 1}, {1, 0, 0, 1}, {-1, 0, 0, 1}})
            add_square(model, unlit(glm::vec4(1)),
                       {glm::dvec3(Transform{.rotation = turn}.matrix()[2]) * -size, turn, glm::dvec3(size * 1.01)});
    view.size = {32, 32};
    for (const double step : {1, 2, 3, 4}) {
        view.camera = look_at({0.2, -0.1 * step, 0.3}, {std::sin(2 * step), -0.5, std::cos(2 * step)}, Perspective{90});
        const Image ids = render(model).ids;
        for (uint32_t pixel = 0; pixel < 32 * 32; ++pixel) ASSERT_LT(at<uint32_t>(ids, pixel, 0) - 1, 6u) << step;
    }
}

INSTANTIATE_TEST_SUITE_P(, Cameras, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
