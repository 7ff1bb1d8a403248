// Which adapter to open. This knows no back end: it is given the ways to find their adapters.
#pragma once

#include "core/seam/driver.h"

#include <verso/open/open_device.h>

namespace verso::opening {

struct Source {
    Backend backend;
    std::function<core::FindAdapters> find;
};

struct Machine {
    std::vector<Source> sources; ///< The GPU APIs in order of preference, then CUDA, then the software back end.
    bool may_have_gpu = true;    ///< Otherwise the software back end is tried before any API is loaded.
    bool is_small_job = false;   ///< The software back end then takes CUDA's place.
};

/// Starts the best adapter that the options allow. It asks a source only when none before it had a GPU that starts.
Task<Result<std::unique_ptr<core::Driver>>> choose(Machine machine, DeviceOptions options);

/// Starts every adapter in turn, and reports them in the order that `choose` prefers them.
std::vector<AdapterReport> survey(const Machine& machine, const DeviceOptions& options);

} // namespace verso::opening
