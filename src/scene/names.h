// Names that come from a model: showing them, and finding things by them.
#pragma once

#include <verso/base/result.h>

#include <cstdint>
#include <span>

namespace verso::scene {

/// In quotes, cut to a line's length, and with control characters escaped, so that a terminal shows it as text.
std::string quote(std::string_view text);

/// The first of `names` that matches, or else the index that `wanted` spells. `kind` is what they are names of.
Result<uint32_t> find_by_name(std::span<const std::string_view> names, std::string_view wanted, std::string_view kind);

} // namespace verso::scene
