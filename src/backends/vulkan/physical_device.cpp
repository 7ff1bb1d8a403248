#include "backends/vulkan/physical_device.h"

#include "core/seam/scissor_patch.h"
#include "core/seam/uuid.h"
#include "platform/pages.h"

#include <algorithm>

namespace verso::vulkan {
namespace {

/// Below this size, a second submit costs more than overlapping the copy with the next frame gains.
constexpr uint64_t detached_download_bytes = 512 << 10;

/// The properties that lie beyond VkPhysicalDeviceProperties.
struct ExtendedProperties {
    ExtendedProperties(const PhysicalDevice& physical, std::span<const VkExtensionProperties> extensions)
        : on_pci(lists(extensions, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
        extend(all, v11);
        extend(all, v12);
        extend(all, v13);
        if (on_pci) extend(all, pci);
        if (lists(extensions, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) extend(all, imports);
        physical.instance->vkGetPhysicalDeviceProperties2(physical.handle, &all);
    }

    bool on_pci;
    VkPhysicalDeviceVulkan11Properties v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan13Properties v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT imports{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
};

AdapterType type_of(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return AdapterType::discrete_gpu;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return AdapterType::integrated_gpu;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return AdapterType::cpu;
    default: return AdapterType::virtual_gpu;
    }
}

void identify_adapter(AdapterInfo& adapter, const ExtendedProperties& extended) {
    adapter.driver = fmt::format("{} {}", extended.v12.driverName, extended.v12.driverInfo);
    adapter.uuid = core::uuid_text(extended.v11.deviceUUID);
    if (const auto& pci = extended.pci; extended.on_pci)
        adapter.pci_address =
            fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
}

void choose_features(PhysicalDevice& physical, std::span<const VkExtensionProperties> extensions) {
    VkPhysicalDeviceFeatures2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkPhysicalDeviceLineRasterizationFeaturesEXT lines{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT};
    if (lists(extensions, VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME)) extend(all, lines);
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{.sType =
                                                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    if (lists(extensions, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) extend(all, robustness);
    physical.instance->vkGetPhysicalDeviceFeatures2(physical.handle, &all);

    using F = VkPhysicalDeviceFeatures;
    for (VkBool32 F::* wanted :
         {&F::robustBufferAccess, &F::fullDrawIndexUint32, &F::independentBlend, &F::samplerAnisotropy,
          &F::textureCompressionBC, &F::textureCompressionETC2, &F::textureCompressionASTC_LDR,
          &F::fragmentStoresAndAtomics, &F::shaderImageGatherExtended, &F::imageCubeArray, &F::geometryShader,
          &F::shaderClipDistance, &F::depthClamp, &F::shaderStorageImageExtendedFormats})
        physical.features.*wanted = all.features.*wanted;
    physical.robust_access_2 = robustness.robustBufferAccess2;
    physical.bresenham_lines = lines.bresenhamLines;
    physical.presents =
        physical.instance->window_system != WindowSystem::none && lists(extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
}

void follow_host_choices(PhysicalDevice& physical, const HostChoices& host) {
    physical.graphics_family = host.graphics_family;
    physical.transfer_family = host.transfer_family;
    physical.features = host.features;
    physical.traits.adopted = true;
    if (!host.imports_memory) physical.traits.import_alignment = 0;
}

/// A driver may have the extension, and yet not import into the kind of buffer that reads need. Core widens the
/// caller's range to the alignment, which past a page could take in memory that is not mapped.
uint32_t import_alignment_of(const PhysicalDevice& physical, const ExtendedProperties& extended) {
    const VkDeviceSize alignment = extended.imports.minImportedHostPointerAlignment;
    if (alignment == 0 || alignment > VkDeviceSize(platform::page_bytes())) return 0;
    const VkPhysicalDeviceExternalBufferInfo buffer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
                                                    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                                    .handleType =
                                                        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT};
    VkExternalBufferProperties offered{.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    physical.instance->vkGetPhysicalDeviceExternalBufferProperties(physical.handle, &buffer, &offered);
    const VkExternalMemoryFeatureFlags features = offered.externalMemoryProperties.externalMemoryFeatures;
    const bool imports = (features & VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT) != 0 &&
                         (features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT) == 0;
    return imports ? uint32_t(alignment) : 0;
}

bool supports(const PhysicalDevice& physical, VkFormat format, VkFormatFeatureFlags uses) {
    VkFormatProperties properties;
    physical.instance->vkGetPhysicalDeviceFormatProperties(physical.handle, format, &properties);
    return (properties.optimalTilingFeatures & uses) == uses;
}

void survey_formats(PhysicalDevice& physical) {
    // Every device has one of these two.
    constexpr VkFormatFeatureFlags depth_target = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    physical.depth_stencil_format =
        supports(physical, VK_FORMAT_D24_UNORM_S8_UINT, depth_target | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
            ? VK_FORMAT_D24_UNORM_S8_UINT
            : VK_FORMAT_D32_SFLOAT_S8_UINT;

    for (const FormatInfo& info : all_formats())
        physical.traits.needs_packing[size_t(info.format)] = info.is_depth() && info.format != Format::depth32f;
}

bool fetches_four_samples(const PhysicalDevice& physical, VkFormat format) {
    VkImageFormatProperties offered{};
    physical.instance->vkGetPhysicalDeviceImageFormatProperties(
        physical.handle, format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT, 0, &offered);
    return (offered.sampleCounts & VK_SAMPLE_COUNT_4_BIT) != 0;
}

Features features_of(const PhysicalDevice& physical, const VkQueueFamilyProperties& graphics) {
    const auto float32_supports = [&](VkFormatFeatureFlags use) {
        return std::ranges::all_of(
            std::array{VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT},
            [&](VkFormat format) { return supports(physical, format, use); });
    };
    Features features{Feature::cube_textures,  Feature::texture_views,     Feature::compute,
                      Feature::indirect_draws, Feature::occlusion_queries, Feature::float_targets,
                      Feature::stencil_reads,  Feature::vertex_storage};
    features.set(Feature::fragment_storage, physical.features.fragmentStoresAndAtomics);
    features.set(Feature::rg11b10f_targets,
                 supports(physical, VK_FORMAT_B10G11R11_UFLOAT_PACK32,
                          VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT));
    features.set(Feature::timestamp_queries, graphics.timestampValidBits != 0);
    features.set(Feature::float32_filtering, float32_supports(VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT));
    features.set(Feature::float32_blending, float32_supports(VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT));
    features.set(Feature::per_target_blending, physical.features.independentBlend);
    features.set(Feature::bc_textures, physical.features.textureCompressionBC);
    features.set(Feature::etc2_textures, physical.features.textureCompressionETC2);
    features.set(Feature::astc_textures, physical.features.textureCompressionASTC_LDR);
    features.set(Feature::cube_arrays, physical.features.imageCubeArray);
    features.set(Feature::multisample_fetch, fetches_four_samples(physical, VK_FORMAT_R16_UINT));
    features.set(Feature::multisampled_32_bit, fetches_four_samples(physical, VK_FORMAT_R32_UINT) &&
                                                   fetches_four_samples(physical, VK_FORMAT_R32G32B32A32_SFLOAT));
    features.set(Feature::primitive_id, physical.features.geometryShader); // Its built-in comes with that stage.
    features.set(Feature::clip_distances, physical.features.shaderClipDistance);
    features.set(Feature::depth_clamp, physical.features.depthClamp);
    features.set(Feature::extended_storage_formats, physical.features.shaderStorageImageExtendedFormats);
    return features;
}

Limits limits_of(const PhysicalDevice& physical, const ExtendedProperties& extended) {
    const VkPhysicalDeviceLimits& limits = physical.properties.limits;
    const auto drawable = [&](uint32_t side) {
        return std::min({side, limits.maxFramebufferWidth, limits.maxFramebufferHeight});
    };
    // A pipeline's two stages share a further limit.
    const auto per_stage = [](uint32_t stage, uint32_t pipeline) {
        return std::min({stage, pipeline / 2, max_groups * max_slots});
    };
    const auto& size = limits.maxComputeWorkGroupSize;
    return {
        .texture_side = drawable(limits.maxImageDimension2D),
        .cube_side = drawable(limits.maxImageDimensionCube),
        .volume_side = drawable(limits.maxImageDimension3D),
        .array_layers = limits.maxImageArrayLayers,
        .buffer_bytes = std::min(extended.v13.maxBufferSize, physical.largest_allocation),
        .uniform_binding_bytes = limits.maxUniformBufferRange,
        .storage_binding_bytes = limits.maxStorageBufferRange,
        .textures_per_stage =
            std::min(per_stage(limits.maxPerStageDescriptorSampledImages, limits.maxDescriptorSetSampledImages),
                     per_stage(limits.maxPerStageDescriptorSamplers, limits.maxDescriptorSetSamplers)),
        .uniform_buffers_per_stage =
            per_stage(limits.maxPerStageDescriptorUniformBuffers, limits.maxDescriptorSetUniformBuffers) -
            core::scissor_corner::uniform_buffers_on(physical.adapter) - 1, // Long constants take one.
        .storage_buffers_per_stage =
            per_stage(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers),
        .storage_images_per_stage =
            per_stage(limits.maxPerStageDescriptorStorageImages, limits.maxDescriptorSetStorageImages),
        .anisotropy = physical.features.samplerAnisotropy ? uint32_t(limits.maxSamplerAnisotropy) : 1,
        .workgroup_invocations = limits.maxComputeWorkGroupInvocations,
        .workgroup_size = {size[0], size[1], size[2]},
        .workgroups = std::ranges::min(limits.maxComputeWorkGroupCount),
        .shared_memory_bytes = limits.maxComputeSharedMemorySize,
        .color_targets = std::min({limits.maxColorAttachments, limits.maxFragmentOutputAttachments,
                                   limits.maxFragmentCombinedOutputResources, max_color_targets}),
        .color_target_bytes = core::unlimited_target_bytes,
    };
}

template <class Fits>
std::optional<uint32_t> find_family(std::span<const VkQueueFamilyProperties> families, Fits fits) {
    for (uint32_t index = 0; index < families.size(); ++index)
        if (fits(families[index].queueFlags)) return index;
    return {};
}

} // namespace

std::optional<uint32_t> find_graphics_family(std::span<const VkQueueFamilyProperties> families) {
    constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    return find_family(families, [](VkQueueFlags flags) { return (flags & needed) == needed; });
}

std::optional<uint32_t> find_transfer_family(std::span<const VkQueueFamilyProperties> families) {
    constexpr VkQueueFlags harmless = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    return find_family(families, [](VkQueueFlags flags) { return (flags & ~harmless) == VK_QUEUE_TRANSFER_BIT; });
}

PhysicalDevice PhysicalDevice::survey(std::shared_ptr<const Instance> instance, VkPhysicalDevice handle,
                                      const std::optional<HostChoices>& host) {
    PhysicalDevice physical{.instance = std::move(instance), .handle = handle};
    const Instance& vk = *physical.instance;
    vk.vkGetPhysicalDeviceProperties(handle, &physical.properties);
    physical.adapter = {.backend = Backend::vulkan,
                        .type = type_of(physical.properties.deviceType),
                        .name = physical.properties.deviceName};
    if (physical.properties.apiVersion < api_version) return physical;

    const auto extensions = enumerate<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, handle, nullptr);
    const ExtendedProperties extended(physical, extensions);
    identify_adapter(physical.adapter, extended);

    const auto families = enumerate<VkQueueFamilyProperties>(vk.vkGetPhysicalDeviceQueueFamilyProperties, handle);
    physical.graphics_family = find_graphics_family(families);
    physical.transfer_family = find_transfer_family(families);
    if (!physical.graphics_family) return physical;

    vk.vkGetPhysicalDeviceMemoryProperties(handle, &physical.memory);
    physical.largest_allocation = extended.v11.maxMemoryAllocationSize;
    physical.traits.import_alignment = import_alignment_of(physical, extended);
    if (host)
        follow_host_choices(physical, *host);
    else
        choose_features(physical, extensions);
    survey_formats(physical);
    physical.adapter.features = features_of(physical, families[*physical.graphics_family]);
    physical.adapter.limits = limits_of(physical, extended);
    physical.traits.nanoseconds_per_tick = physical.properties.limits.timestampPeriod;
    if (const uint32_t bits = families[*physical.graphics_family].timestampValidBits; bits < 64)
        physical.traits.last_tick = (uint64_t(1) << bits) - 1;
    physical.traits.detached_download_bytes = detached_download_bytes;
    return physical;
}

Result<void> PhysicalDevice::check_usable() const {
    if (properties.apiVersion < api_version)
        return fail(ErrorCode::unavailable,
                    "{} has Vulkan {}.{}, and Verso needs 1.3. Update its driver, or use the gles or soft back end.",
                    adapter.name, VK_API_VERSION_MAJOR(properties.apiVersion),
                    VK_API_VERSION_MINOR(properties.apiVersion));
    if (!graphics_family)
        return fail(ErrorCode::unavailable,
                    "{} has no Vulkan queue that draws. Use another adapter, or the soft back end.", adapter.name);
    if (instance->window_system != WindowSystem::none && !presents)
        return fail(ErrorCode::unavailable, "{} cannot present to a window. Use the adapter that drives the display.",
                    adapter.name);
    return {};
}

} // namespace verso::vulkan
