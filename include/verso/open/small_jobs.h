#pragma once

#include <verso/open/open_device.h>

namespace verso {

/// As `open_device`, but where that would choose CUDA by itself, this takes the software back end. Its bytes are the
/// same, and it has drawn a few pictures before CUDA has started.
VERSO_API Result<Device> open_device_for_small_job(const DeviceOptions& options = {});

} // namespace verso
