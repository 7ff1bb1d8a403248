#include "backends/vulkan/barriers.h"

#include "backends/vulkan/resources.h"

namespace verso::vulkan {
namespace {

using core::Access;

/// One of core's accesses, or several, in Vulkan's terms.
struct Scope {
    VkPipelineStageFlags stages = 0;
    VkAccessFlags reads = 0, writes = 0;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};

constexpr VkPipelineStageFlags shader_stages =
    VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;

constexpr std::array<std::pair<uint16_t, Scope>, 10> scopes{{
    {Access::copy_source,
     {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, 0, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL}},
    {Access::copy_target,
     {VK_PIPELINE_STAGE_TRANSFER_BIT, 0, VK_ACCESS_TRANSFER_WRITE_BIT, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}},
    {Access::attachment,
     {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_ACCESS_COLOR_ATTACHMENT_READ_BIT,
      VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}},
    {Access::sampled, {shader_stages, VK_ACCESS_SHADER_READ_BIT, 0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}},
    {Access::storage_read, {shader_stages, VK_ACCESS_SHADER_READ_BIT, 0, VK_IMAGE_LAYOUT_GENERAL}},
    {Access::storage_write,
     {shader_stages, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_IMAGE_LAYOUT_GENERAL}},
    {Access::vertex, {VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT}},
    {Access::index, {VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, VK_ACCESS_INDEX_READ_BIT}},
    {Access::uniform, {shader_stages, VK_ACCESS_UNIFORM_READ_BIT}},
    {Access::indirect, {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT}},
}};

constexpr Scope depth_attachment{VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT,
                                 VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
                                 VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                                 VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};

/// A read-only attachment counts as sampled, so that a pass can have it both ways.
constexpr Scope sampled_depth{shader_stages | depth_attachment.stages,
                              VK_ACCESS_SHADER_READ_BIT | depth_attachment.reads, 0, read_only_depth_layout};

/// Nobody wants the contents, but whatever last used them must still finish first.
constexpr Scope unwanted{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_ACCESS_MEMORY_WRITE_BIT, VK_IMAGE_LAYOUT_UNDEFINED};

Scope scope_of(uint16_t accesses) {
    if (accesses == Access::none) return unwanted;
    Scope all;
    for (const auto& [access, scope] : scopes)
        if ((accesses & access) != 0)
            all = {all.stages | scope.stages, all.reads | scope.reads, all.writes | scope.writes, scope.layout};
    return all;
}

Scope scope_of(uint16_t accesses, const core::TextureRecord& texture) {
    if (accesses == Access::attachment && info_of(texture.info.format).is_depth()) return depth_attachment;
    if (accesses == Access::sampled && info_of(texture.info.format).is_depth()) return sampled_depth;
    if (accesses == Access::host)
        return {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                texture.as<Image>().host_layout};
    return scope_of(accesses);
}

} // namespace

void Barriers::add(const core::command::BufferBarrier& barrier) {
    const Scope before = scope_of(barrier.before), after = scope_of(barrier.after);
    awaited_stages_ |= before.stages;
    waiting_stages_ |= after.stages;
    buffers_.srcAccessMask |= before.writes;
    buffers_.dstAccessMask |= after.reads | after.writes;
}

void Barriers::add(const core::command::TextureBarrier& barrier) {
    const TextureInfo& info = barrier.texture->info;
    const Scope before = scope_of(barrier.before, *barrier.texture), after = scope_of(barrier.after, *barrier.texture);
    awaited_stages_ |= before.stages;
    waiting_stages_ |= after.stages;
    images_.push_back(
        {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
         .srcAccessMask = before.writes,
         .dstAccessMask = after.reads | after.writes,
         .oldLayout = before.layout,
         .newLayout = after.layout,
         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .image = handle_of(barrier.texture),
         .subresourceRange = {aspects_of(info.format), barrier.first_level, barrier.levels, barrier.first_layer,
                              info.type == TextureType::volume ? VK_REMAINING_ARRAY_LAYERS : barrier.layers}});
}

void Barriers::add_host_read() {
    awaited_stages_ |= VK_PIPELINE_STAGE_TRANSFER_BIT;
    waiting_stages_ |= VK_PIPELINE_STAGE_HOST_BIT;
    buffers_.srcAccessMask |= VK_ACCESS_TRANSFER_WRITE_BIT;
    buffers_.dstAccessMask |= VK_ACCESS_HOST_READ_BIT;
}

void Barriers::record(const LogicalDevice& gpu, VkCommandBuffer commands) {
    gpu.vkCmdPipelineBarrier(commands, awaited_stages_, waiting_stages_, 0, buffers_.dstAccessMask != 0 ? 1 : 0,
                             &buffers_, 0, nullptr, uint32_t(images_.size()), images_.data());
    awaited_stages_ = waiting_stages_ = buffers_.srcAccessMask = buffers_.dstAccessMask = 0;
    images_.clear();
}

} // namespace verso::vulkan
