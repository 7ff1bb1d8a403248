#include "backends/webgpu/encoder.h"

#include "backends/webgpu/pipeline.h"
#include "backends/webgpu/resources.h"
#include "backends/webgpu/translate.h"
#include "base/ranges.h"
#include "bundle/wgsl_interface.h"

#include <algorithm>
#include <utility>

namespace verso::webgpu {
namespace {

namespace command = core::command;

WGPUTexelCopyTextureInfo corner_of(const core::TextureArea& area) {
    return {.texture = area.texture->as<Texture>().get(),
            .mipLevel = area.level,
            .origin = {area.region.x, area.region.y, area.layer},
            .aspect = area.aspect == Aspect::stencil ? WGPUTextureAspect_StencilOnly : WGPUTextureAspect_All};
}

/// Copies move whole blocks, even of a level that is smaller than one.
WGPUExtent3D extent_of(const core::TextureArea& area) {
    const FormatInfo& format = info_of(area.texture->info.format);
    return {round_up(area.region.width, format.block_width), round_up(area.region.height, format.block_height), 1};
}

WGPUTexelCopyBufferInfo rows_in(WGPUBuffer buffer, uint64_t offset, uint32_t row_stride) {
    return {.layout = {.offset = offset, .bytesPerRow = row_stride, .rowsPerImage = WGPU_COPY_STRIDE_UNDEFINED},
            .buffer = buffer};
}

uint32_t aligned_stride(const core::TextureArea& area) {
    const Format format = area.aspect == Aspect::stencil ? Format::r8ui : area.texture->info.format;
    return uint32_t(round_up(row_bytes(format, area.region.width), row_alignment));
}

WGPUTextureView attachment_view(const command::BeginPass::Target& target) {
    return target.texture ? target.texture->as<Texture>().attachment(target) : nullptr;
}

WGPULoadOp load_op(bool clear) { return clear ? WGPULoadOp_Clear : WGPULoadOp_Load; }
/// Discarding one layer of several makes wgpu lose track of which it has yet to zero. Core zeroes that one either way.
WGPUStoreOp store_op(const auto& attachment) {
    return attachment.keep || attachment.target.texture->info.layers > 1 ? WGPUStoreOp_Store : WGPUStoreOp_Discard;
}

WGPURenderPassColorAttachment attachment_of(const command::BeginPass::ColorTarget& color) {
    const Color clear = color.clear.value_or(Color{});
    const bool volume = color.target.texture->info.type == TextureType::volume;
    return {.view = attachment_view(color.target),
            .depthSlice = volume ? color.target.layer : WGPU_DEPTH_SLICE_UNDEFINED,
            .resolveTarget = attachment_view(color.resolve),
            .loadOp = load_op(color.clear.has_value()),
            .storeOp = store_op(color),
            .clearValue = {clear.r, clear.g, clear.b, clear.a}};
}

WGPURenderPassDepthStencilAttachment attachment_of(const command::BeginPass::DepthTarget& depth) {
    if (depth.read_only) return {.view = attachment_view(depth.target), .depthReadOnly = true, .stencilReadOnly = true};
    WGPURenderPassDepthStencilAttachment attachment{.view = attachment_view(depth.target),
                                                    .depthLoadOp = load_op(depth.clear.has_value()),
                                                    .depthStoreOp = store_op(depth),
                                                    .depthClearValue = depth.clear.value_or(0)};
    if (info_of(depth.target.format).stencil) {
        attachment.stencilLoadOp = load_op(depth.clear_stencil.has_value());
        attachment.stencilStoreOp = store_op(depth);
        attachment.stencilClearValue = depth.clear_stencil.value_or(0);
    }
    return attachment;
}

class Encoder {
public:
    Encoder(WGPUDevice device, ConstantsBuffer& constants)
        : device_(device), constants_(constants), encoder_(api_.DeviceCreateCommandEncoder(device, nullptr)) {}

    Ref<WGPUCommandBuffer> finish() { return Ref<WGPUCommandBuffer>(api_.CommandEncoderFinish(outside(), nullptr)); }

    // WebGPU places its own barriers, resets its own queries, and zeroes new resources.
    void operator()(const command::BufferBarrier&) {}
    void operator()(const command::TextureBarrier&) {}
    void operator()(const command::ResetQueries&) {}
    void operator()(const command::ZeroBuffer&) {}

    /// Only for an attachment that was discarded. A whole level may be larger than any buffer, so it goes in bands.
    void operator()(const command::ZeroTexture& zero) {
        constexpr uint32_t band_rows = 64;
        const Size size = level_size(zero.texture->info.size, zero.level);
        core::TextureArea band{zero.texture, whole(size), zero.level, zero.layer};
        const uint32_t stride = aligned_stride(band);
        const Ref<WGPUBuffer> zeros = make_buffer(device_, stride * band_rows, WGPUBufferUsage_CopySrc, "zeros");
        for (Region& rows = band.region; rows.y < size.height; rows.y += band_rows) {
            rows.height = std::min(band_rows, size.height - rows.y);
            copy(rows_in(zeros.get(), 0, stride), band);
        }
    }

    void operator()(const command::UploadBuffer& upload) {
        copy(buffer_of(upload.from.staging), upload.from.offset, target(upload.buffer, upload.offset, upload.size),
             upload.offset, upload.size);
    }
    void operator()(const command::UploadTexture& upload) {
        copy(rows_in(buffer_of(upload.from.staging), upload.from.offset, upload.row_stride), upload.to);
    }

    void operator()(const command::CopyBuffer& range) {
        copy(buffer_of(range.from), range.from_offset, target(range.to, range.to_offset, range.size), range.to_offset,
             range.size);
    }
    void operator()(const command::CopyTexture& areas) {
        const WGPUTexelCopyTextureInfo from = corner_of(areas.from), to = corner_of(areas.to);
        const WGPUExtent3D extent = extent_of(areas.from);
        api_.CommandEncoderCopyTextureToTexture(outside(), &from, &to, &extent);
    }
    void operator()(const command::CopyBufferToTexture& rows) {
        copy(rows_in(buffer_of(rows.buffer), rows.offset, rows.row_stride), rows.to);
    }
    void operator()(const command::CopyTextureToBuffer& rows) {
        copy(rows.from, rows_in(target(rows.buffer, rows.offset, 0), rows.offset, rows.row_stride));
    }

    void operator()(const command::DownloadBuffer& read) {
        copy(buffer_of(read.buffer), read.offset, buffer_of(read.to.staging), read.to.offset, read.size);
    }
    void operator()(const command::DownloadTexture& read) {
        copy(read.from, rows_in(buffer_of(read.to.staging), read.to.offset, aligned_stride(read.from)));
    }
    void operator()(const command::DownloadQueries& read) {
        const QuerySet& queries = read.set->as<QuerySet>();
        api_.CommandEncoderResolveQuerySet(outside(), queries.set.get(), read.first, read.count, queries.answers.get(),
                                           0);
        copy(queries.answers.get(), 0, buffer_of(read.to.staging), read.to.offset, read.count * sizeof(uint64_t));
    }

    /// WebGPU takes timestamps only at the ends of passes.
    void operator()(const command::WriteTimestamp& stamp) {
        const WGPUComputePassTimestampWrites writes{.querySet = stamp.set->as<QuerySet>().set.get(),
                                                    .beginningOfPassWriteIndex = WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                    .endOfPassWriteIndex = stamp.index};
        const WGPUComputePassDescriptor descriptor{.timestampWrites = &writes};
        const Ref<WGPUComputePassEncoder> pass(api_.CommandEncoderBeginComputePass(outside(), &descriptor));
        api_.ComputePassEncoderEnd(pass.get());
    }

    void operator()(const command::LoadConstants& load) { constants_base_ = constants_.append(load.block); }

    void operator()(const command::BeginPass& pass) {
        ShortList<WGPURenderPassColorAttachment, max_color_targets> colors;
        for (const auto& color : pass.color) colors.push_back(attachment_of(color));
        WGPURenderPassDepthStencilAttachment depth{};
        if (pass.depth.target.texture) depth = attachment_of(pass.depth);
        const WGPURenderPassDescriptor descriptor{
            .label = view_of(pass.label),
            .colorAttachmentCount = colors.size(),
            .colorAttachments = colors.begin(),
            .depthStencilAttachment = depth.view ? &depth : nullptr,
            .occlusionQuerySet = pass.occlusion ? pass.occlusion->as<QuerySet>().set.get() : nullptr};
        render_.reset(api_.CommandEncoderBeginRenderPass(outside(), &descriptor));
    }
    void operator()(const command::EndPass&) {
        api_.RenderPassEncoderEnd(render_.get());
        render_.reset();
    }

    void operator()(const command::SetPipeline& set) {
        pipeline_ = &set.pipeline->as<Pipeline>();
        scissors_in_shader_ = set.pipeline->scissors_in_shader;
        constants_offset_ = 0;
        variant_.unfiltered = {};
        bound_.reset();
        for (uint32_t index = 0; index < pipeline_->set_count(); ++index)
            if (set.pipeline->layouts[index]->entries.empty()) bind(index, constants_.empty_group());
    }
    void operator()(const command::SetBindings& set) {
        const BindingSet& bindings = set.bindings->as<BindingSet>();
        variant_.unfiltered[set.set] = bindings.unfiltered;
        bind(set.set, bindings.group.get());
    }
    void operator()(const command::SetConstants& set) {
        constants_offset_ = constants_base_ + set.offset;
        if (!scissors_in_shader_) bind(bundle::wgsl::constants_group, constants_.group(false), {&constants_offset_, 1});
    }

    void operator()(const command::SetVertexBuffer& set) {
        api_.RenderPassEncoderSetVertexBuffer(render_.get(), set.index, buffer_of(set.buffer), set.offset,
                                              set.buffer->size - set.offset);
    }
    void operator()(const command::SetIndexBuffer& set) {
        variant_.strip_indices = set.format;
        api_.RenderPassEncoderSetIndexBuffer(render_.get(), buffer_of(set.buffer), translate(set.format), set.offset,
                                             set.buffer->size - set.offset);
    }
    void operator()(const command::SetViewport& set) {
        const auto& [region, min_depth, max_depth] = set.viewport;
        api_.RenderPassEncoderSetViewport(render_.get(), float(region.x), float(region.y), float(region.width),
                                          float(region.height), min_depth, max_depth);
    }
    void operator()(const command::SetScissor& set) {
        const auto [x, y, width, height] = set.region;
        scissor_ = set.region;
        api_.RenderPassEncoderSetScissorRect(render_.get(), x, y, width, height);
    }
    void operator()(const command::SetBlendConstant& set) {
        const WGPUColor color{set.color[0], set.color[1], set.color[2], set.color[3]};
        api_.RenderPassEncoderSetBlendConstant(render_.get(), &color);
    }
    void operator()(const command::SetStencilReference& set) {
        api_.RenderPassEncoderSetStencilReference(render_.get(), set.value);
    }
    void operator()(const command::BeginQuery& query) {
        api_.RenderPassEncoderBeginOcclusionQuery(render_.get(), query.index);
    }
    void operator()(const command::EndQuery&) { api_.RenderPassEncoderEndOcclusionQuery(render_.get()); }

    void operator()(const command::Draw& draw) {
        bind_render_pipeline();
        if (draw.indexed)
            api_.RenderPassEncoderDrawIndexed(render_.get(), draw.count, draw.instances, draw.first, draw.base_vertex,
                                              draw.first_instance);
        else
            api_.RenderPassEncoderDraw(render_.get(), draw.count, draw.instances, draw.first, draw.first_instance);
    }
    void operator()(const command::DrawIndirect& draw) {
        bind_render_pipeline();
        const auto call = draw.indexed ? api_.RenderPassEncoderDrawIndexedIndirect : api_.RenderPassEncoderDrawIndirect;
        call(render_.get(), buffer_of(draw.buffer), draw.offset);
    }
    void operator()(const command::Dispatch& dispatch) {
        bind_compute_pipeline();
        api_.ComputePassEncoderDispatchWorkgroups(compute(), dispatch.x, dispatch.y, dispatch.z);
    }
    void operator()(const command::DispatchIndirect& dispatch) {
        bind_compute_pipeline();
        api_.ComputePassEncoderDispatchWorkgroupsIndirect(compute(), buffer_of(dispatch.buffer), dispatch.offset);
    }

private:
    /// Dispatches in a row share a compute pass, which lasts until something else is recorded.
    WGPUComputePassEncoder compute() {
        if (!compute_) compute_.reset(api_.CommandEncoderBeginComputePass(encoder_.get(), nullptr));
        return compute_.get();
    }
    WGPUCommandEncoder outside() {
        if (compute_) api_.ComputePassEncoderEnd(compute_.get());
        compute_.reset();
        return encoder_.get();
    }

    /// A buffer that is about to be written. wgpu lists the gaps between writes to a new one, in quadratic time, unless
    /// it is cleared first. Writes that follow on from its start leave none, which spares an upload in pieces the
    /// clear.
    WGPUBuffer target(const core::BufferRecord* record, uint64_t offset, uint64_t bytes) {
        auto& buffer = record->as<Buffer>();
        if (offset == buffer.filled_bytes && bytes != 0)
            buffer.filled_bytes += bytes;
        else if (buffer.is_rest_unwritten.exchange(false) && buffer.filled_bytes < record->size)
            api_.CommandEncoderClearBuffer(outside(), buffer_of(record), buffer.filled_bytes,
                                           record->size - buffer.filled_bytes);
        return buffer_of(record);
    }

    void bind(uint32_t index, WGPUBindGroup group, std::span<const uint32_t> offsets = {}) {
        if (render_)
            api_.RenderPassEncoderSetBindGroup(render_.get(), index, group, offsets.size(), offsets.data());
        else
            api_.ComputePassEncoderSetBindGroup(compute(), index, group, offsets.size(), offsets.data());
    }

    void bind_compute_pipeline() {
        api_.ComputePassEncoderSetPipeline(compute(), pipeline_->compute({.unfiltered = variant_.unfiltered}));
    }

    void bind_render_pipeline() {
        variant_.tests_scissor = scissors_in_shader_ && (scissor_.x != 0 || scissor_.y != 0);
        if (scissors_in_shader_)
            bind(bundle::wgsl::constants_group, constants_.group(true),
                 constants_.offsets_of(constants_offset_, scissor_));
        if (bound_ == variant_) return;
        api_.RenderPassEncoderSetPipeline(render_.get(), pipeline_->render(variant_));
        bound_ = variant_;
    }

    void copy(WGPUBuffer from, uint64_t from_offset, WGPUBuffer to, uint64_t to_offset, uint64_t size) {
        api_.CommandEncoderCopyBufferToBuffer(outside(), from, from_offset, to, to_offset, size);
    }
    void copy(const WGPUTexelCopyBufferInfo& from, const core::TextureArea& area) {
        const WGPUTexelCopyTextureInfo to = corner_of(area);
        const WGPUExtent3D extent = extent_of(area);
        api_.CommandEncoderCopyBufferToTexture(outside(), &from, &to, &extent);
    }
    void copy(const core::TextureArea& area, const WGPUTexelCopyBufferInfo& to) {
        const WGPUTexelCopyTextureInfo from = corner_of(area);
        const WGPUExtent3D extent = extent_of(area);
        api_.CommandEncoderCopyTextureToBuffer(outside(), &from, &to, &extent);
    }

    const Api& api_ = wgpu();
    WGPUDevice device_;
    ConstantsBuffer& constants_;
    Ref<WGPUCommandEncoder> encoder_;
    Ref<WGPURenderPassEncoder> render_;
    Ref<WGPUComputePassEncoder> compute_;

    Pipeline* pipeline_ = nullptr;
    bool scissors_in_shader_ = false;
    PipelineVariant variant_;
    std::optional<PipelineVariant> bound_;
    Region scissor_;
    uint32_t constants_base_ = 0, constants_offset_ = 0;
};

} // namespace

Ref<WGPUCommandBuffer> encode(WGPUDevice device, const core::Submission& submission, ConstantsBuffer& constants) {
    Encoder encoder(device, constants);
    submission.replay(encoder);
    return encoder.finish();
}

} // namespace verso::webgpu
