// Compiling shaders, and bundles of them.
#include <verso/compiler/compile.h>

#include "device/arrays.h"
#include "device/calls.h"
#include "device/enumerations.h"
#include "device/objects.h"
#include "device/records.h"

#include <algorithm>

namespace verso::python {
namespace {

void into_directories(const Given& given, CompileOptions& options) {
    for (const py::handle folder : given.items())
        options.include_directories.push_back(path_from(py::reinterpret_borrow<py::object>(folder)));
}

std::string name_from(const std::optional<py::object>& path) { return path ? path_from(*path) : "shader"; }

Shader compile_words(Bytes code, const std::string& path, const CompileOptions& options) {
    if (code.size() % 4 != 0)
        throw py::value_error(fmt::format("`words` has {} bytes, but SPIR-V is words of 4", code.size()));
    std::vector<uint32_t> words(code.size() / 4);
    std::ranges::copy(code, mutable_bytes_of(words).begin());
    return without_gil([&] { return compile_spirv(words, path, options); }).value();
}

} // namespace

template <>
inline constexpr auto fields_of<CompileOptions> = std::to_array<Field<CompileOptions>>({
    {"defines", into<&CompileOptions::defines>},
    {"include_directories", into_directories},
    {"entry_point", into<&CompileOptions::entry_point>},
});

namespace {

void bind_compiler(py::module_& module) {
    using Options = Keywords<CompileOptions>;
    define_function(
        module, "compile_glsl", {"source", "stage", "path"},
        "From Vulkan GLSL, whose version is 450 unless it says. `path` stands for it in messages and includes.",
        [](std::string_view source, Stage stage, const std::optional<py::object>& path, const Options& options) {
            return without_gil([&, name = name_from(path)] { return compile_glsl(source, stage, name, options); })
                .value();
        });
    define_function(module, "compile_spirv", {"words", "path"}, "From SPIR-V, as bytes or an array of uint32.",
                    [](Bytes words, const std::optional<py::object>& path, const Options& options) {
                        return compile_words(words, name_from(path), options);
                    });
    define_function(module, "compile_file", {"path"}, "From a SPIR-V file, or GLSL in a .vert, .frag or .comp.",
                    [](const py::object& file, const Options& options) {
                        return without_gil([&, path = path_from(file)] { return compile_file(path, options); }).value();
                    });
    define_function(
        module, "compile_entry_points", {"path"}, "As `compile_file`, with a shader for each entry point.",
        [](const py::object& file, const Options& options) {
            return without_gil([&, path = path_from(file)] { return compile_entry_points(path, options); }).value();
        });
}

void bind_bundles(py::module_& module) {
    const auto make = [](const py::object& shaders) {
        std::vector<py::object> kept;
        return ShaderBundle(Given{shaders, "shaders", kept}.as<std::vector<Shader>>());
    };
    const auto load = [](const py::object& data) {
        std::vector<py::object> kept;
        const auto bytes = Given{data, "bytes", kept}.as<Bytes>();
        return without_gil([&] { return ShaderBundle::load(bytes); }).value();
    };
    py::class_<ShaderBundle> bundle(module, "ShaderBundle", "Named shaders, as `verso-bake` writes them.");
    bundle.def(py::init(make), "shaders"_a)
        .def_static("load", load, "bytes"_a, "From what `save` or `verso-bake` gave.");
    define_method(bundle, "save", {}, "Its bytes, which load with no compiling.", [](const ShaderBundle& self) {
        const std::vector<std::byte> bytes = self.save();
        return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    });
    define_method(bundle, "shader", {"name"}, "A shader's name is its file's, as in 'lit.vert'.",
                  [](const ShaderBundle& self, std::string_view name) { return self.shader(name).value(); });
    define_method(bundle, "shaders", {}, "All of them.",
                  [](const ShaderBundle& self) { return std::vector(self.shaders().begin(), self.shaders().end()); });
}

} // namespace

void bind_shaders(py::module_& module) {
    const py::class_<Shader> shader(module, "Shader", "One compiled stage, which is tied to no device.");
    define_method(shader, "name", {}, "The last part of its path.",
                  [](const Shader& self) { return text_from(self.name()); });
    define_method(shader, "stage", {}, "Which stage it is.",
                  [](const Shader& self) { return to_python(self.stage()); });
    define_method(shader, "reflection", {}, "What it takes and gives, under the names of its source.",
                  [](const Shader& self) { return record_of(self.reflection()); });
    bind_compiler(module);
    bind_bundles(module);
}

} // namespace verso::python
