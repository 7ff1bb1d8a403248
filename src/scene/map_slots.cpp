#include "scene/map_slots.h"

namespace verso::scene {

bool holds_color(Map which) {
    return which == Map::base_color || which == Map::emissive || which == Map::sheen_color ||
           which == Map::specular_color || which == Map::glossiness;
}

std::array<std::optional<uint8_t>, map_count> slots_of(const Material& material) {
    std::array<std::optional<uint8_t>, map_count> slots;
    uint8_t next = core_map_count;
    for (size_t map = 0; map < map_count; ++map) {
        if (!material.maps[map] || !material.shows(Map(map))) continue;
        if (map < core_map_count) slots[map] = uint8_t(map);
        for (size_t earlier = core_map_count; earlier < map && !slots[map]; ++earlier)
            if (material.maps[earlier] == material.maps[map] && holds_color(Map(earlier)) == holds_color(Map(map)))
                slots[map] = slots[earlier];
        if (!slots[map] && next < map_slot_count) slots[map] = next++;
    }
    return slots;
}

std::optional<Map> map_left_out(const Material& material) {
    const std::array slots = slots_of(material);
    for (size_t map = 0; map < map_count; ++map)
        if (material.maps[map] && material.shows(Map(map)) && !slots[map]) return Map(map);
    return std::nullopt;
}

} // namespace verso::scene
