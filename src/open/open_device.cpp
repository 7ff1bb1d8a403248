// The one place that lists the back ends.
#include "base/fail.h"
#include "core/seam/process_exit.h"
#include "open/choice.h"
#include "platform/machine.h"

#include <verso/backends/fake.h>
#include <verso/open/small_jobs.h>

#include <algorithm>

#ifdef VERSO_HAS_CUDA
#include "backends/cuda/adapters.h"
#endif
#ifdef VERSO_HAS_GLES
#include "backends/gles/adapters.h"
#endif
#ifdef VERSO_HAS_SOFT
#include "backends/soft/adapters.h"
#endif
#ifdef VERSO_HAS_VULKAN
#include "backends/vulkan/adapters.h"
#endif
#ifdef VERSO_HAS_WEBGPU
#include "backends/webgpu/adapters.h"
#endif

namespace verso {
namespace {

opening::Machine this_machine() {
    opening::Machine machine{.may_have_gpu = platform::may_have_gpu()};
#ifdef VERSO_HAS_VULKAN
    machine.sources.push_back({Backend::vulkan, core::find_unless_exiting<vulkan::find_adapters>});
#endif
#ifdef VERSO_HAS_GLES
    machine.sources.push_back({Backend::gles, core::find_unless_exiting<gles::find_adapters>});
#endif
#ifdef VERSO_HAS_WEBGPU
    machine.sources.push_back({Backend::webgpu, core::find_unless_exiting<webgpu::find_adapters>});
#endif
#ifdef __EMSCRIPTEN__
    std::ranges::reverse(machine.sources); // A browser's WebGPU does more than its WebGL2.
#endif
#ifdef VERSO_HAS_CUDA
    machine.sources.push_back({Backend::cuda, core::find_unless_exiting<cuda::find_adapters>});
#endif
#ifdef VERSO_HAS_SOFT
    machine.sources.push_back({Backend::soft, soft::find_adapters});
#endif
    return machine;
}

Task<Result<Device>> open_on(opening::Machine machine, DeviceOptions options) try {
    if (options.backend == Backend::fake) co_return Fake().open(options);
    Result<std::unique_ptr<core::Driver>> driver = co_await opening::choose(std::move(machine), options);
    if (!driver) co_return std::move(driver.error());
    co_return core::make_device(std::move(*driver), options);
} catch (const std::bad_alloc&) {
    co_return fail(ErrorCode::out_of_memory, "The host has no memory to open a device; free some.");
}

Result<Device> open_at_once(opening::Machine machine, const DeviceOptions& options) {
#ifdef __EMSCRIPTEN__
    if (options.backend == Backend::automatic)
        std::erase_if(machine.sources, [](const opening::Source& source) { return source.backend == Backend::webgpu; });
#endif
    Task<Result<Device>> task = open_on(std::move(machine), options);
    if (task.done()) return task.result();
    return fail(ErrorCode::unavailable, "This back end cannot start at once; use co_await request_device().");
}

} // namespace

Task<Result<Device>> request_device(DeviceOptions options) { return open_on(this_machine(), std::move(options)); }

Result<Device> open_device(const DeviceOptions& options) { return open_at_once(this_machine(), options); }

Result<Device> open_device_for_small_job(const DeviceOptions& options) {
    opening::Machine machine = this_machine();
    machine.is_small_job = true;
    return open_at_once(std::move(machine), options);
}

std::vector<AdapterReport> list_adapters(const DeviceOptions& options) {
    return opening::survey(this_machine(), options);
}

} // namespace verso
