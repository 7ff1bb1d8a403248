#include "raster/gpu/table_writer.h"

#include "base/ranges.h"
#include "raster/gpu/binding.h"

namespace verso::raster::gpu {

const Binding* TableWriter::bindings(const Descriptor* set, uint32_t slots) {
    WrittenSet& written = sets_[set];
    if (written.slots >= slots) return written.bindings;
    const Outbox::Space space = outbox_.reserve(slots * sizeof(Binding));
    std::uninitialized_copy_n(set, slots, reinterpret_cast<Binding*>(space.on_host));
    written = {reinterpret_cast<const Binding*>(space.on_card), slots};
    return written.bindings;
}

ShaderArguments TableWriter::arguments(const DescriptorSets& sets, const std::byte* block, const ArgumentUse& use) {
    ShaderArguments arguments{constants(block, use)};
    for (uint32_t set = 0; set < max_sets; ++set)
        if (use.slots[set] != 0) arguments.sets[set] = bindings(sets[set], use.slots[set]);
    return arguments;
}

const VertexStream* TableWriter::streams(const DrawState& state) {
    const auto stream_of = [&](const AttributeFetch& attribute) {
        const BufferRange range = state.vertex_buffers[attribute.buffer];
        const uint64_t end = attribute.offset + attribute.format.bytes();
        if (range.size < end) return VertexStream{};
        return VertexStream{range.data + attribute.offset, uint32_t((range.size - end) / attribute.stride + 1)};
    };
    const std::vector<AttributeFetch>& attributes = state.pipeline->attributes;
    const Outbox::Space space = outbox_.reserve(attributes.size() * sizeof(VertexStream));
    std::ranges::transform(attributes, reinterpret_cast<VertexStream*>(space.on_host), stream_of);
    return reinterpret_cast<const VertexStream*>(space.on_card);
}

Draw TableWriter::draw_of(const DrawState& state, const DrawCall& call, const ArgumentUse& use) {
    return {.arguments = arguments(state.sets, call.constants, use),
            .viewport = ViewportTransform(state.viewport, state.pipeline->fixed.depth.clamp),
            .bounds = state.bounds,
            .streams = streams(state),
            .indices = state.indices.data,
            .stencil_reference = state.stencil_reference,
            .query = state.query,
            .least_depth = std::min(state.viewport.min_depth, state.viewport.max_depth),
            .greatest_depth = std::max(state.viewport.min_depth, state.viewport.max_depth),
            .blend_constant = state.blend_constant};
}

void TableWriter::set_piece(Draw& draw, const Pass& pass, const Step::Piece& piece, const Pipeline& pipeline) {
    const DrawCall& call = pass.draws[piece.draw];
    draw.arguments.constants = constants(call.constants, pipeline.argument_use);
    draw.first_packet = piece.first_packet;
    draw.primitives = piece.primitives;
    draw.primitives_in_instance = piece.primitives_in_instance;
    draw.per_primitives_in_instance = call.instances == 1 ? 0 : UINT32_MAX / draw.primitives_in_instance;
    draw.skipped_primitives = piece.skipped_primitives;
    draw.first_instance = call.first_instance + piece.skipped_instances;
    draw.first = call.first;
    draw.base_vertex = call.indexed ? call.base_vertex : 0;
    draw.index_bytes = !call.indexed ? 0 : pass.states[call.state].index_format == IndexFormat::uint16 ? 2 : 4;
    if (!call.indexed || pipeline.fixed.topology != Topology::triangle_strip) return;
    strips_.push_back(card_.allocate(divide_up(draw.primitives_in_instance, 32) * sizeof(uint32_t)));
    draw.odd_triangles = reinterpret_cast<uint32_t*>(strips_.back().get());
}

const Draw* TableWriter::draws(const Pass& pass, const Step& step) {
    size_t count = 0;
    for (const Step::Batch& batch : step.batches) count += batch.pieces.size();
    const Outbox::Space space = outbox_.reserve(count * sizeof(Draw));
    auto* next = reinterpret_cast<Draw*>(space.on_host);
    uint32_t slot = 0;
    const DrawState* state = nullptr;
    std::optional<Draw> shared; // Consecutive draws often share their state.
    for (const Step::Batch& batch : step.batches)
        for (const Step::Piece& piece : batch.pieces) {
            if (std::exchange(state, &pass.state_of(piece.draw)) != &pass.state_of(piece.draw))
                shared = draw_of(*state, pass.draws[piece.draw], batch.pipeline->argument_use);
            Draw& written = *new (next++) Draw(*shared);
            set_piece(written, pass, piece, *batch.pipeline);
            written.first_slot = std::exchange(slot, slot + divide_up(piece.primitives, packet_primitives));
        }
    return reinterpret_cast<const Draw*>(space.on_card);
}

} // namespace verso::raster::gpu
