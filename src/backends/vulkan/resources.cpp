#include "backends/vulkan/resources.h"

#include "core/seam/vertex_padding.h"

namespace verso::vulkan {
namespace {

/// With `on_both_queues`, the transfer queue may use the buffer with no change of ownership, which costs buffers
/// nothing. Images would lose their compression, so they never leave the graphics queue.
Result<std::unique_ptr<Buffer>> make_unbound_buffer(const LogicalDevice& gpu, const core::Record& record,
                                                    VkBufferCreateInfo info, bool on_both_queues) {
    if (const uint64_t limit = gpu.physical.adapter.limits.buffer_bytes; info.size > limit)
        return fail(ErrorCode::out_of_memory, "{} bytes are more than the {} that {} moves at once. Go in parts.",
                    info.size, limit, gpu.physical.adapter.name);
    const std::array families{*gpu.physical.graphics_family, gpu.physical.transfer_family.value_or(0)};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    if (on_both_queues && gpu.physical.transfer_family) {
        info.sharingMode = VK_SHARING_MODE_CONCURRENT;
        info.queueFamilyIndexCount = families.size();
        info.pQueueFamilyIndices = families.data();
    }
    auto buffer = std::make_unique<Buffer>();
    VERSO_TRY_ASSIGN(buffer->handle, gpu.make(gpu.vkCreateBuffer, gpu.vkDestroyBuffer, info, "make a buffer"));
    gpu.name(buffer->handle, VK_OBJECT_TYPE_BUFFER, record.label);
    return buffer;
}

/// Nothing invalidates the caller's memory, so only a coherent type will do.
core::NativeResult import_staging(const LogicalDevice& gpu, const core::StagingRecord& record) {
    const Error unreachable = fail(ErrorCode::out_of_memory, "The device cannot write to the caller's memory.");
    constexpr auto kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    const VkExternalMemoryBufferCreateInfo external{.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                    .handleTypes = kind};
    const VkBufferCreateInfo info{.pNext = &external, .size = record.size, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VERSO_TRY_ASSIGN(auto buffer, make_unbound_buffer(gpu, record, info, true));

    VkMemoryRequirements needs;
    gpu.vkGetBufferMemoryRequirements(gpu.handle, buffer->handle, &needs);
    VkMemoryHostPointerPropertiesEXT pointer{.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    if (gpu.vkGetMemoryHostPointerPropertiesEXT(gpu.handle, kind, record.imported, &pointer) != VK_SUCCESS)
        pointer.memoryTypeBits = 0;
    const std::vector<uint32_t> types =
        rank_memory_types(gpu.physical.memory, needs.memoryTypeBits & pointer.memoryTypeBits, MemoryPurpose::import);
    if (types.empty() || needs.size > record.size) return unreachable;

    const VkImportMemoryHostPointerInfoEXT import{.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                                                  .handleType = kind,
                                                  .pHostPointer = record.imported};
    const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .pNext = &import,
                                          .allocationSize = record.size,
                                          .memoryTypeIndex = types.front()};
    // A copy can stand in for an import, so half the allocations are left to what has no other way.
    auto memory = allocate_memory(gpu, allocation, gpu.physical.properties.limits.maxMemoryAllocationCount / 2);
    if (!memory) return unreachable;
    buffer->imported = std::move(*memory);
    VERSO_TRY(check(gpu.vkBindBufferMemory(gpu.handle, buffer->handle, buffer->imported.handle, 0), "import memory"));
    return buffer;
}

VkBufferUsageFlags buffer_usage_of(Usage usage) {
    VkBufferUsageFlags flags = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (has(usage, Usage::storage)) flags |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    if (has(usage, Usage::vertex)) flags |= VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    if (has(usage, Usage::index)) flags |= VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    if (has(usage, Usage::uniform)) flags |= VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
    if (has(usage, Usage::indirect)) flags |= VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    return flags;
}

VkImageUsageFlags image_usage_of(const TextureInfo& info) {
    const VkImageUsageFlags attachment = attachment_usage_of(info.format);
    if (info.storage == Storage::transient) return attachment | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    if (info.samples > 1) return attachment | (has(info.usage, Usage::sampled) ? VK_IMAGE_USAGE_SAMPLED_BIT : 0);

    // Reads need no usage flag, and core's pack shader samples.
    VkImageUsageFlags flags =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    if (has(info.usage, Usage::target) || info_of(info.format).is_depth()) flags |= attachment;
    if (has(info.usage, Usage::storage)) flags |= VK_IMAGE_USAGE_STORAGE_BIT;
    return flags;
}

VkImageCreateFlags image_flags_of(const TextureInfo& info) {
    VkImageCreateFlags flags = 0;
    if (has_faces(info.type)) flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    if (info.type == TextureType::volume && has(info.usage, Usage::target))
        flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
    if (info_of(info.format).twin != Format::none) flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    return flags;
}

/// Some combinations of format, type and samples are optional, and creating one that is absent is undefined.
Result<void> check_supported(const PhysicalDevice& physical, const VkImageCreateInfo& image, const TextureInfo& info) {
    VkImageFormatProperties offered;
    const VkResult result = physical.instance->vkGetPhysicalDeviceImageFormatProperties(
        physical.handle, image.format, image.imageType, image.tiling, image.usage, image.flags, &offered);
    if (result == VK_SUCCESS && (offered.sampleCounts & image.samples) != 0 &&
        image.mipLevels <= offered.maxMipLevels && image.arrayLayers <= offered.maxArrayLayers)
        return {};
    return fail(ErrorCode::unavailable,
                "{} cannot make a {} texture of this type, usage and sample count. Use another format.",
                physical.adapter.name, name_of(info.format));
}

constexpr std::array view_types{VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_3D,
                                VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY};
constexpr std::array address_modes{VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                   VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};

VkFilter filter_of(Filter filter) { return filter == Filter::linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST; }

} // namespace

VkImageAspectFlags aspects_of(Format format) {
    const FormatInfo& info = info_of(format);
    if (info.stencil) return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    return info.is_depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImageUsageFlags attachment_usage_of(Format format) {
    return info_of(format).is_depth() ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
}

Result<std::unique_ptr<Buffer>> make_bound_buffer(const LogicalDevice& gpu, Allocator& allocator,
                                                  const core::Record& record, const VkBufferCreateInfo& info,
                                                  MemoryPurpose purpose, bool on_both_queues) {
    VERSO_TRY_ASSIGN(auto buffer, make_unbound_buffer(gpu, record, info, on_both_queues));
    VkMemoryRequirements needs;
    gpu.vkGetBufferMemoryRequirements(gpu.handle, buffer->handle, &needs);
    VERSO_TRY_ASSIGN(buffer->memory, allocator.allocate(needs, purpose));
    VERSO_TRY(
        check(gpu.vkBindBufferMemory(gpu.handle, buffer->handle, buffer->memory->memory(), buffer->memory->offset()),
              "give a buffer its memory"));
    return buffer;
}

core::NativeResult make_buffer(const LogicalDevice& gpu, Allocator& allocator, const core::BufferRecord& record) {
    const VkBufferCreateInfo info{.size = core::size_with_padding(record, gpu.physical.adapter.limits),
                                  .usage = buffer_usage_of(record.usage)};
    VERSO_TRY_ASSIGN(auto buffer,
                     make_bound_buffer(gpu, allocator, record, info, MemoryPurpose::buffer, record.detached_reads));
    buffer->has_dirty_padding = info.size != record.size;
    return buffer;
}

core::NativeResult make_staging(const LogicalDevice& gpu, Allocator& allocator, const core::StagingRecord& record) {
    if (record.imported) return import_staging(gpu, record);
    const bool download = record.direction == core::Direction::download;
    const VkBufferUsageFlags usage = download ? VK_BUFFER_USAGE_TRANSFER_DST_BIT : VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    VERSO_TRY_ASSIGN(auto buffer,
                     make_bound_buffer(gpu, allocator, record, {.size = record.size, .usage = usage},
                                       download ? MemoryPurpose::download : MemoryPurpose::upload, download));
    return buffer;
}

core::NativeResult make_texture(const LogicalDevice& gpu, Allocator& allocator, const core::TextureRecord& record) {
    const TextureInfo& info = record.info;
    const bool volume = info.type == TextureType::volume;
    VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                            .flags = image_flags_of(info),
                            .imageType = volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                            .format = gpu.physical.format_of(info.format),
                            .extent = {info.size.width, info.size.height, volume ? info.layers : 1u},
                            .mipLevels = info.levels,
                            .arrayLayers = volume ? 1u : info.layers,
                            .samples = VkSampleCountFlagBits(info.samples),
                            .tiling = VK_IMAGE_TILING_OPTIMAL,
                            .usage = image_usage_of(info)};
    VERSO_TRY(check_supported(gpu.physical, image, info));

    // Naming the only other format that it will be seen as lets the driver keep the image compressed.
    const Format twin = info_of(info.format).twin;
    const std::array formats{image.format, gpu.physical.format_of(twin)};
    VkImageFormatListCreateInfo twins{.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                      .viewFormatCount = formats.size(),
                                      .pViewFormats = formats.data()};
    if (twin != Format::none) extend(image, twins);

    auto texture = std::make_unique<Image>(gpu);
    VERSO_TRY_ASSIGN(texture->handle, gpu.make(gpu.vkCreateImage, gpu.vkDestroyImage, image, "make a texture"));
    gpu.name(texture->handle, VK_OBJECT_TYPE_IMAGE, record.label);

    VkMemoryRequirements needs;
    gpu.vkGetImageMemoryRequirements(gpu.handle, texture->handle, &needs);
    const auto purpose = info.storage == Storage::transient ? MemoryPurpose::transient_image : MemoryPurpose::image;
    VERSO_TRY_ASSIGN(texture->memory, allocator.allocate(needs, purpose));
    VERSO_TRY(
        check(gpu.vkBindImageMemory(gpu.handle, texture->handle, texture->memory->memory(), texture->memory->offset()),
              "give a texture its memory"));
    return texture;
}

Result<VkImageView> Image::view(const core::TextureView& view, VkImageUsageFlags usage) {
    const ViewKey key{uint32_t(view.format),
                      uint32_t(view.type),
                      view.first_level,
                      view.levels,
                      view.first_layer,
                      view.layers,
                      usage};
    const std::scoped_lock lock(mutex_);
    if (const auto found = views_.find(key); found != views_.end()) return VkImageView(found->second);

    // A shader sees only the depth of a depth and stencil texture.
    VkImageAspectFlags aspects = aspects_of(view.format);
    if (usage == VK_IMAGE_USAGE_SAMPLED_BIT) aspects &= ~VK_IMAGE_ASPECT_STENCIL_BIT;
    // The image's other usages may not suit this format: an sRGB view cannot be storage.
    const VkImageViewUsageCreateInfo only{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = usage};
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .pNext = &only,
                                     .image = handle,
                                     .viewType = view_types[size_t(view.type)],
                                     .format = gpu_.physical.format_of(view.format),
                                     .subresourceRange = {aspects, view.first_level, view.levels, view.first_layer,
                                                          view.type == TextureType::volume ? 1 : view.layers}};
    VERSO_TRY_ASSIGN(auto made, gpu_.make(gpu_.vkCreateImageView, gpu_.vkDestroyImageView, info, "view a texture"));
    return VkImageView(views_.emplace(key, std::move(made)).first->second);
}

core::NativeResult make_sampler(const LogicalDevice& gpu, const core::SamplerRecord& record) {
    const uint32_t limit = gpu.physical.properties.limits.maxSamplerAllocationCount;
    std::optional<CountShare> counted = CountShare::below(limit, gpu.living_samplers);
    if (!counted)
        return fail(ErrorCode::out_of_memory, "{} allows no more than {} samplers at once. Share them between groups.",
                    gpu.physical.adapter.name, limit);
    const SamplerDesc& desc = record.desc;
    const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = filter_of(desc.magnify),
                                   .minFilter = filter_of(desc.minify),
                                   .mipmapMode = desc.mip == Filter::linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                                            : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                   .addressModeU = address_modes[size_t(desc.wrap_u)],
                                   .addressModeV = address_modes[size_t(desc.wrap_v)],
                                   .addressModeW = address_modes[size_t(desc.wrap_w)],
                                   .anisotropyEnable = desc.anisotropy > 1,
                                   .maxAnisotropy = float(desc.anisotropy),
                                   .compareEnable = desc.compare.has_value(),
                                   .compareOp = compare_op_of(desc.compare.value_or(Compare::never)),
                                   .minLod = desc.min_level,
                                   .maxLod = desc.max_level};
    auto sampler = std::make_unique<Sampler>();
    sampler->counted = std::move(*counted);
    VERSO_TRY_ASSIGN(sampler->handle, gpu.make(gpu.vkCreateSampler, gpu.vkDestroySampler, info, "make a sampler"));
    gpu.name(sampler->handle, VK_OBJECT_TYPE_SAMPLER, record.label);
    return sampler;
}

core::NativeResult make_query_set(const LogicalDevice& gpu, const core::QuerySetRecord& record) {
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = record.type == QueryType::occlusion ? VK_QUERY_TYPE_OCCLUSION
                                                                                      : VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = record.count};
    auto set = std::make_unique<QuerySet>();
    VERSO_TRY_ASSIGN(set->handle, gpu.make(gpu.vkCreateQueryPool, gpu.vkDestroyQueryPool, info, "make a query set"));
    gpu.name(set->handle, VK_OBJECT_TYPE_QUERY_POOL, record.label);
    return set;
}

} // namespace verso::vulkan
