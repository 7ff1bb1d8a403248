// WebGL2 lets a shader have 16 textures, and the renderer needs four itself. Each of the five maps of glTF's core has a
// slot of its own. Those of its extensions, called layer maps here, share the other seven.
#pragma once

#include <verso/scene/model.h>

namespace verso::scene {

constexpr size_t core_map_count = size_t(Map::emissive) + 1, map_slot_count = core_map_count + max_layer_textures;

/// Whether its texels are sRGB.
bool holds_color(Map which);

/// The slot of each map that shows, unless none is left for it. Layer maps that read the same texels share one.
std::array<std::optional<uint8_t>, map_count> slots_of(const Material& material);

/// The first map that shows, and has no slot.
std::optional<Map> map_left_out(const Material& material);

} // namespace verso::scene
