#pragma once

#include "backends/vulkan/gpu.h"

#include <map>

namespace verso::vulkan {

struct Pipeline : core::Native {
    Object<VkPipelineLayout> layout;
    Object<VkPipeline> handle;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkPushConstantRange constants{};
    std::map<std::pair<uint32_t, uint32_t>, Object<VkPipeline>> by_scissor_corner;
};

core::NativeResult make_pipeline(const Gpu& gpu, const core::PipelineRecord& record);

/// A render pipeline, patched as scissor_patch.h describes unless the scissor starts at the top left.
Result<VkPipeline> pipeline_within(const Gpu& gpu, const core::PipelineRecord& record, Region scissor);

} // namespace verso::vulkan
