// What a shot's contact shadow covers, on its floor and on a canvas. shadows.cpp makes its picture.
#pragma once

#include "scene/render/canvas.h"
#include "scene/render/shadow_fitting.h"

namespace verso::scene {

/// The views from above and from below that a contact shadow is made from. Absent if nothing casts one.
std::optional<std::array<MapCamera, 2>> floor_cameras_of(const Shot& shot);

/// The canvas's own pixels that it may cover.
std::optional<Region> floor_pixels_of(const Canvas& canvas);
/// For a canvas that has some.
ContactBlock contact_block_of(const Canvas& canvas);

} // namespace verso::scene
