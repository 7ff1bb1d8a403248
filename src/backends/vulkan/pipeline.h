#pragma once

#include "backends/vulkan/long_constants.h"
#include "backends/vulkan/scissor_table.h"

namespace verso::vulkan {

struct Pipeline : core::DriverObject {
    Object<VkPipelineLayout> layout;
    Object<VkPipeline> handle;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkPushConstantRange constants{};
    const ScissorTable* scissor_table = nullptr; ///< With `scissors_in_shader`. The layout then includes its set.
    Object<VkPipeline> with_scissor_test;

    uint32_t long_constants_bytes = 0; ///< For the stages that are not pushed theirs.
    /// After the scissor's, whose driver allows eight.
    uint32_t long_constants_set() const { return max_groups + (scissor_table != nullptr); }
};

core::NativeResult make_pipeline(const LogicalDevice& gpu, const core::PipelineRecord& record,
                                 const ScissorTable* scissor_table, const LongConstants& long_constants);

/// It is compiled by the first submission that needs it, as most pipelines never meet a scissor.
Result<VkPipeline> pipeline_with_scissor_test(const LogicalDevice& gpu, const core::PipelineRecord& record);

} // namespace verso::vulkan
