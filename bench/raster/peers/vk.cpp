// Vulkan 1.1 on the loader's first device. Commands are recorded anew for each frame.
#include "harness.h"

#include <vulkan/vulkan.h>

#include <cstring>
#include <functional>
#include <stdexcept>

#define CHECK(call)                                                                                                    \
    if (const VkResult result = (call); result < 0) throw std::runtime_error(#call " gave " + std::to_string(result))

namespace bench {
namespace {

constexpr VkShaderStageFlags both_stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL; // layouts mean nothing to a CPU device

class VulkanRenderer final : public Renderer {
public:
    VulkanRenderer(const Scene& scene, std::string shader_dir)
        : scene_(scene), shader_dir_(std::move(shader_dir)), extent_{uint32_t(scene.width), uint32_t(scene.height)} {
        open_device();
        vertices_ = new_buffer(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, scene.vertices.size() * sizeof(Vertex),
                               scene.vertices.data());
        indices_ = new_buffer(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, scene.indices.size() * 4, scene.indices.data());
        readback_ = new_buffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT, size_t(scene.width) * scene.height * 4, nullptr);
        for (const Texture& texture : scene.textures) textures_.push_back(upload(texture));
        for (const Pass& pass : scene.passes) passes_.push_back(prepare(pass));
    }

    ~VulkanRenderer() override {
        for (; !clean_up_.empty(); clean_up_.pop_back()) clean_up_.back()();
        vkDestroyDevice(device_, nullptr);
        vkDestroyInstance(instance_, nullptr);
    }

    std::string device() const override {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(physical_, &properties);
        return properties.deviceName;
    }

    Picture picture() const override {
        return {scene_.width, scene_.height, static_cast<const uint8_t*>(readback_.mapped)};
    }

    void frame(bool read_back) override {
        submit([&] {
            for (size_t i = 0; i < passes_.size(); ++i) draw(scene_.passes[i], passes_[i]);
            if (!read_back) return;
            const VkBufferImageCopy region{
                0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {extent_.width, extent_.height, 1}};
            vkCmdCopyImageToBuffer(commands_, passes_.back().output.image, general, readback_.buffer, 1, &region);
            barrier();
        });
    }

private:
    struct Buffer {
        VkBuffer buffer;
        void* mapped;
    };
    struct Image {
        VkImage image;
        VkImageView view;
        VkSampler sampler;
    };
    struct PassObjects {
        Image output;
        VkRenderPass render_pass;
        VkFramebuffer framebuffer;
        VkDescriptorSet descriptors;
        VkPipelineLayout layout;
        VkPipeline pipeline;
    };

    // Creates an object that lives as long as the renderer.
    template <class Info, class Handle>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
        Handle handle;
        CHECK(create(device_, &info, nullptr, &handle));
        clean_up_.push_back([=, this] { destroy(device_, handle, nullptr); });
        return handle;
    }

    VkFormat byte_format() const { return scene_.bgra ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM; }

    void open_device() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_1};
        const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
        CHECK(vkCreateInstance(&instance, nullptr, &instance_));
        uint32_t count = 1;
        CHECK(vkEnumeratePhysicalDevices(instance_, &count, &physical_));
        if (count == 0) throw std::runtime_error("no Vulkan device");
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkDeviceCreateInfo device{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
        CHECK(vkCreateDevice(physical_, &device, nullptr, &device_));
        vkGetDeviceQueue(device_, 0, 0, &queue_);
        const VkCommandPool pool = make(
            vkCreateCommandPool, vkDestroyCommandPool,
            {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0});
        const VkCommandBufferAllocateInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                                   VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        CHECK(vkAllocateCommandBuffers(device_, &commands, &commands_));
    }

    void submit(const std::function<void()>& record) {
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                             VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        CHECK(vkBeginCommandBuffer(commands_, &begin));
        record();
        CHECK(vkEndCommandBuffer(commands_));
        const VkSubmitInfo info{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
        CHECK(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE));
        CHECK(vkQueueWaitIdle(queue_));
    }

    void barrier(const VkImageMemoryBarrier* image = nullptr) {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr,
                             image ? 1 : 0, image);
    }

    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
        VkPhysicalDeviceMemoryProperties memory;
        vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
        for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
            if ((needs.memoryTypeBits >> i & 1) && (memory.memoryTypes[i].propertyFlags & flags) == flags)
                return make(vkAllocateMemory, vkFreeMemory,
                            {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, i});
        throw std::runtime_error("no suitable Vulkan memory type");
    }

    Buffer new_buffer(VkBufferUsageFlags usage, size_t size, const void* contents) {
        Buffer buffer{
            make(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, usage})};
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device_, buffer.buffer, &needs);
        const VkDeviceMemory memory =
            allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
        CHECK(vkBindBufferMemory(device_, buffer.buffer, memory, 0));
        CHECK(vkMapMemory(device_, memory, 0, size, 0, &buffer.mapped));
        if (contents) std::memcpy(buffer.mapped, contents, size);
        return buffer;
    }

    Image new_image(VkFormat format, VkImageUsageFlags usage, VkExtent2D size, int samples = 1, uint32_t levels = 1,
                    uint32_t faces = 1) {
        const bool cube = faces == 6;
        Image image{make(vkCreateImage, vkDestroyImage,
                         {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          nullptr,
                          cube ? VkImageCreateFlags(VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) : 0u,
                          VK_IMAGE_TYPE_2D,
                          format,
                          {size.width, size.height, 1},
                          levels,
                          faces,
                          VkSampleCountFlagBits(samples),
                          VK_IMAGE_TILING_OPTIMAL,
                          usage})};
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device_, image.image, &needs);
        CHECK(vkBindImageMemory(device_, image.image, allocate(needs, 0), 0));
        const VkImageAspectFlags aspect =
            format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
        image.view = make(vkCreateImageView, vkDestroyImageView,
                          {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           nullptr,
                           0,
                           image.image,
                           cube ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D,
                           format,
                           {},
                           {aspect, 0, levels, 0, faces}});
        if (!(usage & VK_IMAGE_USAGE_SAMPLED_BIT)) return image;
        const auto wrap = levels > 1 && !cube ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
        image.sampler = make(vkCreateSampler, vkDestroySampler,
                             {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                              .magFilter = VK_FILTER_LINEAR,
                              .minFilter = VK_FILTER_LINEAR,
                              .mipmapMode = levels > 1 ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                              .addressModeU = wrap,
                              .addressModeV = wrap,
                              .addressModeW = wrap,
                              .maxLod = levels > 1 ? VK_LOD_CLAMP_NONE : 0});
        return image;
    }

    Image upload(const Texture& texture) {
        const uint32_t size = texture.size, levels = texture.levels.size(), faces = texture.faces;
        const Image image = new_image(byte_format(), VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                      {size, size}, 1, levels, faces);
        submit([&] {
            const VkImageMemoryBarrier transition{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                                  nullptr,
                                                  0,
                                                  VK_ACCESS_TRANSFER_WRITE_BIT,
                                                  VK_IMAGE_LAYOUT_UNDEFINED,
                                                  general,
                                                  0,
                                                  0,
                                                  image.image,
                                                  {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, faces}};
            barrier(&transition);
            for (uint32_t level = 0; level < levels; ++level) {
                const Buffer staging = new_buffer(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, texture.levels[level].size(),
                                                  texture.levels[level].data());
                const VkBufferImageCopy region{
                    0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, faces}, {}, {size >> level, size >> level, 1}};
                vkCmdCopyBufferToImage(commands_, staging.buffer, image.image, general, 1, &region);
            }
            barrier();
        });
        return image;
    }

    // Attachments come in the order color, depth, resolve.
    void make_targets(const Pass& pass, PassObjects& objects) {
        std::vector<VkAttachmentDescription> attachments;
        std::vector<VkImageView> views;
        auto attach = [&](const Image& image, VkFormat format, int samples, bool clear, bool store) {
            attachments.push_back({0, format, VkSampleCountFlagBits(samples),
                                   clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                   store ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                   VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                   VK_IMAGE_LAYOUT_UNDEFINED, general});
            views.push_back(image.view);
            return VkAttachmentReference{uint32_t(views.size() - 1), general};
        };
        const VkFormat format = pass.half_float ? VK_FORMAT_R16G16B16A16_SFLOAT : byte_format();
        const VkImageUsageFlags target = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
        const bool msaa = pass.samples > 1, last = &pass == &scene_.passes.back();
        objects.output =
            new_image(format, target | (last ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : VK_IMAGE_USAGE_SAMPLED_BIT), extent_);
        VkAttachmentReference color, depth, resolve;
        color = attach(msaa ? new_image(format, target, extent_, pass.samples) : objects.output, format, pass.samples,
                       true, !msaa);
        if (pass.depth)
            depth = attach(
                new_image(VK_FORMAT_D32_SFLOAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, extent_, pass.samples),
                VK_FORMAT_D32_SFLOAT, pass.samples, true, false);
        if (msaa) resolve = attach(objects.output, format, 1, false, true);
        const VkSubpassDescription subpass{.colorAttachmentCount = 1,
                                           .pColorAttachments = &color,
                                           .pResolveAttachments = msaa ? &resolve : nullptr,
                                           .pDepthStencilAttachment = pass.depth ? &depth : nullptr};
        const uint32_t count = views.size();
        objects.render_pass =
            make(vkCreateRenderPass, vkDestroyRenderPass,
                 {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count, attachments.data(), 1, &subpass});
        objects.framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, objects.render_pass, count,
                                    views.data(), extent_.width, extent_.height, 1});
    }

    void make_descriptors(const Pass& pass, PassObjects& objects) {
        const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        const uint32_t count = pass.textures.size();
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        bindings.reserve(count);
        for (uint32_t i = 0; i < count; ++i) bindings.push_back({i, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT});
        const VkDescriptorSetLayout set_layout =
            make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count, bindings.data()});
        const VkPushConstantRange range{both_stages, 0, sizeof(Uniforms)};
        objects.layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                              {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &range});
        if (count == 0) return;
        const VkDescriptorPoolSize size{type, count};
        const VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                           {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size});
        const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                              &set_layout};
        CHECK(vkAllocateDescriptorSets(device_, &set, &objects.descriptors));
        for (uint32_t i = 0; i < count; ++i) {
            const Image& image =
                pass.textures[i] == Pass::previous_pass ? passes_.back().output : textures_[pass.textures[i]];
            const VkDescriptorImageInfo info{image.sampler, image.view, general};
            const VkWriteDescriptorSet write{
                VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, objects.descriptors, i, 0, 1, type, &info};
            vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
        }
    }

    VkPipelineShaderStageCreateInfo load_shader(VkShaderStageFlagBits stage, const std::string& file) {
        const std::string code = read_file(shader_dir_ + "/" + file + ".spv");
        const VkShaderModule module = make(vkCreateShaderModule, vkDestroyShaderModule,
                                           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                            reinterpret_cast<const uint32_t*>(code.data())});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
    }

    void make_pipeline(const Pass& pass, PassObjects& objects) {
        const VkPipelineShaderStageCreateInfo stages[] = {
            load_shader(VK_SHADER_STAGE_VERTEX_BIT, pass.vertex_shader + ".vert"),
            load_shader(VK_SHADER_STAGE_FRAGMENT_BIT, pass.fragment_shader + ".frag")};
        const VkVertexInputBindingDescription binding{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
        std::vector<VkVertexInputAttributeDescription> attributes;
        attributes.reserve(4);
        for (uint32_t i = 0; i < 4; ++i)
            attributes.push_back({i, 0, i < 3 ? VK_FORMAT_R32G32B32_SFLOAT : VK_FORMAT_R32G32_SFLOAT, i * 12});
        const VkPipelineVertexInputStateCreateInfo input{
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 4, attributes.data()};
        const VkPipelineInputAssemblyStateCreateInfo assembly{
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkViewport viewport{0, 0, float(extent_.width), float(extent_.height), 0, 1};
        const VkRect2D scissor{{}, extent_};
        const VkPipelineViewportStateCreateInfo view{
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
        const VkPipelineRasterizationStateCreateInfo raster{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .cullMode = VkCullModeFlags(pass.cull ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE),
            .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
            .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo multisample{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                               nullptr, 0, VkSampleCountFlagBits(pass.samples)};
        const VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                          nullptr,
                                                          0,
                                                          pass.depth,
                                                          pass.depth,
                                                          VK_COMPARE_OP_LESS};
        const VkPipelineColorBlendAttachmentState over{pass.blend,
                                                       VK_BLEND_FACTOR_ONE,
                                                       VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                       VK_BLEND_OP_ADD,
                                                       VK_BLEND_FACTOR_ONE,
                                                       VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                       VK_BLEND_OP_ADD,
                                                       0xf};
        const VkPipelineColorBlendStateCreateInfo blend{.sType =
                                                            VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                        .attachmentCount = 1,
                                                        .pAttachments = &over};
        const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                nullptr,
                                                0,
                                                2,
                                                stages,
                                                &input,
                                                &assembly,
                                                nullptr,
                                                &view,
                                                &raster,
                                                &multisample,
                                                &depth,
                                                &blend,
                                                nullptr,
                                                objects.layout,
                                                objects.render_pass};
        CHECK(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &objects.pipeline));
        clean_up_.push_back([this, pipeline = objects.pipeline] { vkDestroyPipeline(device_, pipeline, nullptr); });
    }

    PassObjects prepare(const Pass& pass) {
        PassObjects objects{};
        make_targets(pass, objects);
        make_descriptors(pass, objects);
        make_pipeline(pass, objects);
        return objects;
    }

    void draw(const Pass& pass, const PassObjects& objects) {
        VkClearValue clears[2];
        std::memcpy(clears[0].color.float32, pass.clear_color.data(), sizeof pass.clear_color);
        clears[1].depthStencil = {1, 0};
        const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                          nullptr,
                                          objects.render_pass,
                                          objects.framebuffer,
                                          {{}, extent_},
                                          pass.depth ? 2u : 1u,
                                          clears};
        vkCmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, objects.pipeline);
        if (objects.descriptors)
            vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, objects.layout, 0, 1,
                                    &objects.descriptors, 0, nullptr);
        const VkDeviceSize offset = 0;
        vkCmdBindVertexBuffers(commands_, 0, 1, &vertices_.buffer, &offset);
        vkCmdBindIndexBuffer(commands_, indices_.buffer, 0, VK_INDEX_TYPE_UINT32);
        for (const Draw& draw : pass.draws) {
            vkCmdPushConstants(commands_, objects.layout, both_stages, 0, sizeof(Uniforms), &draw.uniforms);
            vkCmdDrawIndexed(commands_, draw.index_count, 1, draw.first_index, 0, 0);
        }
        vkCmdEndRenderPass(commands_);
        barrier();
    }

    const Scene& scene_;
    std::string shader_dir_;
    VkExtent2D extent_;
    VkInstance instance_;
    VkPhysicalDevice physical_;
    VkDevice device_;
    VkQueue queue_;
    VkCommandBuffer commands_;
    Buffer vertices_, indices_, readback_;
    std::vector<Image> textures_;
    std::vector<PassObjects> passes_;
    std::vector<std::function<void()>> clean_up_;
};

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run(argc, argv, {.make_renderer = [](const bench::Scene& scene, const std::string& shader_dir) {
                          return std::make_unique<bench::VulkanRenderer>(
                              scene, shader_dir.empty() ? bench::default_shader_dir() : shader_dir);
                      }});
}
