#include "scene/drawing.h"

namespace verso::scene {
namespace {

class Masks : public Drawing {};

/// A 256x256 picture with a bar down every 16 columns.
Picture fence(uint32_t bar_width, uint8_t bar_alpha, uint8_t gap_alpha) {
    std::vector<uint32_t> texels(256 * 256);
    for (uint32_t texel = 0; texel < texels.size(); ++texel)
        texels[texel] = texel % 16 < bar_width ? uint32_t(bar_alpha) << 24 | 0xffffff : uint32_t(gap_alpha) << 24;
    const Bytes bytes = bytes_of(texels);
    return {.pixels = {{256, 256}, Format::rgba8, {bytes.begin(), bytes.end()}}};
}

glm::vec4 mean_of(const Image& image) {
    glm::vec4 sum(0);
    for (uint32_t y = 0; y < image.size.height; ++y)
        for (uint32_t x = 0; x < image.size.width; ++x) sum += light_at(image, x, y);
    return sum / float(image.size.width * image.size.height);
}

TEST_P(Masks, KeepTheirCoverageAtAnyDistance) {
    struct Case {
        uint8_t bar_alpha, gap_alpha;
        float factor, cutoff;
        Sampling sampling{};
    };
    for (uint32_t samples : {1, 4}) {
        use_renderer({.samples = samples});
        for (const Case& test : {Case{255, 0, 1, 0.5}, Case{80, 22, 1, 0.2}, Case{240, 168, 0.5, 0.4},
                                 Case{255, 0, 1, 0.5, {Filter::nearest, Filter::nearest, std::nullopt}}}) {
            Model model = square(unlit({1, 1, 1, test.factor}, AlphaMode::mask));
            model.materials[0].alpha_cutoff = test.cutoff;
            model.materials[0].map(Map::base_color) = {0, test.sampling};
            model.pictures = {fence(4, test.bar_alpha, test.gap_alpha)};
            const Scene scene = renderer->upload(model).value();
            for (uint32_t side : {250, 101, 60, 16, 3}) {
                view.size = {side, std::min(side, 16u)};
                view.camera.lens = Orthographic{2.0 * view.size.height / side};
                const glm::vec4 mean = mean_of(renderer->render(scene, view).value().color);
                EXPECT_NEAR(mean.a, 0.25, 0.02) << side << " pixels, cutoff " << test.cutoff;
                if (side <= 60) {
                    EXPECT_NEAR(mean.r, mean.a, 0.01) << "the color of the holes bleeds";
                }
            }
        }
    }
}

TEST_P(Masks, TheNearerOfTwoDistantOnesIsInFront) {
    for (double z : {1.0, -1.0}) {
        // Both are in one primitive, so no order of parts can help.
        Model model = square(unlit(glm::vec4(1), AlphaMode::mask));
        Vertices& vertices = model.vertices[0];
        for (uint32_t corner = 0; corner < 4; ++corner) {
            vertices.positions.push_back(vertices.positions[corner] + glm::vec3(0, 0, z));
            for (std::vector<glm::vec2>& uvs : vertices.uvs) uvs.push_back(uvs[corner]);
        }
        vertices.colors.assign(4, {1, 0, 0, 1});
        vertices.colors.resize(8, {0, 0, 1, 1});
        model.meshes[0].primitives[0].indices = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
        model.materials[0].map(Map::base_color).emplace();
        model.pictures = {fence(12, 255, 0)};
        const glm::vec4 red_in_front(0.75, 0, 0.1875, 0.9375), blue_in_front(0.1875, 0, 0.75, 0.9375);
        EXPECT_TRUE(near(light_of(model), z < 0 ? red_in_front : blue_in_front, 0.01));
    }
}

TEST_P(Masks, TakeTheirPlaceAmongBlendedSurfaces) {
    Model model = square(unlit({0, 0, 1, 0.5}, AlphaMode::blend), {.translation = {0, 0, 1}});
    add_square(model, unlit({1, 0, 0, 1}, AlphaMode::mask));
    add_square(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend), {.translation = {0, 0, -1}});
    model.materials[1].map(Map::base_color).emplace();
    model.pictures = {fence(8, 255, 0)};
    view.size = {5, 5};
    EXPECT_TRUE(near(light_at(render(model).color, 2, 2), {0.25, 0.125, 0.5, 0.875}, 0.01));
}

INSTANTIATE_TEST_SUITE_P(, Masks, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
