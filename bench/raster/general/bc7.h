#pragma once

#include "scene_data.h"

namespace bench {

/// The same levels as BC7 blocks, roughly: each block spans the box around its colors.
Texture encode_bc7(Texture texture);

} // namespace bench
