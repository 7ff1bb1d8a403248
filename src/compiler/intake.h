// The first steps with SPIR-V from any compiler, which may be newer than the SPIRV-Tools that Verso was built with.
// They work on bare words, which need not be valid, and keep the source's line numbers.
#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// The module without what only debuggers and reflection tools read, since that is the part of SPIR-V that grows
/// fastest. Refuses a version or a capability that is too new to be validated.
Result<Words> take_in(std::span<const uint32_t> words, std::string_view path);

std::vector<std::string> entry_point_names(std::span<const uint32_t> words);

/// A valid module, cut down to the entry point of this name. No name stands for the only one.
Result<Words> keep_entry_point(Words words, std::string_view name, std::string_view path);

} // namespace verso::compiler
