// Finding and starting adapters through wgpu-native, which answers each request before the call returns.
#include "backends/webgpu/adapters.h"

#include "backends/webgpu/capabilities.h"
#include "backends/webgpu/driver.h"
#include "base/fail.h"

namespace verso::webgpu {
namespace {

Result<std::unique_ptr<core::Driver>> start(Connection connection, const AdapterInfo& info) {
    const DeviceRequest request(connection.adapter.get());
    WGPUDeviceDescriptor descriptor = request.descriptor();
    connection.progress->listen(descriptor);
    std::string reason;
    wgpu().AdapterRequestDevice(
        connection.adapter.get(), &descriptor,
        {.mode = WGPUCallbackMode_AllowSpontaneous,
         .callback =
             [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* owner, void* text) {
                 static_cast<Connection*>(owner)->device.reset(device);
                 *static_cast<std::string*>(text) = text_of(message);
             },
         .userdata1 = &connection,
         .userdata2 = &reason});
    if (!connection.device) return fail(ErrorCode::unavailable, "WebGPU could not start {}: {}", info.name, reason);
    return make_driver(std::move(connection), info);
}

} // namespace

Result<std::vector<core::Candidate>> find_adapters(const DeviceOptions& options) {
    if (!load_api()) return load_api().error();
    // wgpu's GL path lacks much of WebGPU, and Verso has its own.
    const WGPUInstanceExtras extras{.chain = {.sType = WGPUSType(WGPUSType_InstanceExtras)},
                                    .backends = WGPUInstanceBackend_Primary};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    const std::shared_ptr<WGPUInstanceImpl> instance = Ref<WGPUInstance>(wgpu().CreateInstance(&descriptor));

    std::vector<WGPUAdapter> adapters(instance ? wgpu().InstanceEnumerateAdapters(instance.get(), nullptr, nullptr)
                                               : 0);
    if (adapters.empty())
        return fail(ErrorCode::unavailable, "wgpu-native found no adapter: it needs a Vulkan loader and driver");
    wgpu().InstanceEnumerateAdapters(instance.get(), nullptr, adapters.data());

    std::vector<core::Candidate> candidates;
    for (WGPUAdapter found : adapters) {
        const std::shared_ptr<WGPUAdapterImpl> adapter = Ref<WGPUAdapter>(found);
        const AdapterInfo info = describe(found);
        candidates.push_back({info, [instance, adapter, info, on_message = options.on_driver_message] {
                                  return start({std::make_shared<Progress>(on_message), instance, adapter}, info);
                              }});
    }
    return candidates;
}

} // namespace verso::webgpu
