#pragma once

#include "backends/vulkan/resources.h"
#include "spirv/editor.h"

#include <deque>

namespace verso::vulkan {

/// Constants that are too long to push. They are copied into pages of host memory, which shaders read as a uniform
/// buffer with a dynamic offset. Only `layout` may be called beside a submission.
class LongConstants {
public:
    LongConstants(const LogicalDevice& gpu, Allocator& allocator) : gpu_(gpu), allocator_(allocator) {}
    Result<void> start();

    /// Has a shader read them from this set.
    static void patch(spirv::editing::Editor& module, uint32_t set);
    VkDescriptorSetLayout layout() const { return layout_; }

    /// Before a submission is encoded. The pages of those up to `done` are free again.
    void begin(uint64_t number, uint64_t done);
    struct Place {
        VkDescriptorSet set;
        uint32_t offset;
    };
    Result<Place> add(Bytes constants);
    /// Before it is submitted.
    Result<void> end();

private:
    struct Page {
        std::unique_ptr<Buffer> buffer;
        Object<VkDescriptorPool> pool;
        VkDescriptorSet set = VK_NULL_HANDLE;
        uint64_t number = 0; ///< Of the last submission that it served.
    };

    Result<Page> make_page() const;

    const LogicalDevice& gpu_;
    Allocator& allocator_;
    Object<VkDescriptorSetLayout> layout_;
    std::deque<Page> pages_; ///< From the one that has rested longest to the one being filled.
    uint64_t number_ = 0, done_ = 0;
    uint32_t used_bytes_ = 0; ///< Of the last page, by this submission.
};

} // namespace verso::vulkan
