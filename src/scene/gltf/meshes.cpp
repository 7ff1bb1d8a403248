#include "scene/gltf/draco.h"

#include <cmath>
#include <numeric>

namespace verso::scene::gltf {
namespace {

enum class Mode : uint8_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

Shape shape_of(Mode mode) {
    return mode == Mode::points ? Shape::points : mode < Mode::triangles ? Shape::lines : Shape::triangles;
}

/// Loops, strips and fans become plain lists, so that fewer kinds of pipeline draw them all.
std::vector<uint32_t> to_list(Mode mode, std::vector<uint32_t> run) {
    std::vector<uint32_t> list;
    switch (mode) {
    case Mode::line_loop:
        if (!run.empty()) run.push_back(run.front());
        [[fallthrough]];
    case Mode::line_strip:
        for (size_t i = 0; i + 1 < run.size(); ++i) list.insert(list.end(), {run[i], run[i + 1]});
        return list;
    case Mode::triangle_strip:
        for (size_t i = 0; i + 2 < run.size(); ++i)
            list.insert(list.end(), {run[i], run[i + 1 + i % 2], run[i + 2 - i % 2]});
        return list;
    case Mode::triangle_fan:
        for (size_t i = 0; i + 2 < run.size(); ++i) list.insert(list.end(), {run[i + 1], run[i + 2], run[0]});
        return list;
    default: return run;
    }
}

/// Exporters leave NaN in the normals, tangents and coordinates of collapsed triangles.
template <class Vector>
void zero_non_finite(std::vector<Vector>& values) {
    for (Vector& value : values)
        for (glm::length_t i = 0; i < Vector::length(); ++i)
            if (!std::isfinite(value[i])) value[i] = 0;
}

/// The accessors that a primitive's vertices are made of.
class VertexSource {
public:
    VertexSource(Source& source, const Json& primitive, const DracoMesh* draco)
        : source_(source),
          attributes_(primitive["attributes"]),
          targets_(primitive["targets"].items()),
          draco_(draco) {}

    /// Equal for primitives that differ only in their indices or material, which then share their vertices.
    std::vector<uint64_t> identity() const {
        std::vector<uint64_t> accessors;
        const auto add = [&](const Json& reference) { accessors.push_back(reference.whole(UINT64_MAX)); };
        for (const char* name : {"POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"})
            add(attributes_[name]);
        accessors.push_back(influence_sets());
        for (size_t set = 0; set < influence_sets(); ++set)
            for (const char* name : {"JOINTS", "WEIGHTS"}) add(attributes_[fmt::format("{}_{}", name, set)]);
        for (const Json& target : targets_)
            for (const char* name : {"POSITION", "NORMAL", "TANGENT"}) add(target[name]);
        return accessors;
    }

    Vertices read() const {
        Vertices vertices{.positions = attribute<glm::vec3>("POSITION"),
                          .normals = attribute<glm::vec3>("NORMAL"),
                          .tangents = attribute<glm::vec4>("TANGENT"),
                          .uvs = {attribute<glm::vec2>("TEXCOORD_0"), attribute<glm::vec2>("TEXCOORD_1")},
                          .colors = attribute<glm::vec4>("COLOR_0", 3)};
        zero_non_finite(vertices.normals);
        zero_non_finite(vertices.tangents);
        for (std::vector<glm::vec2>& uvs : vertices.uvs) zero_non_finite(uvs);
        for (size_t set = 0; set < influence_sets(); ++set)
            vertices.influences.push_back({attribute<glm::vec<4, uint16_t>>(fmt::format("JOINTS_{}", set)),
                                           attribute<glm::vec4>(fmt::format("WEIGHTS_{}", set))});
        for (const Json& target : targets_)
            vertices.targets.push_back(
                {offsets(target["POSITION"]), offsets(target["NORMAL"]), offsets(target["TANGENT"])});
        return vertices;
    }

private:
    size_t influence_sets() const {
        constexpr size_t most_sets = 16;
        size_t sets = 0;
        while (attributes_[fmt::format("JOINTS_{}", sets)])
            if (++sets > most_sets) attributes_.reject("has more than the limit of {} sets of joints", most_sets);
        return sets;
    }

    template <class Vector>
    std::vector<Vector> attribute(std::string_view name, size_t fewest = Vector::length()) const {
        const Json reference = attributes_[name];
        if (!reference) return {};
        const std::optional<Elements> compressed =
            draco_ ? draco_->attribute(name, source_.follow(reference, "accessors")) : std::nullopt;
        return source_.read<Vector, typename Vector::value_type>(compressed ? *compressed : source_.elements(reference),
                                                                 fewest);
    }

    std::vector<glm::vec3> offsets(const Json& reference) const {
        return reference ? source_.read<glm::vec3>(source_.elements(reference)) : std::vector<glm::vec3>();
    }

    Source& source_;
    Json attributes_;
    std::vector<Json> targets_;
    const DracoMesh* draco_;
};

using SharedVertices = std::map<std::vector<uint64_t>, uint32_t>;

Primitive import_primitive(Source& source, const Json& json, SharedVertices& shared, Model& model) {
    const uint64_t mode_number = json["mode"].whole(uint64_t(Mode::triangles));
    if (mode_number > uint64_t(Mode::triangle_fan)) json["mode"].reject("is {}, and must be 0 to 6", mode_number);
    std::optional<DracoMesh> draco;
    if (Json extension = json.extension("KHR_draco_mesh_compression")) draco.emplace(source, std::move(extension));
    const Mode mode = draco ? Mode::triangles : Mode(mode_number);

    Primitive primitive{.vertices = uint32_t(model.vertices.size()),
                        .shape = shape_of(mode),
                        .material = json["material"].optional_index(model.materials.size())};
    const VertexSource vertices(source, json, draco ? &*draco : nullptr);
    if (!draco) primitive.vertices = shared.try_emplace(vertices.identity(), primitive.vertices).first->second;
    if (primitive.vertices == model.vertices.size()) model.vertices.push_back(vertices.read());

    std::vector<uint32_t> run;
    if (draco) {
        run = draco->triangles();
    } else if (const Json indices = json["indices"]) {
        run = source.read<uint32_t, uint32_t>(source.elements(indices));
    } else {
        const size_t count = model.vertices[primitive.vertices].positions.size();
        source.budget().spend(count, sizeof(uint32_t), json.path());
        run.resize(count);
        std::iota(run.begin(), run.end(), 0u);
    }
    if (mode != Mode::triangles) source.budget().spend(run.size(), 2 * sizeof(uint32_t), json.path());
    primitive.indices = to_list(mode, std::move(run));
    return primitive;
}

} // namespace

void import_meshes(Source& source, Model& model) {
    SharedVertices shared;
    for (const Json& json : source.list("meshes")) {
        Mesh mesh{.name = std::string(json["name"].text(""))};
        for (const Json& primitive : json["primitives"].items())
            if (primitive["attributes"]["POSITION"]) // glTF says to pass over one with no positions.
                mesh.primitives.push_back(import_primitive(source, primitive, shared, model));
        model.meshes.push_back(std::move(mesh));
    }
}

} // namespace verso::scene::gltf
