// A shader goes through these steps, each in a folder of its own:
//   translate/   from SPIR-V to a program/ of operations on single numbers, for one invocation
//   passes/      finds what varies between lanes, turns divergent branches into masks, and cuts the result into regions
//   lower/       writes that as operations on scalars and vectors, in virtual registers
//   machine/     puts those in real registers
//   x86/, arm/   encode the instructions, with asmjit
// Each step takes time in proportion to the shader's length.
#pragma once

#include "base/instruction_set.h"
#include "jit/machine/executable.h"
#include "jit/program/images.h"

#include <map>

namespace verso::jit {

using ShaderFunction = void (*)(Batch& batch);

/// A bit for each of `Batch::inputs` or `Batch::outputs`.
using ComponentMask = uint64_t;

/// All that a shader's code depends on, but for its images.
struct Source {
    Shader shader;
    std::map<uint32_t, uint32_t> specialization;
    ComponentMask wanted_outputs;
    InstructionSet instruction_set{};
    std::optional<uint32_t> debug_id{}; ///< Has it write a log, as `log.h` describes, under this number.
};

/// What a shader still does once it is specialized and its dead code is gone.
struct Interface {
    ComponentMask inputs = 0;
    uint8_t frag_coord = 0;       ///< A bit for each component that is read.
    std::vector<ImageUse> images; ///< Sorted, and each once.
    bool discards = false, writes_depth = false, reads_front_facing = false;
    /// What it does depends on the order of its atomics on buffers, so its runs must come one after another, in a fixed
    /// order, to give the same bytes each time. Within one run, the order is fixed already.
    bool uses_atomic_results = false;
};

/// It never changes, and any number of threads may run it.
struct MachineCode {
    Executable executable;
    size_t scratch_bytes;
    uint32_t lanes; ///< The most that a run of a vertex or fragment shader can have.

    ShaderFunction function() const { return reinterpret_cast<ShaderFunction>(executable.entry()); }
};

// Each throws an Exception for a shader that cannot be run.

/// The shader as one invocation sees it. Without a writer for its images, it is fit only for `interface_of`.
Program program_of(const Source& source, const ImageWriter& image_writer = {});
Interface interface_of(const Program& program);
MachineCode compile(Program program, InstructionSet instruction_set);

} // namespace verso::jit
