// Finding the numbers that a channel's setting names.
#pragma once

#include <verso/scene/pose.h>

namespace verso::scene {

enum class SettingOwner : uint8_t { material, light, camera, node };
SettingOwner owner_of(const Setting& setting);
/// How many numbers it has.
size_t width_of(const Setting& setting);

/// For a setting of a material. It has none if the material lacks that map.
std::span<float> numbers_of(const Setting& setting, Material& material);

/// Writes the value into the pose, whose copy of the owner is first made from the model's.
void apply(const Setting& setting, std::span<const double> value, const Model& model, Pose& pose);

} // namespace verso::scene
