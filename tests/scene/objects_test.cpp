// Scenes of several objects, vertices that change, and the labels that tell them apart.
#include <verso/scene/load.h>

#include "scene/drawing.h"
#include "scene/refusals.h"

#include <numeric>
#include <random>
#include <set>

namespace verso::scene {
namespace {

glm::dmat4 at_x(double x, double scale = 0.25) {
    return Transform{.translation = {x, 0, 0}, .scale = glm::dvec3(scale)}.matrix();
}

class Objects : public Drawing {
protected:
    Objects() { view.outputs = {.ids = true, .instance_ids = true, .object_ids = true}; }

    Scene upload(const Model& model) { return renderer->upload(model).value(); }
    /// At x of -2/3, 0 and 2/3.
    glm::uvec3 labels(const Scene& scene, FrameImage Frame::* output = &Frame::object_ids) {
        const Image image = renderer->render(scene, view).value().*output;
        return {at<uint32_t>(image, 1, 4), at<uint32_t>(image, 4, 4), at<uint32_t>(image, 7, 4)};
    }
};

TEST_P(Objects, ArePlacedHiddenAndRemoved) {
    const Scene red = upload(square(unlit({1, 0, 0, 1}))), green = upload(square(unlit({0, 1, 0, 1})));
    Scene scene;
    EXPECT_EQ(labels(scene), glm::uvec3(0));
    const uint32_t left = scene.add(red, at_x(-0.67)).value(), middle = scene.add(green, at_x(0)).value();
    scene
        .add(red, at_x(0.67, -0.25) * Transform{.scale = {1, 1, -1}}.matrix() * Transform{.scale = {-1, 1, 1}}.matrix())
        .value();
    EXPECT_EQ(labels(scene), glm::uvec3(1, 2, 3)); // The last is mirrored, and still faces the eye.
    EXPECT_TRUE(near(light_at(renderer->render(scene, view).value().color, 4, 4), {0, 1, 0, 1}, 1e-3f));
    EXPECT_NEAR(bounds_of(scene).min.x, -0.92, 1e-6);

    const Scene before = scene;
    scene.set_visible(left, false).value();
    scene.place(middle, at_x(-0.67)).value();
    EXPECT_EQ(labels(scene), glm::uvec3(2, 0, 3));
    EXPECT_EQ(labels(before), glm::uvec3(1, 2, 3));

    scene.remove(middle).value();
    EXPECT_NEAR(bounds_of(scene).min.x, 0.42, 1e-6);
    EXPECT_EQ(scene.add(green, at_x(0)).value(), 4u);
    EXPECT_EQ(labels(scene), glm::uvec3(0, 4, 3));
    EXPECT_EQ(labels(scene, &Frame::ids), glm::uvec3(0, 2, 3));
    EXPECT_TRUE(refused(scene.place(middle, at_x(0)), "it was removed", ErrorCode::invalid_argument));
    EXPECT_TRUE(refused(scene.place(left, at_x(NAN)), "not finite", ErrorCode::invalid_argument));
    EXPECT_TRUE(refused(scene.add(before), "has 3 objects", ErrorCode::invalid_argument));
}

TEST_P(Objects, ShareTheirModelAndLeaveNothingBehind) {
    Model model = square(unlit(glm::vec4(1)));
    const Scene small = upload(model);
    model.nodes.resize(3);
    const Scene large = upload(model);
    const uint64_t bytes = device().memory_use().live_bytes;
    Scene scene;
    std::mt19937 random(3);
    for (int round = 0; round < 500; ++round) {
        scene.add(random() % 2 != 0 ? small : large).value();
        if (scene.objects().size() > 8) scene.remove(scene.objects()[random() % 9].id).value();
        std::set<uint32_t> numbers;
        for (const SceneObject& object : scene.objects())
            for (uint32_t node = 0; node < object.model().nodes.size(); ++node)
                ASSERT_TRUE(numbers.insert(object.first_node + node).second);
        ASSERT_LT(*numbers.rbegin(), 50u);
    }
    EXPECT_EQ(device().memory_use().live_bytes, bytes);
}

TEST_P(Objects, GiveEachInstanceAnId) {
    Model model = square(unlit(glm::vec4(1)));
    model.nodes[0].instances = {{.scale = glm::dvec3(0.25)}, {.translation = {0.67, 0, 0}, .scale = glm::dvec3(0.25)}};
    Scene scene = upload(square(unlit(glm::vec4(1)), {.translation = {-0.67, 0, 0}, .scale = glm::dvec3(0.25)}));
    scene.add(upload(model)).value();
    EXPECT_EQ(labels(scene, &Frame::instance_ids), glm::uvec3(1, 2, 3));
    EXPECT_EQ(labels(scene, &Frame::ids), glm::uvec3(1, 2, 2));
}

TEST_P(Objects, TakeNewVerticesAsIfUploadedWithThem) {
    view.outputs = {.depth = true, .normals = true, .uvs = true, .triangle_ids = true};
    Model model = square({.metallic = 0, .alpha_mode = AlphaMode::blend});
    Vertices& vertices = model.vertices[0];
    vertices.normals.assign(4, {0, 0, 1});
    vertices.colors.assign(4, glm::vec4(1));
    Scene scene = upload(model);
    const Scene copy = scene;
    const Frame original = renderer->render(copy, view).value();
    for (const float depth : {-20.0f, 3.0f}) { // Once with a copy to make, and once in place.
        vertices.positions = {{-1, -1, depth}, {0.5, -1, depth}, {1, 1, depth + 1}, {-1, 0.5, depth}};
        vertices.normals = smooth_normals(vertices.positions, model.meshes[0].primitives[0].indices);
        vertices.colors[1] = {1, 0, 0, 0.25};
        vertices.uvs[0][2] = {depth, 2};
        scene
            .update_vertices(1, 0, {.positions = vertices.positions, .uvs = vertices.uvs[0], .colors = vertices.colors})
            .value();
        const Frame got = renderer->render(scene, view).value(), wanted = render(model);
        for (const OutputInfo& output : all_outputs)
            EXPECT_TRUE((got.*output.image).bytes == (wanted.*output.image).bytes) << output.name;
    }
    EXPECT_TRUE(renderer->render(copy, view).value().depth.bytes == original.depth.bytes);
    EXPECT_TRUE(refused(scene.update_vertices(1, 0, {.positions = std::span(vertices.positions).first(3)}),
                        "3 new positions, but the mesh has 4", ErrorCode::invalid_argument));
}

TEST_P(Objects, TakeAttributesThatAreNotFiniteAsZero) {
    view.outputs = {.normals = true, .uvs = true};
    Model model = square({});
    Vertices& vertices = model.vertices[0];
    vertices.normals.assign(4, {1, 0, 0});
    Scene updated = upload(model);
    vertices.normals.assign(4, {NAN, 0, 0});
    vertices.uvs[0].assign(4, {0, INFINITY});
    updated.update_vertices(1, 0, {.normals = vertices.normals, .uvs = vertices.uvs[0]}).value();
    for (const Scene& scene : {upload(model), updated}) {
        const Frame frame = renderer->render(scene, view).value();
        EXPECT_TRUE(near(at<glm::vec4>(frame.normals, 4, 4), {0, 0, 1, 0}, 1e-3f));
        EXPECT_EQ(at<glm::vec2>(frame.uvs, 4, 4), glm::vec2(0));
    }
}

TEST_P(Objects, StandOtherwiseInEachViewOfABatch) {
    view.outputs = {true, true, true, true, false, true, true, true, true, true};
    Scene scene = upload(square({.metallic = 0}));
    const uint32_t veil = scene.add(upload(square(unlit({1, 0, 0, 0.5}, AlphaMode::blend)))).value();
    std::vector<Scene> scenes(5, scene);
    for (uint32_t index = 0; index < scenes.size(); ++index) {
        scenes[index].place(1, Transform{.translation = {0.3 * index, 0, -1}}.matrix()).value();
        scenes[index].place(veil, at_x(-0.2 * index, 0.5)).value();
        scenes[index].set_visible(veil, index != 2).value();
    }
    const std::vector views(scenes.size(), view);
    const Batch batch{.views = views, .scene_of = [&](size_t index) -> const Scene& { return scenes[index]; }};
    const Frame all = renderer->render_batch(scene, batch).value();
    for (uint32_t index = 0; index < scenes.size(); ++index) {
        const Frame alone = renderer->render(scenes[index], view).value(), part = all.view(index);
        for (const OutputInfo& output : all_outputs)
            EXPECT_TRUE((part.*output.image).bytes == (alone.*output.image).bytes) << output.name << index;
    }
    scenes[3].remove(veil).value();
    EXPECT_TRUE(refused(renderer->render_batch(scene, batch), "view 3 has other objects", ErrorCode::invalid_argument));
}

TEST_P(Objects, ShowTheirAlbedoAndFirstCoordinatesWhateverTheMapsUse) {
    view.outputs = {.color = false, .albedo = true, .uvs = true};
    Material material{.base_color = {1, 0.5, 1, 1}};
    material.map(Map::base_color) = {0, {Filter::nearest, Filter::nearest}, {.set = 1}};
    Model model = square(material, {.scale = {1, 0.5, 1}});
    model.pictures.push_back(row_of({10, 255, 200, 255, 90, 0, 30, 255}));
    const Frame frame = render(model);
    EXPECT_TRUE(near(bytes_at(frame.albedo, 1, 4), {90, 0, 30, 255}, 1.8f));
    EXPECT_TRUE(near(bytes_at(frame.albedo, 7, 4), {10, 188, 200, 255}, 1.8f));
    EXPECT_EQ(bytes_at(frame.albedo, 4, 0), glm::vec4(0));
    EXPECT_LT(glm::distance(at<glm::vec2>(frame.uvs, 1, 4), {1.5 / 9, 0.5}), 1e-3);
}

TEST_P(Objects, NumberTrianglesAsGivenThoughUploadSortsThem) {
    constexpr uint32_t side = 96;
    Vertices grid;
    for (uint32_t y = 0; y <= side; ++y)
        for (uint32_t x = 0; x <= side; ++x) grid.positions.emplace_back(2.0 * x / side - 1, 1 - 2.0 * y / side, 0);
    grid.targets.push_back({.positions = grid.positions});
    std::vector<uint32_t> cells(size_t(side) * side), indices;
    std::iota(cells.begin(), cells.end(), 0);
    std::ranges::shuffle(cells, std::mt19937(1));
    for (const uint32_t cell : cells) {
        const uint32_t corner = cell + cell / side;
        indices.insert(indices.end(),
                       {corner, corner + side + 1, corner + 1, corner + 1, corner + side + 1, corner + side + 2});
    }
    Model model;
    model.add_mesh(grid, indices, unlit(glm::vec4(1)));
    model.nodes[0].weights = {1}; // Which doubles its size.
    view = {look_at({0, 0, 5}, {0, 0, 0}, Orthographic{4}), {side, side}, {.color = false, .triangle_ids = true}};
    const Image ids = render(model).triangle_ids;
    for (uint32_t cell = 0; cell < cells.size(); ++cell)
        ASSERT_EQ(cells.at((at<uint32_t>(ids, cell % side, cell / side) - 1) / 2), cell);
}

TEST_P(Objects, NumberShapesAsTheirFileDoes) {
    view.outputs = {.color = false, .triangle_ids = true};
    const std::string corners =
        "v -1 -1 0\nv -.4 -1 0\nv -.67 1 0\nv -.3 -1 0\nv .3 -1 0\nv 0 1 0\nv .4 -1 0\nv 1 -1 0\n"
        "v .67 1 0\nv nan 0 0\n";
    const auto numbers = [&](const std::string& text) {
        return labels(upload(parse_model(bytes_of(text)).value()), &Frame::triangle_ids);
    };
    EXPECT_EQ(numbers(corners + "o a\nf 7 8 9\no b\nf 1 2 3\no a\nf 1 2 10\nf 4 5 6\n"), glm::uvec3(2, 4, 1));
    EXPECT_EQ(numbers("v .67 0 0\nv -.67 0 0\nv 0 0 0\n"), glm::uvec3(2, 3, 1));
}

INSTANTIATE_TEST_SUITE_P(, Objects, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
