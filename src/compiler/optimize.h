// Validation and optimization, through SPIRV-Tools.
#pragma once

#include "compiler/module.h"

#include <verso/base/result.h>

#include <spirv-tools/libspirv.h>

namespace verso::compiler {

/// The oldest Vulkan that takes the module's version, and at least 1.1.
spv_target_env environment_for(std::span<const uint32_t> words);

/// `any` lets a block's members lie at any multiple of their scalars' size, as Vulkan does only with a feature.
enum class Layouts : uint8_t { any, standard };
Result<void> validate(std::span<const uint32_t> words, Layouts layouts, std::string_view path);

/// Takes out the functions, variables and types that the entry point does not reach. Names and lines stay.
Result<Words> remove_unreachable(const Words& words, std::string_view path);

/// Turns each null composite into a list of zeros, since SPIRV-Tools 2023.1 crashes when it folds a write to part of
/// one.
void spell_out_nulls(Module& module);

/// Leaves one function with no calls and no names. Lines stay. Specialization constants stay open.
Result<Words> optimize(const Module& module, std::string_view path);

} // namespace verso::compiler
