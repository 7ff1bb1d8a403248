#include "scene/outline.h"

#include "base/large_vectors.h"
#include "scene/deform.h"
#include "scene/finite.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

bool is_too_large_to_trace(const Model& model) {
    constexpr size_t most_indices = 20'000'000;
    size_t indices = 0;
    for (const Node& node : model.nodes)
        if (node.visible && node.mesh)
            for (const Primitive& primitive : model.meshes[*node.mesh].primitives)
                indices += primitive.indices.size() * std::max<size_t>(node.instances.size(), 1);
    return indices > most_indices;
}

bool has_extent(std::span<const uint32_t> corners, std::span<const glm::vec3> positions) {
    if (corners.size() == 1) return true;
    const glm::dvec3 first = positions[corners[0]], side = glm::dvec3(positions[corners[1]]) - first;
    const glm::dvec3 extent = corners.size() == 2 ? side : glm::cross(side, glm::dvec3(positions[corners[2]]) - first);
    return glm::dot(extent, extent) > 0;
}

/// As far as factors tell. A texture can only lower alpha further.
bool has_alpha(std::span<const uint32_t> corners, const Material& material, std::span<const glm::vec4> colors) {
    return std::ranges::any_of(corners, [&](uint32_t corner) {
        const float alpha = material.base_color.a * (colors.empty() ? 1 : colors[corner].a);
        return material.alpha_mode == AlphaMode::mask ? alpha >= material.alpha_cutoff : alpha > 0;
    });
}

std::vector<glm::vec3> box_corners(const Bounds& box) {
    std::vector<glm::vec3> corners;
    for (uint32_t corner = 0; corner < 8 && !box.empty(); ++corner) corners.emplace_back(box.corner(corner));
    return corners;
}

} // namespace

Outline::Outline(const Model& model) : model_(model), uses_boxes_(is_too_large_to_trace(model)) {}

std::vector<glm::vec3> Outline::trace(const Primitive& primitive, std::span<const glm::vec3> positions,
                                      const Pose& pose) const {
    const Material* material = primitive.material ? &model_.materials[*primitive.material] : nullptr;
    // One that is animated may fade in.
    const bool opaque = material == nullptr || material->alpha_mode == AlphaMode::opaque ||
                        pose.materials.contains(*primitive.material);
    const Vertices& vertices = model_.vertices[primitive.vertices];
    const auto colors = morphs_colors(vertices) ? std::span<const glm::vec4>() : vertices.colors;

    const auto count = size_t(primitive.shape);
    const std::span all = std::span(primitive.indices).first(primitive.indices.size() / count * count);
    const auto shows = [&](size_t first) {
        const auto corners = all.subspan(first, count);
        return has_extent(corners, positions) && (opaque || has_alpha(corners, *material, colors));
    };
    size_t first = 0;
    while (first < all.size() && shows(first)) first += count;
    std::span<const uint32_t> seen = all;
    std::vector<uint32_t> kept;
    if (first < all.size()) {
        reserve_large(kept, all.size());
        kept.assign(all.begin(), all.begin() + ptrdiff_t(first));
        for (; first < all.size(); first += count)
            if (shows(first))
                for (const uint32_t corner : all.subspan(first, count)) kept.push_back(corner);
        seen = kept;
    }
    return uses_boxes_ ? box_corners(bounds_of(positions, seen)) : used_positions(positions, seen);
}

void Outline::place(Shape shape, std::span<const glm::vec3> points, const glm::dmat4& world, const Visitor& visitor) {
    if (is_collapsed(world, shape)) return;
    placed_.clear();
    reserve_large(placed_, points.size());
    Bounds bounds;
    for (const glm::vec3& local : points) {
        const glm::dvec3 point = world * glm::dvec4(local, 1);
        if (!is_finite(point)) continue;
        placed_.push_back(point);
        bounds = {glm::min(bounds.min, point), glm::max(bounds.max, point)};
    }
    if (!placed_.empty()) visitor({shape, placed_, bounds});
}

void Outline::visit(const Pose& pose, const Pose* before, const Visitor& visitor) {
    Deformer deformer(model_, pose);
    for (uint32_t index = 0; index < model_.nodes.size(); ++index) {
        const Node& node = model_.nodes[index];
        if (!node.visible || !node.mesh) continue;
        std::unordered_map<uint32_t, std::vector<glm::vec3>> moved;
        for (const Primitive& primitive : model_.meshes[*node.mesh].primitives) {
            const Vertices& vertices = model_.vertices[primitive.vertices];
            std::vector<glm::vec3> deformed;
            const std::vector<glm::vec3>* points = &deformed;
            if (is_deformed(node, vertices)) {
                std::vector<glm::vec3>& positions = moved[primitive.vertices];
                if (positions.empty()) positions = deformer.deform_positions(index, vertices);
                deformed = trace(primitive, positions, pose);
            } else {
                if (before != nullptr && before->world[index] == pose.world[index]) continue;
                const auto [entry, is_new] = rigid_.try_emplace(&primitive);
                if (is_new) entry->second = trace(primitive, vertices.positions, pose);
                points = &entry->second;
            }

            const glm::dmat4 world = placement(model_, pose, index, vertices);
            if (node.instances.empty()) place(primitive.shape, *points, world, visitor);
            for (const Transform& instance : node.instances)
                place(primitive.shape, *points, world * instance.matrix(), visitor);
        }
    }
}

void Bounds::add(const glm::dvec3& point) {
    if (!is_finite(point)) return;
    min = glm::min(min, point);
    max = glm::max(max, point);
}

Bounds bounds_of(const Model& model, const Pose& pose) {
    Bounds bounds;
    Outline(model).visit(pose, nullptr, [&](const Outline::Piece& piece) {
        bounds.add(piece.bounds.min);
        bounds.add(piece.bounds.max);
    });
    return bounds;
}

} // namespace verso::scene
