#include "backends/soft/pass_builder.h"

#include "backends/soft/bins.h"
#include "backends/soft/job_planner.h"
#include "backends/soft/resources.h"
#include "base/ranges.h"

#include <cmath>
#include <cstring>

namespace verso::soft {
namespace {

namespace command = core::command;

std::array<uint32_t, 4> bits_of(const Color& color, Format format) {
    const auto bits = [&](double value) {
        return info_of(format).is_integer() ? uint32_t(int64_t(value)) : std::bit_cast<uint32_t>(float(value));
    };
    return {bits(color.r), bits(color.g), bits(color.b), bits(color.a)};
}

float stored_depth(float depth, Format format) {
    return format == Format::depth16 ? std::nearbyint(depth * 65535) / 65535 : depth;
}

Rows writable_rows(const command::BeginPass::Target& target, Aspect aspect, bool replaces) {
    const TextureInfo& info = target.texture->info;
    TexelStore& store = store_of(target.texture, aspect);
    const bool replaces_all = replaces && info.levels == 1 && info.layers == 1;
    if (info.storage != Storage::transient)
        store.make_writable(replaces_all ? TexelStore::Contents::replaced : TexelStore::Contents::kept);
    return store.rows(target.level, target.layer);
}

BufferRange range_from(const core::BufferRecord* buffer, uint64_t offset) {
    return {bytes_at(buffer, offset), buffer->size - offset};
}

template <class T>
T read_at(const core::BufferRecord* buffer, uint64_t offset) {
    T value;
    std::memcpy(&value, bytes_at(buffer, offset), sizeof value);
    return value;
}

} // namespace

void PassBuilder::operator()(const command::SetPipeline& set) {
    pipeline_ = set.pipeline;
    if (!pipeline_->compute) changed().pipeline = &pipeline_->as<PipelineState>();
}

void PassBuilder::operator()(const command::SetBindings& set) {
    const auto& table = set.bindings->as<BindingTable>();
    table.prepare_storage_images();
    changed().sets[set.set] = table.resources.data();
}

Attachment& PassBuilder::attach(const command::BeginPass::Target& target, Aspect aspect, bool clears, bool keep) {
    const TexelLayout layout = aspect == Aspect::stencil ? stencil_layout : layout_of(target.format);
    pass_.attachments.push_back({.layout = layout,
                                 .first_plane = plane_count_,
                                 .memory = writable_rows(target, aspect, clears && keep),
                                 .keep = keep,
                                 .store = &store_of(target.texture, aspect)});
    plane_count_ += layout.words() * pass_.samples;
    return pass_.attachments[pass_.attachments.size() - 1];
}

void PassBuilder::operator()(const command::BeginPass& begin) {
    pass_.size = begin.size;
    pass_.samples = begin.samples;
    pass_.tile_columns = divide_up(begin.size.width, tile_side);
    pass_.tile_rows = divide_up(begin.size.height, tile_side);
    pass_.attachments = {};
    pass_.states.clear();
    pass_.draws.clear();
    plane_count_ = 0;
    answers_ = begin.occlusion != nullptr ? answers_of(begin.occlusion) : nullptr;
    changed() = {};

    for (const command::BeginPass::ColorTarget& color : begin.color) {
        Attachment& attachment = attach(color.target, Aspect::color, color.clear.has_value(), color.keep);
        if (color.clear) attachment.clear = bits_of(*color.clear, color.target.format);
        if (color.resolve.texture != nullptr) attachment.resolve = writable_rows(color.resolve, Aspect::color, true);
    }

    const command::BeginPass::DepthTarget& depth = begin.depth;
    pass_.depth_format = depth.target.format;
    if (depth.target.texture == nullptr) return;
    pass_.depth_plane = plane_count_;
    Attachment& depths = attach(depth.target, Aspect::depth, depth.clear.has_value(), depth.keep);
    if (depth.clear) depths.clear = bits_of({stored_depth(*depth.clear, pass_.depth_format)}, Format::r32f);
    if (!info_of(pass_.depth_format).stencil) return;
    pass_.stencil_plane = plane_count_;
    Attachment& stencils = attach(depth.target, Aspect::stencil, depth.clear_stencil.has_value(), depth.keep);
    if (depth.clear_stencil) stencils.clear = {*depth.clear_stencil};
}

void PassBuilder::operator()(const command::SetVertexBuffer& set) {
    changed().vertex_buffers[set.index] = range_from(set.buffer, set.offset);
}

void PassBuilder::operator()(const command::SetIndexBuffer& set) {
    changed().indices = range_from(set.buffer, set.offset);
    changed().index_format = set.format;
}

void PassBuilder::operator()(const command::Draw& draw) {
    if (!state_is_listed_) {
        state_.bounds = overlap(state_.viewport.region, state_.scissor);
        state_.test_time = state_.pipeline->test_time(state_.query != nullptr);
        pass_.states.push_back(state_);
        state_is_listed_ = true;
    }
    if (draw.count < corners_of(state_.pipeline->desc.topology) || draw.instances == 0 || state_.bounds.width == 0)
        return;
    pass_.draws.push_back({uint32_t(pass_.states.size() - 1), draw.count, draw.first, draw.instances,
                           draw.first_instance, draw.base_vertex, draw.indexed, constants_});
}

void PassBuilder::operator()(const command::DrawIndirect& draw) {
    if (!draw.indexed) {
        const auto counts = read_at<IndirectDraw>(draw.buffer, draw.offset);
        return (*this)(command::Draw{counts.count, counts.first, counts.instances, counts.first_instance, 0, false});
    }
    // Core could not check these counts.
    const auto counts = read_at<IndirectIndexedDraw>(draw.buffer, draw.offset);
    if (fits(counts.first, counts.count, state_.indices.size / (state_.index_format == IndexFormat::uint16 ? 2 : 4)))
        (*this)(command::Draw{counts.count, counts.first, counts.instances, counts.first_instance, counts.base_vertex,
                              true});
}

} // namespace verso::soft
