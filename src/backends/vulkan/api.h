// Vulkan's entry points, as tables. Each instance and device has its own, so several devices can live in one process,
// beside a host that loads Vulkan in its own way.
#pragma once

#include "base/fail.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

// clang-format off
#define VERSO_VULKAN_INSTANCE_FUNCTIONS(F)                                                                             \
    F(vkDestroyInstance) F(vkEnumeratePhysicalDevices) F(vkEnumerateDeviceExtensionProperties)                         \
    F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceFeatures2)                 \
    F(vkGetPhysicalDeviceFormatProperties) F(vkGetPhysicalDeviceImageFormatProperties)                                 \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceQueueFamilyProperties)                                 \
    F(vkGetPhysicalDeviceExternalBufferProperties) F(vkCreateDevice) F(vkGetDeviceProcAddr)                            \
    F(vkCreateDebugUtilsMessengerEXT) F(vkDestroyDebugUtilsMessengerEXT) F(vkSetDebugUtilsObjectNameEXT)               \
    F(vkCmdBeginDebugUtilsLabelEXT) F(vkCmdEndDebugUtilsLabelEXT)                                                      \
    F(vkDestroySurfaceKHR) F(vkGetPhysicalDeviceSurfaceSupportKHR) F(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)        \
    F(vkGetPhysicalDeviceSurfaceFormatsKHR) F(vkGetPhysicalDeviceSurfacePresentModesKHR)

#define VERSO_VULKAN_DEVICE_FUNCTIONS(F)                                                                               \
    F(vkDestroyDevice) F(vkGetDeviceQueue) F(vkQueueSubmit)                                                            \
    F(vkCreateSemaphore) F(vkDestroySemaphore) F(vkGetSemaphoreCounterValue) F(vkWaitSemaphores)                       \
    F(vkAllocateMemory) F(vkFreeMemory) F(vkMapMemory) F(vkFlushMappedMemoryRanges) F(vkInvalidateMappedMemoryRanges)  \
    F(vkCreateBuffer) F(vkDestroyBuffer) F(vkGetBufferMemoryRequirements) F(vkBindBufferMemory)                        \
    F(vkCreateImage) F(vkDestroyImage) F(vkGetImageMemoryRequirements) F(vkBindImageMemory)                            \
    F(vkCreateImageView) F(vkDestroyImageView) F(vkCreateSampler) F(vkDestroySampler)                                  \
    F(vkCreateQueryPool) F(vkDestroyQueryPool)                                                                         \
    F(vkCreateDescriptorSetLayout) F(vkDestroyDescriptorSetLayout) F(vkCreateDescriptorPool)                           \
    F(vkDestroyDescriptorPool) F(vkAllocateDescriptorSets) F(vkUpdateDescriptorSets)                                   \
    F(vkCreateShaderModule) F(vkDestroyShaderModule) F(vkCreatePipelineLayout) F(vkDestroyPipelineLayout)              \
    F(vkCreateGraphicsPipelines) F(vkCreateComputePipelines) F(vkDestroyPipeline)                                      \
    F(vkCreateCommandPool) F(vkDestroyCommandPool) F(vkResetCommandPool) F(vkAllocateCommandBuffers)                   \
    F(vkBeginCommandBuffer) F(vkEndCommandBuffer) F(vkCmdPipelineBarrier)                                              \
    F(vkCmdFillBuffer) F(vkCmdClearColorImage) F(vkCmdCopyBuffer) F(vkCmdCopyImage) F(vkCmdCopyBufferToImage)          \
    F(vkCmdCopyImageToBuffer) F(vkCmdCopyQueryPoolResults) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp)               \
    F(vkCmdBeginRendering) F(vkCmdEndRendering) F(vkCmdBeginQuery) F(vkCmdEndQuery)                                    \
    F(vkCmdBindPipeline) F(vkCmdBindDescriptorSets) F(vkCmdPushConstants) F(vkCmdBindVertexBuffers)                    \
    F(vkCmdBindIndexBuffer) F(vkCmdSetViewport) F(vkCmdSetScissor) F(vkCmdSetBlendConstants)                           \
    F(vkCmdSetStencilReference) F(vkCmdDraw) F(vkCmdDrawIndexed) F(vkCmdDrawIndirect) F(vkCmdDrawIndexedIndirect)      \
    F(vkCmdDispatch) F(vkCmdDispatchIndirect) F(vkGetMemoryHostPointerPropertiesEXT)                                   \
    F(vkCreateSwapchainKHR) F(vkDestroySwapchainKHR) F(vkGetSwapchainImagesKHR) F(vkAcquireNextImageKHR)               \
    F(vkCmdBlitImage) F(vkQueuePresentKHR) F(vkQueueWaitIdle)
// clang-format on

namespace verso::vulkan {

/// The oldest Vulkan that will do: passes use dynamic rendering.
constexpr uint32_t api_version = VK_API_VERSION_1_3;

#define VERSO_VULKAN_DECLARE(name) PFN_##name name = nullptr;

/// Those of an extension that is not enabled must not be called.
struct InstanceFunctions {
    void load(PFN_vkGetInstanceProcAddr find, VkInstance owner);
    VERSO_VULKAN_INSTANCE_FUNCTIONS(VERSO_VULKAN_DECLARE)
};

struct DeviceFunctions {
    void load(PFN_vkGetDeviceProcAddr find, VkDevice owner);
    VERSO_VULKAN_DEVICE_FUNCTIONS(VERSO_VULKAN_DECLARE)
};

#undef VERSO_VULKAN_DECLARE

/// `action` completes "Vulkan could not ...".
[[gnu::cold]] Error error_of(VkResult result, std::string_view action);

inline Result<void> check(VkResult result, std::string_view action) {
    if (result < VK_SUCCESS) [[unlikely]]
        return error_of(result, action);
    return {};
}

/// Runs one of the calls that give a count first, and then the items. A call that fails has none.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
    uint32_t count = 0;
    const auto ask = [&](Item* items) {
        if constexpr (std::is_void_v<decltype(function(arguments..., &count, items))>)
            function(arguments..., &count, items);
        else if (function(arguments..., &count, items) < VK_SUCCESS)
            count = 0;
    };
    ask(nullptr);
    std::vector<Item> items(count);
    if (count != 0) ask(items.data());
    items.resize(count);
    return items;
}

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name);

/// Links `extension` into the `pNext` chain of `head`.
template <class Head, class Extension>
void extend(Head& head, Extension& extension) {
    extension.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
    head.pNext = &extension;
}

/// Owns one of a device's objects.
template <class Handle>
class Object {
public:
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    Object() = default;
    Object(VkDevice device, Handle handle, Destroy destroy) : device_(device), handle_(handle), destroy_(destroy) {}
    static Object borrowed(Handle handle) { return Object(VK_NULL_HANDLE, handle, nullptr); }
    Object(Object&& other) noexcept { swap(other); }
    Object& operator=(Object&& other) noexcept {
        Object(std::move(other)).swap(*this);
        return *this;
    }
    ~Object() {
        if (destroy_) destroy_(device_, handle_, nullptr);
    }

    operator Handle() const { return handle_; }
    const Handle* address() const { return &handle_; }

private:
    void swap(Object& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(handle_, other.handle_);
        std::swap(destroy_, other.destroy_);
    }

    VkDevice device_ = VK_NULL_HANDLE;
    Handle handle_ = VK_NULL_HANDLE;
    Destroy destroy_ = nullptr;
};

} // namespace verso::vulkan
