// A compiled shader and its reflection: all that core and the back ends know of shaders.
#pragma once

#include "bundle/debug_info.h"
#include "bundle/limits.h"
#include "bundle/sizing.h"

#include <verso/bundle/shader.h>

namespace verso::bundle {

using verso::BindingKind;
using verso::ScalarType;

enum class Interpolation : uint8_t { smooth, centroid, flat };

struct Variable : ShaderVariable {
    Interpolation interpolation = Interpolation::smooth;
};

/// What a shader needs at one slot of one set.
struct BindingUse {
    uint32_t set = 0, slot = 0;
    BindingKind kind = BindingKind::uniform_buffer;
    uint32_t min_bytes = 0; ///< Buffers. A runtime array counts as one element.
    TextureType texture_type = TextureType::flat;
    ScalarType texel_type = ScalarType::floating;
    bool shadow = false;  ///< Textures and samplers: used with a depth comparison.
    bool sampled = false; ///< Textures: read through a sampler, not only fetched or measured.
    bool read = false, written = false;
    bool lends_sampler = false; ///< Combined samplers: its sampler also samples the texture of another slot.
    bool multisampled = false;
    Format storage_format = Format::none;

    bool operator==(const BindingUse&) const = default;
};

inline bool is_storage(const BindingUse& use) {
    return use.kind == BindingKind::storage_buffer || use.kind == BindingKind::storage_image;
}

struct NamedBinding : BindingUse {
    std::string name;
    std::optional<uint32_t> struct_index;
};

/// A separate texture and a separate sampler that the shader uses together.
struct SamplerPair {
    uint32_t texture_set = 0, texture_slot = 0, sampler_set = 0, sampler_slot = 0;
};

struct Reflection {
    std::vector<Variable> inputs, outputs; ///< By location. Inputs that are never read are left out.
    std::vector<NamedBinding> bindings;    ///< By set, then slot. Those never used are left out.
    std::vector<SamplerPair> sampler_pairs;
    std::vector<ShaderConstant> specialization;
    Sizing sizing;
    std::vector<ShaderStruct> structs;

    uint32_t own_constants_bytes = 0; ///< The push-constant block's size, if it is used.
    uint32_t constants_bytes = 0;     ///< What the code reads: that block, and any bases after it.
    std::optional<uint32_t> constants_struct_index;
    bool reads_base_vertex = false, reads_base_instance = false;

    std::array<uint32_t, 3> workgroup_size{};
    uint32_t shared_memory_bytes = 0;

    bool reads_frag_coord = false, reads_front_facing = false;
    bool takes_derivatives = false; ///< By itself, or to choose a mip level.
    bool discards = false, writes_depth = false, early_fragment_tests = false;
    bool writes_storage = false;
    bool reads_primitive_id = false;
    uint32_t clip_distances = 0; ///< The length of the array, if it is written.
};

inline bool has_long_constants(const Reflection& reflection) {
    return reflection.constants_bytes > short_constants_bytes;
}

struct ShaderCode {
    std::string name;
    Stage stage = Stage::vertex;
    Reflection reflection;
    /// Valid for Vulkan 1.1, optimized to one function, whose name is "main". Each input and output is a variable of
    /// its own: a scalar or vector at one location, or a built-in. A vertex shader sets the point size to 1.
    std::vector<uint32_t> spirv;

    /// Empty where that language cannot express the shader. The refusal then says why.
    std::string essl, wgsl;
    std::string essl_refusal, wgsl_refusal;
    uint32_t essl_version = 300; ///< The least that it needs: 300, 310 or 320.

    DebugInfo debug;
};

} // namespace verso::bundle
