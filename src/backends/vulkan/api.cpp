#include "backends/vulkan/api.h"

#include <algorithm>

namespace verso::vulkan {

#define VERSO_VULKAN_LOAD(name) name = reinterpret_cast<PFN_##name>(find(owner, #name));

void InstanceFunctions::load(PFN_vkGetInstanceProcAddr find, VkInstance owner) {
    VERSO_VULKAN_INSTANCE_FUNCTIONS(VERSO_VULKAN_LOAD)
}

void DeviceFunctions::load(PFN_vkGetDeviceProcAddr find,
                           VkDevice owner){VERSO_VULKAN_DEVICE_FUNCTIONS(VERSO_VULKAN_LOAD)}

Error error_of(VkResult result, std::string_view action) {
    const auto because = [&](ErrorCode code, std::string_view reason) {
        return fail(code, "Vulkan could not {}: {} (VkResult {}).", action, reason, int(result));
    };
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return because(ErrorCode::out_of_memory, "the host is out of memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return because(ErrorCode::out_of_memory, "the device is out of memory");
    case VK_ERROR_MEMORY_MAP_FAILED: return because(ErrorCode::out_of_memory, "no address space is left to map it");
    case VK_ERROR_TOO_MANY_OBJECTS: return because(ErrorCode::out_of_memory, "the driver allows no more of them");
    case VK_ERROR_INCOMPATIBLE_DRIVER: return because(ErrorCode::unavailable, "no Vulkan driver is installed");
    case VK_ERROR_INITIALIZATION_FAILED: return because(ErrorCode::unavailable, "the driver failed to start");
    case VK_ERROR_DEVICE_LOST: return because(ErrorCode::device_lost, "the device was lost; open a new one");
    default: return because(ErrorCode::device_lost, "the driver failed");
    }
}

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

} // namespace verso::vulkan
