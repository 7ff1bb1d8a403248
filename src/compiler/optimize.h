// Validation and optimization, through SPIRV-Tools.
#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// Against Vulkan 1.1.
Result<void> validate(std::span<const uint32_t> words, std::string_view path);

/// Leaves one function with no calls and no debug information. Specialization constants stay open.
Result<Words> optimize(const Module& module, std::string_view path);

} // namespace verso::compiler
