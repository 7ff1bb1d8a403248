// The part of a shader's reflection that callers see.
#include "bundle/shader_code.h"

namespace verso {

ShaderReflection Shader::reflection() const {
    if (!code_) return {};
    const bundle::Reflection& all = code_->reflection;
    ShaderReflection shown{.inputs = {all.inputs.begin(), all.inputs.end()},
                           .outputs = {all.outputs.begin(), all.outputs.end()},
                           .specialization = all.specialization,
                           .structs = all.structs,
                           .constants_bytes = all.own_constants_bytes,
                           .constants_struct_index = all.constants_struct_index,
                           .workgroup_size = all.workgroup_size,
                           .shared_memory_bytes = all.shared_memory_bytes};
    for (const bundle::NamedBinding& binding : all.bindings)
        shown.bindings.push_back({.name = binding.name,
                                  .set = binding.set,
                                  .slot = binding.slot,
                                  .kind = binding.kind,
                                  .written = binding.written,
                                  .min_bytes = binding.min_bytes,
                                  .struct_index = binding.struct_index,
                                  .texture_type = binding.texture_type,
                                  .texel_type = binding.texel_type,
                                  .shadow = binding.shadow,
                                  .storage_format = binding.storage_format,
                                  .multisampled = binding.multisampled});
    return shown;
}

} // namespace verso
