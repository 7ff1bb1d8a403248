// What the parts of the Python module share. Verso's errors travel as Exception, and wrong arguments as ValueError.
#pragma once

#include <verso/scene/renderer.h>

#include "dlpack.h"

#include <fmt/core.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace verso::python {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Releases the GIL for a scope. Unlike pybind11's, it lets the interpreter exit while a daemon thread is inside.
class WithoutGil {
public:
    WithoutGil() = default;
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil();

private:
    PyThreadState* thread_ = PyEval_SaveThread();
};

/// Refuses an array whose shape is not one of `shapes`, in which -1 is any length.
void expect_shape(const py::array& array, const char* name, std::initializer_list<std::vector<py::ssize_t>> shapes);

/// From a 4x4 or 3x4 array.
glm::dmat4 matrix_from(const Array<double>& array, const char* name);
/// From an array whose last two axes are such, in order.
std::vector<glm::dmat4> matrices_from(const Array<double>& array, const char* name);

/// The number of views that some arguments agree on. Each may also give one value for all.
class ViewCount {
public:
    void expect(size_t length, const char* name);
    /// For an array that has one axis more than `item_axes` if it gives a value for each view.
    void expect(const py::array& array, py::ssize_t item_axes, const char* name);
    size_t value() const { return count_.value_or(1); }

private:
    std::optional<size_t> count_;
    const char* first_name_ = nullptr;
};

/// From a str or a path object, in the file system's encoding.
std::string path_from(const py::object& path);
/// For text from a file, whose bytes need not be UTF-8.
py::str text_from(std::string_view bytes);

/// A `verso.Error`.
py::object error_from(const Exception& exception);

/// From (height, width, 3 or 4) of uint8 or uint16.
Image image_from(const py::array& array, const char* name);
/// The same, rounded to 8 bits.
Image byte_image_from(const py::array& array, const char* name);
/// An array of the picture's own bytes, which keeps their `owner`. One channel has no axis of its own. With `views`,
/// the picture is so many, one below the other, and they get the first axis.
py::array array_over(ImageView image, std::shared_ptr<void> owner, uint32_t channels,
                     std::optional<uint32_t> views = {});

template <class T>
T choose(std::string_view given, const char* name, const std::vector<std::pair<std::string_view, T>>& choices) {
    std::string names;
    for (const auto& [choice, meaning] : choices) {
        if (choice == given) return meaning;
        names += fmt::format("{}'{}'", names.empty() ? "" : ", ", choice);
    }
    throw py::value_error(fmt::format("{} is '{}'; use one of {}", name, given, names));
}

/// A view whose camera, if absent, frames the scene.
struct View {
    scene::View settings;
    bool has_camera = false;
    bool has_shadow = false;       ///< A contact shadow, which is fitted to the scene.
    std::optional<double> floor{}; ///< Its height, unless that is fitted too.
};

struct SharedEnvironment {
    std::shared_ptr<const Environment> uploaded;
};
/// From a path, or an array that is a panorama.
EnvironmentMaps environment_from(const py::object& source, uint32_t threads);

/// One for each view of a batch.
struct Cameras {
    std::vector<scene::Camera> all;
};

struct Mesh {
    std::string name;
    scene::Vertices vertices;
    std::vector<uint32_t> indices;
    scene::Material material;
    std::vector<scene::Picture> pictures; ///< That the material's maps refer to.
    bool smooth = false;
    glm::dvec3 origin{0}; ///< What the positions are measured from.
    uint64_t serial = 0;  ///< Tells it from every other Mesh.
};
scene::Model model_of(std::vector<Mesh> meshes);

using OptionalFloats = std::optional<Array<float>>;
/// A mesh's attributes, other than its positions.
struct VertexArrays {
    OptionalFloats normals, tangents, uvs;
    py::object colors;
};
scene::Vertices vertices_from(const VertexArrays& arrays, py::ssize_t count);
void take_material(const std::optional<py::array>& texture, const std::map<std::string, py::array>& maps,
                   const py::kwargs& given_factors, Mesh& mesh);
/// Allows for the caller's rounding.
void expect_fraction(float value, const char* name);

void bind_images(py::module_& module);
void bind_cameras(py::module_& module);
void bind_lights(py::module_& module);
void bind_views(py::module_& module);
void bind_meshes(py::module_& module);
void bind_frames(py::module_& module);
void bind_device_frames(py::module_& module);
void bind_streams(py::module_& module);
void bind_scenes(py::module_& module);
void bind_renderers(py::module_& module);

} // namespace verso::python

/// An Array may also be given as a CUDA tensor.
template <class T>
struct pybind11::detail::pyobject_caster<verso::python::Array<T>> {
    PYBIND11_TYPE_CASTER(verso::python::Array<T>, handle_type_name<verso::python::Array<T>>::name);

    bool load(handle given, bool converts) {
        if (!converts && !verso::python::Array<T>::check_(given)) return false;
        value = verso::python::Array<T>::ensure(verso::python::dlpack::on_host(given));
        return bool(value);
    }
    static handle cast(handle array, return_value_policy, handle) { return array.inc_ref(); }
};
