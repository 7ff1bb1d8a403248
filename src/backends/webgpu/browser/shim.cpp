#include "backends/webgpu/api.h"

#include <emscripten/em_js.h>

// Emscripten's bindings leave out a few members of descriptors. These add them to the object's next call.
// clang-format off
EM_JS_DEPS(verso_webgpu, "$WebGPU,$UTF8ToString");
EM_JS(void, verso_name_feature, (int feature, const char* name), { WebGPU.FeatureName[feature] = UTF8ToString(name); });
EM_JS(void, verso_add_anisotropy, (WGPUDevice id, int anisotropy), {
    const device = WebGPU.mgrDevice.get(id);
    device.createSampler = (descriptor) => {
        delete device.createSampler;
        return device.createSampler({...descriptor, "maxAnisotropy": anisotropy});
    };
});
EM_JS(void, verso_add_view_usage, (WGPUTexture id, int usage), {
    const texture = WebGPU.mgrTexture.get(id);
    texture.createView = (descriptor) => {
        delete texture.createView;
        return texture.createView({...descriptor, "usage": usage});
    };
});
EM_JS(void, verso_drop_first_timestamp, (WGPUCommandEncoder id), {
    const encoder = WebGPU.mgrCommandEncoder.get(id);
    encoder.beginComputePass = (descriptor) => {
        delete encoder.beginComputePass;
        delete descriptor["timestampWrites"]["beginningOfPassWriteIndex"];
        return encoder.beginComputePass(descriptor);
    };
});
EM_JS(bool, verso_is_fallback, (WGPUAdapter id), { return WebGPU.mgrAdapter.get(id)["info"]["isFallbackAdapter"]; });
EM_JS(void, verso_stop_errors, (WGPUDevice id), { WebGPU.mgrDevice.get(id)["onuncapturederror"] = null; });
// clang-format on

namespace verso::webgpu {

const Api& wgpu() {
#define VERSO_WEBGPU_ADDRESS(name) &wgpu##name,
    static constexpr Api api{VERSO_WEBGPU_FUNCTIONS(VERSO_WEBGPU_ADDRESS)};
    return api;
}

void extend_bindings() {
    verso_name_feature(WGPUFeatureName_Float32Blendable, "float32-blendable");
    verso_name_feature(WGPUFeatureName_ClipDistances, "clip-distances");
}

void wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
    ::wgpuAdapterGetInfo(adapter, info);
    if (verso_is_fallback(adapter)) info->adapterType = WGPUAdapterType_CPU;
}

void wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
    WGPUSupportedLimits supported{};
    ::wgpuAdapterGetLimits(adapter, &supported);
    *limits = supported.limits;
    limits->maxInterStageShaderComponents = WGPU_LIMIT_U32_UNDEFINED; // Browsers have dropped it, and refuse it.
}

// Old callbacks take one pointer. So the function is kept here: the back end only ever passes one of each kind.

void wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapModeFlags mode, size_t offset, size_t size,
                        WGPUBufferMapCallbackInfo info) {
    static const auto callback = info.callback;
    ::wgpuBufferMapAsync(
        buffer, mode, offset, size,
        [](WGPUMapAsyncStatus status, void* data) { callback(status, "a buffer could not be mapped", data, nullptr); },
        info.userdata1);
}

void wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo info) {
    static const auto callback = info.callback;
    ::wgpuQueueOnSubmittedWorkDone(
        queue, [](WGPUQueueWorkDoneStatus status, void* data) { callback(status, data, nullptr); }, info.userdata1);
}

WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder encoder,
                                                          const WGPUComputePassDescriptor* descriptor) {
    const WGPUComputePassTimestampWrites* writes = descriptor ? descriptor->timestampWrites : nullptr;
    if (writes && writes->beginningOfPassWriteIndex == WGPU_QUERY_SET_INDEX_UNDEFINED)
        verso_drop_first_timestamp(encoder);
    return ::wgpuCommandEncoderBeginComputePass(encoder, descriptor);
}

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor* descriptor) {
    verso_add_anisotropy(device, descriptor->maxAnisotropy);
    return ::wgpuDeviceCreateSampler(device, descriptor);
}

/// Without being destroyed, a device would last until the garbage collector came by.
void wgpuDeviceRelease(WGPUDevice device) {
    verso_stop_errors(device);
    ::wgpuDeviceDestroy(device);
    ::wgpuDeviceRelease(device);
}

WGPUTextureView wgpuTextureCreateView(WGPUTexture texture, const WGPUTextureViewDescriptor* view) {
    if (!view) return ::wgpuTextureCreateView(texture, nullptr);
    const ::WGPUTextureViewDescriptor descriptor{.format = view->format,
                                                 .dimension = view->dimension,
                                                 .baseMipLevel = view->baseMipLevel,
                                                 .mipLevelCount = view->mipLevelCount,
                                                 .baseArrayLayer = view->baseArrayLayer,
                                                 .arrayLayerCount = view->arrayLayerCount,
                                                 .aspect = view->aspect};
    verso_add_view_usage(texture, int(view->usage));
    return ::wgpuTextureCreateView(texture, &descriptor);
}

} // namespace verso::webgpu
