#pragma once

#include "core/driver.h"

namespace verso::vulkan {

core::FindAdapters find_adapters;

} // namespace verso::vulkan
