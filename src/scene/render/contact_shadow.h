// Where a shot's contact shadow lies on a canvas. shadows.cpp makes its picture.
#pragma once

#include "scene/render/canvas.h"

namespace verso::scene {

/// The canvas's own pixels that it may cover.
std::optional<Region> floor_pixels_of(const Canvas& canvas);
/// For a canvas that has some.
ContactBlock contact_block_of(const Canvas& canvas);

} // namespace verso::scene
