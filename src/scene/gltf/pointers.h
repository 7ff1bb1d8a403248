// KHR_animation_pointer: from a JSON pointer to what it names in the model.
#pragma once

#include "scene/gltf/import.h"

namespace verso::scene::gltf {

struct PointerTarget {
    Channel channel;  ///< Without its keys.
    double scale = 1; ///< From the file's units to the model's.
};

class PointerResolver {
public:
    PointerResolver(Source& source, Model& model) : source_(source), model_(model) {}

    /// A light has one for each node that holds it. Refuses a pointer to anything that Verso cannot animate.
    std::vector<PointerTarget> resolve(const Json& pointer);

private:
    std::optional<Setting> material_setting(uint32_t index, std::string_view rest);
    const std::vector<uint32_t>& holders_of(uint32_t light);

    Source& source_;
    Model& model_;
    std::optional<std::map<uint64_t, std::vector<uint32_t>>> holders_; ///< The nodes of each light.
};

} // namespace verso::scene::gltf
