// What a portable shader stays within. The compiler refuses more, and so does loading a bundle.
#pragma once

#include <verso/pixels/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace verso::bundle {

constexpr uint32_t set_count = 3, slot_count = 32;
constexpr uint32_t location_count = 16, color_output_count = 8, clip_distance_count = 8;
constexpr uint32_t varying_count = 15;        // WebGL2's guarantee.
constexpr uint32_t constants_capacity = 2048; // Within the 3,584 bytes of uniforms that WebGL2 guarantees.
/// Vulkan promises to push so many. A shader that has more has *long* constants, which it reads as rows of four words.
constexpr uint32_t short_constants_bytes = 128;
/// What may be read of constants that have this size.
constexpr uint32_t readable_constants(uint32_t bytes) {
    return bytes <= short_constants_bytes ? short_constants_bytes : (bytes + 15) / 16 * 16;
}

/// WebGPU has no built-in for a draw's base vertex and first instance. So for a shader that reads them, core puts both
/// among the constants, on every back end. Baked code holds these offsets.
constexpr uint32_t base_vertex_offset = 120, base_instance_offset = 124, bases_end = 128;

/// The formats of storage images. Bundles store a format as its place here, so the list only ever grows at the end.
// clang-format off
constexpr std::array storage_formats{
    Format::none, Format::rgba8, Format::rgba16f, Format::r32f, Format::rgba32f, Format::rgba8ui, Format::rgba16ui,
    Format::r32ui, Format::rgba32ui, Format::r32i, Format::rgba32i,
    Format::r8, Format::rg8, Format::rgb10a2, Format::r16f, Format::rg16f, Format::rg32f, Format::rg11b10f,
    Format::r8ui, Format::r16ui, Format::rg32ui};
// clang-format on
/// Whether it is one of those that need Feature::extended_storage_formats.
constexpr bool is_extended(Format format) {
    return std::find(std::ranges::find(storage_formats, Format::r8), storage_formats.end(), format) !=
           storage_formats.end();
}

/// WebGPU counts each shared variable in steps of 16 bytes.
constexpr uint64_t shared_bytes_for(uint64_t variable_bytes) { return (variable_bytes + 15) / 16 * 16; }

} // namespace verso::bundle
