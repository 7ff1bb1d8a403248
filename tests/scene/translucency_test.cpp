#include <verso/kit/compare.h>

#include "scene/drawing.h"

#include <glm/common.hpp>

#include <cmath>
#include <random>

namespace verso::scene {
namespace {

class Translucent : public Drawing {};

Material glass(const glm::vec3& tint = glm::vec3(1), float roughness = 0, float thickness = 0) {
    return {.base_color = {tint, 1},
            .metallic = 0,
            .roughness = roughness,
            .specular = 0,
            .transmission = 1,
            .thickness = thickness};
}

/// Clear, rough, and thick: each reaches what is behind it in its own way.
std::array<Material, 3> kinds_of_glass(const glm::vec3& tint) {
    return {glass(tint), glass(tint, 0.2), glass(tint, 0, 0.1)};
}

struct Triangle {
    std::array<glm::vec3, 3> corners;
    glm::vec4 color;

    /// Its z over a point, if it covers that. `unsure` is set where the point is too near an edge to tell.
    std::optional<float> z_at(glm::vec2 point, bool& unsure) const {
        glm::vec3 weights;
        for (int corner = 0; corner < 3; ++corner) {
            const glm::vec2 a = glm::vec2(corners[(corner + 1) % 3]) - point,
                            b = glm::vec2(corners[(corner + 2) % 3]) - point;
            weights[corner] = a.x * b.y - a.y * b.x;
            unsure = unsure || std::abs(weights[corner]) < 1e-3 * glm::distance(a, b);
        }
        weights /= weights.x + weights.y + weights.z;
        if (weights.x < 0 || weights.y < 0 || weights.z < 0) return std::nullopt;
        return weights.x * corners[0].z + weights.y * corners[1].z + weights.z * corners[2].z;
    }
};

/// What a ray along -Z finds.
glm::vec4 trace(const std::vector<Triangle>& triangles, glm::vec2 point, bool& unsure) {
    std::multimap<float, glm::vec4> hits;
    for (const Triangle& triangle : triangles)
        if (const std::optional<float> z = triangle.z_at(point, unsure)) hits.emplace(*z, triangle.color);
    glm::vec4 light(0);
    float last = -10;
    for (const auto& [z, color] : hits) {
        unsure = unsure || z - std::exchange(last, z) < 2e-3;
        light = glm::mix(light, glm::vec4(glm::vec3(color), 1), color.a);
    }
    return light;
}

Model one_mesh_of(const std::vector<Triangle>& triangles) {
    Vertices vertices;
    for (const Triangle& triangle : triangles) {
        vertices.positions.insert(vertices.positions.end(), triangle.corners.begin(), triangle.corners.end());
        vertices.colors.insert(vertices.colors.end(), 3, triangle.color);
    }
    Model model;
    model.add_mesh(vertices, {}, {.alpha_mode = AlphaMode::blend, .double_sided = true, .unlit = true});
    return model;
}

TEST_P(Translucent, CrossingTrianglesMatchARayTracerInAnyOrder) {
    constexpr uint32_t side = 32;
    view.size = {side, side};
    std::mt19937 random(7);
    const auto number = [&](float low, float high) { return low + (high - low) * float(random() % 1024) / 1024; };
    for (uint32_t samples : {1, 4}) {
        use_renderer({.samples = samples});
        std::vector<Triangle> triangles(8);
        for (Triangle& triangle : triangles) {
            const auto corner = [&](float x, float y) {
                return glm::vec3{x + number(-0.5, 0.5), y + number(-0.5, 0.5), number(-1, 1)};
            };
            triangle = {{corner(-1, -1), corner(1, -1), corner(0, 1)},
                        {number(0, 1), number(0, 1), number(0, 1), number(0.1, 0.7)}};
        }
        triangles[3].color.a = 1;
        const Image color = render(one_mesh_of(triangles)).color;

        uint32_t checked = 0;
        for (uint32_t y = 0; y < side; ++y) {
            for (uint32_t x = 0; x < side; ++x) {
                bool unsure = false;
                glm::vec4 wanted(0);
                const float off = samples == 4 ? 0.25 : 0;
                for (const glm::vec2 offset : {glm::vec2(-off, -off), {off, -off}, {-off, off}, {off, off}})
                    wanted += trace(triangles, ((glm::vec2(x, y) + 0.5f + offset) / 16.0f - 1.0f) * glm::vec2(1, -1),
                                    unsure) /
                              4.0f;
                if (unsure) continue;
                ASSERT_TRUE(near(light_at(color, x, y), wanted, 0.006)) << x << ", " << y;
                ++checked;
            }
        }
        EXPECT_GT(checked, side * side * 3 / 4);
        std::ranges::reverse(triangles);
        EXPECT_EQ(render(one_mesh_of(triangles)).color.bytes, color.bytes);
    }
}

TEST_P(Translucent, LayersPastTheEighthStillCount) {
    Model model;
    glm::vec4 wanted(0);
    for (int layer = 0; layer < 20; ++layer) {
        const glm::vec4 color(layer % 2, layer % 3 == 0, 1, 0.1);
        add_square(model, unlit(color, AlphaMode::blend), {.translation = {0, 0, layer * 0.1}});
        wanted = glm::mix(wanted, glm::vec4(glm::vec3(color), 1), color.a);
    }
    std::ranges::reverse(model.nodes);
    EXPECT_TRUE(near(light_of(model), wanted, 0.01));
}

TEST_P(Translucent, SurfacesInOnePlaneAllShowInTheirOrder) {
    Model model = square(unlit({0, 0, 1, 1}));
    add_square(model, unlit({1, 0, 0, 0.5}, AlphaMode::blend));
    add_square(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend));
    EXPECT_TRUE(near(light_of(model), {0.25, 0.5, 0.25, 1}, 0.002));
}

TEST_P(Translucent, BlendsAreInLinearLightUnderAnyToneMap) {
    view.linear = false;
    Model model = square(unlit({0, 0, 0, 1}));
    add_square(model, unlit({1, 1, 1, 0.5}, AlphaMode::blend), {.translation = {0, 0, 1}});
    for (Tonemap tonemap : {Tonemap::neutral, Tonemap::aces}) {
        view.tonemap = tonemap;
        const glm::vec4 gray = bytes_at(render(square(unlit({0.5, 0.5, 0.5, 1}))).color, 4, 4);
        EXPECT_TRUE(near(bytes_at(render(model).color, 4, 4), gray, 1.8));
    }
}

TEST_P(Translucent, LinesKeepTheirWidthAndAlpha) {
    Model model = square(unlit({0, 0, 1, 0.5}, AlphaMode::blend), {.translation = {0, 0, 1}});
    model.add_mesh({.positions = {{-1, 0.03, 0}, {1, 0.03, 0}}}, {}, unlit({1, 0, 0, 1}, AlphaMode::blend),
                   Shape::lines);
    for (float alpha : {1.0f, 0.5f}) {
        model.materials[1].base_color.a = alpha;
        const Image color = render(model).color;
        float red = 0;
        for (uint32_t y = 0; y < 9; ++y) red += light_at(color, 4, y).r;
        EXPECT_NEAR(red, alpha / 2, 0.01);
    }
}

TEST_P(Translucent, GlassShowsAndTintsTheBackground) {
    view.linear = false;
    view.tonemap = Tonemap::none;
    const auto on = [&](const Material& material, std::optional<glm::vec3> page) {
        view.background = page ? Background::color : Background::transparent;
        view.background_color = page.value_or(glm::vec3(0));
        return bytes_at(render(square(material)).color, 4, 4);
    };
    for (const Material& material : kinds_of_glass(glm::vec3(1))) {
        EXPECT_TRUE(near(on(material, glm::vec3(0, 0, 1)), {0, 0, 255, 255}, 1));
        EXPECT_TRUE(near(on(material, glm::vec3(1)), glm::vec4(255), 1));
        EXPECT_EQ(on(material, {}).a, 0);
    }
    for (const Material& material : kinds_of_glass({1, 0.5, 0.5})) {
        EXPECT_TRUE(near(on(material, glm::vec3(1)), {255, 188, 188, 255}, 2));
        EXPECT_TRUE(near(on(material, glm::vec3(0, 1, 0)), {0, 188, 0, 255}, 2));
        EXPECT_TRUE(near(on(material, {}), {255, 0, 0, 128}, 2));
    }
}

TEST_P(Translucent, GlassShowsGlassAndBlendsBehindItButNotThoseInFront) {
    for (const Material& outer : kinds_of_glass({1, 0.5, 1})) {
        for (const Material& inner : kinds_of_glass({0.5, 1, 1})) {
            Model model = square(unlit({0, 0, 1, 0.5}, AlphaMode::blend), {.translation = {0, 0, 4}});
            add_square(model, inner, {.translation = {0, 0, 1}});
            add_square(model, outer, {.translation = {0, 0, 3}});
            add_square(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend), {.translation = {0, 0, 2}});
            add_square(model, unlit({1, 0, 0, 1}));
            EXPECT_TRUE(near(light_of(model), {0.125, 0.125, 0.5, 1}, 0.004));
        }
    }
}

TEST_P(Translucent, WhatStandsBeforeFrostedGlassLeavesNoGlowInIt) {
    view.size = {32, 32};
    Model model = square(glass(glm::vec3(1), 0.9), {.translation = {0, 0, 1}});
    add_square(model, unlit({0, 0, 1, 1}));
    add_square(model, unlit({1, 0, 0, 1}), {.translation = {0, 0, 2}, .scale = glm::dvec3(0.25)});
    const Image color = render(model).color;
    EXPECT_TRUE(near(light_at(color, 16, 16), {1, 0, 0, 1}, 0));
    EXPECT_TRUE(near(light_at(color, 21, 16), {0, 0, 1, 1}, 0.004));
}

TEST_P(Translucent, BlendedGlassTintsOnlyItsShare) {
    for (Material material : kinds_of_glass({1, 0, 1})) {
        material.alpha_mode = AlphaMode::blend;
        material.base_color.a = 0.25;
        Model model = square(material, {.translation = {0, 0, 1}});
        add_square(model, unlit(glm::vec4(1)));
        EXPECT_TRUE(near(light_of(model), {1, 0.75, 1, 1}, 0.004));
    }
}

TEST_P(Translucent, AVolumeHasNoInside) {
    Material material = glass({1, 0, 0}, 0, 0.1);
    material.double_sided = true;
    EXPECT_EQ(light_of(square(material, {.rotation = {0, 1, 0, 0}})).a, 0);
    material.thickness = 0;
    EXPECT_EQ(light_of(square(material, {.rotation = {0, 1, 0, 0}})).a, 1);
}

TEST_P(Translucent, GlassDoesNotChangeWithTiles) {
    view = {look_at({0, 0, 5}, {0, 0, 0}, Orthographic{2}), {128, 64}, {}, Background::color, {1, 1, 1}};
    for (const Material& material : {glass({1, 1, 0.5}), glass({1, 1, 0.5}, 0.4), glass({1, 1, 0.5}, 0, 0.7)}) {
        Model model = square(material, {{0, 0, 2}, {0.1, 0.3, 0, 1}, {1.5, 0.75, 1}});
        add_square(model, unlit({0, 1, 0, 0.5}, AlphaMode::blend), {{0, 0, 0.5}, {0, 0, 0.3, 1}, glm::dvec3(0.5)});
        for (int bar = -4; bar <= 4; ++bar)
            add_square(model, unlit({1, 0, 0, 1}), {.translation = {bar / 4.0, 0, 0}, .scale = {1 / 32.0, 1, 1}});
        std::vector<Image> pictures;
        for (uint32_t side : {4096, 32}) {
            use_renderer({.tile_side = side});
            pictures.push_back(render(model).color);
        }
        const Comparison comparison = compare_images(pictures[0], pictures[1]).value();
        EXPECT_TRUE(comparison.matches && comparison.psnr > 55) << comparison.summary();
    }
}

INSTANTIATE_TEST_SUITE_P(, Translucent, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::scene
