#pragma once

#include "render/director.h"
#include "render/paths.h"

namespace verso::cli {

/// What --cameras-out holds: every frame of the sequence, so that all of its slices write the same.
Result<std::string> describe_cameras(const Director& director, const OutputPaths& paths);

/// For just before the first picture is replaced: should this run end early, they would pass for the new pictures'.
void remove_cameras_of_earlier_run(const OutputPaths& paths);

} // namespace verso::cli
