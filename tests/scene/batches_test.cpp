#include <verso/backends/fake.h>

#include "scene/drawing.h"

#include <numbers>
#include <set>

namespace verso::scene {
namespace {

class Batches : public Drawing {
protected:
    Batches() { view = {.size = {40, 30}, .outputs = {true, true, true, true}}; }

    /// From all around, near and far, with all that views of one batch may differ in. One sees nothing.
    std::vector<View> views_around(uint32_t count) const {
        std::vector<View> views(count, view);
        for (uint32_t index = 0; index < count; ++index) {
            const double angle = 0.9 * index, distance = index % 5 == 3 ? 1.2 : 6;
            const glm::dvec3 eye = distance * glm::dvec3(std::sin(angle), 0.3, std::cos(angle));
            View& one = views[index];
            one.camera = look_at(eye, index == 2 ? eye * 2.0 : glm::dvec3(0),
                                 index % 4 == 1 ? Lens(Orthographic{3}) : Perspective{40});
            one.background = Background(index % 3);
            one.background_color = {0.2, 0.1 * (index % 7), 0.9};
            one.tonemap = Tonemap(index / 2 % 3);
            one.exposure = 0.25f * float(index % 3);
            one.highlight = index % 4;
        }
        return views;
    }

    void expect_the_bytes_of_each_alone(Scene& scene, const Batch& batch) {
        const Frame all = renderer->render_batch(scene, batch).value();
        ASSERT_EQ(all.view_count, batch.views.size());
        std::set<std::vector<std::byte>> distinct;
        for (uint32_t index = 0; index < all.view_count; ++index) {
            if (!batch.poses.empty()) scene.set_pose(batch.poses[index]).value();
            const Frame alone = renderer->render(scene, batch.views[index]).value(), part = all.view(index);
            for (const auto output : {&Frame::color, &Frame::depth, &Frame::ids, &Frame::normals}) {
                EXPECT_EQ((part.*output).size, (alone.*output).size);
                EXPECT_TRUE((part.*output).bytes == (alone.*output).bytes)
                    << "view " << index << ", " << info_of((alone.*output).format).name;
            }
            distinct.insert(alone.color.bytes.empty() ? alone.depth.bytes : alone.color.bytes);
        }
        EXPECT_GT(distinct.size(), all.view_count / 2);
    }

    void expect_the_bytes_of_each_alone(const Model& model, uint32_t count = 7) {
        Scene scene = renderer->upload(model).value();
        expect_the_bytes_of_each_alone(scene, {views_around(count)});
    }
};

Material two_sided(Material material) {
    material.double_sided = true;
    return material;
}

/// Squares that cross along the vertical axis.
void add_fan(Model& model, const Material& material, uint32_t count) {
    for (uint32_t index = 0; index < count; ++index) {
        const double half_angle = std::numbers::pi / 2 * index / count;
        add_square(
            model, two_sided(material),
            {.translation = {0.1 * index, 0, 0}, .rotation = {0, std::sin(half_angle), 0, std::cos(half_angle)}});
    }
}

/// Its upper edge follows node 2, and its morph target shears it.
Model bending_square() {
    Model model = square(two_sided({.base_color = {1, 0.5, 0, 1}, .metallic = 0}));
    model.nodes[0].skin = 0;
    model.nodes.resize(3);
    model.skins.push_back({{1, 2}, {glm::mat4(1), glm::mat4(1)}});
    Vertices& vertices = model.vertices[0];
    vertices.normals.assign(4, {0, 0, 1});
    vertices.influences.push_back(
        {std::vector(4, glm::vec<4, uint16_t>(0, 1, 0, 0)), {{1, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 1, 0, 0}}});
    vertices.targets = {{.positions = {{0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {1, 0, 0}}}};
    return model;
}

TEST_P(Batches, GiveTheBytesOfTheirViewsAlone) {
    for (const Size size : {Size{40, 30}, Size{33, 71}}) {
        view.size = size;
        view.linear = size.height % 2 == 1;
        expect_the_bytes_of_each_alone(sample_model());
    }
}

TEST_P(Batches, DoSoThroughBlendsMasksAndLines) {
    Model model;
    add_fan(model, unlit({1, 0.5, 0.2, 0.3}, AlphaMode::blend), 11);
    add_fan(model, unlit({0, 1, 0, 1}, AlphaMode::mask), 2);
    model.pictures = {row_of({255, 255, 255, 255, 255, 255, 255, 0, 255, 255, 255, 200})};
    for (size_t material : {11, 12}) model.materials[material].map(Map::base_color).emplace();
    model.add_mesh({.positions = {{-2, -1, 1}, {2, 1, -1}}}, {}, unlit({0, 0, 1, 0.5}, AlphaMode::blend), Shape::lines);
    expect_the_bytes_of_each_alone(model);
    use_renderer({.samples = 1});
    expect_the_bytes_of_each_alone(model);
}

TEST_P(Batches, DoSoThroughClearAndFrostedGlass) {
    view.size = {37, 50};
    for (const float roughness : {0.0f, 0.9f}) {
        Model model = square(two_sided(unlit({1, 0, 0, 1})), {.scale = glm::dvec3(0.5)});
        add_fan(model, {.base_color = {0.7, 1, 0.8, 1}, .metallic = 0, .roughness = roughness, .transmission = 1}, 3);
        expect_the_bytes_of_each_alone(model);
    }
}

TEST_P(Batches, DoSoThroughASmallPieceOfGlassInALargeView) {
    view.size = {253, 186};
    for (const float roughness : {0.3f, 0.9f}) {
        Model model = square(two_sided({.base_color = {1, 0, 0, 1}}), {.scale = glm::dvec3(3)});
        for (const double z : {0.2, 0.4})
            add_square(model, two_sided({.metallic = 0, .roughness = roughness, .transmission = 1, .thickness = 0.5}),
                       {.translation = {0, 0, z}, .scale = glm::dvec3(0.15)});
        expect_the_bytes_of_each_alone(model, 5);
    }
}

TEST_P(Batches, DoSoInAPoseForEachView) {
    Scene scene = renderer->upload(bending_square()).value();
    std::vector<Pose> poses(7, scene.pose());
    for (size_t index = 0; index < poses.size(); ++index) {
        poses[index].world[2] = Transform{.rotation = {0.1 * double(index), 0, 0, 1}}.matrix();
        poses[index].weights[0] = {0.2f * float(index)};
    }
    expect_the_bytes_of_each_alone(scene, {views_around(7), poses});
}

TEST_P(Batches, DoSoWhenTheyAreCutUp) {
    Model model = square(two_sided({.base_color = {1, 0, 0, 1}}));
    add_fan(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend), 2);
    for (const uint32_t tile_side : {64, 24}) { // Three views to an atlas, and then four tiles to a view.
        use_renderer({.tile_side = tile_side});
        expect_the_bytes_of_each_alone(model, 8);
    }
}

TEST_P(Batches, MayBeTallerThanATextureAndHaveManyPagesOfCameras) {
    view = {.size = {2, 64}, .outputs = {.color = false, .depth = true}};
    std::vector<View> views(device().adapter().limits.texture_side / 64 + 3, view);
    for (size_t index = 0; index < views.size(); ++index) views[index].camera = look_at({0, 0, 1 + index}, {0, 0, 0});
    const Scene scene = renderer->upload(square({}, {.scale = glm::dvec3(100)})).value();
    const Frame all = renderer->render_batch(scene, {views}).value();
    for (uint32_t index = 0; index < views.size(); ++index)
        ASSERT_NEAR(at<float>(all.view(index).depth, 1, 32), 1 + index, 1e-2);
}

TEST_P(Batches, SkinsAndMorphTargetsMoveVerticesAsTheSpecificationSays) {
    Scene scene = renderer->upload(bending_square()).value();
    Pose pose = scene.pose();
    pose.world[2] = Transform{.translation = {0, 0, 2}}.matrix();
    pose.weights[0] = {1};
    view = {look_at({0, 0, 5}, {0, 0, 0}, Orthographic{4}), {8, 8}, {.color = false, .depth = true}};
    const Frame frame = renderer->render_batch(scene, {{&view, 1}, {&pose, 1}}).value();
    // The upper edge has come 2 nearer and gone 1 to the right. Row 2 is at seven eighths of the way up.
    EXPECT_NEAR(at<float>(frame.depth, 6, 2), 5 - 2 * 7 / 8.0, 1e-4);
    EXPECT_EQ(at<float>(frame.depth, 3, 2), 0);
    EXPECT_NEAR(at<float>(frame.depth, 3, 5), 5 - 2 / 8.0, 1e-4);
}

TEST_P(Batches, LeftOnTheDeviceHoldTheSameBytes) {
    use_renderer({.tile_side = 64});
    const Scene scene = renderer->upload(sample_model()).value();
    const std::vector<View> views = views_around(7);
    const Frame read = renderer->render_batch(scene, {views}).value();
    std::vector<std::byte> color, ids;
    const std::vector<DrawnAtlas> atlases = renderer->draw_batch(scene, {views}).value();
    for (const DrawnAtlas& atlas : atlases) {
        EXPECT_EQ(atlas.first_view * 40 * 30 * 4, color.size());
        const TexturePart used{Region{0, 0, 40, 30 * atlas.view_count}};
        std::ranges::copy(download<std::byte>(atlas.color, used), std::back_inserter(color));
        std::ranges::copy(download<std::byte>(atlas.ids, used), std::back_inserter(ids));
    }
    EXPECT_GT(atlases.size(), 1u);
    EXPECT_TRUE(read.color.bytes == color);
    EXPECT_TRUE(read.ids.bytes == ids);
}

TEST_P(Batches, RefuseViewsAndPosesThatDoNotGoTogether) {
    const Scene scene = renderer->upload(square({})).value();
    const auto refusal_of = [&](const Batch& batch) { return renderer->render_batch(scene, batch).error().message; };
    std::vector<View> views = views_around(3);
    EXPECT_EQ(refusal_of({}), "the batch is empty: give it a view");
    EXPECT_EQ(refusal_of({views, {&scene.pose(), 1}}), "the batch has 3 views but 1 poses: give one for each, or none");
    EXPECT_TRUE(refusal_of({views, std::vector<Pose>(3)}).starts_with("the pose has 0 matrices"));
    views[2].exposure = 100;
    EXPECT_TRUE(refusal_of({views}).starts_with("view 2: the exposure"));
    views[1].outputs.ids = false;
    EXPECT_TRUE(refusal_of({views}).starts_with("view 1 differs from view 0"));
    EXPECT_EQ(renderer->render_batch(scene, {std::vector(15, View{.size = {16384, 16384}})}).error().code,
              ErrorCode::limit_exceeded);
}

TEST_P(Batches, FramesThatAreKeptNeitherStarveNorChangeAndOutliveTheDevice) {
    std::vector<Frame> kept;
    {
        Device small =
            open_device({.backend = GetParam().first, .staging_budget = 2 << 20, .draw_in_background = true}).value();
        Renderer own = Renderer::create(small).value();
        const Scene scene = own.upload(square({}, {.scale = glm::dvec3(1e4)})).value();
        view = {.size = {256, 256}, .outputs = {.color = false, .depth = true}};
        for (uint32_t index = 0; index < 150; ++index) {
            view.camera = look_at({0, 0, 1 + index}, {0, 0, 0});
            kept.push_back(own.render(scene, view).value());
        }
    }
    for (uint32_t index = 0; index < kept.size(); ++index)
        ASSERT_NEAR(at<float>(kept[index].depth, 200, 200), 1 + index, 1e-2);
}

TEST_P(Batches, TheMemoryOfAFrameThatIsDroppedServesALaterOne) {
    const Scene scene = renderer->upload(square({})).value();
    view = {look_at({0, 0, 5}, {0, 0, 0}), {256, 256}, {.color = false, .ids = true}};
    const std::byte* first = nullptr;
    std::vector<std::vector<std::byte>> others; // These would take its place, if it went back to the heap.
    for (int frame = 0; frame < 4; ++frame) {
        const std::byte* memory = renderer->render(scene, view).value().ids.bytes.data();
        EXPECT_EQ(memory, frame == 0 ? first = memory : first);
        others.emplace_back(256 * 256 * 4);
    }
}

TEST(Batch, StaysWithinTheLimitsOfWebGl2) {
    Fake fake(
        {.features = {Feature::float_targets, Feature::cube_textures}, .limits = {}, .manner = FakeManner::webgl});
    Device device = fake.open().value();
    fake.record(false);
    Renderer renderer = Renderer::create(device).value();
    Model model = bending_square();
    add_fan(model, {.roughness = 0.5, .transmission = 1}, 3);
    add_fan(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend), 3);
    const Scene scene = renderer.upload(model).value();
    const std::vector views(150, View{look_at({1, 1, 5}, {0, 0, 0}), {30, 30}, {true, true, true, true}});
    const Result<Frame> frame = renderer.render_batch(scene, {views, std::vector(150, scene.pose())});
    ASSERT_TRUE(frame) << frame.error().message;
    EXPECT_EQ(frame->normals.size, (Size{30, 4500}));
}

INSTANTIATE_TEST_SUITE_P(, Batches, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
