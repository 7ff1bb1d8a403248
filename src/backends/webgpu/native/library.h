#pragma once

#include "backends/webgpu/api.h"

#include <verso/base/result.h>

namespace verso::webgpu {

/// Loads wgpu-native on first use, and keeps it for the life of the process.
const Result<Api>& load_api();

} // namespace verso::webgpu
