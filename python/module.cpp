// The module itself, its exception, and the conversions that its parts share.
#include "binding.h"
#include "device/shared_device.h"

#include <algorithm>
#include <cmath>
#include <thread>

namespace verso::python {
namespace {

std::string describe(std::span<const py::ssize_t> shape) {
    std::string text;
    for (const py::ssize_t length : shape)
        text += (text.empty() ? "" : ", ") + (length < 0 ? "N" : std::to_string(length));
    return "(" + text + ")";
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is pybind11's.
void translate_exception(std::exception_ptr thrown) {
    try {
        if (thrown) std::rethrow_exception(thrown);
    } catch (const Exception& exception) {
        const py::object error = error_from(exception);
        PyErr_SetObject(py::type::of(error).ptr(), error.ptr());
    }
}

} // namespace

py::object error_from(const Exception& exception) {
    py::object error = py::module_::import("verso").attr("Error")(text_from(exception.what()));
    error.attr("code") = name_of(exception.code());
    return error;
}

WithoutGil::~WithoutGil() {
    try {
        PyEval_RestoreThread(thread_);
    } catch (...) {
        // An exiting interpreter ends the thread by unwinding it, which would abort in a destructor.
        while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

void expect_shape(const py::array& array, const char* name, std::initializer_list<std::vector<py::ssize_t>> shapes) {
    const std::span actual(array.shape(), size_t(array.ndim()));
    std::string expected;
    for (const std::vector<py::ssize_t>& shape : shapes) {
        if (std::ranges::equal(shape, actual,
                               [](py::ssize_t want, py::ssize_t have) { return want < 0 || want == have; }))
            return;
        if (!expected.ends_with(describe(shape))) expected += (expected.empty() ? "" : " or ") + describe(shape);
    }
    throw py::value_error(fmt::format("{} has shape {}; it must be {}", name, describe(actual), expected));
}

glm::dmat4 matrix_from(const Array<double>& array, const char* name) {
    expect_shape(array, name, {{4, 4}, {3, 4}});
    return matrices_from(array, name).front();
}

std::vector<glm::dmat4> matrices_from(const Array<double>& array, const char* name) {
    if (!std::all_of(array.data(), array.data() + array.size(), [](double value) { return std::isfinite(value); }))
        throw py::value_error(fmt::format("{} has a value that is not finite", name));
    const py::ssize_t rows = array.shape(array.ndim() - 2);
    std::vector<glm::dmat4> matrices(array.size() / (4 * rows), glm::dmat4(1));
    const double* next = array.data();
    for (glm::dmat4& matrix : matrices) {
        for (int row = 0; row < 3; ++row)
            for (int column = 0; column < 4; ++column) matrix[column][row] = *next++;
        if (rows == 3) continue;
        // Rounding leaves the last row of an inverted matrix a little off.
        if (!(std::abs(next[0]) + std::abs(next[1]) + std::abs(next[2]) + std::abs(next[3] - 1) < 1e-5))
            throw py::value_error(fmt::format("the last row of {} must be 0, 0, 0, 1; is it transposed?", name));
        next += 4;
    }
    return matrices;
}

void ViewCount::expect(size_t length, const char* name) {
    if (!count_) count_ = length, first_name_ = name;
    if (length != *count_)
        throw py::value_error(fmt::format("{} is for {} views, but {} is for {}", name, length, first_name_, *count_));
}

void ViewCount::expect(const py::array& array, py::ssize_t item_axes, const char* name) {
    if (array.ndim() > item_axes) expect(size_t(array.shape(0)), name);
}

std::string path_from(const py::object& path) {
    PyObject* bytes = nullptr;
    if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&bytes)) == 0) throw py::error_already_set();
    return py::reinterpret_steal<py::bytes>(bytes);
}

py::str text_from(std::string_view bytes) {
    return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), py::ssize_t(bytes.size()), "replace"));
}

PYBIND11_MODULE(_native, module) {
    // pybind11 imports NumPy at its first use, under a static's lock. Two threads there at once would deadlock.
    static_cast<void>(py::dtype::of<float>());
    module.attr("__version__") = VERSO_VERSION;
    module.attr("Error") = py::reinterpret_steal<py::object>(PyErr_NewExceptionWithDoc(
        "verso.Error", "A refusal or a failure. `code` names its kind, as in 'bad_file'.", nullptr, nullptr));
    py::register_local_exception_translator(translate_exception);
    bind_device();
    bind_images(module);
    bind_texture_saving(module);
    bind_cameras(module);
    bind_lights(module);
    bind_views(module);
    bind_meshes(module);
    bind_frames(module);
    bind_device_frames(module);
    bind_streams(module);
    bind_scenes(module);
    bind_renderers(module);
    bind_scene_textures();
}

} // namespace verso::python
