// webgpu.h as a table of functions, so that a program starts without wgpu-native, and owners for its objects.
#pragma once

#ifdef __EMSCRIPTEN__
#include "backends/webgpu/browser/shim.h"
#else
#include "backends/webgpu/native/header.h"
#endif

#include <memory>

namespace verso::webgpu {

// clang-format off
#define VERSO_WEBGPU_FUNCTIONS(X) \
    X(AdapterGetInfo) X(AdapterGetLimits) X(AdapterHasFeature) X(AdapterInfoFreeMembers) X(AdapterRelease) \
    X(BindGroupLayoutRelease) X(BindGroupRelease) X(BufferDestroy) X(BufferGetConstMappedRange) \
    X(BufferGetMappedRange) X(BufferMapAsync) X(BufferRelease) X(BufferUnmap) X(CommandBufferRelease) \
    X(CommandEncoderBeginComputePass) X(CommandEncoderBeginRenderPass) X(CommandEncoderClearBuffer) \
    X(CommandEncoderCopyBufferToBuffer) X(CommandEncoderCopyBufferToTexture) X(CommandEncoderCopyTextureToBuffer) \
    X(CommandEncoderCopyTextureToTexture) X(CommandEncoderFinish) X(CommandEncoderRelease) \
    X(CommandEncoderResolveQuerySet) X(ComputePassEncoderDispatchWorkgroups) X(ComputePassEncoderEnd) \
    X(ComputePassEncoderRelease) X(ComputePassEncoderSetBindGroup) X(ComputePassEncoderSetPipeline) \
    X(ComputePassEncoderDispatchWorkgroupsIndirect) \
    X(ComputePipelineRelease) X(DeviceCreateBindGroup) X(DeviceCreateBindGroupLayout) X(DeviceCreateBuffer) \
    X(DeviceCreateCommandEncoder) X(DeviceCreateComputePipeline) X(DeviceCreatePipelineLayout) \
    X(DeviceCreateQuerySet) X(DeviceCreateRenderPipeline) X(DeviceCreateSampler) X(DeviceCreateShaderModule) \
    X(DeviceCreateTexture) X(DeviceGetQueue) X(DevicePoll) X(DeviceRelease) X(InstanceCreateSurface) \
    X(PipelineLayoutRelease) X(QuerySetRelease) X(QueueGetTimestampPeriod) X(QueueOnSubmittedWorkDone) \
    X(QueueRelease) X(QueueSubmit) X(QueueWriteBuffer) X(QueueWriteTexture) X(RenderPassEncoderBeginOcclusionQuery) \
    X(RenderPassEncoderDraw) X(RenderPassEncoderDrawIndexed) X(RenderPassEncoderDrawIndexedIndirect) \
    X(RenderPassEncoderDrawIndirect) X(RenderPassEncoderEnd) X(RenderPassEncoderEndOcclusionQuery) \
    X(RenderPassEncoderRelease) X(RenderPassEncoderSetBindGroup) X(RenderPassEncoderSetBlendConstant) \
    X(RenderPassEncoderSetIndexBuffer) X(RenderPassEncoderSetPipeline) X(RenderPassEncoderSetScissorRect) \
    X(RenderPassEncoderSetStencilReference) X(RenderPassEncoderSetVertexBuffer) X(RenderPassEncoderSetViewport) \
    X(RenderPipelineGetBindGroupLayout) X(RenderPipelineRelease) X(SamplerRelease) X(ShaderModuleRelease) \
    X(SurfaceCapabilitiesFreeMembers) X(SurfaceConfigure) X(SurfaceGetCapabilities) X(SurfaceGetCurrentTexture) \
    X(SurfacePresent) X(SurfaceRelease) X(TextureCreateView) X(TextureDestroy) X(TextureRelease) \
    X(TextureViewRelease) \
    VERSO_WEBGPU_PLATFORM_FUNCTIONS(X)
// clang-format on

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define VERSO_WEBGPU_DECLARE(name) decltype(&wgpu##name) name = nullptr;
    VERSO_WEBGPU_FUNCTIONS(VERSO_WEBGPU_DECLARE)
#undef VERSO_WEBGPU_DECLARE
};

/// For use once an adapter has been found.
const Api& wgpu();

inline void release(WGPUAdapter object) { wgpu().AdapterRelease(object); }
inline void release(WGPUBindGroupLayout object) { wgpu().BindGroupLayoutRelease(object); }
inline void release(WGPUBindGroup object) { wgpu().BindGroupRelease(object); }
inline void release(WGPUBuffer object) { wgpu().BufferRelease(object); }
inline void release(WGPUCommandBuffer object) { wgpu().CommandBufferRelease(object); }
inline void release(WGPUCommandEncoder object) { wgpu().CommandEncoderRelease(object); }
inline void release(WGPUComputePassEncoder object) { wgpu().ComputePassEncoderRelease(object); }
inline void release(WGPUComputePipeline object) { wgpu().ComputePipelineRelease(object); }
inline void release(WGPUDevice object) { wgpu().DeviceRelease(object); }
inline void release(WGPUPipelineLayout object) { wgpu().PipelineLayoutRelease(object); }
inline void release(WGPUQuerySet object) { wgpu().QuerySetRelease(object); }
inline void release(WGPUQueue object) { wgpu().QueueRelease(object); }
inline void release(WGPURenderPassEncoder object) { wgpu().RenderPassEncoderRelease(object); }
inline void release(WGPURenderPipeline object) { wgpu().RenderPipelineRelease(object); }
inline void release(WGPUSampler object) { wgpu().SamplerRelease(object); }
inline void release(WGPUShaderModule object) { wgpu().ShaderModuleRelease(object); }
inline void release(WGPUSurface object) { wgpu().SurfaceRelease(object); }
inline void release(WGPUTexture object) { wgpu().TextureRelease(object); }
inline void release(WGPUTextureView object) { wgpu().TextureViewRelease(object); }

struct Release {
    template <class Object>
    void operator()(Object object) const {
        release(object);
    }
};

/// Owns one reference to an object, as in `Ref<WGPUBuffer>`.
template <class Object>
using Ref = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

} // namespace verso::webgpu
