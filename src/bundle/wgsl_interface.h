// What the WGSL writer and the WebGPU back end agree on, for the things that WGSL lacks.
#pragma once

#include "bundle/shader_code.h"

namespace verso::bundle::wgsl {

/// The push-constant block is a uniform buffer with a dynamic offset, at binding 0 of this group.
constexpr uint32_t constants_group = 3;

/// A combined sampler's texture keeps its slot. Its sampler is bound past all slots.
constexpr uint32_t sampler_binding(uint32_t slot) { return slot + 32; }

/// How a sampler's declaration begins. One that is alone in its shader keeps its slot, so the back end rewrites this
/// text where the other stage has a texture there.
inline std::string sampler_prefix(uint32_t set, uint32_t binding) {
    return "@group(" + std::to_string(set) + ") @binding(" + std::to_string(binding) + ") var ";
}

/// Uniform blocks are declared as arrays of vec4u, so their bindings are rounded up to this many bytes.
constexpr uint32_t uniform_granule = 16;

enum class ImageAccess : uint8_t { read, write, read_write };
/// A pass may write an image under one access only. So each format has one for writing: the widest that it allows.
inline ImageAccess access_of(const BindingUse& image) {
    if (!image.written) return ImageAccess::read;
    const Format format = image.storage_format;
    const bool one_channel = format == Format::r32f || format == Format::r32ui || format == Format::r32i;
    return one_channel ? ImageAccess::read_write : ImageAccess::write;
}

/// A specialization constant's bits are a `const`, whose value the back end rewrites. An `override` would make wgpu
/// fold the whole shader's constants a second time, and refuse some valid shaders.
inline std::string specialization_name(uint32_t id) { return "specialization" + std::to_string(id); }
/// The declaration, up to its value.
inline std::string specialization_prefix(uint32_t id) { return "const " + specialization_name(id) + ": u32 = "; }

/// A shader that reads gl_PrimitiveID begins so. wgpu does not know the directive, and needs none.
constexpr std::string_view primitive_id_directive = "enable primitive_index;\n";

/// How a fragment shader's entry point begins, and what comes before the name of its parameter for gl_FragCoord.
constexpr std::string_view fragment_entry = "@fragment fn main(", position_attribute = "@builtin(position) ";

/// How a varying is declared. WebGPU wants both stages to agree, so the back end rewrites this text in a vertex shader
/// whose fragment shader interpolates differently.
inline std::string varying_attributes(const Variable& varying) {
    const bool flat = varying.interpolation == Interpolation::flat || varying.type != ScalarType::floating;
    const char* smooth = varying.interpolation == Interpolation::centroid ? "perspective, centroid" : "perspective";
    return "@location(" + std::to_string(varying.location) + ") @interpolate(" + (flat ? "flat" : smooth) + ")";
}

} // namespace verso::bundle::wgsl
