// How a baked ESSL text and the GLES back end find each other. ESSL 3.00 links by name alone, so everything is named
// for its place. Bundles store these names: they cannot change within a format version.
//
// The text has no #version line, since the stages of a program must agree on one. Before it, the back end defines:
//   INTERPOLATION_<location>     For each vertex output: the qualifier that the fragment stage gives it.
//   STORAGE_<set>_<slot>         For each storage buffer or image: its binding point.
//   SPIRV_CROSS_CONSTANT_ID_<id> For each specialization constant that is given a value.
//   DEPTH_ZERO_TO_ONE            If the context clips depth to [0, w].
// It also enables the extension for gl_ClipDistance, whose name depends on the context.
#pragma once

#include "bundle/shader_code.h"

namespace verso::bundle::essl {

/// The push constants, as `uvec4[8]`.
constexpr const char* constants = "constants.words[0]";
/// Long ones, as `uvec4[128]`. One name must have one length in both stages.
constexpr const char* long_constants = "long_constants.words[0]";
/// An `ivec2` that is added to gl_VertexID and gl_InstanceID.
constexpr const char* base_indices = "base_indices";

inline std::string place(uint32_t set, uint32_t slot) { return '_' + std::to_string(set) + '_' + std::to_string(slot); }

/// A block, an image, or a texture that is combined with its sampler or only fetched. Each stage has its own names, as
/// stages may declare one slot differently.
inline std::string resource(Stage stage, uint32_t set, uint32_t slot) {
    return (stage == Stage::vertex ? "vertex" : "resource") + place(set, slot);
}

inline std::string resource(Stage stage, const SamplerPair& pair) {
    return resource(stage, pair.texture_set, pair.texture_slot) + place(pair.sampler_set, pair.sampler_slot);
}

inline std::string interpolation_macro(uint32_t location) { return "INTERPOLATION_" + std::to_string(location); }
inline std::string storage_macro(uint32_t set, uint32_t slot) { return "STORAGE" + place(set, slot); }
inline std::string specialization_macro(uint32_t id) { return "SPIRV_CROSS_CONSTANT_ID_" + std::to_string(id); }
constexpr const char* depth_macro = "DEPTH_ZERO_TO_ONE";

} // namespace verso::bundle::essl
