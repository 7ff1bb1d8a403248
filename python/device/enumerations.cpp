// tests/python/test_device_names.py holds these lists to the C++ headers.
#include "device/enumerations.h"

#include <verso/kit/save_texture.h>
#include <verso/open/open_device.h>
#include <verso/pixels/convert.h>

#include <algorithm>

namespace verso::python {
namespace {

/// `kind` is a class of Python's `enum`, and `mixed_in` a type that the members also are.
py::handle make_type(py::module_& module, const char* name, const char* kind, const py::dict& members,
                     const py::object& mixed_in) {
    py::object type = py::module_::import("enum").attr(kind)(name, members, "module"_a = "verso", "type"_a = mixed_in);
    module.attr(name) = type;
    return type.release();
}

template <class Enum>
void bind(py::module_& module, const char* name, std::vector<std::string_view> names) {
    py::dict members;
    for (const std::string_view member : names) members[py::str(member)] = member;
    enumeration_of<Enum> = {std::move(names), make_type(module, name, "Enum", members, py::type::of(py::str()))};
}

template <class Enum>
void bind_named_by_library(py::module_& module, const char* name, size_t count) {
    std::vector<std::string_view> names(count);
    for (size_t number = 0; number < count; ++number) names[number] = name_of(Enum(number));
    bind<Enum>(module, name, std::move(names));
}

void bind_usage(py::module_& module) {
    py::dict members("none"_a = 0);
    unsigned bit = 0;
    for (const char* name : {"sampled", "target", "storage", "vertex", "index", "uniform", "indirect", "readback"})
        members[name] = 1 << bit++;
    enumeration_of<Usage>.type = make_type(module, "Usage", "Flag", members, py::none());
}

} // namespace

size_t Enumeration::number_of(const Given& given) const {
    if (!py::isinstance<py::str>(given.value))
        given.refuse_type(fmt::format("a verso.{} or its name", type.attr("__name__").cast<std::string>()));
    const auto name = given.as<std::string_view>();
    if (const auto found = std::ranges::find(names, name); found != names.end()) return size_t(found - names.begin());
    throw py::value_error(fmt::format("`{}` is '{}'; use one of {}", given.name, name,
                                      std::string(py::str(", ").attr("join")(names).cast<py::str>())));
}

void read(const Given& given, Usage& usage) {
    if (!py::isinstance(given.value, enumeration_of<Usage>.type)) given.refuse_type("flags of verso.Usage");
    usage = Usage(given.value.attr("value").cast<std::underlying_type_t<Usage>>());
}

py::object to_python(Usage usage) { return enumeration_of<Usage>.type(unsigned(usage)); }

void read(const Given& given, Features& features) {
    if (py::isinstance<py::str>(given.value) || !py::isinstance<py::iterable>(given.value))
        given.refuse_type("a list or a set of features");
    for (const py::handle feature : given.value) features.set(given.part(feature).as<Feature>());
}

py::object to_python(Features features) {
    py::set present;
    for (size_t number = 0; number < feature_count; ++number)
        if (features.has(Feature(number))) present.add(to_python(Feature(number)));
    return py::frozenset(present);
}

void bind_enumerations(py::module_& module) {
    bind_named_by_library<Backend>(module, "Backend", selectable_backends.size());
    bind_named_by_library<AdapterType>(module, "AdapterType", size_t(AdapterType::cpu) + 1);
    bind_named_by_library<Feature>(module, "Feature", feature_count);
    bind_named_by_library<Format>(module, "Format", format_count);
    bind_usage(module);

    bind<TextureType>(module, "TextureType", {"flat", "array", "volume", "cube", "cube_array"});
    bind<Storage>(module, "Storage", {"persistent", "transient"});
    bind<Aspect>(module, "Aspect", {"automatic", "color", "depth", "stencil"});
    bind<Filter>(module, "Filter", {"nearest", "linear"});
    bind<Wrap>(module, "Wrap", {"clamp", "repeat", "mirror"});
    bind<Compare>(module, "Compare",
                  {"never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"});
    bind<QueryType>(module, "QueryType", {"occlusion", "timestamp"});
    bind<WindowSystem>(module, "WindowSystem", {"none", "x11", "wayland", "canvas", "win32"});

    bind<Stage>(module, "Stage", {"vertex", "fragment", "compute"});
    bind<ScalarType>(module, "ScalarType", {"floating", "signed_integer", "unsigned_integer", "boolean"});
    bind<BindingKind>(module, "BindingKind",
                      {"uniform_buffer", "storage_buffer", "combined_sampler", "texture", "sampler", "storage_image"});

    bind<VertexFormat>(module, "VertexFormat",
                       {"float32",  "float32x2", "float32x3", "float32x4", "float16x2", "float16x4",
                        "unorm8x4", "snorm8x4",  "unorm16x2", "unorm16x4", "snorm16x2", "snorm16x4",
                        "uint8x4",  "uint16x2",  "uint16x4",  "uint32",    "uint32x2",  "uint32x3",
                        "uint32x4", "sint32",    "sint32x2",  "sint32x3",  "sint32x4"});
    bind<IndexFormat>(module, "IndexFormat", {"uint16", "uint32"});
    bind<Topology>(module, "Topology", {"triangles", "triangle_strip", "lines", "line_strip", "points"});
    bind<Cull>(module, "Cull", {"none", "back", "front"});
    bind<Winding>(module, "Winding", {"counter_clockwise", "clockwise"});
    bind<BlendFactor>(module, "BlendFactor",
                      {"zero", "one", "source", "one_minus_source", "source_alpha", "one_minus_source_alpha", "target",
                       "one_minus_target", "target_alpha", "one_minus_target_alpha", "constant", "one_minus_constant",
                       "source_alpha_saturated"});
    bind<BlendOp>(module, "BlendOp", {"add", "subtract", "reverse_subtract", "min", "max"});
    bind<StencilOp>(
        module, "StencilOp",
        {"keep", "zero", "replace", "increment", "decrement", "invert", "increment_wrap", "decrement_wrap"});
    bind<Store>(module, "Store", {"keep", "discard"});
    bind<Alpha>(module, "Alpha", {"premultiplied", "straight"});
    bind<ShowAs>(module, "ShowAs", {"automatic", "color", "light", "range", "ids"});
}

} // namespace verso::python
