// The least Vulkan 1.3 that the raw peer needs: a device and its queues.
#pragma once

#include "harness.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdio>

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        if (const VkResult result = (call); result != VK_SUCCESS) fail(#call " = " + std::to_string(result));          \
    } while (0)

namespace bench {

/// Runs one of Vulkan's "ask for the count, then for the items" calls.
template <class T, class F, class... Args>
std::vector<T> enumerate(F f, Args... args) {
    uint32_t count = 0;
    f(args..., &count, nullptr);
    std::vector<T> items(count);
    f(args..., &count, items.data());
    return items;
}

constexpr VkMemoryPropertyFlags device_local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags host_coherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags host_cached = host_coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkImageSubresourceRange whole_image{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
constexpr VkImageSubresourceLayers first_layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

/// A queue with its timeline semaphore and a ring of command buffers.
struct Queue {
    static constexpr int ring = 16;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkSemaphore timeline;
    uint64_t submitted = 0, seen_done = 0;
    VkCommandPool pools[ring];
    VkCommandBuffer commands[ring];

    void init(VkDevice d, uint32_t f, uint32_t index = 0) {
        device = d, family = f;
        vkGetDeviceQueue(device, family, index, &queue);
        const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                             .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
        const VkSemaphoreCreateInfo semaphore{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
        CHECK(vkCreateSemaphore(device, &semaphore, nullptr, &timeline));
        for (int i = 0; i < ring; ++i) {
            const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = family};
            CHECK(vkCreateCommandPool(device, &pool, nullptr, &pools[i]));
            const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = pools[i],
                                                  .commandBufferCount = 1};
            CHECK(vkAllocateCommandBuffers(device, &one, &commands[i]));
        }
    }
    VkCommandBuffer begin() {
        if (submitted >= seen_done + ring) wait(submitted - ring / 2);
        CHECK(vkResetCommandPool(device, pools[submitted % ring], 0));
        const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        CHECK(vkBeginCommandBuffer(commands[submitted % ring], &info));
        return commands[submitted % ring];
    }
    /// Submits what `begin` opened, to run after all that was submitted to `after`. Returns its timeline value.
    uint64_t submit(const Queue* after = nullptr) {
        const VkCommandBuffer buffer = commands[submitted++ % ring];
        CHECK(vkEndCommandBuffer(buffer));
        const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                   .waitSemaphoreValueCount = after ? 1u : 0u,
                                                   .pWaitSemaphoreValues = after ? &after->submitted : nullptr,
                                                   .signalSemaphoreValueCount = 1,
                                                   .pSignalSemaphoreValues = &submitted};
        const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .pNext = &values,
                                .waitSemaphoreCount = after ? 1u : 0u,
                                .pWaitSemaphores = after ? &after->timeline : nullptr,
                                .pWaitDstStageMask = &stage,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &buffer,
                                .signalSemaphoreCount = 1,
                                .pSignalSemaphores = &timeline};
        CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
        return submitted;
    }
    void wait(uint64_t value) {
        const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                       .semaphoreCount = 1,
                                       .pSemaphores = &timeline,
                                       .pValues = &value};
        CHECK(vkWaitSemaphores(device, &info, 20'000'000'000));
        seen_done = std::max(seen_done, value);
    }
    void spin(uint64_t value) {
        while (seen_done < value) CHECK(vkGetSemaphoreCounterValue(device, timeline, &seen_done));
    }
};

/// Lives as long as the process. Where a device lacks a dedicated family, that queue is the graphics queue.
struct Gpu {
    VkInstance instance;
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    std::vector<VkQueueFamilyProperties> family_properties;
    std::vector<VkExtensionProperties> extensions;
    std::vector<uint32_t> families;
    VkDevice device;
    Queue graphics, transfer, second_transfer;
    VkSampler sampler;

    Gpu() {
        const VkApplicationInfo app{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app};
        CHECK(vkCreateInstance(&info, nullptr, &instance));
        for (VkPhysicalDevice candidate : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
            vkGetPhysicalDeviceProperties(candidate, &properties);
            if (!physical || properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) physical = candidate;
        }
        if (!physical) fail("no Vulkan device");
        vkGetPhysicalDeviceProperties(physical, &properties);
        vkGetPhysicalDeviceMemoryProperties(physical, &memory);
        family_properties = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
        extensions = enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr);
        create_device();
        std::printf("# %s\n", properties.deviceName);
        const VkSamplerCreateInfo bilinear{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                           .magFilter = VK_FILTER_LINEAR,
                                           .minFilter = VK_FILTER_LINEAR};
        CHECK(vkCreateSampler(device, &bilinear, nullptr, &sampler));
    }
    bool has(const std::string& name) const {
        return std::ranges::any_of(extensions, [&](auto& e) { return name == e.extensionName; });
    }
    bool can_import() const { return has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME); }

    /// The first match is the plainest: Vulkan lists a type before those that only add flags to it.
    VkDeviceMemory allocate(VkDeviceSize size, uint32_t types, VkMemoryPropertyFlags flags,
                            const void* next = nullptr) const {
        for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
            if (!(types >> i & 1) || (memory.memoryTypes[i].propertyFlags & flags) != flags) continue;
            const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, size, i};
            VkDeviceMemory block;
            CHECK(vkAllocateMemory(device, &info, nullptr, &block));
            return block;
        }
        fail("no memory type with flags " + std::to_string(flags));
    }

private:
    uint32_t find_family(VkQueueFlags with, VkQueueFlags without) const {
        for (uint32_t i = 0; i < family_properties.size(); ++i)
            if ((family_properties[i].queueFlags & (with | without)) == with) return i;
        return 0;
    }
    void create_device() {
        const uint32_t g = find_family(VK_QUEUE_GRAPHICS_BIT, 0);
        const uint32_t t = find_family(VK_QUEUE_TRANSFER_BIT, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
        const uint32_t transfer_count = std::min(family_properties[t].queueCount, 2u);
        const float priorities[] = {1, 1};
        std::vector<VkDeviceQueueCreateInfo> queues;
        for (uint32_t family : {g, t}) {
            if (std::ranges::count(families, family)) continue;
            families.push_back(family);
            queues.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family,
                              family == t ? transfer_count : 1, priorities});
        }
        VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                             .dynamicRendering = true};
        const VkPhysicalDeviceVulkan12Features v12{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13, .timelineSemaphore = true};
        const VkPhysicalDeviceFeatures features{.shaderStorageImageWriteWithoutFormat = true};
        const char* import = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &v12,
                                      .queueCreateInfoCount = uint32_t(queues.size()),
                                      .pQueueCreateInfos = queues.data(),
                                      .enabledExtensionCount = can_import(),
                                      .ppEnabledExtensionNames = &import,
                                      .pEnabledFeatures = &features};
        CHECK(vkCreateDevice(physical, &info, nullptr, &device));
        graphics.init(device, g);
        transfer.init(device, t);
        second_transfer.init(device, t, transfer_count - 1);
    }
};

/// Destroys what was registered with it, last first.
class Owner {
public:
    explicit Owner(Gpu& gpu) : gpu(gpu) {}
    Owner(const Owner&) = delete;
    ~Owner() {
        for (auto i = clean_ups_.rbegin(); i != clean_ups_.rend(); ++i) (*i)();
    }

protected:
    template <class T, class F>
    T own(T handle, F destroy) {
        clean_ups_.push_back([=, this] { destroy(gpu.device, handle, nullptr); });
        return handle;
    }
    template <class Info>
    void share(Info& info, bool shared) {
        if (!shared || gpu.families.size() < 2) return;
        info.sharingMode = VK_SHARING_MODE_CONCURRENT;
        info.queueFamilyIndexCount = gpu.families.size();
        info.pQueueFamilyIndices = gpu.families.data();
    }
    Gpu& gpu;

private:
    std::vector<std::function<void()>> clean_ups_;
};

} // namespace bench
