// A shader goes through these steps, each in a folder of its own:
//   translate/  from SPIR-V to a program/ of operations on single numbers, for one invocation
//   passes/     finds what varies between lanes, turns divergent branches into masks, and cuts the result into regions
//   emit/       writes that as vector code for LLVM, and links what comes back
#pragma once

#include "backends/soft/jit/jit.h"
#include "backends/soft/jit/program/program.h"
#include "bundle/shader_code.h"

#include <map>

namespace verso::soft::jit {

enum class Tier : uint8_t { quick, best };

/// All that a shader's machine code depends on, but for the tier and the JIT itself.
struct Source {
    Shader shader;
    std::map<uint32_t, uint32_t> specialization;
    ComponentMask wanted_outputs;
    InstructionSet instruction_set;
};

struct MachineCode {
    std::vector<std::byte> image; ///< Runs from its first byte, at any page-aligned address.
    uint32_t scratch_bytes = 0;
};

/// The steps before emit/, which take a small part of the time.
Result<Program> prepare(const Source& source);
Interface interface_of(const Program& program);

Result<MachineCode> compile(const Source& source, const Program& program, Tier tier);

} // namespace verso::soft::jit
