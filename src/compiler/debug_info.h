// Keeps what the software back end's debugger needs of a shader, apart from the code that every back end runs.
#pragma once

#include "bundle/shader_code.h"
#include "compiler/module.h"

namespace verso::compiler {

constexpr std::string_view print_instructions = "NonSemantic.DebugPrintf";

/// Turns each debugPrintfEXT into stores, as bundle/debug_info.h describes. Their variable is private at first, so that
/// nothing takes it for one of the shader's own buffers. Returns it, or 0 if nothing is printed.
Id lower_prints(Module& module, bundle::DebugInfo& debug);
/// Before the optimizer, which would drop stores to a private variable.
void make_prints_last(Module& module, Id variable);
void remove_prints(Module& module);

/// Moves the lines of the module's instructions into `debug`.
void take_out_lines(Module& module, bundle::DebugInfo& debug);

} // namespace verso::compiler
