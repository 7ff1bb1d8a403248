// The sample model: a braided trefoil around a pearl, over a plinth. An environment casts no shadows, so soft ones are
// baked into the vertex colors.
#include <verso/scene/model.h>

#include "base/exact_math.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <numbers>

namespace verso::scene {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr double strand_radius = 0.105, braid_radius = 0.135, pearl_radius = 0.22, plinth_top = -1.52;
constexpr int strands = 3;

glm::dvec2 on_circle(double turns) { return {exact::cos(turns * turn), exact::sin(turns * turn)}; }

/// `t` runs from 0 to 1, here and below.
glm::dvec3 trefoil(double t) {
    const glm::dvec2 lobe = on_circle(3 * t), around = on_circle(2 * t) * (1.0 + 0.38 * lobe.x);
    return {around.y, -around.x + 0.15, 0.4 * lobe.y};
}

/// A point of the tube around a curve. No curve here runs along Z, so that axis can hold the tube from twisting.
glm::dvec3 on_tube(const std::function<glm::dvec3(double)>& curve, double t, double turns, double radius) {
    const glm::dvec3 along = glm::normalize(curve(t + 1e-4) - curve(t - 1e-4));
    const glm::dvec3 side = glm::normalize(glm::cross(glm::dvec3(0, 0, 1), along));
    const glm::dvec2 offset = on_circle(turns) * radius;
    return curve(t) + side * offset.x + glm::cross(along, side) * offset.y;
}

glm::dvec3 strand(int index, double t) {
    const double length_so_far = t + 0.28 * on_circle(3 * t).y / (3 * turn); // The knot runs faster on its lobes.
    return on_tube(trefoil, t, 9 * length_so_far + double(index) / strands, braid_radius);
}

struct Ball {
    glm::vec3 center;
    float radius;
};

/// How much of the sky is left, taking each ball as a disk that hides its share.
float openness(const glm::vec3& position, const glm::vec3& normal, const std::vector<Ball>& balls) {
    float open = 1;
    for (const Ball& ball : balls) {
        const glm::vec3 offset = ball.center - position;
        const float squared = std::max(glm::dot(offset, offset), ball.radius * ball.radius);
        open *=
            1 - std::max(glm::dot(offset, normal), 0.0f) * ball.radius * ball.radius / (squared * std::sqrt(squared));
    }
    return open;
}

class Workshop {
public:
    Workshop() {
        constexpr int balls_per_strand = 40;
        for (int index = 0; index < strands; ++index)
            for (int ball = 0; ball < balls_per_strand; ++ball)
                balls_.push_back({strand(index, double(ball) / balls_per_strand), strand_radius * 1.05f});
        balls_.push_back({{0, 0.15, 0}, pearl_radius});
    }

    /// Adds a surface that closes on itself along `v`, and along `u` too if it is a ring. Its front is the side from
    /// which `v` turns counter-clockwise to `u`.
    void add(const Material& material, uint32_t rows, uint32_t columns, bool ring,
             const std::function<glm::dvec3(double u, double v)>& surface) {
        Vertices vertices;
        std::vector<uint32_t> indices;
        const uint32_t spans = ring ? rows : rows - 1;
        const auto at = [&](uint32_t row, uint32_t column) { return row % rows * columns + column % columns; };
        for (uint32_t row = 0; row < rows; ++row) {
            for (uint32_t column = 0; column < columns; ++column) {
                vertices.positions.emplace_back(surface(double(row) / spans, double(column) / columns));
                if (row < spans)
                    indices.insert(indices.end(), {at(row, column), at(row, column + 1), at(row + 1, column),
                                                   at(row + 1, column), at(row, column + 1), at(row + 1, column + 1)});
            }
        }
        vertices.normals = smooth_normals(vertices.positions, indices);
        for (size_t vertex = 0; vertex < vertices.positions.size(); ++vertex)
            vertices.colors.emplace_back(
                glm::vec3(openness(vertices.positions[vertex], vertices.normals[vertex], balls_)), 1);
        const uint32_t node = model.add_mesh(std::move(vertices), std::move(indices), material);
        model.nodes[node].name = material.name;
    }

    Model model{.name = "the sample"};

private:
    std::vector<Ball> balls_;
};

/// A solid of revolution about the vertical axis. `outline` is a radius and a height.
glm::dvec3 lathe(const glm::dvec2& outline, double v) {
    const glm::dvec2 around = on_circle(v) * outline.x;
    return {around.x, outline.y, around.y};
}

/// From the middle of the top, over a rounded edge, to the foot.
glm::dvec2 plinth_outline(double u) {
    constexpr double radius = 1.15, bevel = 0.04, height = 0.2, top_share = 0.7, bevel_share = 0.2;
    if (u <= top_share) return {(radius - bevel) * u / top_share, plinth_top};
    const double past = (u - top_share) / bevel_share;
    const glm::dvec2 arc = on_circle(std::min(past, 1.0) / 4) * bevel;
    return {radius - bevel + arc.y, plinth_top - bevel + arc.x - std::max(past - 1, 0.0) * 2 * (height - bevel)};
}

} // namespace

Model sample_model() {
    const auto lacquer = [](const char* name, glm::vec3 color, float metallic, float roughness) {
        return Material{.name = name,
                        .base_color = {color, 1},
                        .metallic = metallic,
                        .roughness = roughness,
                        .clearcoat = 1,
                        .clearcoat_roughness = 0.05f};
    };
    const Material gold = lacquer("Gold", {1, 0.71, 0.29}, 1, 0.22f);
    const std::array<Material, strands> braid{gold, lacquer("Teal", {0, 0.25, 0.3}, 0.35f, 0.35f),
                                              lacquer("Ivory", {0.85, 0.8, 0.72}, 0, 0.4f)};

    Workshop shop;
    for (int index = 0; index < strands; ++index)
        shop.add(braid[index], 480, 20, true, [&](double u, double v) {
            return on_tube([&](double t) { return strand(index, t); }, u, v, strand_radius);
        });
    shop.add(lacquer("Pearl", {0.75, 0.04, 0.03}, 0.6f, 0.25f), 40, 64, false, [](double u, double v) {
        const glm::dvec2 arc = on_circle(u / 2) * pearl_radius;
        return lathe({arc.y, arc.x + 0.15}, v);
    });
    Material slate = lacquer("Plinth", {0.06, 0.07, 0.085}, 0, 0.6f);
    slate.clearcoat = 0.15f;
    shop.add(slate, 41, 128, false, [](double u, double v) { return lathe(plinth_outline(u), v); });
    Material rim = gold;
    rim.name = "Rim";
    shop.add(rim, 17, 128, false, [](double u, double v) {
        const glm::dvec2 arc = on_circle(u) * 0.035;
        return lathe({1.16 + arc.y, plinth_top - 0.2 + arc.x}, v);
    });
    return std::move(shop.model);
}

} // namespace verso::scene
