#include "device/calls.h"

namespace verso::python {
namespace {

/// In the form that CPython takes from the start of a docstring.
std::string signature_of(const char* name, std::span<const Parameter> parameters, bool is_method) {
    std::string text = fmt::format("{}({}, /", name, is_method ? "$self" : "$module");
    bool by_keyword = false;
    for (const auto& [parameter, passing] : parameters) {
        if (passing == Passing::keyword && !std::exchange(by_keyword, true)) text += ", *";
        text += fmt::format(", {}{}", parameter, passing == Passing::required ? "" : "=None");
    }
    return text + ")\n--\n\n";
}

} // namespace

void install(py::handle scope, Definition& definition, const char* name, const char* help, VectorCall call) {
    const bool is_method = PyType_Check(scope.ptr());
    definition.help = signature_of(name, definition.parameters, is_method) + help;
    definition.method = {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                         METH_FASTCALL | METH_KEYWORDS, definition.help.c_str()};
    const auto made = py::reinterpret_steal<py::object>(
        is_method ? PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(scope.ptr()), &definition.method)
                  : PyCFunction_NewEx(&definition.method, scope.ptr(), scope.attr("__name__").ptr()));
    if (!made) throw py::error_already_set();
    scope.attr(name) = made;
}

PyObject* raise_in_python() {
    // pybind11 translates exceptions only as they leave one of its own functions.
    const py::cpp_function rethrow([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
    return PyObject_CallNoArgs(rethrow.ptr());
}

} // namespace verso::python
