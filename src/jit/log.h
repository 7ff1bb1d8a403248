// A shader that is compiled for debugging appends records to a log, which its thread reads after the run. The log is
// words: first how many more were asked for, which may be more than fit, and then the records.
#pragma once

#include <array>
#include <cstdint>

namespace verso::jit {

enum class Event : uint32_t {
    print,        ///< Its detail is an index in `DebugInfo::prints`, whose scalars follow the record.
    nan_output,   ///< Its detail is the output's offset in the Batch, and its instruction made the first NaN.
    nan_store,    ///< An invocation's first, to a buffer or an image. Its instruction made the first NaN.
    out_of_range, ///< An invocation logs only its first.
    // These are found by the rasterizer, and are never in a log.
    stray_vertex,  ///< Its detail is the input's location.
    stray_indices, ///< Its invocation is an indirect draw's count, its first index, and the count of its buffer.
};

struct LogRecord {
    uint32_t words; ///< With the scalars.
    uint32_t shader;
    Event event;
    uint32_t instruction; ///< As `DebugInfo::lines` counts them. 0 is unknown.
    /// The pixel's x and y, the vertex and the instance, or gl_GlobalInvocationID.
    std::array<uint32_t, 3> invocation;
    uint32_t earlier_prints; ///< Of that invocation.
    uint32_t detail;
};

constexpr uint32_t log_words = 1 << 18;
/// The slots of a thread's two logs. With only one, a flood of prints would hide a fault, and the other way round.
constexpr uint32_t print_log = 0, fault_log = 1;

} // namespace verso::jit
