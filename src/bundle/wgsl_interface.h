// What the WGSL writer and the WebGPU back end agree on, for the things that WGSL lacks.
#pragma once

#include "bundle/shader_code.h"

namespace verso::bundle::wgsl {

/// The push-constant block is a uniform buffer with a dynamic offset, at binding 0 of this group.
constexpr uint32_t constants_group = 3;

/// A combined sampler's texture keeps its slot. Its sampler is bound past all slots.
constexpr uint32_t sampler_binding(uint32_t slot) { return slot + 32; }

/// Uniform blocks are declared as arrays of vec4u, so their bindings are rounded up to this many bytes.
constexpr uint32_t uniform_granule = 16;

/// The `override` that takes a specialization constant's bits, as a u32.
inline std::string override_name(uint32_t id) { return "specialization" + std::to_string(id); }

/// How a varying is declared. WebGPU wants both stages to agree, so the back end rewrites this text in a vertex shader
/// whose fragment shader interpolates differently.
inline std::string varying_attributes(const Variable& varying) {
    const bool flat = varying.interpolation == Interpolation::flat || varying.type != ScalarType::floating;
    const char* smooth = varying.interpolation == Interpolation::centroid ? "perspective, centroid" : "perspective";
    return "@location(" + std::to_string(varying.location) + ") @interpolate(" + (flat ? "flat" : smooth) + ")";
}

} // namespace verso::bundle::wgsl
