#pragma once

#include "backends/webgpu/api.h"

#include <verso/core/adapter.h>

#include <vector>

namespace verso::webgpu {

AdapterInfo describe(WGPUAdapter adapter);

/// What to ask of an adapter, so that its device has all that `describe` promised.
struct DeviceRequest {
    explicit DeviceRequest(WGPUAdapter adapter);

    std::vector<WGPUFeatureName> features;
    WGPULimits limits{};
};

} // namespace verso::webgpu
