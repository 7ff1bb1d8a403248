// Names that come from a model: showing them, and finding things by them.
#pragma once

#include <verso/scene/model.h>

#include <cstdint>
#include <span>

namespace verso::scene {

/// In quotes, cut to a line's length, and with control characters escaped, so that a terminal shows it as text.
std::string quote(std::string_view text);

/// The first of `names` that matches, or else the index that `wanted` spells. `kind` is what they are names of.
Result<uint32_t> find_by_name(std::span<const std::string_view> names, std::string_view wanted, std::string_view kind);

/// For a reader, which it refuses if the model has no such variant. Absent for an empty name.
std::optional<uint32_t> find_variant(const Model& model, std::string_view wanted);

} // namespace verso::scene
