// The raw Vulkan peer's buffers, images and compute pipelines.
#pragma once

#include "vk_gpu.h"

#include <filesystem>
#include <fstream>

namespace bench {

struct Buffer : Owner {
    VkBuffer buffer;
    uint8_t* data = nullptr;

    /// With `imported`, the buffer wraps that page-aligned caller's memory.
    Buffer(Gpu& gpu, size_t size, VkMemoryPropertyFlags flags, uint8_t* imported = nullptr)
        : Owner(gpu), data(imported) {
        constexpr auto handle_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
        const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                        handle_type};
        VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .pNext = imported ? &external : nullptr,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
        share(info, true);
        CHECK(vkCreateBuffer(gpu.device, &info, nullptr, &buffer));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
        const VkImportMemoryHostPointerInfoEXT import{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                      handle_type, imported};
        if (imported) {
            VkMemoryHostPointerPropertiesEXT host{.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
            const auto query = PFN_vkGetMemoryHostPointerPropertiesEXT(
                vkGetDeviceProcAddr(gpu.device, "vkGetMemoryHostPointerPropertiesEXT"));
            CHECK(query(gpu.device, handle_type, imported, &host));
            needs.memoryTypeBits &= host.memoryTypeBits;
        }
        const VkDeviceMemory memory =
            own(gpu.allocate(needs.size, needs.memoryTypeBits, flags, imported ? &import : nullptr), vkFreeMemory);
        CHECK(vkBindBufferMemory(gpu.device, own(buffer, vkDestroyBuffer), memory, 0));
        if (!imported && flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
            CHECK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&data)));
    }
};

/// A pipeline stage and the kind of access made there.
struct Use {
    VkPipelineStageFlags stage;
    VkAccessFlags access;
};
constexpr Use color_output{VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                           VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
constexpr Use copy_read{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};
constexpr Use copy_write{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
constexpr Use compute_read{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT};
constexpr Use compute_write{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
constexpr Use host_read{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

inline void barrier(VkCommandBuffer commands, Use before, Use after) {
    const VkMemoryBarrier info{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access, after.access};
    vkCmdPipelineBarrier(commands, before.stage, after.stage, 0, 1, &info, 0, nullptr, 0, nullptr);
}

struct Image : Owner {
    VkImage image;
    VkImageView view;
    VkExtent2D extent;

    Image(Gpu& gpu, VkExtent2D extent, VkFormat format, bool shared = false, bool storage = false)
        : Owner(gpu), extent(extent) {
        VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {extent.width, extent.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
        if (storage) info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
        share(info, shared);
        CHECK(vkCreateImage(gpu.device, &info, nullptr, &image));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(gpu.device, image, &needs);
        const VkDeviceMemory memory = own(gpu.allocate(needs.size, needs.memoryTypeBits, device_local), vkFreeMemory);
        CHECK(vkBindImageMemory(gpu.device, own(image, vkDestroyImage), memory, 0));
        const VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                              .image = image,
                                              .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                              .format = format,
                                              .subresourceRange = whole_image};
        CHECK(vkCreateImageView(gpu.device, &view_info, nullptr, &view));
        own(view, vkDestroyImageView);
    }
    VkBufferImageCopy whole_region() const {
        return {.imageSubresource = first_layer, .imageExtent = {extent.width, extent.height, 1}};
    }
    void transition(VkCommandBuffer commands, Use before, VkImageLayout from, Use after, VkImageLayout to) const {
        const VkImageMemoryBarrier info{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        nullptr,
                                        before.access,
                                        after.access,
                                        from,
                                        to,
                                        VK_QUEUE_FAMILY_IGNORED,
                                        VK_QUEUE_FAMILY_IGNORED,
                                        image,
                                        whole_image};
        vkCmdPipelineBarrier(commands, before.stage, after.stage, 0, 0, nullptr, 0, nullptr, 1, &info);
    }
    void begin_drawing(VkCommandBuffer commands, Use previous, uint32_t clear_pixel) const {
        transition(commands, previous, VK_IMAGE_LAYOUT_UNDEFINED, color_output,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
        const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                              .imageView = view,
                                              .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                              .clearValue = clear_value(clear_pixel)};
        const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .renderArea = {{}, extent},
                                   .layerCount = 1,
                                   .colorAttachmentCount = 1,
                                   .pColorAttachments = &color};
        vkCmdBeginRendering(commands, &info);
    }
    void end_drawing(VkCommandBuffer commands, Use next, VkImageLayout layout) const {
        vkCmdEndRendering(commands);
        transition(commands, color_output, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, next, layout);
    }
    static VkClearValue clear_value(uint32_t pixel) {
        const auto c = to_floats(pixel);
        return {.color = {.float32 = {c[0], c[1], c[2], c[3]}}};
    }
};

/// Every pipeline takes an image (0), two storage buffers (1, 2) and 8 bytes of push constants.
class Pipeline : Owner {
public:
    static constexpr VkDescriptorType sampled = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkPipelineLayout layout;

    Pipeline(Gpu& gpu, const std::string& name, VkDescriptorType image_type = sampled)
        : Owner(gpu), image_type_(image_type) {
        create_layout();
        const VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = load_stage(name), .layout = layout};
        CHECK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_));
        own(pipeline_, vkDestroyPipeline);
    }

    VkDescriptorSet create_set(const Image& image, std::initializer_list<VkBuffer> buffers = {}) {
        const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_, 1,
                                              &set_layout_};
        VkDescriptorSet set;
        CHECK(vkAllocateDescriptorSets(gpu.device, &one, &set));
        const VkDescriptorImageInfo access{gpu.sampler, image.view,
                                           image_type_ == sampled ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
                                                                  : VK_IMAGE_LAYOUT_GENERAL};
        VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = 1,
                                   .descriptorType = image_type_,
                                   .pImageInfo = &access};
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
        for (VkBuffer buffer : buffers) {
            const VkDescriptorBufferInfo range{buffer, 0, VK_WHOLE_SIZE};
            ++write.dstBinding;
            write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
            write.pBufferInfo = &range;
            vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
        }
        return set;
    }
    void bind(VkCommandBuffer commands, VkDescriptorSet set) const {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    }

private:
    void create_layout() {
        const VkDescriptorSetLayoutBinding bindings[] = {
            {0, image_type_, 1, VK_SHADER_STAGE_ALL},
            {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
            {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}};
        const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 3,
                                                  bindings};
        CHECK(vkCreateDescriptorSetLayout(gpu.device, &set, nullptr, &set_layout_));
        own(set_layout_, vkDestroyDescriptorSetLayout);
        const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
        const VkPipelineLayoutCreateInfo info{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout_, 1, &push};
        CHECK(vkCreatePipelineLayout(gpu.device, &info, nullptr, &layout));
        own(layout, vkDestroyPipelineLayout);
        const VkDescriptorPoolSize sizes[] = {{image_type_, ring_depth},
                                              {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * ring_depth}};
        const VkDescriptorPoolCreateInfo pool{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, ring_depth, 2, sizes};
        CHECK(vkCreateDescriptorPool(gpu.device, &pool, nullptr, &pool_));
        own(pool_, vkDestroyDescriptorPool);
    }
    VkPipelineShaderStageCreateInfo load_stage(const std::string& name) {
        const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "readback-peers" / name;
        std::vector<uint32_t> code(std::filesystem::file_size(path) / 4);
        std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(code.data()), code.size() * 4);
        const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size() * 4,
                                            code.data()};
        VkShaderModule module;
        CHECK(vkCreateShaderModule(gpu.device, &info, nullptr, &module));
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                nullptr,
                0,
                VK_SHADER_STAGE_COMPUTE_BIT,
                own(module, vkDestroyShaderModule),
                "main"};
    }

    VkDescriptorType image_type_ = sampled;
    VkDescriptorSetLayout set_layout_;
    VkDescriptorPool pool_;
    VkPipeline pipeline_;
};

} // namespace bench
