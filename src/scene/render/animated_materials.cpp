#include "scene/render/animated_materials.h"

#include "scene/settings.h"

#include <algorithm>
#include <limits>

namespace verso::scene {
namespace {

void widen(MaterialEnvelope& envelope, const Channel& channel) {
    Material& material = envelope.material;
    const std::span numbers = numbers_of(*channel.setting, material);
    if (std::holds_alternative<Setting::Mapping>(channel.setting->member))
        std::ranges::fill(numbers, std::numeric_limits<float>::quiet_NaN());
    else
        for (size_t index = 0; index < channel.values.size(); ++index) // A spline's tangents may lift it too.
            numbers[index % numbers.size()] =
                std::max(numbers[index % numbers.size()], std::abs(channel.values[index]));
    envelope.fades =
        envelope.fades || numbers.data() == &material.base_color.x || numbers.data() == &material.alpha_cutoff;
}

} // namespace

std::map<uint32_t, MaterialEnvelope> envelopes_of(const Model& model) {
    std::map<uint32_t, MaterialEnvelope> envelopes;
    for (const Animation& animation : model.animations) {
        for (const Channel& channel : animation.channels) {
            if (!channel.setting || owner_of(*channel.setting) != SettingOwner::material) continue;
            const uint32_t index = channel.setting->index;
            if (!envelopes.contains(index)) envelopes[index] = {model.materials[index]};
            widen(envelopes[index], channel);
        }
    }
    return envelopes;
}

} // namespace verso::scene
