// A fragment shader's inputs, from the corners of each quad's triangle.
#include "raster/tiles/interpolation.h"

VERSO_BEGIN_KERNELS
namespace {

HWY_INLINE Point centroid_for(Point pixel, Coverage coverage) {
    return centroid_of(pixel, mask_of(lanes_of(~coverage)),
                       [&](uint32_t sample) { return mask_of(coverage >> packet_lanes * sample); });
}

HWY_INLINE void set_frag_coord(const Tile& tile, uint8_t components, const TrianglePlanes& planes, Point pixel,
                               uint32_t lane) {
    std::array<Lanes, 4>& position = tile.worker.position;
    store(pixel.x + splat(float(tile.region.x) + 0.5f), position[0], lane);
    store(pixel.y + splat(float(tile.region.y) + 0.5f), position[1], lane);
    if (components & 0b0100) store(saturate(planes.depth_at(pixel)), position[2], lane);
    if (components & 0b1000) store(inverse_w_at(planes, pixel), position[3], lane);
}

/// The rows of a triangle's corners. Their varyings start at the second.
HWY_INLINE std::array<const Row*, 3> corners_of(const Tile& tile, uint32_t triangle) {
    const auto& corners = tile.scratch.triangles[triangle].corners;
    return {tile.rows + corners[0], tile.rows + corners[1], tile.rows + corners[2]};
}

/// Packets of one triangle, which have no centroids. `pixels_of(packet, lane)` places a vector of one.
template <class PixelsOf>
HWY_INLINE void interpolate_one_triangle(const Tile& tile, const PipelineState& pipeline,
                                         std::span<const Packet> packets, uint32_t first, const PixelsOf& pixels_of) {
    constexpr uint32_t vectors = packet_lanes / lanes;
    const uint16_t* triangle = packets[0].triangles.data();
    const TrianglePlanes planes = planes_of<true>(tile, triangle);
    const auto for_each_vector = [&](const auto& visit) {
        for (uint32_t lane = 0; const Packet& packet : packets) {
            VERSO_UNROLL
            for (uint32_t k = 0; k < vectors; ++k, lane += lanes) visit(pixels_of(packet, k * lanes), lane);
        }
    };
    if (const uint8_t components = pipeline.frag_coord)
        for_each_vector(
            [&](Point pixel, uint32_t lane) { set_frag_coord(tile, components, planes, pixel, first + lane); });

    // Without perspective, w is 1 at every pixel, and needs no division.
    const Planes& stored = tile.scratch.triangle_planes[*triangle];
    const uint32_t slopes = std::bit_cast<uint32_t>(stored.inverse_w_dx) | std::bit_cast<uint32_t>(stored.inverse_w_dy);
    const bool is_flat = slopes << 1 == 0 && std::bit_cast<uint32_t>(stored.inverse_w) == std::bit_cast<uint32_t>(1.0f);
    std::array<Lanes, 2> weights;
    const auto weigh = [&](const auto& w_at) {
        for_each_vector([&](Point pixel, uint32_t lane) {
            const auto [second, third] = weights_at(planes, pixel, w_at(pixel));
            store(second, weights[0], lane), store(third, weights[1], lane);
        });
    };
    if (pipeline.varyings.empty()) return;
    if (is_flat)
        weigh([](Point) { return splat(1.0f); });
    else
        weigh([&](Point pixel) { return splat(1.0f) / inverse_w_at(planes, pixel); });

    const auto [at_first, at_second, at_third] = corners_of(tile, *triangle);
    const size_t vector_count = packets.size() * vectors;
    size_t row = 0;
    for (const VaryingRow varying : pipeline.varyings) {
        ++row;
        const auto across = [&](const Row* corner) { return spread_row<true>([&](uint32_t) { return corner + row; }); };
        const auto fill = [&]<uint32_t Count>() {
            const Float4 base = across(at_first), second = across(at_second), third = across(at_third);
            const auto inputs =
                each<Count>([&](uint32_t k) { return &tile.worker.inputs[varying.slots[k]].values[first]; });
            const auto to_second = each<Count>([&](uint32_t k) { return second[k] - base[k]; });
            const auto to_third = each<Count>([&](uint32_t k) { return third[k] - base[k]; });
            const bool is_constant = varying.interpolation == Interpolation::flat;
            for (size_t at = 0; is_constant && at < vector_count; ++at) {
                VERSO_UNROLL
                for (uint32_t k = 0; k < Count; ++k) store(base[k], inputs[k] + at * lanes);
            }
            for (size_t at = 0; !is_constant && at < vector_count; ++at) {
                const Weights here{load(weights[0], at * lanes), load(weights[1], at * lanes)};
                VERSO_UNROLL
                for (uint32_t k = 0; k < Count; ++k)
                    store(varying_at(here, base[k], to_second[k], to_third[k]), inputs[k] + at * lanes);
            }
        };
        switch (varying.count) {
        case 1: fill.template operator()<1>(); break;
        case 2: fill.template operator()<2>(); break;
        case 3: fill.template operator()<3>(); break;
        default: fill.template operator()<4>();
        }
    }
}

/// One vector, with a triangle to each quad. The arithmetic is the same, so a pixel's value does not depend on the
/// company that it is shaded in.
HWY_INLINE void interpolate_quads(const Tile& tile, const PipelineState& pipeline, const Packet& packet,
                                  uint32_t lane) {
    const uint16_t* triangles = &packet.triangles[lane % packet_lanes / 4];
    const Point pixel = QuadLocations(packet, lane % packet_lanes).pixels();
    const TrianglePlanes planes = planes_of<false>(tile, triangles);
    Weights weights = weights_at(planes, pixel, splat(1.0f) / inverse_w_at(planes, pixel));
    if (pipeline.frag_coord != 0) set_frag_coord(tile, pipeline.frag_coord, planes, pixel, lane);

    const auto corners = each<lanes / 4>([&](uint32_t quad) { return corners_of(tile, triangles[quad]); });
    Lanes* inputs = tile.worker.inputs.data();
    size_t row = 0;
    for (const VaryingRow& varying : pipeline.varyings) {
        ++row;
        const auto row_of = [&](uint32_t corner) {
            return as_float(load_pieces<16>([&](uint32_t quad) { return corners[quad][corner] + row; }));
        };
        if (pipeline.has_centroid && varying.interpolation == Interpolation::centroid) [[unlikely]] {
            const Point centroid = centroid_for(pixel, packet.coverage >> lane % packet_lanes);
            weights = weights_at(planes, centroid, splat(1.0f) / inverse_w_at(planes, centroid));
        }

        const Float at_first = row_of(0);
        const Float4 base = spread_in_quads(as_int(at_first));
        const Float4 to_second = spread_in_quads(as_int(row_of(1) - at_first)),
                     to_third = spread_in_quads(as_int(row_of(2) - at_first));
        const VaryingRow layout = varying; // The stores below might otherwise be taken to change it.
        VERSO_UNROLL
        for (uint32_t k = 0; k < 4; ++k) {
            if (k == layout.count) break;
            store(layout.interpolation == Interpolation::flat ? base[k]
                                                              : varying_at(weights, base[k], to_second[k], to_third[k]),
                  inputs[layout.slots[k]], lane);
        }
    }
}

[[gnu::noinline, gnu::flatten]] void interpolate_strips(const Tile& tile, const PipelineState& pipeline,
                                                        std::span<const Packet> strips, uint32_t first) {
    interpolate_one_triangle(tile, pipeline, strips, first,
                             [](const Packet& strip, uint32_t lane) { return pixels_from(strip.quads[0], lane); });
}

[[gnu::noinline, gnu::flatten]] void interpolate_packet(const Tile& tile, const PipelineState& pipeline,
                                                        const Packet& packet, uint32_t first) {
    if (packet.is_one_triangle() && !pipeline.has_centroid)
        return interpolate_one_triangle(tile, pipeline, {&packet, 1}, first, [](const Packet& own, uint32_t lane) {
            return QuadLocations(own, lane).pixels();
        });
    for (uint32_t lane = first; lane < first + packet_lanes; lane += lanes)
        interpolate_quads(tile, pipeline, packet, lane);
}

HWY_INLINE void interpolate_varyings(const Tile& tile, const PipelineState& pipeline, std::span<const Packet> packets) {
    for (uint32_t first = 0, past = 1; first < packets.size(); first = past++) {
        const auto goes_on = [&](const Packet& next) {
            return next.is_strip && next.triangles[0] == packets[first].triangles[0];
        };
        if (packets[first].is_strip && !pipeline.has_centroid)
            while (past < packets.size() && goes_on(packets[past])) ++past;
        if (past - first == 1)
            interpolate_packet(tile, pipeline, packets[first], first * packet_lanes);
        else
            interpolate_strips(tile, pipeline, packets.subspan(first, past - first), first * packet_lanes);
    }
}

} // namespace

void interpolate(const Tile& tile, const PipelineState& pipeline, std::span<const Packet> packets) {
    Worker& worker = tile.worker;
    if (!pipeline.varyings.empty() || pipeline.frag_coord != 0) interpolate_varyings(tile, pipeline, packets);
    for (uint32_t lane = 0; pipeline.reads_front_facing && lane < worker.lane_count; lane += lanes) {
        const Mask front = mask_of(~back_lanes_of(tile, packets[lane / packet_lanes]) >> lane % packet_lanes);
        store(as_float(only(front, splat(-1))), worker.front_facing, lane);
    }
}

VERSO_END_KERNELS
