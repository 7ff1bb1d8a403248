#include "scene/formats/import.h"

#include "base/large_vectors.h"

#include <verso/pixels/convert.h>

#include "base/thread_pool.h"
#include "scene/boxes.h"
#include "scene/files/text.h"
#include "scene/finite.h"
#include "scene/names.h"
#include "scene/shapes.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

namespace verso::scene {

void Import::spend(uint64_t count, uint64_t each, std::string_view purpose) {
    budget.spend(count, each, purpose);
    constexpr uint64_t most_items = 1'000'000'000;
    if (count > most_items) refuse(ErrorCode::limit_exceeded, "{} is past the limit of {} items", purpose, most_items);
}

void Import::in_parallel(size_t count, const std::function<void(size_t)>& read) const {
    std::vector<Flaw> flaws(count);
    std::atomic<size_t> refused = count;
    parallel_for(
        count,
        [&](size_t index) {
            if (index > refused) return;
            flaws[index] = flaw_in([&] { read(index); });
            if (flaws[index]) refused = index;
        },
        threads_);
    for (const Flaw& flaw : flaws) refuse_if(flaw);
}

glm::dvec3 Import::choose_origin(const Bounds& all) {
    const glm::dvec3 center = all.center();
    if (is_finite(glm::vec3(center)) && glm::length(center) > 16 * diagonal_of(all)) origin_ = center;
    return origin_;
}

std::vector<glm::vec3> Import::narrow(std::span<const glm::dvec3> positions) {
    Bounds all;
    for (const glm::dvec3& position : positions) all.add(position);
    choose_origin(all);
    std::vector<glm::vec3> narrowed;
    resize_large(narrowed, positions.size());
    for (size_t index = 0; index < positions.size(); ++index) narrowed[index] = positions[index] - origin_;
    return narrowed;
}

uint32_t Import::add_node(std::string_view name) {
    if (model.nodes.size() == max_draws)
        refuse(ErrorCode::limit_exceeded, "it has more than the limit of {} objects", max_draws);
    budget.spend(1, sizeof(Node) + sizeof(Mesh) + name.size(), "its list of objects");
    model.nodes.push_back({.name = to_utf8(name), .mesh = uint32_t(model.meshes.size())});
    model.meshes.emplace_back();
    return uint32_t(model.nodes.size() - 1);
}

uint32_t Import::add_plain_material(bool has_colors) {
    model.materials.push_back(plain_material(has_colors));
    return uint32_t(model.materials.size() - 1);
}

uint32_t Import::add_picture(const FileName& name) {
    const std::string path = finder.find(name);
    if (const auto known = pictures_.find(path); known != pictures_.end()) return known->second;
    Picture picture{.name = fmt::format("{} {}", name.place, quote(name.text))};
    picture.file = read_whole_file(path, picture.name, budget);
    if (picture.file.empty()) name.reject("is {}, which is empty", quote(name.text));
    model.pictures.push_back(std::move(picture));
    return pictures_[path] = uint32_t(model.pictures.size() - 1);
}

void Import::drop_colors_under_textures(uint32_t list) {
    if (model.vertices[list].colors.empty() || model.vertices[list].uvs[0].empty()) return;
    std::vector<Primitive*> textured;
    bool shows_colors = false;
    for (Mesh& mesh : model.meshes)
        for (Primitive& primitive : mesh.primitives) {
            if (primitive.vertices != list) continue;
            if (primitive.material && model.materials[*primitive.material].map(Map::base_color))
                textured.push_back(&primitive);
            else
                shows_colors = true;
        }
    if (textured.empty()) return;
    std::vector<glm::vec4> colors = std::exchange(model.vertices[list].colors, {});
    if (!shows_colors) return;

    budget.spend(colors.size(), 2 * sizeof(glm::vec3) + sizeof(glm::vec2), "its list of vertices");
    for (Primitive* primitive : textured) primitive->vertices = uint32_t(model.vertices.size());
    model.vertices.push_back(model.vertices[list]);
    model.vertices[list].colors = std::move(colors);
}

Model Import::finish() {
    for (uint32_t list = 0; list < model.vertices.size(); ++list) drop_colors_under_textures(list);
    std::vector<bool> is_sound;
    is_sound.reserve(model.vertices.size());
    for (const Vertices& vertices : model.vertices)
        is_sound.push_back(std::ranges::all_of(vertices.positions, is_finite<3, float>));
    size_t removed = 0, kept = 0;
    for (Mesh& mesh : model.meshes)
        for (Primitive& primitive : mesh.primitives) {
            const std::vector<glm::vec3>& positions = model.vertices[primitive.vertices].positions;
            if (!is_sound[primitive.vertices])
                removed += remove_shapes(primitive, [&](uint32_t vertex) { return !is_finite(positions[vertex]); });
            kept += primitive.indices.size();
        }
    if (kept == 0)
        refuse(ErrorCode::bad_file, "{}",
               removed == 0 ? "it has nothing to draw" : "every shape has a position that is infinite or not a number");
    if (removed != 0)
        warnings.add("no place",
                     fmt::format("{} of its shapes have a position that is infinite or not a number, and are left out",
                                 removed));

    for (size_t list = 0; list < model.vertices.size(); ++list) {
        Vertices& vertices = model.vertices[list];
        if (!is_sound[list]) zero_what_is_not_finite(vertices.positions);
        zero_what_is_not_finite(vertices.normals);
        zero_what_is_not_finite(vertices.uvs[0]);
        if (std::ranges::all_of(vertices.normals, [](const glm::vec3& normal) { return normal == glm::vec3(0); }))
            vertices.normals = {};
    }
    // An instance, so that a program which places the node does not undo it.
    if (origin_ != glm::dvec3(0))
        for (Node& node : model.nodes) node.instances = {{.translation = origin_}};
    model.warnings = warnings.take();
    return std::move(model);
}

Material plain_material(bool has_colors) {
    const float level = has_colors ? 1 : 0.5f;
    return {.base_color = {level, level, level, 1}, .metallic = 0, .roughness = 0.5f, .double_sided = true};
}

void make_linear(std::span<glm::vec4> colors) {
    const bool are_bytes =
        std::ranges::any_of(colors, [](const glm::vec4& color) { return std::max({color.r, color.g, color.b}) >= 2; });
    const std::span<const float, 256> table = srgb8_to_linear_table();
    for (glm::vec4& color : colors) {
        for (int channel = 0; channel < 3; ++channel) {
            const float scaled = are_bytes ? color[channel] : color[channel] * 255;
            const float code = scaled > 0 ? std::min(scaled, 255.0f) : 0;
            const size_t below = std::min<size_t>(uint32_t(code), 254);
            color[channel] = glm::mix(table[below], table[below + 1], code - float(below));
        }
        const float alpha = color.a >= 2 ? color.a / 255 : color.a;
        color.a = alpha < 1 ? std::max(alpha, 0.0f) : 1;
    }
}

std::vector<uint32_t> each_index(size_t count) {
    std::vector<uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0u);
    return indices;
}

} // namespace verso::scene
