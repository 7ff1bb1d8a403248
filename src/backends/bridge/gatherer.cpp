#include "backends/bridge/gatherer.h"

#include "backends/bridge/resources.h"
#include "base/ranges.h"
#include "raster/debugger.h"

#include <cstring>

namespace verso::bridge {
namespace {

namespace command = core::command;

raster::RenderTarget target_of(const command::BeginPass::Target& target, Aspect aspect, bool read_only = false) {
    if (target.texture == nullptr) return {};
    return {&store_of(target.texture, aspect), target.format, target.level, target.layer, read_only};
}

raster::BufferRange range_from(const core::BufferRecord* buffer, uint64_t offset) {
    return {bytes_at(buffer, offset), buffer->size - offset};
}

template <class T>
T read_at(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

} // namespace

void Gatherer::operator()(const command::SetPipeline& set) {
    pipeline_ = set.pipeline;
    if (!pipeline_->compute) changed().pipeline = pipeline_->as<RenderPipeline>().state.get();
}

void Gatherer::operator()(const command::SetBindings& set) {
    const auto& table = set.bindings->as<BindingTable>();
    table.prepare_storage_images();
    changed().sets[set.set] = table.descriptors.data();
}

void Gatherer::operator()(const command::BeginPass& begin) {
    pass_.begin(begin.size, begin.samples);
    answers_ = begin.occlusion != nullptr ? answers_of(begin.occlusion) : nullptr;
    changed() = {};

    for (const command::BeginPass::ColorTarget& color : begin.color) {
        std::optional<std::array<double, 4>> clear;
        if (color.clear) clear = {color.clear->r, color.clear->g, color.clear->b, color.clear->a};
        pass_.add_color(target_of(color.target, Aspect::color), target_of(color.resolve, Aspect::color), clear,
                        color.keep);
    }
    const command::BeginPass::DepthTarget& depth = begin.depth;
    if (depth.target.texture == nullptr) return;
    pass_.add_depth(target_of(depth.target, Aspect::depth, depth.read_only), depth.clear, depth.keep);
    if (info_of(depth.target.format).stencil)
        pass_.add_stencil(target_of(depth.target, Aspect::stencil, depth.read_only), depth.clear_stencil, depth.keep);
}

void Gatherer::operator()(const command::SetVertexBuffer& set) {
    changed().vertex_buffers[set.index] = range_from(set.buffer, set.offset);
}

void Gatherer::operator()(const command::SetIndexBuffer& set) {
    changed().indices = range_from(set.buffer, set.offset);
    changed().index_format = set.format;
}

void Gatherer::operator()(const command::Draw& draw) {
    if (!std::exchange(state_is_listed_, true)) pass_.add_state(state_);
    pass_.add_draw(
        {draw.count, draw.first, draw.instances, draw.first_instance, draw.base_vertex, draw.indexed, constants_});
}

command::Dispatch Gatherer::dispatch_from(const std::byte* bytes) {
    const auto [x, y, z] = read_at<IndirectDispatch>(bytes);
    return std::max({x, y, z}) <= limits().workgroups ? command::Dispatch{x, y, z} : command::Dispatch{};
}

void Gatherer::add_indirect(const command::DrawIndirect& draw, const std::byte* bytes) {
    if (!draw.indexed) {
        const auto counts = read_at<IndirectDraw>(bytes);
        return (*this)(command::Draw{counts.count, counts.first, counts.instances, counts.first_instance, 0, false});
    }
    // Core could not check these counts.
    const auto counts = read_at<IndirectIndexedDraw>(bytes);
    const auto held = uint32_t(state_.indices.size / (state_.index_format == IndexFormat::uint16 ? 2 : 4));
    if (fits(counts.first, counts.count, held))
        (*this)(command::Draw{counts.count, counts.first, counts.instances, counts.first_instance, counts.base_vertex,
                              true});
    else if (state_.pipeline->debugger != nullptr && counts.count != 0 && counts.instances != 0)
        state_.pipeline->debugger->add_stray_indices(state_, counts.count, counts.first, held);
}

} // namespace verso::bridge
