#include "c/reflection.h"

namespace verso::c {

template <class Item>
auto HeldReflection::keep(const std::vector<Item>& items) {
    auto list = std::make_shared<std::vector<decltype(describe(items[0]))>>();
    for (const Item& item : items) list->push_back(describe(item));
    lists_.push_back(list);
    return list->data();
}

HeldReflection::HeldReflection(const Shader& shader)
    : source_(std::make_unique<ShaderReflection>(shader.reflection())), described_(describe(*source_)) {}

verso_shader_variable HeldReflection::describe(const ShaderVariable& variable) {
    return {.name = variable.name.c_str(),
            .location = variable.location,
            .components = variable.components,
            .type = to_c(variable.type)};
}

verso_shader_array HeldReflection::describe(const ShaderArray& array) {
    return {.length = array.length, .stride = array.stride};
}

verso_shader_member HeldReflection::describe(const ShaderMember& member) {
    return {.name = member.name.c_str(),
            .offset = member.offset,
            .type = to_c(member.type),
            .components = member.components,
            .columns = member.columns,
            .matrix_stride = member.matrix_stride,
            .row_major = member.row_major,
            .has_struct_index = member.struct_index.has_value(),
            .struct_index = member.struct_index.value_or(0),
            .array_count = uint32_t(member.arrays.size()),
            .arrays = keep(member.arrays)};
}

verso_shader_struct HeldReflection::describe(const ShaderStruct& layout) {
    return {
        .name = layout.name.c_str(), .members = keep(layout.members), .member_count = uint32_t(layout.members.size())};
}

verso_shader_binding HeldReflection::describe(const ShaderBinding& binding) {
    return {.name = binding.name.c_str(),
            .set = binding.set,
            .slot = binding.slot,
            .kind = to_c(binding.kind),
            .min_bytes = binding.min_bytes,
            .struct_index = binding.struct_index.value_or(0),
            .texture_type = to_c(binding.texture_type),
            .texel_type = to_c(binding.texel_type),
            .storage_format = to_c(binding.storage_format),
            .has_struct_index = binding.struct_index.has_value(),
            .written = binding.written,
            .shadow = binding.shadow,
            .multisampled = binding.multisampled};
}

verso_shader_constant HeldReflection::describe(const ShaderConstant& constant) {
    return {.name = constant.name.c_str(), .id = constant.id, .type = to_c(constant.type), .bits = constant.bits};
}

verso_shader_reflection HeldReflection::describe(const ShaderReflection& reflection) {
    const auto [x, y, z] = reflection.workgroup_size;
    return {.inputs = keep(reflection.inputs),
            .outputs = keep(reflection.outputs),
            .bindings = keep(reflection.bindings),
            .specialization = keep(reflection.specialization),
            .structs = keep(reflection.structs),
            .input_count = uint32_t(reflection.inputs.size()),
            .output_count = uint32_t(reflection.outputs.size()),
            .binding_count = uint32_t(reflection.bindings.size()),
            .specialization_count = uint32_t(reflection.specialization.size()),
            .struct_count = uint32_t(reflection.structs.size()),
            .constants_bytes = reflection.constants_bytes,
            .constants_struct_index = reflection.constants_struct_index.value_or(0),
            .has_constants_struct_index = reflection.constants_struct_index.has_value(),
            .workgroup_size = {x, y, z},
            .shared_memory_bytes = reflection.shared_memory_bytes};
}

} // namespace verso::c
