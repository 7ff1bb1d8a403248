// A fragment shader's inputs, from the corners of each quad's triangle.
#include "backends/soft/kernels/interpolation.h"

VERSO_BEGIN_KERNELS
namespace {

/// Perspective-correct weights of the second and third corners.
struct Weights {
    Float second, third, inverse_w;
};

HWY_INLINE Weights weights_at(const LanePlanes& planes, Point pixel) {
    const Point offset = planes.offset_of(pixel);
    const Float inverse_w = plane_at(offset, planes.inverse_w, planes.inverse_w_slope.x, planes.inverse_w_slope.y);
    const Float w = splat(1.0f) / inverse_w;
    return {fused(offset.x, planes.second.x, offset.y * planes.second.y) * w,
            fused(offset.x, planes.third.x, offset.y * planes.third.y) * w, inverse_w};
}

/// The center of a pixel that is covered wholly, and otherwise its first covered sample.
HWY_INLINE Point centroid_of(Point pixel, Coverage coverage) {
    const Mask partial = mask_of(lanes_of(~coverage));
    Point centroid = pixel;
    for (uint32_t sample = 4; sample-- > 0;) {
        const Mask chosen = partial & mask_of(coverage >> group_lanes * sample);
        const Point place = at_sample(pixel, sample, 4);
        centroid = {pick(chosen, place.x, centroid.x), pick(chosen, place.y, centroid.y)};
    }
    return centroid;
}

HWY_INLINE void set_frag_coord(const Tile& tile, const LanePlanes& planes, Point pixel, Float inverse_w,
                               uint32_t lane) {
    std::array<Lanes, 4>& position = tile.worker.position;
    store(pixel.x + splat(float(tile.region.x) + 0.5f), position[0], lane);
    store(pixel.y + splat(float(tile.region.y) + 0.5f), position[1], lane);
    store(saturate(planes.depth_at(pixel)), position[2], lane);
    store(inverse_w, position[3], lane);
}

/// Both forms do the same arithmetic, so a pixel's value does not depend on the company that it is shaded in.
template <bool OneTriangle>
HWY_INLINE void interpolate_vector(const Tile& tile, const PipelineState& pipeline, const Group& group,
                                   uint32_t lane_in_group, uint32_t lane) {
    const uint16_t* triangles = &group.triangles[lane_in_group / 4];
    const Point pixel = Place(group, lane_in_group).pixels();
    const LanePlanes planes = planes_of<OneTriangle>(tile, triangles);
    Weights weights = weights_at(planes, pixel);
    if (pipeline.reads_frag_coord) set_frag_coord(tile, planes, pixel, weights.inverse_w, lane);

    constexpr uint32_t triangle_count = OneTriangle ? 1 : lanes / 4;
    std::array<std::array<const Row*, triangle_count>, 3> corners;
    VERSO_UNROLL
    for (uint32_t quad = 0; quad < triangle_count; ++quad) {
        VERSO_UNROLL
        for (uint32_t k = 0; k < 3; ++k)
            corners[k][quad] = tile.rows + tile.scratch.triangles[triangles[quad]].corners[k];
    }

    Lanes* inputs = tile.worker.inputs.data();
    size_t row = 0;
    for (const VaryingRow varying : pipeline.varyings) {
        ++row;
        const auto row_of = [&](uint32_t corner) {
            if constexpr (OneTriangle)
                return as_int(hn::LoadDup128(floats, corners[corner][0][row].values.data()));
            else
                return load_pieces<16>([&](uint32_t quad) { return corners[corner][quad] + row; });
        };
        const Float first = as_float(row_of(0));
        const Float4 base = spread_in_quads(as_int(first));
        if (varying.interpolation != bundle::Interpolation::smooth) [[unlikely]] {
            if (varying.interpolation == bundle::Interpolation::flat) {
                VERSO_UNROLL
                for (uint32_t k = 0; k < 4; ++k)
                    if (k < varying.count) store(base[k], inputs[varying.slots[k]], lane);
                continue;
            }
            if (pipeline.has_centroid)
                weights = weights_at(planes, centroid_of(pixel, group.coverage >> lane_in_group));
        }
        const Float4 to_second = spread_in_quads(as_int(as_float(row_of(1)) - first));
        const Float4 to_third = spread_in_quads(as_int(as_float(row_of(2)) - first));
        VERSO_UNROLL
        for (uint32_t k = 0; k < 4; ++k)
            if (k < varying.count)
                store(fused(weights.second, to_second[k], fused(weights.third, to_third[k], base[k])),
                      inputs[varying.slots[k]], lane);
    }
}

} // namespace

void interpolate(const Tile& tile, const PipelineState& pipeline, std::span<const Group> groups) {
    Worker& worker = tile.worker;
    const bool interpolates = !pipeline.varyings.empty() || pipeline.reads_frag_coord;
    uint64_t live = 0;
    uint32_t first_lane = 0;
    for (const Group& group : groups) {
        live |= uint64_t(lanes_of(group.coverage)) << first_lane;
        for (uint32_t lane = 0; interpolates && lane < group_lanes; lane += lanes) {
            if (group.is_one_triangle())
                interpolate_vector<true>(tile, pipeline, group, lane, first_lane + lane);
            else
                interpolate_vector<false>(tile, pipeline, group, lane, first_lane + lane);
        }
        for (uint32_t lane = 0; pipeline.reads_front_facing && lane < group_lanes; lane += lanes)
            store(as_float(only(mask_of(~back_lanes_of(tile, group) >> lane), splat(-1))), worker.front_facing,
                  first_lane + lane);
        first_lane += group_lanes;
    }
    worker.live = live;
    worker.lane_count = first_lane;
}

VERSO_END_KERNELS
