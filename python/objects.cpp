// A scene's objects, their nodes and their vertices.
#include "scenes.h"

#include <glm/matrix.hpp>

namespace verso::python {
namespace {

using Shared = std::shared_ptr<Scene>;
using OptionalMatrix = std::optional<Array<double>>;

const scene::SceneObject& found(const SceneObject& self) { return *self.scene->unposed().find(self.id).value(); }

/// Row by row, as NumPy has them.
py::array array_of(std::vector<glm::dmat4> matrices, std::vector<py::ssize_t> shape) {
    for (glm::dmat4& matrix : matrices) matrix = glm::transpose(matrix);
    return Array<double>(std::move(shape), reinterpret_cast<const double*>(matrices.data()));
}

uint32_t add_mesh(Scene& self, const Mesh& mesh, const glm::dmat4& to_world) {
    if (const auto known = self.mesh_objects.find(mesh.serial); known != self.mesh_objects.end()) {
        scene::Scene& scene = self.change();
        const uint32_t id = scene.add(*scene.find(known->second).value(), to_world).value();
        scene.set_pose(id, scene::rest_pose(scene.find(id).value()->model())).value();
        return id;
    }
    const scene::Scene uploaded = upload(*self.studio, model_of({mesh}));
    const uint32_t id = self.change().add(uploaded, to_world).value();
    self.mesh_objects[mesh.serial] = id;
    return id;
}

SceneObject add(const Shared& self, const py::object& source, const OptionalMatrix& matrix) {
    if (!self) throw py::type_error("this is a method of a Scene, not of None");
    const glm::dmat4 to_world = matrix ? matrix_from(*matrix, "to_world") : glm::dmat4(1);
    if (py::isinstance<Mesh>(source)) return {self, add_mesh(*self, source.cast<const Mesh&>(), to_world)};

    const bool is_object = py::isinstance<SceneObject>(source);
    if (!is_object && !py::isinstance<Scene>(source))
        throw py::type_error("add takes a Mesh, a SceneObject, or a Scene such as `renderer.load(path)` gives");
    Scene& from = is_object ? *source.cast<const SceneObject&>().scene : source.cast<Scene&>();
    if (from.studio != self->studio) throw py::value_error("that is another renderer's; load it with this scene's");
    const scene::Scene& posed = from.posed();
    return {self, (is_object ? self->change().add(found(source.cast<const SceneObject&>()), to_world)
                             : self->change().add(posed, to_world))
                      .value()};
}

std::vector<SceneObject> objects(const Shared& self) {
    if (!self) throw py::type_error("this is a property of a Scene, not of None");
    std::vector<SceneObject> all;
    for (const scene::SceneObject& object : self->unposed().objects()) all.push_back({self, object.id});
    return all;
}

/// What `of(object, node)` gives for each of the scene's nodes, and `absent` in the gaps between them.
template <class T, class Of>
std::vector<T> by_node(const scene::Scene& scene, const T& absent, const Of& of) {
    std::vector<T> all(node_count(scene), absent);
    for (const scene::SceneObject& object : scene.objects())
        for (uint32_t node = 0; node < object.model().nodes.size(); ++node)
            all[object.first_node + node] = of(object, node);
    return all;
}

std::vector<py::str> node_names(const Scene& self) {
    return by_node(self.unposed(), py::str(), [](const scene::SceneObject& object, uint32_t node) {
        return text_from(object.model().nodes[node].name);
    });
}

std::vector<std::optional<uint32_t>> node_parents(const Scene& self) {
    return by_node(self.unposed(), std::optional<uint32_t>(), [](const scene::SceneObject& object, uint32_t node) {
        const std::optional<uint32_t> parent = object.model().nodes[node].parent;
        return parent ? std::optional(object.first_node + *parent) : std::nullopt;
    });
}

py::array node_matrices(Scene& self) {
    const std::vector matrices =
        by_node(self.posed(), glm::dmat4(1), [](const scene::SceneObject& object, uint32_t node) {
            return object.to_world * object.pose().world[node];
        });
    return array_of(matrices, {std::ssize(matrices), 4, 4});
}

py::list animations_of(const scene::Model& model) {
    py::list all;
    for (const scene::Animation& animation : model.animations)
        all.append(py::make_tuple(text_from(animation.name), animation.duration()));
    return all;
}

py::list variants(const Scene& self) {
    py::list names;
    for (const std::string& name : self.unposed().model().variants) names.append(text_from(name));
    return names;
}

struct FoundVertices {
    uint32_t object, list;
    const std::vector<glm::vec3>& positions;
    glm::dvec3 origin; ///< What those are measured from.
};

FoundVertices find_vertices(const Scene& self, int64_t index, std::optional<uint32_t> primitive) {
    const FoundNode place = find_node(self.unposed(), index);
    const scene::Model& model = place.object.model();
    const scene::Node& node = model.nodes[place.index];
    if (!node.mesh || model.meshes[*node.mesh].primitives.empty())
        throw py::value_error(fmt::format("node {} has no mesh", index));
    const std::vector<scene::Primitive>& primitives = model.meshes[*node.mesh].primitives;
    if (primitive >= primitives.size())
        throw py::index_error(
            fmt::format("there is no primitive {}; node {} has {}", *primitive, index, primitives.size()));
    const uint32_t list = primitives[primitive.value_or(0)].vertices;
    if (!primitive &&
        !std::ranges::all_of(primitives, [&](const scene::Primitive& each) { return each.vertices == list; }))
        throw py::value_error(fmt::format("node {}'s {} primitives have vertices of their own; give `primitive`", index,
                                          primitives.size()));
    // A mesh far from the origin is kept around its own center, and its one instance moves it back.
    const bool is_centered = node.instances.size() == 1 && glm::dmat3(node.instances[0].matrix()) == glm::dmat3(1);
    return {place.object.id, list, model.vertices[list].positions,
            is_centered ? node.instances[0].translation : glm::dvec3(0)};
}

py::array positions(const Scene& self, int64_t node, std::optional<uint32_t> primitive) {
    const FoundVertices vertices = find_vertices(self, node, primitive);
    Array<double> array({std::ssize(vertices.positions), ptrdiff_t(3)});
    std::ranges::transform(vertices.positions, reinterpret_cast<glm::dvec3*>(array.mutable_data()),
                           [&](const glm::vec3& position) { return glm::dvec3(position) + vertices.origin; });
    return array;
}

void update_vertices(Scene& self, int64_t node, const std::optional<Array<double>>& positions,
                     const VertexArrays& arrays, std::optional<uint32_t> primitive) {
    const FoundVertices old = find_vertices(self, node, primitive);
    const py::ssize_t count = std::ssize(old.positions);
    scene::Vertices fresh = vertices_from(arrays, count);
    if (positions) {
        expect_shape(*positions, "positions", {{count, 3}});
        fresh.positions.resize(count);
        std::ranges::transform(std::span(reinterpret_cast<const glm::dvec3*>(positions->data()), count),
                               fresh.positions.begin(),
                               [&](const glm::dvec3& position) { return glm::vec3(position - old.origin); });
    }
    self.change()
        .update_vertices(old.object, old.list,
                         {fresh.positions, fresh.normals, fresh.tangents, fresh.uvs[0], fresh.colors})
        .value();
    self.has_changing_vertices = true;
    std::erase_if(self.mesh_objects, [&](const auto& entry) { return entry.second == old.object; });
}

void bind_object_type(py::module_& module) {
    const auto place = [](const SceneObject& self, const Array<double>& to_world) {
        self.scene->change().place(self.id, matrix_from(to_world, "to_world")).value();
    };
    const auto nodes = [](const SceneObject& self) {
        const size_t first = found(self).first_node;
        return py::module_::import("builtins").attr("range")(first, first + found(self).model().nodes.size());
    };
    const auto animate = [](const SceneObject& self, const NameOrIndex& which, double seconds) {
        self.scene->posing(self.id).animate(found(self).model(), which, seconds);
    };
    const auto equals = [](const SceneObject& self, const SceneObject& other) {
        return self.scene == other.scene && self.id == other.id;
    };
    py::class_<SceneObject>(module, "SceneObject", "One model or mesh in a scene.")
        .def_readonly("id", &SceneObject::id, "Its value in a frame's `object_ids`. A scene never gives one twice.")
        .def_property_readonly("nodes", nodes, "Its nodes' indices in the scene.")
        .def_property_readonly("to_world",
                               [](const SceneObject& self) { return array_of({found(self).to_world}, {4, 4}); })
        .def_property(
            "visible", [](const SceneObject& self) { return found(self).visible; },
            [](const SceneObject& self, bool visible) { self.scene->change().set_visible(self.id, visible).value(); })
        .def_property_readonly(
            "animations", [](const SceneObject& self) { return animations_of(found(self).model()); },
            "The name and the seconds of each.")
        .def("place", place, "to_world"_a, "Sets the 4x4 matrix from its model's space to the world.")
        .def("animate", animate, "name_or_index"_a, "seconds"_a, "Poses its model as an animation does at that time.")
        .def(
            "remove", [](const SceneObject& self) { self.scene->remove(self.id); },
            "Takes it out of the scene for good. Later objects may get its nodes' indices.")
        .def("__eq__", equals, py::is_operator())
        .def("__hash__", [](const SceneObject& self) { return self.id; });
}

} // namespace

void bind_objects(py::module_& module, SceneType& scene) {
    bind_object_type(module);
    const auto animate = [](Scene& self, const NameOrIndex& which, double seconds) {
        const scene::SceneObject& first = first_object(self.unposed());
        self.posing(first.id).animate(first.model(), which, seconds);
    };
    const auto place = [](Scene& self, int64_t index, const Array<double>& to_world) {
        const FoundNode node = find_node(self.unposed(), index);
        self.posing(node.object.id).place(node, matrix_from(to_world, "to_world"));
    };
    const auto update = [](Scene& self, int64_t node, const std::optional<Array<double>>& positions,
                           const OptionalFloats& normals, const OptionalFloats& tangents, const OptionalFloats& uvs,
                           const py::object& colors, std::optional<uint32_t> primitive) {
        update_vertices(self, node, positions, {normals, tangents, uvs, colors}, primitive);
    };
    scene
        .def("add", add, "source"_a, "to_world"_a = py::none(),
             "Adds a Mesh, the one object of another Scene, or a SceneObject of any scene, in its present pose.\n\n"
             "The new object shares the source's geometry and textures.")
        .def_property_readonly("objects", objects, "In the order of their ids.")
        .def_property_readonly("node_names", node_names, "By index. A value in a frame's `ids` is an index plus 1.")
        .def_property_readonly("node_parents", node_parents, "The index of each node's parent, or None.")
        .def_property_readonly("node_matrices", node_matrices, "(nodes, 4, 4): from each node's space to the world.")
        .def_property_readonly(
            "animations", [](const Scene& self) { return animations_of(self.unposed().model()); },
            "The name and the seconds of each of the first object's.")
        .def_property_readonly("variants", variants, "The first object's sets of materials, which `load` chooses from.")
        .def("animate", animate, "name_or_index"_a, "seconds"_a,
             "Poses the first object as an animation does at that time.")
        .def("place", place, "node"_a, "to_world"_a,
             "Sets one node's 4x4 matrix in the world. Its children and its skin's joints follow, unless they are "
             "placed too.")
        .def("positions", positions, "node"_a, py::kw_only(), "primitive"_a = py::none(),
             "A copy of the positions of the node's vertices, in its own space.")
        .def("update_vertices", update, "node"_a, "positions"_a = py::none(), py::kw_only(), "normals"_a = py::none(),
             "tangents"_a = py::none(), "uvs"_a = py::none(), "colors"_a = py::none(), "primitive"_a = py::none(),
             "Overwrites attributes that the node's mesh has, in this object alone.\n\n"
             "New positions without normals make a mesh that has normals smooth.");
}

} // namespace verso::python
