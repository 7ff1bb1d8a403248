#pragma once

#include "backends/vulkan/api.h"

namespace verso::vulkan {

enum class MemoryPurpose : uint8_t {
    buffer,
    image,
    transient_image, ///< On a tiler it may never need memory at all.
    upload,
    download,
    import, ///< Downloads into the caller's own memory.
};

constexpr bool is_mapped(MemoryPurpose purpose) {
    return purpose == MemoryPurpose::upload || purpose == MemoryPurpose::download;
}

/// The types among `allowed_types` (a bit for each) that serve the purpose, best first.
///
/// Downloads put cached memory before all else, coherent or not: the host reads uncached memory about ten times slower.
std::vector<uint32_t> rank_memory_types(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed_types,
                                        MemoryPurpose purpose);

} // namespace verso::vulkan
