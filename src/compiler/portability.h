#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// Refuses what some back end could never run, so that a shader that works on its author's machine works on all.
Result<void> check_portability(const Module& module, std::string_view path);

} // namespace verso::compiler
