// Fetches attributes, runs the vertex shader, and projects its results into the arena.
#include "base/ranges.h"
#include "raster/debugger.h"
#include "raster/geometry/geometry.h"
#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS
namespace {

/// The usual case: whole words, all in the buffer.
template <uint32_t Components>
void fetch_words(Lanes* inputs, uint32_t count, const std::byte* first, size_t stride, const uint32_t* indices) {
    for (uint32_t lane = 0; lane < count; lane += lanes, indices += lanes) {
        const Int4 stored = load_rows([&](uint32_t k) { return first + indices[k] * stride; });
        VERSO_UNROLL
        for (uint32_t k = 0; k < Components; ++k) store(as_float(stored[k]), inputs[k], lane);
    }
}

bool are_all_below(const uint32_t* indices, uint32_t count, uint32_t limit) {
    Mask below = everywhere(true);
    for (uint32_t lane = 0; lane < count; lane += lanes) below = below & is_within(load(indices + lane), splat(limit));
    return all(below);
}

/// An element past the end of its buffer reads as zero.
void fetch_attribute(Batch& batch, const AttributeFetch& attribute, BufferRange buffer, const uint32_t* indices) {
    static constexpr std::array<std::byte, sizeof(Row)> nothing{};
    const uint32_t elements = attribute.elements_in(buffer.size);
    const std::byte* first = buffer.data + attribute.offset;
    const size_t stride = attribute.stride;
    const uint32_t components = attribute.components, stored_components = attribute.format.components;
    const Float one = attribute.integer_input ? as_float(splat(1)) : splat(1.0f);
    Lanes* inputs = &batch.inputs[attribute.first_input];

    const bool is_inside = are_all_below(indices, batch.lane_count, elements);
    if (is_inside && attribute.format.component_bytes == 4 && components <= stored_components) {
        static constexpr std::array fetches{fetch_words<1>, fetch_words<2>, fetch_words<3>, fetch_words<4>};
        return fetches[components - 1](inputs, batch.lane_count, first, stride, indices);
    }
    for (uint32_t lane = 0, end = batch.lane_count; lane < end; lane += lanes, indices += lanes) {
        const Int4 stored =
            is_inside ? load_rows([&](uint32_t k) { return first + indices[k] * stride; }) : load_rows([&](uint32_t k) {
                return indices[k] < elements ? first + indices[k] * stride : nothing.data();
            });
        const Float4 values = attribute.format.component_bytes == 4 ? unpack<Packing::bits32>(stored)
                                                                    : decode_narrow(attribute.format, stored);
        VERSO_UNROLL
        for (uint32_t k = 0; k < 4; ++k)
            if (k < components) store(k < stored_components ? values[k] : k == 3 ? one : splat(0.0f), inputs[k], lane);
    }
}

void store_vertices(const Batch& batch, const PipelineState& pipeline, const ViewportTransform& viewport,
                    GeometryScratch& scratch, uint32_t first_vertex, Row* rows) {
    const size_t rows_each = 1 + pipeline.varyings.size();
    for (uint32_t lane = 0, end = batch.lane_count; lane < end; lane += lanes) {
        Row* row = rows + (first_vertex + lane) * rows_each;
        const auto address_of = [&](uint32_t k) { return row + k * rows_each; };
        Float4 position;
        VERSO_UNROLL
        for (uint32_t k = 0; k < 4; ++k) {
            position[k] = load(batch.position[k], lane);
            store(position[k], &scratch.clip_positions[k][first_vertex + lane]);
        }
        Int4 screen = project(position, viewport);
        if (const uint32_t count = pipeline.clip_distances) [[unlikely]] {
            const auto distance_at = [&](uint32_t index) { return load(batch.clip_distances[index], lane); };
            for (uint32_t index = 0; index < count; ++index)
                store(distance_at(index), &scratch.clip_distances[index][first_vertex + lane]);
            screen = with_clip_distances(screen, position, viewport, count, distance_at);
        }
        store_rows(screen, address_of);

        for (const VaryingRow& varying : pipeline.varyings) {
            const auto output = [&](uint32_t k) { return as_int(load(batch.outputs[varying.slots[k]], lane)); };
            ++row;
            store_rows({output(0), output(1), output(2), output(3)}, address_of);
        }
    }
}

} // namespace

ShadedVertices shade_vertices(Worker& worker, const DrawState& state, uint32_t count, Arena& arena,
                              Arena::Cursor& cursor) {
    GeometryScratch& scratch = *worker.geometry;
    const PipelineState& pipeline = *state.pipeline;
    const ViewportTransform viewport(state.viewport, pipeline.fixed.depth.clamp);
    const uint32_t padded_count = round_up(count, packet_lanes), rows_each = 1 + uint32_t(pipeline.varyings.size());
    const ShadedVertices shaded{arena.allocate(cursor, padded_count * rows_each), rows_each};
    if (pipeline.debugger != nullptr) [[unlikely]]
        pipeline.debugger->check_vertices(state, {scratch.vertices.data(), count}, scratch.instances.data());

    // Idle lanes repeat a real vertex, so that they meet no slow path and no endless loop of their own.
    for (uint32_t at = count; at < padded_count; at += lanes) {
        store(splat(scratch.vertices[0]), &scratch.vertices[at]);
        store(splat(scratch.instances[0]), &scratch.instances[at]);
    }

    for (uint32_t first = 0; first < padded_count; first += batch_lanes) {
        const uint32_t *vertices = &scratch.vertices[first], *instances = &scratch.instances[first];
        worker.lane_count = std::min(padded_count - first, batch_lanes);
        worker.live = {~uint64_t(0) >> (batch_lanes - worker.lane_count)};
        for (uint32_t lane = 0; lane < worker.lane_count; lane += lanes) {
            store(as_float(load(vertices + lane)), worker.vertex_index, lane);
            store(as_float(load(instances + lane)), worker.instance_index, lane);
        }
        for (const AttributeFetch& attribute : pipeline.attributes)
            fetch_attribute(worker, attribute, state.vertex_buffers[attribute.buffer],
                            attribute.per_instance ? instances : vertices);
        state.vertex_shader(worker);
        for (uint32_t lane = 0; pipeline.reads_primitive_id && lane < worker.lane_count; lane += lanes)
            store(as_float(load(&scratch.primitive_ids[first + lane])), worker.outputs[primitive_id_slot], lane);
        store_vertices(worker, pipeline, viewport, scratch, first, arena.rows() + shaded.first_row);
    }
    return shaded;
}

VERSO_END_KERNELS
