#pragma once

#include "scene/files/flaws.h"

namespace verso::scene::gltf {

/// Rewrites what exporters print and people type, and a strict parser refuses: NaN and infinity in any C library's
/// spelling, numbers past 64 bits, comments, a comma after a last item, and in strings Latin-1, tabs, lone backslashes
/// and half a surrogate pair. All else stays as it is, and on its line.
std::string repair_json(std::string_view text, Warnings& warnings);

} // namespace verso::scene::gltf
