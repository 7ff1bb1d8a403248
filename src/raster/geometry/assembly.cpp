// From a draw's indices to lists of corners, and of the distinct vertices among them.
#include "raster/geometry/geometry.h"

VERSO_BEGIN_KERNELS
namespace {

void count_up(uint32_t* values, uint32_t first, uint32_t count) {
    for (uint32_t at = 0; at < count; at += lanes) store(lane_numbers() + splat(first + at), values + at);
}

void read_indices(const DrawState& state, const DrawCall& draw, uint32_t first, uint32_t count, uint32_t* indices) {
    first += draw.first;
    if (!draw.indexed) return count_up(indices, first, count);
    const auto* narrow = reinterpret_cast<const uint16_t*>(state.indices.data);
    const auto* wide = reinterpret_cast<const uint32_t*>(state.indices.data);
    const hn::Rebind<uint16_t, hn::ScalableTag<int32_t>> shorts;
    for (uint32_t at = 0; at < count; at += lanes) {
        const bool is_narrow = state.index_format == IndexFormat::uint16;
        store(is_narrow ? hn::PromoteTo(ints, hn::LoadU(shorts, narrow + first + at)) : load(wide + first + at),
              indices + at);
    }
}

/// Returns the number of corners. Primitives that span a restart have none.
uint32_t unroll_strip(GeometryScratch& scratch, const DrawState& state, const DrawCall& draw, const Piece& piece) {
    const uint32_t corners_each = corners_of(state.pipeline->fixed.topology);
    const uint32_t restart = state.index_format == IndexFormat::uint16 ? UINT16_MAX : UINT32_MAX;
    const uint32_t* indices = scratch.vertices.data();
    read_indices(state, draw, piece.first_primitive, piece.primitives + corners_each - 1, scratch.vertices.data());

    uint32_t* corner = scratch.corners.data();
    uint32_t strip_start = piece.strip_start;
    for (uint32_t primitive = piece.first_primitive; primitive < piece.first_primitive + piece.primitives;
         ++primitive, ++indices) {
        if (draw.indexed && indices[0] == restart) strip_start = primitive + 1;
        if (draw.indexed && std::find(indices, indices + corners_each, restart) != indices + corners_each) continue;
        corner = std::copy_n(indices, corners_each, corner);
        if (corners_each == 3 && (primitive - strip_start) % 2 == 1) std::swap(corner[-1], corner[-2]);
    }
    return uint32_t(corner - scratch.corners.data());
}

/// Where indices lie close together, shading their whole range costs less than finding which are used.
std::optional<uint32_t> take_index_range(GeometryScratch& scratch, uint32_t corner_count) {
    uint32_t* corners = scratch.corners.data();
    store(splat(corners[0]), corners + corner_count);
    auto least = hn::Set(words, corners[0]), greatest = least;
    for (uint32_t at = 0; at < corner_count; at += lanes) {
        least = hn::Min(least, hn::LoadU(words, corners + at));
        greatest = hn::Max(greatest, hn::LoadU(words, corners + at));
    }
    const uint32_t first = hn::GetLane(hn::MinOfLanes(words, least)),
                   last = hn::GetLane(hn::MaxOfLanes(words, greatest));
    if (last - first >= std::max(std::min(corner_count, batch_lanes), corner_count / 4)) return std::nullopt;

    for (uint32_t at = 0; at < corner_count; at += lanes) store(load(corners + at) - splat(first), corners + at);
    count_up(scratch.vertices.data(), first, last - first + 1);
    return last - first + 1;
}

uint32_t take_every_corner(GeometryScratch& scratch, uint32_t corner_count) {
    std::copy_n(scratch.corners.data(), corner_count, scratch.vertices.data());
    count_up(scratch.corners.data(), 0, corner_count);
    return corner_count;
}

/// Finds repeated indices with a direct-mapped cache, where a collision only shades a vertex twice. To spare a branch
/// that cannot be predicted, a miss is all ones: it selects by masking, and subtracting it adds one.
uint32_t take_distinct_indices(GeometryScratch& scratch, uint32_t corner_count) {
    constexpr uint32_t entries = GeometryScratch::cache_entries;
    for (uint32_t entry = 0; entry < entries; entry += lanes) // An index that maps elsewhere marks an entry empty.
        store(lane_numbers() + splat(entry + 1), &scratch.cached_indices[entry]);

    uint32_t count = 0;
    for (uint32_t at = 0; at < corner_count; ++at) {
        const uint32_t index = scratch.corners[at], entry = index % entries;
        const uint32_t missed = scratch.cached_indices[entry] != index ? ~0u : 0u;
        const uint32_t vertex = (count & missed) | (scratch.cached_vertices[entry] & ~missed);
        scratch.cached_indices[entry] = index;
        scratch.cached_vertices[entry] = vertex;
        scratch.corners[at] = vertex;
        scratch.vertices[count] = index;
        count -= missed;
    }
    return count;
}

uint32_t find_vertices(GeometryScratch& scratch, uint32_t corner_count, bool may_repeat) {
    if (!may_repeat) return take_every_corner(scratch, corner_count);
    if (const std::optional<uint32_t> count = take_index_range(scratch, corner_count)) return *count;
    return corner_count <= batch_lanes ? take_every_corner(scratch, corner_count)
                                       : take_distinct_indices(scratch, corner_count);
}

/// Repeats the first instance's lists for the others, so that small meshes fill vectors across instances.
Assembly add_instances(GeometryScratch& scratch, Assembly one, uint32_t first_instance, uint32_t instances) {
    // The copies overlap their source, so each is read from a place that no store runs over.
    uint32_t* corners = scratch.made_corners.data();
    uint32_t* vertices = corners + one.corners;
    if (instances > 1) {
        std::copy_n(scratch.corners.data(), one.corners, corners);
        std::copy_n(scratch.vertices.data(), one.vertices, vertices);
    }
    for (uint32_t instance = 0; instance < instances; ++instance) {
        const uint32_t start = instance * one.vertices;
        for (uint32_t at = 0; at < one.vertices; at += lanes)
            store(splat(first_instance + instance), &scratch.instances[start + at]);
        if (instance == 0) continue;
        for (uint32_t at = 0; at < one.vertices; at += lanes) store(load(vertices + at), &scratch.vertices[start + at]);
        for (uint32_t at = 0; at < one.corners; at += lanes)
            store(load(corners + at) + splat(start), &scratch.corners[instance * one.corners + at]);
    }
    return {one.corners * instances, one.vertices * instances};
}

} // namespace

Assembly assemble(GeometryScratch& scratch, const DrawState& state, const DrawCall& draw, const Piece& piece) {
    const Topology topology = state.pipeline->fixed.topology;
    uint32_t corners = piece.primitives * corners_of(topology);
    if (is_strip(topology))
        corners = unroll_strip(scratch, state, draw, piece);
    else
        read_indices(state, draw, piece.first_primitive * corners_of(topology), corners, scratch.corners.data());
    if (corners == 0) return {0, 0};

    const uint32_t vertices =
        find_vertices(scratch, corners, state.pipeline->shares_vertices && (draw.indexed || is_strip(topology)));
    if (draw.indexed && draw.base_vertex != 0)
        for (uint32_t at = 0; at < vertices; at += lanes)
            store(load(&scratch.vertices[at]) + splat(draw.base_vertex), &scratch.vertices[at]);
    for (uint32_t vertex = 0; state.pipeline->reads_primitive_id && vertex < vertices * piece.instances; ++vertex)
        scratch.primitive_ids[vertex] = piece.first_primitive + vertex % vertices / corners_of(topology);
    return add_instances(scratch, {corners, vertices}, draw.first_instance + piece.first_instance, piece.instances);
}

VERSO_END_KERNELS
