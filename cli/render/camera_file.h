#pragma once

#include "render/director.h"
#include "render/paths.h"

namespace verso::cli {

/// What --cameras-out holds: every frame of the sequence, so that all of its slices write the same.
Result<std::string> describe_cameras(const Director& director, const OutputPaths& paths);

} // namespace verso::cli
