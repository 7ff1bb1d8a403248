// Stands in for a renderer that was written on Vulkan, and knows nothing of Verso.
#pragma once

#include <vulkan/vulkan_core.h>

#include <bit>
#include <stdexcept>
#include <string>

class Renderer {
public:
    static constexpr VkImageLayout resting_layout = VK_IMAGE_LAYOUT_GENERAL;

    /// `instance_settings` may add layers and extensions.
    Renderer(VkExtent2D size, VkFormat format, VkImageUsageFlags usage, VkInstanceCreateInfo instance_settings = {}) {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        instance_settings.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
        instance_settings.pApplicationInfo = &application;
        check(vkCreateInstance(&instance_settings, nullptr, &instance));
        uint32_t one = 1;
        check(vkEnumeratePhysicalDevices(instance, &one, &physical_device));
        create_device();
        create_image(size, format, usage);
    }
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer() {
        vkDeviceWaitIdle(device);
        vkDestroyCommandPool(device, pool_, nullptr);
        vkDestroyImage(device, image, nullptr);
        vkFreeMemory(device, memory_, nullptr);
        vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    /// Submits a frame of one color, and does not wait for it.
    void draw(const VkClearColorValue& color) {
        const VkCommandBufferAllocateInfo one{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
        const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        check(vkAllocateCommandBuffers(device, &one, &commands));
        check(vkBeginCommandBuffer(commands, &begin));
        const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .oldLayout = layout_,
                                           .newLayout = resting_layout,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                             nullptr, 1, &barrier);
        layout_ = resting_layout;
        vkCmdClearColorImage(commands, image, layout_, &color, 1, &barrier.subresourceRange);
        check(vkEndCommandBuffer(commands));
        const VkSubmitInfo submit{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    }

    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    uint32_t queue_family = 0; ///< The first family draws on every driver that we know.
    VkQueue queue = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;

private:
    static void check(VkResult result) {
        if (result < VK_SUCCESS) throw std::runtime_error("Vulkan failed with " + std::to_string(result));
    }

    void create_device() {
        VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                             .dynamicRendering = VK_TRUE};
        const VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                   .pNext = &v13,
                                                   .timelineSemaphore = VK_TRUE};
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = queue_family,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &v12,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queues};
        check(vkCreateDevice(physical_device, &info, nullptr, &device));
        vkGetDeviceQueue(device, queue_family, 0, &queue);
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = queue_family};
        check(vkCreateCommandPool(device, &pool, nullptr, &pool_));
    }

    void create_image(VkExtent2D size, VkFormat format, VkImageUsageFlags usage) {
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format,
                                     .extent = {size.width, size.height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
        check(vkCreateImage(device, &info, nullptr, &image));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, image, &needs);
        const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                              .allocationSize = needs.size,
                                              .memoryTypeIndex = uint32_t(std::countr_zero(needs.memoryTypeBits))};
        check(vkAllocateMemory(device, &allocation, nullptr, &memory_));
        check(vkBindImageMemory(device, image, memory_, 0));
    }

    VkDeviceMemory memory_ = VK_NULL_HANDLE;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkImageLayout layout_ = VK_IMAGE_LAYOUT_UNDEFINED;
};
