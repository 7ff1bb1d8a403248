#pragma once

#include "backends/vulkan/barriers.h"
#include "backends/vulkan/pipeline.h"

namespace verso::vulkan {

namespace command = core::command;

/// Translates submissions into command buffers. It is reused, so that it stops allocating.
class Encoder {
public:
    Encoder(const LogicalDevice& gpu, LongConstants& long_constants) : gpu_(gpu), long_constants_(long_constants) {}

    /// Records all but the downloads that the transfer queue can take.
    Result<void> encode(const core::Submission& submission, VkCommandBuffer commands);
    /// Whether the last `encode` left any.
    bool has_detached_downloads() const { return !detached_.empty(); }
    void encode_detached_downloads(VkCommandBuffer commands);

    void operator()(const command::BufferBarrier& barrier);
    void operator()(const command::TextureBarrier& barrier) { barriers_.add(barrier); }
    void operator()(const command::ZeroBuffer& zero);
    void operator()(const command::ZeroTexture& zero);
    void operator()(const command::UploadBuffer& upload);
    void operator()(const command::UploadTexture& upload);
    void operator()(const command::CopyBuffer& copy);
    void operator()(const command::CopyTexture& copy);
    void operator()(const command::CopyBufferToTexture& copy);
    void operator()(const command::CopyTextureToBuffer& copy);
    void operator()(const command::DownloadBuffer& download);
    void operator()(const command::DownloadTexture& download);
    void operator()(const command::DownloadQueries& download);
    void operator()(const command::ResetQueries& reset);
    void operator()(const command::WriteTimestamp& write);

    void operator()(const command::LoadConstants& load) { constants_ = load.block.data(); }
    void operator()(const command::BeginPass& pass);
    void operator()(const command::EndPass& end);
    void operator()(const command::SetPipeline& set);
    void operator()(const command::SetBindings& set);
    void operator()(const command::SetConstants& set);
    void operator()(const command::SetVertexBuffer& set);
    void operator()(const command::SetIndexBuffer& set);
    void operator()(const command::SetViewport& set);
    void operator()(const command::SetScissor& set);
    void operator()(const command::SetBlendConstant& set);
    void operator()(const command::SetStencilReference& set);
    void operator()(const command::BeginQuery& query);
    void operator()(const command::EndQuery& query);
    void operator()(const command::Draw& draw);
    void operator()(const command::DrawIndirect& draw);
    void operator()(const command::Dispatch& dispatch);
    void operator()(const command::DispatchIndirect& dispatch);

private:
    /// The command buffer, with the barriers that have gathered recorded in it.
    VkCommandBuffer after_barriers() {
        barriers_.flush(gpu_, commands_);
        return commands_;
    }
    void copy_buffer(VkBuffer from, VkBuffer to, const VkBufferCopy& range);
    void copy_to_texture(VkBuffer from, uint64_t offset, uint32_t row_stride, const core::TextureArea& to);
    void copy_from_texture(const core::TextureArea& from, VkBuffer to, uint64_t offset, uint32_t row_stride);
    void copy_to_host(const command::DownloadBuffer& download);
    void bind_long_constants(const std::byte* constants);
    void apply_scissor_patch();

    const LogicalDevice& gpu_;
    LongConstants& long_constants_;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    Barriers barriers_;
    std::vector<command::DownloadBuffer> detached_;
    bool wrote_to_host_ = false;

    const core::PipelineRecord* record_ = nullptr;
    const Pipeline* pipeline_ = nullptr;
    Region scissor_;
    bool tests_scissor_ = false; ///< Whether the pipeline's patched form is the one that is bound.
    const std::byte* constants_ = nullptr;
    VkQueryPool occlusion_ = VK_NULL_HANDLE;
    bool pass_has_label_ = false;
};

} // namespace verso::vulkan
