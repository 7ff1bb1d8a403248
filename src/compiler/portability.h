#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

namespace verso::compiler {

/// Refuses what some back end could never run, so that a shader that works on its author's machine works on all.
Result<void> check_portability(const Module& module, std::string_view path);

/// The refusals that must wait for the optimizer. Until then a fragment shader may seem to read clip distances, only
/// because it takes the vertex shader's whole struct, as is usual in HLSL.
Result<void> check_optimized(const Module& module, std::string_view path);

/// Refuses a module that is no longer valid without the capabilities that `downgrade` dropped, by their names.
Result<void> check_without(std::span<const uint32_t> capabilities, const Module& module, std::string_view path);

/// The refusal of `fault`, which is the subject of a sentence. It gives the line of `where`, and a variable's name.
Error unportable(const Module& module, std::string_view path, std::string_view fault, const Instruction* where,
                 const std::string& name = {});

} // namespace verso::compiler
