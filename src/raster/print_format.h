#pragma once

#include "bundle/debug_info.h"

#include <span>

namespace verso::raster {

/// The text of a debugPrintfEXT, from the bits of its scalars. Its conversions are C's for numbers, and as in "%.2v3f"
/// for vectors. Any other, and one that has no argument left, stays as it is written.
std::string format_print(const bundle::Print& print, std::span<const uint32_t> scalars);

} // namespace verso::raster
