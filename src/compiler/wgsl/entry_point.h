// A stage's inputs and outputs. SPIR-V has them as variables, and WGSL as parameters and a result.
#pragma once

#include "compiler/wgsl/memory.h"

namespace verso::compiler::wgsl {

struct EntryPoint {
    std::string signature;
    std::string return_statement;
};

/// Also declares the function's own variables, and fills those that are inputs. Constants must be defined first.
EntryPoint begin_entry_point(Program& program, const Memory& memory, Stage stage);

} // namespace verso::compiler::wgsl
