// Vulkan's side of buffers, staging, textures, samplers and query sets.
#pragma once

#include "backends/vulkan/memory.h"

namespace verso::vulkan {

/// The native side of a BufferRecord or a StagingRecord.
struct Buffer : core::DriverObject {
    std::unique_ptr<Allocation> memory;
    DeviceMemory imported; ///< In place of `memory`, where that is the caller's.
    Object<VkBuffer> handle;
    bool has_dirty_padding = false; ///< Past its record's size lies what an earlier owner left, until its first use.
};

class Image : public core::DriverObject {
public:
    explicit Image(const LogicalDevice& gpu) : gpu_(gpu) {}

    /// A view for one `usage`. It is made at first need, and lasts as long as the texture.
    Result<VkImageView> view(const core::TextureView& view, VkImageUsageFlags usage);

    std::unique_ptr<Allocation> memory;
    Object<VkImage> handle;
    VkImageLayout host_layout = VK_IMAGE_LAYOUT_UNDEFINED; ///< Of a host's image, between submissions.

private:
    using ViewKey = std::array<uint32_t, 7>;

    const LogicalDevice& gpu_;
    std::mutex mutex_;
    std::map<ViewKey, Object<VkImageView>> views_;
};

struct Sampler : core::DriverObject {
    Object<VkSampler> handle;
    CountShare counted;
};

struct QuerySet : core::DriverObject {
    Object<VkQueryPool> handle;
};

Result<std::unique_ptr<Buffer>> make_bound_buffer(const LogicalDevice& gpu, Allocator& allocator,
                                                  const core::Record& record, const VkBufferCreateInfo& info,
                                                  MemoryPurpose purpose, bool on_both_queues);
core::NativeResult make_buffer(const LogicalDevice& gpu, Allocator& allocator, const core::BufferRecord& record);
core::NativeResult make_staging(const LogicalDevice& gpu, Allocator& allocator, const core::StagingRecord& record);
core::NativeResult make_texture(const LogicalDevice& gpu, Allocator& allocator, const core::TextureRecord& record);
core::NativeResult make_sampler(const LogicalDevice& gpu, const core::SamplerRecord& record);
core::NativeResult make_query_set(const LogicalDevice& gpu, const core::QuerySetRecord& record);

inline VkBuffer handle_of(const core::BufferRecord* buffer) { return buffer->as<Buffer>().handle; }
inline VkBuffer handle_of(const core::StagingRecord* staging) { return staging->as<Buffer>().handle; }
inline VkImage handle_of(const core::TextureRecord* texture) { return texture->as<Image>().handle; }
inline VkQueryPool handle_of(const core::QuerySetRecord* set) { return set->as<QuerySet>().handle; }

constexpr VkImageLayout read_only_depth_layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;

/// All the aspects that a format has.
VkImageAspectFlags aspects_of(Format format);
VkImageUsageFlags attachment_usage_of(Format format);

/// The two enumerations are in the same order.
constexpr VkCompareOp compare_op_of(Compare compare) { return VkCompareOp(compare); }
static_assert(compare_op_of(Compare::less_equal) == VK_COMPARE_OP_LESS_OR_EQUAL &&
              compare_op_of(Compare::always) == VK_COMPARE_OP_ALWAYS);

} // namespace verso::vulkan
