// What only the software back end's debugger reads of a shader: where its instructions came from, and what it prints.
#pragma once

#include <verso/bundle/reflection.h>

#include <string>
#include <vector>

namespace verso::bundle {

/// Consecutive instructions that came from one line.
struct LineRun {
    uint32_t instructions = 0;
    uint32_t file = 0, line = 0; ///< Line 0 is unknown.
};

/// One call of debugPrintfEXT.
struct Print {
    std::string format;
    std::vector<ScalarType> scalars; ///< Of its arguments, with vectors spelled out.
};

/// A print is a run of stores to a storage buffer in a set that callers cannot bind, since an optimizer keeps those in
/// their order. Each scalar goes to the buffer's first member, and then the print's index to the second.
constexpr uint32_t print_set = 3, print_scalar_member = 0, print_index_member = 1;

struct DebugInfo {
    /// The shader with its prints. Empty if it has none, and then `ShaderCode::spirv` serves.
    std::vector<uint32_t> spirv;
    std::vector<Print> prints;
    std::vector<std::string> files; ///< Without their folders.
    std::vector<LineRun> lines;     ///< Of that SPIR-V, from its first OpFunction on.
};

} // namespace verso::bundle
