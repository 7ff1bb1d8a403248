// Rewrites what SPIR-V 1.4 to 1.6 and their extensions added in the terms of 1.3, which is all that Vulkan 1.1 takes
// and all that the rest of Verso knows.
#pragma once

#include "compiler/module.h"

namespace verso::compiler {

/// Also takes away each capability that some back end lacks, and returns those. Compilers declare some that the code
/// never uses, so only validating it afterward tells whether one was needed.
Words downgrade(Module& module);

/// Slang guesses a format for a sampled integer texture, which would bind the texture to it. Types may become twins,
/// so the module is not valid until it has been optimized.
void drop_sampled_formats(Module& module);

/// Of the capabilities that need a Feature, declares those that the module uses, and no others.
void declare_optional_capabilities(Module& module);

} // namespace verso::compiler
