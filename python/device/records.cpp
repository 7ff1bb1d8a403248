#include "device/records.h"

#include "device/enumerations.h"

namespace verso::python {
namespace {

using Getter = py::object (*)(const void* record);

struct RecordType {
    py::handle type;
    std::vector<Getter> getters;
};

template <class Record>
RecordType record_type_of;

template <class T>
py::object convert(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
        return py::cast(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        return text_from(value);
    } else if constexpr (std::is_same_v<T, Size>) {
        return py::make_tuple(value.width, value.height);
    } else if constexpr (requires { to_python(value); }) {
        return to_python(value);
    } else if constexpr (requires { value.has_value(); }) {
        return value ? convert(*value) : py::none();
    } else if constexpr (std::ranges::range<T>) {
        py::list items;
        for (const auto& item : value) items.append(convert(item));
        return py::tuple(items);
    } else {
        py::list members;
        for (const Getter get : record_type_of<T>.getters) members.append(get(&value));
        return record_type_of<T>.type(*members);
    }
}

template <class Record, class Member>
const Member& member_of(const void* record, Member Record::* member) {
    return static_cast<const Record*>(record)->*member;
}

template <auto Member>
py::object from(const void* record) {
    return convert(member_of(record, Member));
}

RecordType make_type(py::module_& module, const char* name,
                     std::initializer_list<std::pair<const char*, Getter>> members) {
    RecordType made;
    py::list names;
    for (const auto& [member, getter] : members) names.append(member), made.getters.push_back(getter);
    made.type = py::module_::import("collections").attr("namedtuple")(name, names, "module"_a = "verso").release();
    module.attr(name) = made.type;
    return made;
}

void bind_device_records(py::module_& module) {
    record_type_of<Limits> = make_type(module, "Limits",
                                       {
                                           {"texture_side", from<&Limits::texture_side>},
                                           {"cube_side", from<&Limits::cube_side>},
                                           {"volume_side", from<&Limits::volume_side>},
                                           {"array_layers", from<&Limits::array_layers>},
                                           {"buffer_bytes", from<&Limits::buffer_bytes>},
                                           {"uniform_binding_bytes", from<&Limits::uniform_binding_bytes>},
                                           {"storage_binding_bytes", from<&Limits::storage_binding_bytes>},
                                           {"textures_per_stage", from<&Limits::textures_per_stage>},
                                           {"uniform_buffers_per_stage", from<&Limits::uniform_buffers_per_stage>},
                                           {"storage_buffers_per_stage", from<&Limits::storage_buffers_per_stage>},
                                           {"storage_images_per_stage", from<&Limits::storage_images_per_stage>},
                                           {"anisotropy", from<&Limits::anisotropy>},
                                           {"workgroup_invocations", from<&Limits::workgroup_invocations>},
                                           {"workgroup_size", from<&Limits::workgroup_size>},
                                           {"workgroups", from<&Limits::workgroups>},
                                           {"shared_memory_bytes", from<&Limits::shared_memory_bytes>},
                                           {"color_targets", from<&Limits::color_targets>},
                                           {"color_target_bytes", from<&Limits::color_target_bytes>},
                                       });
    record_type_of<AdapterInfo> = make_type(module, "AdapterInfo",
                                            {
                                                {"backend", from<&AdapterInfo::backend>},
                                                {"type", from<&AdapterInfo::type>},
                                                {"name", from<&AdapterInfo::name>},
                                                {"driver", from<&AdapterInfo::driver>},
                                                {"uuid", from<&AdapterInfo::uuid>},
                                                {"pci_address", from<&AdapterInfo::pci_address>},
                                                {"features", from<&AdapterInfo::features>},
                                                {"limits", from<&AdapterInfo::limits>},
                                                {"precise_depth", from<&AdapterInfo::precise_depth>},
                                            });
    record_type_of<AdapterReport> = make_type(module, "AdapterReport",
                                              {
                                                  {"adapter", from<&AdapterReport::adapter>},
                                                  {"usable", from<&AdapterReport::usable>},
                                                  {"passed_over", from<&AdapterReport::passed_over>},
                                              });
    record_type_of<MemoryUse> = make_type(module, "MemoryUse",
                                          {
                                              {"live_bytes", from<&MemoryUse::live_bytes>},
                                              {"peak_bytes", from<&MemoryUse::peak_bytes>},
                                              {"staging_bytes", from<&MemoryUse::staging_bytes>},
                                          });
    record_type_of<TextureInfo> = make_type(module, "TextureInfo",
                                            {
                                                {"size", from<&TextureInfo::size>},
                                                {"format", from<&TextureInfo::format>},
                                                {"type", from<&TextureInfo::type>},
                                                {"storage", from<&TextureInfo::storage>},
                                                {"samples", from<&TextureInfo::samples>},
                                                {"layers", from<&TextureInfo::layers>},
                                                {"levels", from<&TextureInfo::levels>},
                                                {"usage", from<&TextureInfo::usage>},
                                            });
}

void bind_shader_records(py::module_& module) {
    record_type_of<ShaderVariable> = make_type(module, "ShaderVariable",
                                               {
                                                   {"name", from<&ShaderVariable::name>},
                                                   {"location", from<&ShaderVariable::location>},
                                                   {"components", from<&ShaderVariable::components>},
                                                   {"type", from<&ShaderVariable::type>},
                                               });
    record_type_of<ShaderArray> = make_type(module, "ShaderArray",
                                            {
                                                {"length", from<&ShaderArray::length>},
                                                {"stride", from<&ShaderArray::stride>},
                                            });
    record_type_of<ShaderMember> = make_type(module, "ShaderMember",
                                             {
                                                 {"name", from<&ShaderMember::name>},
                                                 {"offset", from<&ShaderMember::offset>},
                                                 {"type", from<&ShaderMember::type>},
                                                 {"components", from<&ShaderMember::components>},
                                                 {"columns", from<&ShaderMember::columns>},
                                                 {"matrix_stride", from<&ShaderMember::matrix_stride>},
                                                 {"row_major", from<&ShaderMember::row_major>},
                                                 {"struct_index", from<&ShaderMember::struct_index>},
                                                 {"arrays", from<&ShaderMember::arrays>},
                                             });
    record_type_of<ShaderStruct> = make_type(module, "ShaderStruct",
                                             {
                                                 {"name", from<&ShaderStruct::name>},
                                                 {"members", from<&ShaderStruct::members>},
                                             });
    record_type_of<ShaderBinding> = make_type(module, "ShaderBinding",
                                              {
                                                  {"name", from<&ShaderBinding::name>},
                                                  {"set", from<&ShaderBinding::set>},
                                                  {"slot", from<&ShaderBinding::slot>},
                                                  {"kind", from<&ShaderBinding::kind>},
                                                  {"written", from<&ShaderBinding::written>},
                                                  {"min_bytes", from<&ShaderBinding::min_bytes>},
                                                  {"struct_index", from<&ShaderBinding::struct_index>},
                                                  {"texture_type", from<&ShaderBinding::texture_type>},
                                                  {"texel_type", from<&ShaderBinding::texel_type>},
                                                  {"shadow", from<&ShaderBinding::shadow>},
                                                  {"storage_format", from<&ShaderBinding::storage_format>},
                                                  {"multisampled", from<&ShaderBinding::multisampled>},
                                              });
    record_type_of<ShaderConstant> = make_type(module, "ShaderConstant",
                                               {
                                                   {"name", from<&ShaderConstant::name>},
                                                   {"id", from<&ShaderConstant::id>},
                                                   {"type", from<&ShaderConstant::type>},
                                                   {"bits", from<&ShaderConstant::bits>},
                                               });
    record_type_of<ShaderReflection> =
        make_type(module, "ShaderReflection",
                  {
                      {"inputs", from<&ShaderReflection::inputs>},
                      {"outputs", from<&ShaderReflection::outputs>},
                      {"bindings", from<&ShaderReflection::bindings>},
                      {"specialization", from<&ShaderReflection::specialization>},
                      {"structs", from<&ShaderReflection::structs>},
                      {"constants_bytes", from<&ShaderReflection::constants_bytes>},
                      {"constants_struct_index", from<&ShaderReflection::constants_struct_index>},
                      {"workgroup_size", from<&ShaderReflection::workgroup_size>},
                      {"shared_memory_bytes", from<&ShaderReflection::shared_memory_bytes>},
                  });
}

} // namespace

py::object record_of(const AdapterInfo& adapter) { return convert(adapter); }
py::object record_of(const AdapterReport& report) { return convert(report); }
py::object record_of(const MemoryUse& use) { return convert(use); }
py::object record_of(const TextureInfo& info) { return convert(info); }
py::object record_of(const ShaderReflection& reflection) { return convert(reflection); }

void bind_records(py::module_& module) {
    bind_device_records(module);
    bind_shader_records(module);
}

} // namespace verso::python
