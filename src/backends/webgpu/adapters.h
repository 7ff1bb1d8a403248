#pragma once

#include "core/driver.h"

namespace verso::webgpu {

core::FindAdapters find_adapters;

} // namespace verso::webgpu
