// From triangles to stamps. Setup runs across triangles, the search for candidates across strips, and the test of each
// candidate across pixels. So no loop's length depends on one small triangle, and few branches are mispredicted.
#include "raster/rules/setup.h"
#include "raster/tiles/depth_stencil.h"

VERSO_BEGIN_KERNELS
namespace {

using PerTriangle = std::array<int32_t, lanes>;

/// An edge function is `value + dx * x + dy * y` at pixel (x, y) of the tile, and not negative inside.
struct alignas(64) Edge {
    PerTriangle dx, dy;
    PerTriangle both_slopes;                ///< In 16 bits each, which is enough for an edge of under 128 pixels.
    PerTriangle value;                      ///< At sample 0.
    std::array<PerTriangle, 4> sample_step; ///< From sample 0 to each.
    PerTriangle greatest;                   ///< In the tile's first strip.

    /// How much it gains from the tile's first pixel to these, which have x in their low halves and y in the high ones.
    template <bool IsShort>
    HWY_INLINE Int gain_at(Int pixels, uint32_t triangle) const {
        if constexpr (IsShort) return dot_halves(splat(both_slopes[triangle]), pixels);
        return splat(dx[triangle]) * field<0, 16>(pixels) + splat(dy[triangle]) * field<16, 16>(pixels);
    }
};

struct Setup {
    std::array<Edge, 3> edges;
    PerTriangle first_column, last_column, first_row, last_row; ///< In strips. Rows are reversed if there are none.
    bool has_short_edges;
};

/// The pixels of a tile, in the order of its planes, as `gain_at` takes them.
alignas(64) constexpr auto tile_coordinates = [] {
    std::array<int32_t, tile_pixels> pixels{};
    for (int32_t at = 0; at < tile_pixels; ++at) {
        const int32_t quad = at / 4;
        pixels[at] = (quad % quads_across * 2 + at % 2) | (quad / quads_across * 2 + at / 2 % 2) << 16;
    }
    return pixels;
}();

constexpr int32_t strip_width = 8, strip_height = 2;

/// The ends are in subpixels from the center of the tile's first pixel. Returns the lanes where it is short.
HWY_INLINE Mask set_up_edge(Edge& edge, Int from_x, Int from_y, Int to_x, Int to_y, uint32_t samples) {
    const EdgeFunction function(from_x, from_y, to_x, to_y);
    const Int zero = splat(0), dx = function.dx(), dy = function.dy(), value = function.at_first_pixel(0, samples);
    Int greatest_step = zero;
    for (uint32_t sample = 1; sample < samples; ++sample) {
        const Int step = function.at_first_pixel(sample, samples) - value;
        store(step, edge.sample_step[sample].data());
        greatest_step = max(greatest_step, step);
    }
    store(dx, edge.dx.data());
    store(dy, edge.dy.data());
    store(value, edge.value.data());
    store(join_halves(dx, shift_up<16>(dy)), edge.both_slopes.data());
    const Int rightward = max(dx, zero);
    store(value + shift_up<3>(rightward) - rightward + max(dy, zero) + greatest_step, edge.greatest.data());
    return (hn::Abs(dx) | hn::Abs(dy)) < splat(1 << 15);
}

HWY_INLINE void store_planes(const TrianglePlanes& from, Planes* planes) {
    const auto store_row = [&](uint32_t row, Float p, Float q, Float r, Float s) {
        store_rows({as_int(p), as_int(q), as_int(r), as_int(s)},
                   [&](uint32_t lane) { return reinterpret_cast<Row*>(planes + lane) + row; });
    };
    store_row(0, from.origin.x, from.origin.y, from.second.x, from.second.y);
    store_row(1, from.third.x, from.third.y, from.inverse_w_slope.x, from.inverse_w_slope.y);
    store_row(2, from.inverse_w, from.depth, from.depth_slope.x, from.depth_slope.y);
}

/// `bounds` is in the tile's own pixels.
void set_up(Tile& tile, const DrawState& state, Region bounds, uint32_t first, uint32_t count, Setup& setup) {
    Triangle* triangles = &tile.scratch.triangles[first];
    std::fill(triangles + count, triangles + lanes, triangles[0]);
    const uint32_t samples = tile.pass.samples;
    const auto center_of = [](uint32_t pixel) { return splat(float(pixel * subpixels + (subpixels >> 1))); };

    std::array<Corner, 3> corners;
    std::array<Int, 3> x, y;
    VERSO_UNROLL
    for (uint32_t k = 0; k < 3; ++k) {
        const Int4 row = load_rows([&](uint32_t lane) { return tile.rows + triangles[lane].corners[k]; });
        corners[k] = {as_float(row[0]) - center_of(tile.region.x), as_float(row[1]) - center_of(tile.region.y),
                      as_float(row[2]), as_float(row[3])};
        x[k] = to_int(corners[k].x), y[k] = to_int(corners[k].y);
    }
    const FixedState& fixed = state.pipeline->fixed;
    store_planes(planes_through(corners, fixed.depth, fixed.topology), &tile.scratch.triangle_planes[first]);
    Mask are_short = everywhere(true);
    for (uint32_t k = 0; k < 3; ++k)
        are_short = are_short & set_up_edge(setup.edges[k], x[k], y[k], x[(k + 1) % 3], y[(k + 1) % 3], samples);
    setup.has_short_edges = all(are_short);

    const Int half = splat(subpixels / 2);
    const PixelSpan across = pixel_span(x[0] + half, x[1] + half, x[2] + half, samples, bounds.x, bounds.width);
    const PixelSpan down = pixel_span(y[0] + half, y[1] + half, y[2] + half, samples, bounds.y, bounds.height);
    const Mask misses = (across.first > across.last) | (down.first > down.last);
    store(shift_down<3>(across.first), setup.first_column.data());
    store(shift_down<3>(across.last), setup.last_column.data());
    store(shift_down<1>(down.first), setup.first_row.data());
    store(pick(misses, splat(-1), shift_down<1>(down.last)), setup.last_row.data());
}

/// Lists the strips that no edge rules out, as (triangle << 8 | strip). A vector tries two columns of them, and lists
/// one after the other: a batch that is square has more in common than one that is long.
template <bool IsShort>
uint32_t find_candidates(TileScratch& scratch, const Setup& setup, uint32_t triangle_count) {
    const Int lane_column = shift_down<std::countr_zero(lanes / 2)>(lane_numbers()),
              lane_row = lane_numbers() & splat(lanes / 2 - 1);
    uint32_t count = 0;
    for (uint32_t triangle = 0; triangle < triangle_count; ++triangle) {
        const int32_t last_row = setup.last_row[triangle], last_column = setup.last_column[triangle];
        for (int32_t top = setup.first_row[triangle]; top <= last_row; top += lanes / 2)
            for (int32_t left = setup.first_column[triangle]; left <= last_column; left += 2) {
                const Int column = lane_column + splat(left), row = lane_row + splat(top);
                const Int first_pixels = shift_up<3>(column) | shift_up<17>(row);
                Int outside = (splat(last_column) - column) | (splat(last_row) - row);
                VERSO_UNROLL
                for (const Edge& edge : setup.edges)
                    outside |= splat(edge.greatest[triangle]) + edge.gain_at<IsShort>(first_pixels, triangle);
                const Mask touched = outside > splat(-1);
                store_chosen(splat(triangle << 8) + shift_up<3>(row) + column, touched, &scratch.candidates[count]);
                count += uint32_t(hn::CountTrue(ints, touched));
            }
    }
    return count;
}

/// A vector of one sample of a strip. Each of the early tests below takes one, and returns the lanes that pass.
struct Fragments {
    uint32_t triangle, quad, sample;
    Point pixel; ///< At the sample.
    Mask covered;
};

struct NoTest {
    HWY_INLINE uint32_t operator()(const Fragments& fragments) const { return bits_of(fragments.covered); }
};

/// The usual case, with nothing but depth. Reversed depth swaps the operands.
template <bool Reversed, bool OrEqual>
struct DepthTest {
    const Planes* planes;
    Padded<int32_t, tile_pixels>* depth_planes;
    bool writes, sixteen_bits;

    HWY_INLINE uint32_t operator()(const Fragments& fragments) const {
        auto* depths = reinterpret_cast<float*>(&depth_planes[fragments.sample][4 * fragments.quad]);
        const Float depth = stored_depth(depth_at(planes[fragments.triangle], fragments.pixel), sixteen_bits),
                    stored = load(depths);
        const Float nearer = Reversed ? stored : depth, farther = Reversed ? depth : stored;
        const Mask passed = fragments.covered & where(OrEqual ? nearer <= farther : nearer < farther);
        if (writes) store(pick(passed, depth, stored), depths);
        return bits_of(passed);
    }
};

/// Every other case, and bounds that cut through strips.
struct FullTest {
    const Tile& tile;
    const DrawState& state;
    Region bounds;

    HWY_INLINE uint32_t operator()(const Fragments& fragments) const {
        const Point pixel = pixels_from(fragments.quad);
        const uint32_t covered =
            bits_of(fragments.covered & is_within(to_int(pixel.x) - splat(bounds.x), splat(bounds.width)) &
                    is_within(to_int(pixel.y) - splat(bounds.y), splat(bounds.height)));
        if (covered == 0 || state.test_time != TestTime::early) return covered;
        const Packet packet{.quads = {uint16_t(fragments.quad)}, .is_strip = true};
        return test_sample(tile, state, QuadLocations(packet, 0), fragments.sample,
                           depth_at(tile.scratch.triangle_planes[fragments.triangle], fragments.pixel), covered,
                           tile.scratch.triangles[fragments.triangle].faces_back ? all_lanes : 0);
    }
};

Stamp::Role role_of(const DrawState& state) {
    const PipelineState& pipeline = *state.pipeline;
    // A centroid follows its coverage, which must not depend on how many later triangles are shaded along with it.
    if (state.test_time != TestTime::early || pipeline.shader_writes_storage || pipeline.has_centroid)
        return Stamp::indispensable;
    return pipeline.hides ? Stamp::hiding : Stamp::plain;
}

/// The strips that `find_candidates` has listed.
struct Candidates {
    const Setup& setup;
    uint32_t first_triangle, count;
};

/// Finds the samples of each candidate that are covered and pass `test`, and leaves a stamp where there are any.
template <uint32_t Samples, bool IsShort, class Test>
void stamp(Tile& tile, const DrawState& state, Candidates candidates, Test test) {
    TileScratch& scratch = tile.scratch;
    const Stamp::Role role = role_of(state);
    Stamp *const first = &scratch.stamps[tile.stamp_count], *next = first;
    for (uint32_t index = 0; index < candidates.count; ++index) {
        const uint32_t local = uint32_t(scratch.candidates[index]) >> 8, strip = scratch.candidates[index] & 0xff;
        const uint32_t triangle = candidates.first_triangle + local;
        Coverage coverage = 0;
        VERSO_UNROLL
        for (uint32_t lane = 0; lane < packet_lanes; lane += lanes) {
            const uint32_t quad = 4 * strip + lane / 4;
            const Point pixel = pixels_from(quad);
            const Int whole_pixels = load(&tile_coordinates[4 * quad]);
            const auto edges = each<3>([&](uint32_t k) {
                const Edge& edge = candidates.setup.edges[k];
                return splat(edge.value[local]) + edge.gain_at<IsShort>(whole_pixels, local);
            });
            VERSO_UNROLL
            for (uint32_t sample = 0; sample < Samples; ++sample) {
                const auto edge = [&](uint32_t k) {
                    return sample == 0 ? edges[k]
                                       : edges[k] + splat(candidates.setup.edges[k].sample_step[sample][local]);
                };
                const Mask covered = hn::Or3(edge(0), edge(1), edge(2)) > splat(-1);
                coverage |= Coverage(test({triangle, quad, sample, at_sample(pixel, sample, Samples), covered}))
                            << (packet_lanes * sample + lane);
            }
        }
        *next = {coverage, uint16_t(triangle), uint8_t(strip), role};
        next += coverage != 0;
    }
    tile.has_hiding_stamps |= role == Stamp::hiding;
    if (next != first && state.test_time == TestTime::early) mark_query_visible(state);
    if (state.fragment_shader != nullptr) tile.stamp_count += uint32_t(next - first);
}

/// Whether a triangle covers every sample of the tile.
bool fills_tile(const Setup& setup, uint32_t triangle, uint32_t samples) {
    return std::ranges::all_of(setup.edges, [&](const Edge& edge) {
        int32_t least = edge.value[triangle];
        for (uint32_t sample = 1; sample < samples; ++sample)
            least = std::min(least, edge.value[triangle] + edge.sample_step[sample][triangle]);
        return least + (std::min(edge.dx[triangle], 0) + std::min(edge.dy[triangle], 0)) * (tile_side - 1) >= 0;
    });
}

/// Whether an edge leaves out the whole tile, as the diagonal of a full-screen quad does for one of its triangles.
bool misses_tile(const Setup& setup, uint32_t triangle) {
    return std::ranges::any_of(setup.edges, [&](const Edge& edge) {
        return int64_t(edge.greatest[triangle]) + std::max(edge.dx[triangle], 0) * (tile_side - strip_width) +
                   std::max(edge.dy[triangle], 0) * (tile_side - strip_height) <
               0;
    });
}

/// A tile's strips, in an order that makes each batch a square.
constexpr auto strips_in_squares = [] {
    std::array<uint8_t, tile_strips> strips{};
    for (uint32_t at = 0; at < tile_strips; ++at) {
        const uint32_t square = at / 4, row = square / strips_across * 4 + at % 4;
        strips[at] = uint8_t(row * strips_across + square % strips_across);
    }
    return strips;
}();

/// The stamps of a full-screen pass need no search. False if any triangle has an edge in the tile.
bool stamp_whole_tile(Tile& tile, const DrawState& state, const Setup& setup, uint32_t first, uint32_t count) {
    const uint32_t samples = tile.pass.samples;
    for (uint32_t triangle = 0; triangle < count; ++triangle)
        if (!fills_tile(setup, triangle, samples) && !misses_tile(setup, triangle)) return false;
    const Stamp::Role role = role_of(state);
    const Coverage coverage = samples == 1 ? 0xffff : ~Coverage(0);
    for (uint32_t triangle = 0; triangle < count; ++triangle) {
        if (misses_tile(setup, triangle)) continue;
        if (role == Stamp::hiding && tile.stamp_count != 0) tile.has_hiding_stamps = true;
        Stamp* stamps = &tile.scratch.stamps[std::exchange(tile.stamp_count, tile.stamp_count + tile_strips)];
        for (const uint8_t strip : strips_in_squares) *stamps++ = {coverage, uint16_t(first + triangle), strip, role};
    }
    return true;
}

template <uint32_t Samples, bool IsShort>
void choose_test(Tile& tile, const DrawState& state, Region bounds, Candidates candidates) {
    const PipelineState& pipeline = *state.pipeline;
    const bool whole_strips =
        (bounds.x | bounds.width) % strip_width == 0 && (bounds.y | bounds.height) % strip_height == 0;
    const bool tests = state.test_time != TestTime::late && (pipeline.tests_depth || pipeline.tests_stencil);
    if (whole_strips && !tests) return stamp<Samples, IsShort>(tile, state, candidates, NoTest{});

    const auto depth_only = [&]<bool Reversed, bool OrEqual>() {
        stamp<Samples, IsShort>(tile, state, candidates,
                                DepthTest<Reversed, OrEqual>{
                                    tile.scratch.triangle_planes.data(), &tile.scratch.planes[tile.pass.depth_plane],
                                    pipeline.writes_depth && state.test_time == TestTime::early,
                                    tile.pass.depth_format == Format::depth16});
    };
    switch (whole_strips && !pipeline.tests_stencil && !state.narrows_depth ? pipeline.fixed.depth.compare
                                                                            : Compare::never) {
    case Compare::less: return depth_only.template operator()<false, false>();
    case Compare::less_equal: return depth_only.template operator()<false, true>();
    case Compare::greater: return depth_only.template operator()<true, false>();
    case Compare::greater_equal: return depth_only.template operator()<true, true>();
    default: return stamp<Samples, IsShort>(tile, state, candidates, FullTest{tile, state, bounds});
    }
}

} // namespace

void rasterize(Tile& tile, const DrawState& state, uint32_t first, uint32_t count) {
    Region bounds = overlap(state.bounds, tile.region);
    if (bounds.width == 0 || bounds.height == 0) return;
    bounds.x -= tile.region.x, bounds.y -= tile.region.y;

    Setup setup;
    set_up(tile, state, bounds, first, count, setup);
    const PipelineState& pipeline = *state.pipeline;
    const bool only_shades =
        !pipeline.tests_depth && !pipeline.tests_stencil && state.query == nullptr && state.fragment_shader != nullptr;
    if (only_shades && bounds.size() == Size{tile_side, tile_side} &&
        stamp_whole_tile(tile, state, setup, first, count))
        return;

    const auto find_and_stamp = [&]<bool IsShort>() {
        const Candidates candidates{setup, first, find_candidates<IsShort>(tile.scratch, setup, count)};
        (tile.pass.samples == 1 ? choose_test<1, IsShort> : choose_test<4, IsShort>)(tile, state, bounds, candidates);
    };
    setup.has_short_edges ? find_and_stamp.template operator()<true>() : find_and_stamp.template operator()<false>();
}

VERSO_END_KERNELS
