#include "scene/render/shot.h"

#include <verso/base/exact_math.h>

#include "scene/deform.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {

Shot::Shot(const SceneState& scene, const View& view)
    : scene(scene),
      view(view),
      window(window_of(view.camera.lens, view.size)),
      camera_from_stage_(glm::inverse(glm::dmat3(view.camera.to_world))) {
    const Camera& camera = view.camera;
    glm::dvec2 all_depths(std::numeric_limits<double>::infinity(), 0);
    for (const Placed& placed : scene.placed) {
        const glm::dvec2 depths = extent(placed.bounds, camera.forward());
        if (depths.y <= camera.near || (camera.far > 0 && depths.x >= camera.far) || !sees(window, placed)) continue;
        all_depths = {std::min(all_depths.x, depths.x), std::max(all_depths.y, depths.y)};
        in_sight.push_back(&placed);
        if (placed.part->traits.has(Trait::blended) || placed.part->traits.has(Trait::masked))
            see_through.push_back(&placed);
    }
    // Parts at one distance keep the model's order.
    std::ranges::sort(see_through, {}, [&](const Placed* placed) {
        return std::pair(-glm::dot(placed->bounds.center(), camera.forward()), placed);
    });
    if (all_depths.y > 0) fit_clipping_planes(all_depths);
}

void Shot::fit_clipping_planes(glm::dvec2 depths) {
    int exponent = 0;
    std::frexp(depths.y, &exponent);
    model_units = std::ldexp(1.0, exponent); // A power of two scales without rounding.

    // From inside the model, a nearer plane would leave too little precision where depth is stored as OpenGL's is.
    const double nearest = window.orthographic ? 0 : depths.y * 1e-5;
    near_ = std::max({depths.x * 0.99, nearest, view.camera.near}) / model_units;
    far_ = std::min(depths.y * 1.01, view.camera.far > 0 ? view.camera.far : HUGE_VAL) / model_units;
    near_ = std::min(near_, far_ * 0.999);
}

glm::dvec2 Shot::extent(const Bounds& box, const glm::dvec3& direction) const {
    const double middle = glm::dot(box.center() - view.camera.eye(), direction);
    const double reach = glm::dot(box.max - box.min, glm::abs(direction)) / 2;
    return {middle - reach, middle + reach};
}

bool Shot::sees(const Window& part, const Placed& placed) const {
    const glm::dmat4& axes = view.camera.to_world;
    // A point or a line just outside can still touch a pixel.
    const glm::dvec2 margin = (window.high - window.low) / glm::dvec2(view.size.width, view.size.height);
    const auto reaches = [&](const glm::dvec3& inward, double edge) {
        return part.orthographic ? extent(placed.bounds, inward).y >= edge
                                 : extent(placed.bounds, inward + glm::dvec3(axes[2]) * edge).y >= 0;
    };
    return reaches(axes[0], part.low.x - margin.x) && reaches(-axes[0], -part.high.x - margin.x) &&
           reaches(axes[1], part.low.y - margin.y) && reaches(-axes[1], -part.high.y - margin.y);
}

Region Shot::footprint(const Placed& placed, Size size) const {
    const glm::dmat4 to_clip = clip_from_stage(window);
    const glm::dvec2 pixels(size.width, size.height);
    glm::dvec2 low = pixels, high(0);
    for (uint32_t corner = 0; corner < 8; ++corner) {
        const glm::dvec4 clip =
            to_clip * glm::dvec4((placed.bounds.corner(corner) - view.camera.eye()) / model_units, 1);
        if (!(clip.w > 0)) return whole(size);
        const glm::dvec2 pixel = (glm::dvec2(clip.x, -clip.y) / clip.w + 1.0) * pixels * 0.5;
        low = glm::min(low, pixel);
        high = glm::max(high, pixel);
    }
    constexpr double margin = 3; // For rounding and filtering.
    const glm::uvec2 first = glm::clamp(low - margin, glm::dvec2(0), pixels - 1.0);
    const glm::uvec2 last = glm::clamp(high + margin, glm::dvec2(first), pixels - 1.0);
    return {first.x, first.y, last.x - first.x + 1, last.y - first.y + 1};
}

glm::dmat4 Shot::clip_from_stage(const Window& part) const {
    const double scale = part.orthographic ? 1 / model_units : 1;
    return Window{part.low * scale, part.high * scale, part.orthographic}.projection(near_, far_) *
           glm::dmat4(camera_from_stage_);
}

glm::dmat4 Shot::world_from_stage() const {
    return Transform{.translation = view.camera.eye(), .scale = glm::dvec3(model_units)}.matrix();
}

ObjectBlock Shot::object_block(const Placed& placed) const {
    glm::dmat4 to_stage = placed.world;
    to_stage[3] -= glm::dvec4(view.camera.eye(), 0);
    to_stage /= model_units;
    const double scale = (glm::length(to_stage[0]) + glm::length(to_stage[1]) + glm::length(to_stage[2])) / 3;
    const glm::dmat3 for_normals = normal_matrix(glm::dmat3(to_stage) / (scale > 0 ? scale : 1));

    const uint32_t id = placed.part->node + 1;
    const glm::vec3 tint(0.5, 0.22, 0.02);
    ObjectBlock block{.glow = id == view.highlight ? tint * float(exact::exp2(-view.exposure)) : glm::vec3(0),
                      .id = id,
                      .handedness = placed.mirrored ? -1.0f : 1.0f,
                      .scale = float(scale)};
    for (int row = 0; row < 3; ++row) {
        block.position_rows[row] = glm::transpose(to_stage)[row];
        block.normal_rows[row] = {glm::transpose(for_normals)[row], 0};
    }
    return block;
}

std::vector<LightBlock> Shot::light_blocks() const {
    std::vector<LightBlock> blocks;
    for (uint32_t node : scene.light_nodes) {
        const Light& light = *scene.model.nodes[node].light;
        const glm::dvec3 back = scene.pose.world[node][2], position = scene.pose.world[node][3];
        LightBlock block{.position = (position - view.camera.eye()) / model_units,
                         .inverse_range_squared = -1,
                         .direction = glm::dot(back, back) > 0 ? -glm::normalize(back) : glm::dvec3(0, 0, -1),
                         .cone_scale = 0,
                         .intensity = light.color * light.intensity,
                         .cone_offset = 1};
        if (light.type != Light::Type::directional) {
            const double inverse_range = light.range > 0 ? model_units / light.range : 0;
            block.inverse_range_squared = float(inverse_range * inverse_range);
            block.intensity = glm::dvec3(block.intensity) / (model_units * model_units);
        }
        if (light.type == Light::Type::spot) {
            const double inner = exact::cos(light.inner_cone), outer = exact::cos(light.outer_cone);
            block.cone_scale = float(1 / std::max(inner - outer, 1e-3));
            block.cone_offset = float(-outer * block.cone_scale);
        }
        blocks.push_back(block);
    }
    return blocks;
}

} // namespace verso::scene
