// Emscripten's webgpu.h is older than the one that the back end is written to. These declarations give it the new
// names and signatures, by hiding its own from inside our namespace.
#pragma once

#include <webgpu/webgpu.h>

#include <string>

#define VERSO_WEBGPU_PLATFORM_FUNCTIONS(X)

namespace verso::webgpu {

constexpr bool in_browser = true;

using WGPUStringView = const char*;
inline WGPUStringView view_of(const char* text) { return text; }
inline WGPUStringView view_of(const std::string& text) { return text.c_str(); }
inline std::string text_of(WGPUStringView view) { return view ? view : ""; }

using WGPUBufferUsage = WGPUBufferUsageFlags;
using WGPUShaderStage = WGPUShaderStageFlags;
using WGPUTextureUsage = WGPUTextureUsageFlags;
using WGPUTexelCopyBufferInfo = WGPUImageCopyBuffer;
using WGPUTexelCopyBufferLayout = WGPUTextureDataLayout;
using WGPUTexelCopyTextureInfo = WGPUImageCopyTexture;
using WGPUShaderSourceWGSL = WGPUShaderModuleWGSLDescriptor;
using WGPUMapAsyncStatus = WGPUBufferMapAsyncStatus;

constexpr auto WGPUSType_ShaderSourceWGSL = WGPUSType_ShaderModuleWGSLDescriptor;
constexpr auto WGPUMapAsyncStatus_Success = WGPUBufferMapAsyncStatus_Success;
constexpr WGPUBool WGPUOptionalBool_False = 0, WGPUOptionalBool_True = 1;
// The next free numbers, which `extend_bindings` gives their names.
constexpr auto WGPUFeatureName_Float32Blendable = WGPUFeatureName(WGPUFeatureName_Float32Filterable + 1);
constexpr auto WGPUFeatureName_ClipDistances = WGPUFeatureName(WGPUFeatureName_Float32Filterable + 2);

inline void unclip_depth(WGPUPrimitiveState& primitive) {
    static constexpr WGPUPrimitiveDepthClipControl unclipped{{nullptr, WGPUSType_PrimitiveDepthClipControl}, true};
    primitive.nextInChain = &unclipped.chain;
}

template <class Callback>
struct CallbackInfo {
    WGPUCallbackMode mode;
    Callback* callback;
    void* userdata1;
};
using WGPUBufferMapCallbackInfo = CallbackInfo<void(WGPUMapAsyncStatus, WGPUStringView, void*, void*)>;
using WGPUQueueWorkDoneCallbackInfo = CallbackInfo<void(WGPUQueueWorkDoneStatus, void*, void*)>;

struct WGPUTextureViewDescriptor {
    WGPUTextureFormat format;
    WGPUTextureViewDimension dimension;
    uint32_t baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount;
    WGPUTextureAspect aspect;
    WGPUTextureUsage usage;
};

/// Comes before any other call.
void extend_bindings();

void wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info);
void wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits);
void wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapModeFlags mode, size_t offset, size_t size,
                        WGPUBufferMapCallbackInfo info);
WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder encoder,
                                                          const WGPUComputePassDescriptor* descriptor);
WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor* descriptor);
void wgpuDeviceRelease(WGPUDevice device);
void wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo info);
WGPUTextureView wgpuTextureCreateView(WGPUTexture texture, const WGPUTextureViewDescriptor* descriptor);

// The browser's event loop makes progress and presents, and its timestamps are nanoseconds.
inline void wgpuDevicePoll(WGPUDevice, bool, std::nullptr_t) {}
inline void wgpuSurfacePresent(WGPUSurface) {}
inline float wgpuQueueGetTimestampPeriod(WGPUQueue) { return 1; }

} // namespace verso::webgpu
