#include "backends/vulkan/encoder.h"

#include "backends/vulkan/bindings.h"
#include "backends/vulkan/resources.h"

#include <algorithm>
#include <numeric>

namespace verso::vulkan {
namespace {

using Target = command::BeginPass::Target;

/// A long transfer begins with these pieces. At full speed it starves the GPU's own fetch of the next frame's commands,
/// which starts at the same moment; the pauses between copies let that through. Measured on an H100.
constexpr std::array<uint64_t, 4> opening_pieces{32 << 10, 32 << 10, 32 << 10, 2 << 20};
constexpr uint64_t long_transfer_bytes = 2560 << 10;
static_assert(std::accumulate(opening_pieces.begin(), opening_pieces.end(), uint64_t(0)) < long_transfer_bytes);

/// A volume's slices are its depth, where other textures have layers.
bool is_slice(const core::TextureArea& area) { return area.texture->info.type == TextureType::volume; }

VkImageSubresourceLayers subresource_of(const core::TextureArea& area) {
    const VkImageAspectFlags aspect = area.aspect == Aspect::color   ? VK_IMAGE_ASPECT_COLOR_BIT
                                      : area.aspect == Aspect::depth ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                     : VK_IMAGE_ASPECT_STENCIL_BIT;
    return {aspect, area.level, is_slice(area) ? 0 : area.layer, 1};
}

VkOffset3D corner_of(const core::TextureArea& area) {
    return {int32_t(area.region.x), int32_t(area.region.y), is_slice(area) ? int32_t(area.layer) : 0};
}

VkExtent3D extent_of(const core::TextureArea& area) { return {area.region.width, area.region.height, 1}; }

/// A `row_stride` of 0 is tight rows.
VkBufferImageCopy rows_of(const core::TextureArea& area, uint64_t offset, uint32_t row_stride) {
    const FormatInfo& format = info_of(area.texture->info.format);
    return {.bufferOffset = offset,
            .bufferRowLength = row_stride / format.block_bytes * format.block_width,
            .imageSubresource = subresource_of(area),
            .imageOffset = corner_of(area),
            .imageExtent = extent_of(area)};
}

VkClearColorValue clear_value_of(const Color& color, Format format) {
    const std::array channels{color.r, color.g, color.b, color.a};
    VkClearColorValue value{};
    for (size_t index = 0; index < channels.size(); ++index) {
        switch (info_of(format).encoding) {
        case Encoding::unsigned_integer: value.uint32[index] = uint32_t(channels[index]); break;
        case Encoding::signed_integer: value.int32[index] = int32_t(channels[index]); break;
        default: value.float32[index] = float(channels[index]);
        }
    }
    return value;
}

/// A texture makes each view once, so this seldom reaches the driver. If that fails, the exception ends the replay.
VkImageView view_of(const Target& target) {
    const core::TextureView view{
        .texture = target.texture, .format = target.format, .first_level = target.level, .first_layer = target.layer};
    return target.texture->as<Image>().view(view, attachment_usage_of(target.format)).value();
}

VkRenderingAttachmentInfo attachment_of(const Target& target, VkImageLayout layout, bool clear, bool keep) {
    return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = view_of(target),
            .imageLayout = layout,
            .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
            .storeOp = keep ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE};
}

VkRenderingAttachmentInfo attachment_of(const command::BeginPass::ColorTarget& color) {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    VkRenderingAttachmentInfo attachment = attachment_of(color.target, layout, color.clear.has_value(), color.keep);
    if (color.clear) attachment.clearValue.color = clear_value_of(*color.clear, color.target.format);
    if (color.resolve.texture) {
        attachment.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        attachment.resolveImageView = view_of(color.resolve);
        attachment.resolveImageLayout = layout;
    }
    return attachment;
}

VkRenderingAttachmentInfo attachment_of(const command::BeginPass::DepthTarget& depth, bool clear) {
    VkRenderingAttachmentInfo attachment =
        attachment_of(depth.target, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL, clear, depth.keep);
    attachment.clearValue.depthStencil = {depth.clear.value_or(0), depth.clear_stencil.value_or(0)};
    if (depth.read_only) {
        attachment.imageLayout = read_only_depth_layout;
        attachment.storeOp = VK_ATTACHMENT_STORE_OP_NONE;
    }
    return attachment;
}

} // namespace

Result<void> Encoder::encode(const core::Submission& submission, VkCommandBuffer commands) {
    commands_ = commands;
    detached_.clear();
    wrote_to_host_ = false;
    try {
        submission.replay(*this);
    } catch (const Exception& failure) {
        return Error{failure.code(), failure.what()};
    }
    if (wrote_to_host_) barriers_.add_host_read();
    barriers_.flush(gpu_, commands_);
    return {};
}

/// The semaphore between the queues orders these after the writes to their sources.
void Encoder::encode_detached_downloads(VkCommandBuffer commands) {
    commands_ = commands;
    for (command::DownloadBuffer rest : detached_) {
        if (rest.size >= long_transfer_bytes) {
            for (const uint64_t piece : opening_pieces) {
                copy_to_host({rest.buffer, rest.offset, piece, rest.to});
                rest.offset += piece;
                rest.to.offset += piece;
                rest.size -= piece;
            }
        }
        copy_to_host(rest);
    }
    barriers_.add_host_read();
    barriers_.flush(gpu_, commands_);
}

void Encoder::operator()(const command::BufferBarrier& barrier) {
    const core::BufferRecord& record = *barrier.buffer;
    // A stray index may read the padding, so it is zeroed before the first draw.
    if ((barrier.after & core::Access::vertex) != 0 && std::exchange(record.as<Buffer>().has_dirty_padding, false)) {
        gpu_.vkCmdFillBuffer(commands_, handle_of(&record), record.size, VK_WHOLE_SIZE, 0);
        barriers_.add(command::BufferBarrier{&record, core::Access::copy_target, core::Access::vertex});
    }
    barriers_.add(barrier);
}

// Copies.

void Encoder::copy_buffer(VkBuffer from, VkBuffer to, const VkBufferCopy& range) {
    gpu_.vkCmdCopyBuffer(after_barriers(), from, to, 1, &range);
}

void Encoder::copy_to_texture(VkBuffer from, uint64_t offset, uint32_t row_stride, const core::TextureArea& to) {
    const VkBufferImageCopy rows = rows_of(to, offset, row_stride);
    gpu_.vkCmdCopyBufferToImage(after_barriers(), from, handle_of(to.texture), VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                                &rows);
}

void Encoder::copy_from_texture(const core::TextureArea& from, VkBuffer to, uint64_t offset, uint32_t row_stride) {
    const VkBufferImageCopy rows = rows_of(from, offset, row_stride);
    gpu_.vkCmdCopyImageToBuffer(after_barriers(), handle_of(from.texture), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to, 1,
                                &rows);
}

void Encoder::copy_to_host(const command::DownloadBuffer& download) {
    copy_buffer(handle_of(download.buffer), handle_of(download.to.staging),
                {download.offset, download.to.offset, download.size});
    wrote_to_host_ = true;
}

void Encoder::operator()(const command::ZeroBuffer& zero) {
    gpu_.vkCmdFillBuffer(after_barriers(), handle_of(zero.buffer), zero.offset, zero.size, 0);
}

void Encoder::operator()(const command::ZeroTexture& zero) {
    const VkClearColorValue zeros{};
    const VkImageSubresourceRange range{VK_IMAGE_ASPECT_COLOR_BIT, zero.level, 1, zero.layer, 1};
    gpu_.vkCmdClearColorImage(after_barriers(), handle_of(zero.texture), VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &zeros,
                              1, &range);
}

void Encoder::operator()(const command::UploadBuffer& upload) {
    copy_buffer(handle_of(upload.from.staging), handle_of(upload.buffer),
                {upload.from.offset, upload.offset, upload.size});
}

void Encoder::operator()(const command::UploadTexture& upload) {
    copy_to_texture(handle_of(upload.from.staging), upload.from.offset, upload.row_stride, upload.to);
}

void Encoder::operator()(const command::CopyBuffer& copy) {
    copy_buffer(handle_of(copy.from), handle_of(copy.to), {copy.from_offset, copy.to_offset, copy.size});
}

void Encoder::operator()(const command::CopyTexture& copy) {
    VkImageCopy region{subresource_of(copy.from), corner_of(copy.from), subresource_of(copy.to), corner_of(copy.to),
                       extent_of(copy.from)};
    region.srcSubresource.aspectMask = region.dstSubresource.aspectMask = aspects_of(copy.from.texture->info.format);
    gpu_.vkCmdCopyImage(after_barriers(), handle_of(copy.from.texture), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                        handle_of(copy.to.texture), VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
}

void Encoder::operator()(const command::CopyBufferToTexture& copy) {
    copy_to_texture(handle_of(copy.buffer), copy.offset, copy.row_stride, copy.to);
}

void Encoder::operator()(const command::CopyTextureToBuffer& copy) {
    copy_from_texture(copy.from, handle_of(copy.buffer), copy.offset, copy.row_stride);
}

void Encoder::operator()(const command::DownloadBuffer& download) {
    if (download.detached && gpu_.transfer_queue)
        detached_.push_back(download);
    else
        copy_to_host(download);
}

void Encoder::operator()(const command::DownloadTexture& download) {
    copy_from_texture(download.from, handle_of(download.to.staging), download.to.offset, 0);
    wrote_to_host_ = true;
}

// Queries.

void Encoder::operator()(const command::DownloadQueries& download) {
    gpu_.vkCmdCopyQueryPoolResults(after_barriers(), handle_of(download.set), download.first, download.count,
                                   handle_of(download.to.staging), download.to.offset, sizeof(uint64_t),
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    wrote_to_host_ = true;
}

void Encoder::operator()(const command::ResetQueries& reset) {
    gpu_.vkCmdResetQueryPool(commands_, handle_of(reset.set), reset.first, reset.count);
}

void Encoder::operator()(const command::WriteTimestamp& write) {
    gpu_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, handle_of(write.set), write.index);
}

void Encoder::operator()(const command::BeginQuery& query) {
    gpu_.vkCmdBeginQuery(commands_, occlusion_, query.index, 0);
}

void Encoder::operator()(const command::EndQuery& query) { gpu_.vkCmdEndQuery(commands_, occlusion_, query.index); }

// Passes and dispatches.

void Encoder::operator()(const command::BeginPass& pass) {
    occlusion_ = pass.occlusion ? handle_of(pass.occlusion) : VK_NULL_HANDLE;
    pass_has_label_ = *pass.label != '\0' && gpu_.physical.instance->takes_labels;
    if (pass_has_label_) {
        const VkDebugUtilsLabelEXT label{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = pass.label};
        gpu_.physical.instance->vkCmdBeginDebugUtilsLabelEXT(commands_, &label);
    }

    std::array<VkRenderingAttachmentInfo, max_color_targets> colors;
    std::ranges::transform(pass.color, colors.begin(), [](const auto& color) { return attachment_of(color); });
    VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                         .renderArea = {{0, 0}, {pass.size.width, pass.size.height}},
                         .layerCount = 1,
                         .colorAttachmentCount = uint32_t(pass.color.size()),
                         .pColorAttachments = colors.data()};
    VkRenderingAttachmentInfo depth, stencil;
    if (pass.depth.target.texture) {
        depth = attachment_of(pass.depth, pass.depth.clear.has_value());
        info.pDepthAttachment = &depth;
    }
    if (info_of(pass.depth.target.format).stencil) {
        stencil = attachment_of(pass.depth, pass.depth.clear_stencil.has_value());
        info.pStencilAttachment = &stencil;
    }
    gpu_.vkCmdBeginRendering(after_barriers(), &info);
}

void Encoder::operator()(const command::EndPass& /*end*/) {
    gpu_.vkCmdEndRendering(commands_);
    if (pass_has_label_) gpu_.physical.instance->vkCmdEndDebugUtilsLabelEXT(commands_);
}

void Encoder::operator()(const command::SetPipeline& set) {
    record_ = set.pipeline;
    pipeline_ = &record_->as<Pipeline>();
    tests_scissor_ = false;
    gpu_.vkCmdBindPipeline(commands_, pipeline_->bind_point, pipeline_->handle);
}

void Encoder::operator()(const command::SetBindings& set) {
    gpu_.vkCmdBindDescriptorSets(commands_, pipeline_->bind_point, pipeline_->layout, set.set, 1,
                                 &set.bindings->as<BindingSet>().handle, 0, nullptr);
}

void Encoder::operator()(const command::SetConstants& set) {
    const VkPushConstantRange& range = pipeline_->constants;
    if (range.size != 0)
        gpu_.vkCmdPushConstants(commands_, pipeline_->layout, range.stageFlags, 0, range.size, constants_ + set.offset);
    if (pipeline_->long_constants_bytes != 0) bind_long_constants(constants_ + set.offset);
}

void Encoder::bind_long_constants(const std::byte* constants) {
    const LongConstants::Place place = long_constants_.add({constants, pipeline_->long_constants_bytes}).value();
    gpu_.vkCmdBindDescriptorSets(commands_, pipeline_->bind_point, pipeline_->layout, pipeline_->long_constants_set(),
                                 1, &place.set, 1, &place.offset);
}

void Encoder::operator()(const command::SetVertexBuffer& set) {
    gpu_.vkCmdBindVertexBuffers(commands_, set.index, 1, set.buffer->as<Buffer>().handle.address(), &set.offset);
}

void Encoder::operator()(const command::SetIndexBuffer& set) {
    gpu_.vkCmdBindIndexBuffer(commands_, handle_of(set.buffer), set.offset,
                              set.format == IndexFormat::uint16 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
}

/// A negative height turns Vulkan's Y-down clip space into Verso's Y-up.
void Encoder::operator()(const command::SetViewport& set) {
    const auto [x, y, width, height] = set.viewport.region;
    const VkViewport viewport{float(x),       float(y + height),      float(width),
                              -float(height), set.viewport.min_depth, set.viewport.max_depth};
    gpu_.vkCmdSetViewport(commands_, 0, 1, &viewport);
}

void Encoder::operator()(const command::SetScissor& set) {
    scissor_ = set.region;
    const VkRect2D scissor{{int32_t(set.region.x), int32_t(set.region.y)}, {set.region.width, set.region.height}};
    gpu_.vkCmdSetScissor(commands_, 0, 1, &scissor);
}

void Encoder::operator()(const command::SetBlendConstant& set) {
    gpu_.vkCmdSetBlendConstants(commands_, set.color.data());
}

void Encoder::operator()(const command::SetStencilReference& set) {
    gpu_.vkCmdSetStencilReference(commands_, VK_STENCIL_FACE_FRONT_AND_BACK, set.value);
}

inline void Encoder::apply_scissor_patch() {
    if (!pipeline_->scissor_table) return;
    const bool can_spill = scissor_.x != 0 || scissor_.y != 0;
    if (std::exchange(tests_scissor_, can_spill) != can_spill)
        gpu_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS,
                               can_spill ? pipeline_with_scissor_test(gpu_, *record_).value() : pipeline_->handle);
    if (can_spill) pipeline_->scissor_table->bind(commands_, pipeline_->layout, scissor_);
}

void Encoder::operator()(const command::Draw& draw) {
    apply_scissor_patch();
    if (draw.indexed)
        gpu_.vkCmdDrawIndexed(commands_, draw.count, draw.instances, draw.first, draw.base_vertex, draw.first_instance);
    else
        gpu_.vkCmdDraw(commands_, draw.count, draw.instances, draw.first, draw.first_instance);
}

void Encoder::operator()(const command::DrawIndirect& draw) {
    apply_scissor_patch();
    const auto record = draw.indexed ? gpu_.vkCmdDrawIndexedIndirect : gpu_.vkCmdDrawIndirect;
    record(commands_, handle_of(draw.buffer), draw.offset, 1, 0);
}

void Encoder::operator()(const command::Dispatch& dispatch) {
    gpu_.vkCmdDispatch(after_barriers(), dispatch.x, dispatch.y, dispatch.z);
}

void Encoder::operator()(const command::DispatchIndirect& dispatch) {
    gpu_.vkCmdDispatchIndirect(after_barriers(), handle_of(dispatch.buffer), dispatch.offset);
}

} // namespace verso::vulkan
