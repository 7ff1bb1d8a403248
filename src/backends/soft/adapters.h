#pragma once

#include "core/driver.h"

namespace verso::soft {

core::FindAdapters find_adapters;

} // namespace verso::soft
