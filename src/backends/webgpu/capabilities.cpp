#include "backends/webgpu/capabilities.h"

#include "core/seam/scissor_patch.h"

#include <algorithm>

namespace verso::webgpu {
namespace {

constexpr std::pair<Feature, WGPUFeatureName> optional_features[] = {
    {Feature::timestamp_queries, WGPUFeatureName_TimestampQuery},
    {Feature::rg11b10f_targets, WGPUFeatureName_RG11B10UfloatRenderable},
    {Feature::float32_filtering, WGPUFeatureName_Float32Filterable},
    {Feature::float32_blending, WGPUFeatureName_Float32Blendable},
    {Feature::bc_textures, WGPUFeatureName_TextureCompressionBC},
    {Feature::etc2_textures, WGPUFeatureName_TextureCompressionETC2},
    {Feature::astc_textures, WGPUFeatureName_TextureCompressionASTC},
    {Feature::depth_clamp, WGPUFeatureName_DepthClipControl},
    {Feature::clip_distances, WGPUFeatureName_ClipDistances},
#ifndef __EMSCRIPTEN__
    {Feature::primitive_id, WGPUFeatureName(WGPUNativeFeature_ShaderPrimitiveIndex)},
#endif
};

AdapterType type_of(WGPUAdapterType type) {
    switch (type) {
    case WGPUAdapterType_DiscreteGPU: return AdapterType::discrete_gpu;
    case WGPUAdapterType_IntegratedGPU: return AdapterType::integrated_gpu;
    case WGPUAdapterType_CPU: return AdapterType::cpu;
    default: return AdapterType::virtual_gpu;
    }
}

Limits limits_of(WGPUAdapter adapter) {
    WGPULimits limits{};
    wgpu().AdapterGetLimits(adapter, &limits);
    return {.texture_side = limits.maxTextureDimension2D,
            .cube_side = limits.maxTextureDimension2D,
            .volume_side = limits.maxTextureDimension3D,
            .array_layers = limits.maxTextureArrayLayers,
            // Sizes are rounded up to 16 on their way to WebGPU.
            .buffer_bytes = std::min<uint64_t>(limits.maxBufferSize, SIZE_MAX) / 16 * 16,
            .uniform_binding_bytes =
                uint32_t(std::min<uint64_t>(limits.maxUniformBufferBindingSize, UINT32_MAX)) / 16 * 16,
            .storage_binding_bytes = limits.maxStorageBufferBindingSize / 4 * 4,
            .textures_per_stage = std::min(limits.maxSampledTexturesPerShaderStage, limits.maxSamplersPerShaderStage),
            .uniform_buffers_per_stage = limits.maxUniformBuffersPerShaderStage - 1, // The constants take one.
            .storage_buffers_per_stage = limits.maxStorageBuffersPerShaderStage,
            .storage_images_per_stage = limits.maxStorageTexturesPerShaderStage,
            .anisotropy = 16, // WebGPU does not tell, and lowers it further where it must.
            .workgroup_invocations = limits.maxComputeInvocationsPerWorkgroup,
            .workgroup_size = {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY,
                               limits.maxComputeWorkgroupSizeZ},
            .workgroups = limits.maxComputeWorkgroupsPerDimension,
            .shared_memory_bytes = limits.maxComputeWorkgroupStorageSize,
            .color_targets = std::min(limits.maxColorAttachments, max_color_targets),
            .color_target_bytes = limits.maxColorAttachmentBytesPerSample};
}

} // namespace

AdapterInfo describe(WGPUAdapter adapter) {
    WGPUAdapterInfo native{};
    wgpu().AdapterGetInfo(adapter, &native);
    AdapterInfo info{.backend = Backend::webgpu,
                     .type = type_of(native.adapterType),
                     .name = text_of(native.device),
                     .driver = text_of(native.vendor) + " " + text_of(native.description),
                     .features = Features::all(),
                     .limits = limits_of(adapter)};
    if (info.name.empty()) info.name = text_of(native.vendor) + " " + text_of(native.architecture); // In a browser.
    wgpu().AdapterInfoFreeMembers(native);
    info.limits.uniform_buffers_per_stage -= core::scissor_corner::uniform_buffers_on(info);
    for (const Feature lacking :
         {Feature::multisampled_32_bit, Feature::extended_storage_formats, Feature::primitive_id})
        info.features.set(lacking, false);
    for (const auto& [feature, name] : optional_features)
        info.features.set(feature, wgpu().AdapterHasFeature(adapter, name));
    return info;
}

DeviceRequest::DeviceRequest(WGPUAdapter adapter) {
    wgpu().AdapterGetLimits(adapter, &limits);
    for (const auto& [feature, name] : optional_features)
        if (wgpu().AdapterHasFeature(adapter, name)) features.push_back(name);
}

} // namespace verso::webgpu
