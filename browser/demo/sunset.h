#pragma once

#include <verso/kit/environment_maps.h>

namespace demo {

/// A low sun over a tiled plain, prefiltered as the page starts.
verso::EnvironmentMaps make_sunset();

} // namespace demo
