#pragma once

#include "backends/vulkan/gpu.h"

namespace verso::vulkan {

struct Pipeline : core::Native {
    Object<VkPipelineLayout> layout;
    Object<VkPipeline> handle;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkPushConstantRange constants{};
};

core::NativeResult make_pipeline(const Gpu& gpu, const core::PipelineRecord& record);

} // namespace verso::vulkan
