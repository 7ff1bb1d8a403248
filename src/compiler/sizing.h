#pragma once

#include "bundle/sizing.h"
#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// Gives each length of an array and side of the workgroup that specialization decides a plain constant of its own, as
/// bundle/sizing.h describes, and returns how to work them out. Refuses such an array where a new length would move
/// something else.
Result<bundle::Sizing> take_out_sizes(Module& module, std::string_view path);

} // namespace verso::compiler
