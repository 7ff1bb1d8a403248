// Renderers, and how they make scenes.
#include <verso/scene/load.h>

#include "scenes.h"

namespace verso::python {
namespace {

std::shared_ptr<Studio> make_studio(std::string_view backend, std::string adapter, uint32_t samples, uint32_t threads,
                                    const py::object& environment, std::shared_ptr<SharedDevice> device) {
    if (device && (backend != "auto" || !adapter.empty()))
        throw py::value_error("a device has its back end and adapter already; leave them out");
    std::vector<std::pair<std::string_view, Backend>> backends;
    backends.reserve(selectable_backends.size());
    for (const Backend each : selectable_backends) backends.emplace_back(name_of(each), each);
    const DeviceOptions options{.backend = choose<Backend>(backend, "backend", backends),
                                .adapter = std::move(adapter),
                                .threads = threads,
                                .draw_in_background = true};
    const auto maps = environment.is_none() ? std::nullopt : std::optional(environment_from(environment, threads));
    const WithoutGil unlocked;
    const std::shared_ptr<Studio> studio(new Studio(std::move(device), options, samples), [](Studio* unused) {
        if (!unused->is_inherited()) delete unused;
    });
    if (maps) studio->renderer.set_environment(*maps).value();
    return studio;
}

SharedEnvironment make_environment(const std::shared_ptr<Studio>& studio, const py::object& source) {
    if (!studio) throw py::type_error("this is a method of a Renderer, not of None");
    const EnvironmentMaps maps = environment_from(source, studio->threads);
    Environment uploaded = studio->take_turn([&] { return create_environment(studio->device, maps).value(); });
    return {{new Environment(std::move(uploaded)), [studio](const Environment* unused) {
                 if (!studio->is_inherited()) delete unused;
             }}};
}

template <class Make>
std::shared_ptr<Scene> make_scene(const std::shared_ptr<Studio>& studio, const Make& make) {
    if (!studio) throw py::type_error("this is a method of a Renderer, not of None");
    return std::make_shared<Scene>(studio, upload(*studio, [&] {
                                       const WithoutGil unlocked;
                                       return make();
                                   }()));
}

scene::LoadOptions load_options(const std::shared_ptr<Studio>& studio, const py::object& root, std::string_view up,
                                std::optional<float> point_size, const std::optional<NameOrIndex>& variant) {
    using scene::Axis;
    return {.asset_root = root.is_none() ? "" : path_from(root),
            .up = choose<Axis>(up, "up",
                               {{"x", Axis::x},
                                {"y", Axis::y},
                                {"z", Axis::z},
                                {"-x", Axis::minus_x},
                                {"-y", Axis::minus_y},
                                {"-z", Axis::minus_z}}),
            .point_size = point_size.value_or(0),
            .threads = studio ? studio->threads : 0,
            .variant = variant ? text_of(*variant) : ""};
}

std::shared_ptr<Scene> load(const std::shared_ptr<Studio>& studio, const py::object& file,
                            const scene::LoadOptions& options) {
    const std::string path = path_from(file);
    return make_scene(studio, [&] { return scene::load_model(path, options).value(); });
}

std::shared_ptr<Scene> parse(const std::shared_ptr<Studio>& studio, const py::object& data,
                             const scene::LoadOptions& options) {
    // Bytes cannot change while the GIL is released.
    const auto kept = py::reinterpret_steal<py::bytes>(PyBytes_FromObject(data.ptr()));
    if (!kept) throw py::error_already_set();
    const std::string_view content = kept;
    return make_scene(studio, [&] { return scene::parse_model(bytes_of(content), options).value(); });
}

/// Binds `load` or `parse`, which take the same options.
template <auto Read, class Class>
void bind_reader(Class& renderer, const char* name, const char* source, const char* help) {
    const auto call = [](const std::shared_ptr<Studio>& studio, const py::object& given, const py::object& root,
                         std::string_view up, std::optional<float> point_size,
                         const std::optional<NameOrIndex>& variant) {
        return Read(studio, given, load_options(studio, root, up, point_size, variant));
    };
    renderer.def(name, call, py::arg(source), py::kw_only(), "asset_root"_a = py::none(), "up"_a = "y",
                 "point_size"_a = py::none(), "variant"_a = py::none(), help);
}

} // namespace

void bind_renderers(py::module_& module) {
    using Shared = std::shared_ptr<Studio>;
    py::class_<Studio, Shared> type(
        module, "Renderer",
        "A device and its light.\n\n"
        "`backend` is 'auto', 'soft', 'vulkan', 'gles', 'webgpu' or 'cuda', and `adapter` part of a name, a UUID or a\n"
        "PCI address. `samples` is 1 or 4. `threads` of 0 takes all cores. `environment` lights the views that name\n"
        "none, and is a source as the method of that name takes. `device` is one to share, from `open_device`.");
    type.def(py::init(&make_studio), "backend"_a = "auto", py::kw_only(), "adapter"_a = "", "samples"_a = 4,
             "threads"_a = 0, "environment"_a = py::none(), "device"_a = py::none())
        .def_property_readonly("device", [](const Studio& self) { return self.shared_device; })
        .def_property_readonly("backend", [](const Studio& self) { return name_of(self.device.adapter().backend); })
        .def_property_readonly("adapter", [](const Studio& self) { return self.device.adapter().name; })
        .def("environment", make_environment, "source"_a,
             "For a View's `environment`, from the path of a panorama, a KTX2 cube or a folder of six faces.\n\n"
             "An array is a panorama: (height, width, 3 or 4), of linear floats or sRGB bytes.")
        .def(
            "scene",
            [](const Shared& self) {
                if (!self) throw py::type_error("this is a method of a Renderer, not of None");
                return std::make_shared<Scene>(self, scene::Scene());
            },
            "An empty scene, to `add` to.")
        .def(
            "from_meshes",
            [](const Shared& self, std::vector<Mesh> meshes) {
                return make_scene(self, [&] { return model_of(std::move(meshes)); });
            },
            "meshes"_a, "Makes a node of each mesh, in order.")
        .def(
            "sample", [](const Shared& self) { return make_scene(self, scene::sample_model); },
            "A small model that needs no file.");
    bind_reader<load>(
        type, "load", "path",
        "Reads a glTF, GLB, OBJ, PLY or STL file. It reaches only files in `asset_root`, or else in its folder.\n\n"
        "`up` is the file's axis that points up, as in 'z' or '-y'. `point_size` is in pixels. `variant` is\n"
        "one of the scene's `variants`, or its index.");
    bind_reader<parse>(type, "from_bytes", "data",
                       "As `load`, from a file's bytes. Without `asset_root` it reaches no other file.");
}

} // namespace verso::python
