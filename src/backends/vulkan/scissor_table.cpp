#include "backends/vulkan/scissor_table.h"

#include "backends/vulkan/bindings.h"
#include "core/seam/scissor_patch.h"

#include <cstring>

namespace verso::vulkan {

namespace corner = core::scissor_corner;

Result<std::unique_ptr<ScissorTable>> ScissorTable::create(const LogicalDevice& gpu, Allocator& allocator) {
    auto table = std::make_unique<ScissorTable>(gpu);
    VERSO_TRY(table->fill(allocator));
    VERSO_TRY(table->make_set());
    return table;
}

ScissorTable::ScissorTable(const LogicalDevice& gpu)
    : gpu_(gpu),
      stride_(std::max(uint32_t(gpu.physical.properties.limits.minUniformBufferOffsetAlignment), corner::block_bytes)) {
}

Result<void> ScissorTable::fill(Allocator& allocator) {
    const std::vector<float> values = corner::table(gpu_.physical.adapter.limits, stride_);
    const Bytes bytes = bytes_of(values);
    const VkBufferCreateInfo info{.size = bytes.size(), .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VERSO_TRY_ASSIGN(
        buffer_, make_bound_buffer(gpu_, allocator, {.label = "scissor corners"}, info, MemoryPurpose::upload, false));
    std::memcpy(buffer_->memory->bytes(), bytes.data(), bytes.size());
    return buffer_->memory->flush(bytes.size());
}

Result<void> ScissorTable::make_set() {
    constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
        {{corner::slots[0], type, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
         {corner::slots[1], type, 1, VK_SHADER_STAGE_FRAGMENT_BIT}}};
    VERSO_TRY_ASSIGN(layout_, make_set_layout(gpu_, bindings));
    VERSO_TRY_ASSIGN(set_, make_dynamic_set(gpu_, layout_, bindings, {buffer_->handle, 0, corner::block_bytes}, pool_));
    return {};
}

void ScissorTable::bind(VkCommandBuffer commands, VkPipelineLayout pipeline_layout, const Region& scissor) const {
    const std::array offsets = corner::offsets_of(scissor, stride_);
    gpu_.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_layout, corner::set, 1, &set_,
                                 offsets.size(), offsets.data());
}

} // namespace verso::vulkan
