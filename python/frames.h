#pragma once

#include "binding.h"

namespace verso::python {

/// Arrays over a frame's own memory.
struct Frame {
    /// A batch's arrays have an axis of views, even for one.
    enum class Kind : uint8_t { one_view, batch };

    Frame() = default;
    Frame(const scene::Frame& frame, Kind kind);

    std::array<py::object, scene::output_count> arrays; ///< Null where not asked for.
};

} // namespace verso::python
