// What a portable shader stays within. The compiler refuses more, and so does loading a bundle.
#pragma once

#include <cstdint>

namespace verso::bundle {

constexpr uint32_t set_count = 3, slot_count = 32;
constexpr uint32_t location_count = 16, color_output_count = 4;
constexpr uint32_t varying_count = 15; // WebGL2's guarantee.
constexpr uint32_t constants_capacity = 128;

/// WebGPU has no built-in for a draw's base vertex and first instance. So for a shader that reads them, core puts both
/// among the constants, on every back end. Baked code holds these offsets, so they stay even if the capacity grows.
constexpr uint32_t base_vertex_offset = 120, base_instance_offset = 124, bases_end = 128;

/// WebGPU counts each shared variable in steps of 16 bytes.
constexpr uint64_t shared_bytes_for(uint64_t variable_bytes) { return (variable_bytes + 15) / 16 * 16; }

} // namespace verso::bundle
