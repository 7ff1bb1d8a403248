#include "kit/environment/convolve.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace verso::kit {
namespace {

/// Each band's radius, in texels of its grid. It trades speed for the accuracy of a lobe's tail.
constexpr float band_radius = 4.5f;

/// GGX times the cosine, as a function of `spread`: the squared sine of half the angle from its axis.
class Lobe {
public:
    /// Inside `flat_spread` it follows its tangent instead, which a coarser grid can carry.
    Lobe(float alpha, float flat_spread) : widening_(1 / (alpha * alpha) - 1), flat_spread_(flat_spread) {
        const float falloff = 1 + widening_ * flat_spread;
        slope_ = 2 * (falloff + widening_ * (1 - 2 * flat_spread)) / (falloff * falloff * falloff);
    }

    float operator()(float spread) const {
        const float outer = std::max(spread, flat_spread_), falloff = 1 + widening_ * outer;
        return std::max(1 - 2 * outer, 0.0f) / (falloff * falloff) + slope_ * (outer - spread);
    }

private:
    float widening_, flat_spread_, slope_;
};

/// What one grid carries of a lobe: the part that the next coarser leaves out, which is 0 beyond `radius`.
struct Band {
    Lobe lobe;
    std::optional<Lobe> coarser;
    float radius;
};

/// Where one of the cube's 48 symmetries takes the texels of one face.
struct FaceMapping {
    ptrdiff_t origin, x_step, y_step;
    ptrdiff_t operator()(int x, int y) const { return origin + x * x_step + y * y_step; }
};
constexpr size_t symmetry_count = 48;
using FaceMappings = std::array<FaceMapping, symmetry_count>;

FaceMappings mappings_of(const CubeGrid& grid, uint32_t face) {
    FaceMappings mappings;
    std::array<size_t, 3> axes{0, 1, 2};
    for (size_t symmetry = 0; symmetry < symmetry_count; ++symmetry) {
        if (symmetry % 8 == 0) std::ranges::next_permutation(axes);
        const auto image_of = [&](int x, int y) {
            const Vector3 from = grid.direction_of(face, x, y);
            Vector3 to;
            for (size_t i = 0; i < 3; ++i) to[i] = (symmetry >> i & 1) != 0 ? -from[axes[i]] : from[axes[i]];
            return grid.index_toward(to);
        };
        const ptrdiff_t origin = image_of(0, 0);
        mappings[symmetry] = {origin, image_of(1, 0) - origin, image_of(0, 1) - origin};
    }
    return mappings;
}

float dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// A unit direction in a face's own terms: right, down and forward.
Vector3 seen_from(uint32_t face, const Vector3& direction) {
    const float forward = dot(direction, cube_direction(face, 0, 0));
    return {dot(direction, cube_direction(face, 1, 0)) - forward, dot(direction, cube_direction(face, 0, 1)) - forward,
            forward};
}

struct Span {
    int first, count;
};

/// The columns, or the rows, of a face that a band around a direction touches.
Span span_of(const Band& band, float across, float forward, uint32_t size) {
    if (!band.coarser) return {0, int(size)};
    const float squared = band.radius * band.radius;
    if (forward <= band.radius) return {0, 0}; // No band is wide enough to reach the face from there.
    const float reach = band.radius * std::sqrt(across * across + forward * forward - squared);
    const auto first_texel_past = [&](float scaled) {
        const float coordinate = std::clamp(scaled / (forward * forward - squared), -1.0f, 1.0f);
        return int(std::ceil((coordinate + 1) / 2 * float(size) - 0.5f));
    };
    const int first = first_texel_past(across * forward - reach);
    return {first, first_texel_past(across * forward + reach) - first};
}

void weigh(const Band& band, const Vector3& axis, Span columns, Span rows, uint32_t size, std::vector<float>& weights) {
    weights.resize(size_t(columns.count) * rows.count);
    const Lobe lobe = band.lobe, coarser = band.coarser.value_or(lobe);
    const float coarser_share = band.coarser ? 1 : 0, step = 2 / float(size);
    const float left = cube_coordinate(columns.first, size);
    for (int y = 0; y < rows.count; ++y) {
        const float v = cube_coordinate(rows.first + y, size);
        float* __restrict row = &weights[size_t(y) * columns.count];
        for (int x = 0; x < columns.count; ++x) {
            const float u = left + float(x) * step, scale = 1 / std::sqrt(u * u + v * v + 1);
            // The chord keeps its precision at small angles, where a cosine would not.
            const Vector3 chord{u * scale - axis[0], v * scale - axis[1], scale - axis[2]};
            const float spread = dot(chord, chord) / 4;
            row[x] = std::max(lobe(spread) - coarser_share * coarser(spread), 0.0f);
        }
    }
}

/// Applies one rectangle of weights under every symmetry, four at a time to keep the adders busy.
void gather(const Float4* source, const FaceMappings& mappings, Span columns, Span rows, const float* weights,
            std::array<Float4, symmetry_count>& sums) {
    constexpr size_t together = 4;
    for (size_t first = 0; first < symmetry_count; first += together) {
        std::array<Float4, together> partial{};
        const float* weight = weights;
        for (int y = rows.first; y < rows.first + rows.count; ++y)
            for (int x = columns.first; x < columns.first + columns.count; ++x, ++weight)
                for (size_t i = 0; i < together; ++i) partial[i] += source[mappings[first + i](x, y)] * *weight;
        for (size_t i = 0; i < together; ++i) sums[first + i] += partial[i];
    }
}

/// Weights are worked out for an eighth of one face. The cube's symmetries give the rest.
CubeGrid sum_band(const CubeGrid& source, const Band& band, uint32_t size, ThreadPool& pool) {
    CubeGrid out(size);
    const FaceMappings out_mappings = mappings_of(out, 0);
    std::array<FaceMappings, cube_face_count> source_mappings;
    for (uint32_t face = 0; face < cube_face_count; ++face) source_mappings[face] = mappings_of(source, face);

    pool.for_each(size / 2, [&](size_t index, uint32_t) {
        const int y = int(index);
        std::vector<float> weights;
        for (int x = y; x < int(size / 2); ++x) {
            Vector3 direction = out.direction_of(0, x, y);
            const float length = std::sqrt(dot(direction, direction));
            for (float& part : direction) part /= length;

            std::array<Float4, symmetry_count> sums{};
            for (uint32_t face = 0; face < cube_face_count; ++face) {
                const Vector3 axis = seen_from(face, direction);
                const Span columns = span_of(band, axis[0], axis[2], source.size());
                const Span rows = span_of(band, axis[1], axis[2], source.size());
                if (columns.count == 0 || rows.count == 0) continue;
                weigh(band, axis, columns, rows, source.size(), weights);
                gather(source.data(), source_mappings[face], columns, rows, weights.data(), sums);
            }
            for (size_t i = 0; i < symmetry_count; ++i) out.data()[out_mappings[i](x, y)] = sums[i];
        }
    });
    return out;
}

void add_enlarged(CubeGrid coarse, CubeGrid& fine, ThreadPool& pool) {
    coarse.fill_borders();
    pool.for_each(cube_face_count, [&](size_t face, uint32_t) {
        for (int y = 0; y < int(fine.size()); ++y) {
            const Float4 *near = coarse.row(face, y / 2), *far = coarse.row(face, y / 2 + (y % 2 == 0 ? -1 : 1));
            const auto column = [&](int x) { return near[x] * 0.75f + far[x] * 0.25f; };
            Float4* out = fine.row(face, y);
            for (int x = 0; x < int(coarse.size()); ++x) {
                out[2 * x] += column(x) * 0.75f + column(x - 1) * 0.25f;
                out[2 * x + 1] += column(x) * 0.75f + column(x + 1) * 0.25f;
            }
        }
    });
}

/// A tent keeps both the sum of the light and its center, where a box would move a sun by up to half a texel.
CubeGrid shrink(CubeGrid& fine, ThreadPool& pool) {
    fine.fill_borders();
    CubeGrid coarse(fine.size() / 2);
    const auto tent = [](Float4 a, Float4 b, Float4 c, Float4 d) { return (a + d) * 0.25f + (b + c) * 0.75f; };
    pool.for_each(cube_face_count, [&](size_t face, uint32_t) {
        for (int y = 0; y < int(coarse.size()); ++y) {
            const std::array rows{fine.row(face, 2 * y - 1), fine.row(face, 2 * y), fine.row(face, 2 * y + 1),
                                  fine.row(face, 2 * y + 2)};
            const auto column = [&](int x) { return tent(rows[0][x], rows[1][x], rows[2][x], rows[3][x]); };
            Float4* out = coarse.row(face, y);
            for (int x = 0; x < int(coarse.size()); ++x)
                out[x] = tent(column(2 * x - 1), column(2 * x), column(2 * x + 1), column(2 * x + 2));
        }
    });
    return coarse;
}

CubeGrid sum_bands(const FluxPyramid& source, float alpha, float flat_spread, uint32_t size, ThreadPool& pool) {
    const Lobe lobe(alpha, flat_spread);
    if (size <= FluxPyramid::coarsest_size) return sum_band(source.at_size(size), {lobe}, size, pool);
    const float radius = band_radius * 2 / float(size), spread = radius * radius / 4;
    CubeGrid sums = sum_band(source.at_size(size), {lobe, Lobe(alpha, spread), radius}, size, pool);
    add_enlarged(sum_bands(source, alpha, spread, size / 2, pool), sums, pool);
    return sums;
}

} // namespace

FluxPyramid::FluxPyramid(CubeGrid finest, ThreadPool& pool) {
    grids_.push_back(std::move(finest));
    while (grids_.back().size() > coarsest_size) grids_.push_back(shrink(grids_.back(), pool));
}

const CubeGrid& FluxPyramid::at_size(uint32_t size) const {
    return *std::ranges::find(grids_, std::max(size, coarsest_size), &CubeGrid::size);
}

CubeGrid convolve(const FluxPyramid& source, float alpha, uint32_t size, ThreadPool& pool) {
    return sum_bands(source, alpha, 0, size, pool);
}

} // namespace verso::kit
