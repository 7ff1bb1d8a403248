#include "kit/environment/cube_grid.h"

#include <algorithm>

namespace verso::kit {

CubeGrid::CubeGrid(uint32_t size) : size_(size), texels_(new Float4[cube_face_count * pitch() * pitch()]) {}

Vector3 CubeGrid::direction_of(uint32_t face, int x, int y) const {
    const auto coordinate = [&](int texel) { return float(2 * texel + 1 - int(size_)) / float(size_); };
    return cube_direction(face, coordinate(x), coordinate(y));
}

ptrdiff_t CubeGrid::index_toward(const Vector3& direction) const {
    const CubePoint point = cube_point(direction);
    const auto texel = [&](double coordinate) { return std::min(int((coordinate + 1) / 2 * size_), int(size_) - 1); };
    return index_of(point.face, texel(point.u), texel(point.v));
}

void CubeGrid::fill_borders() {
    const int side = int(size_);
    for (uint32_t face = 0; face < cube_face_count; ++face) {
        for (int outside : {-1, side}) {
            for (int along = 0; along < side; ++along) {
                row(face, along)[outside] = data()[index_toward(direction_of(face, outside, along))];
                row(face, outside)[along] = data()[index_toward(direction_of(face, along, outside))];
            }
            // Only three faces meet at a corner, so each stands in for the missing fourth.
            const int inside = std::clamp(outside, 0, side - 1);
            row(face, outside)[-1] = row(face, inside)[0];
            row(face, outside)[side] = row(face, inside)[side - 1];
        }
    }
}

} // namespace verso::kit
