// Geometry for checks to draw, placed in pixels from the top left.
#pragma once

#include "conformance/picture.h"

#include <verso/core/pass.h>

namespace verso::conformance {

using Vec4 = std::array<float, 4>;

/// What plain.vert takes. Its value is a color to most fragment shaders, and a coordinate to those that sample.
struct Vertex {
    Vec4 position, value;
};
using Vertices = std::vector<Vertex>;
VertexBufferLayout vertex_layout();

/// The size of most targets. It is not square, so that swapped axes show.
constexpr Size canvas{8, 4};

Color color_of(Rgba color);
Vec4 value_of(Rgba color);

Vertex at(float x, float y, Rgba color = red, float depth = 0, Size target = canvas);
/// Two counter-clockwise triangles. Corners come in reading order.
Vertices quad(const Vertex& top_left, const Vertex& top_right, const Vertex& bottom_left, const Vertex& bottom_right);
/// A quad whose edges may cut through pixels.
Vertices box(float left, float top, float right, float bottom, Rgba color, float depth = 0, Size target = canvas);
Vertices rectangle(Region region, Rgba color, float depth = 0, Size target = canvas);
/// A quad over all of any target.
Vertices cover(Rgba color, float depth = 0);
/// The same, with a value that runs from zero at the top left to (right, bottom) at the bottom right.
Vertices mapped(float right = 1, float bottom = 1);
/// A red quad over all of any target, whose depth runs from its left edge to its right.
Vertices ramp(float left_depth, float right_depth);

Vertices operator+(Vertices first, const Vertices& second);
/// The same triangles, wound the other way.
Vertices reversed(Vertices vertices);

} // namespace verso::conformance
