#include "conformance/shapes.h"

namespace verso::conformance {

VertexBufferLayout vertex_layout() {
    return {.attributes = {{0, VertexFormat::float32x4, 0}, {1, VertexFormat::float32x4, sizeof(Vec4)}}};
}

Color color_of(Rgba color) { return {color.r / 255.0, color.g / 255.0, color.b / 255.0, color.a / 255.0}; }

Vec4 value_of(Rgba color) {
    Color unit = color_of(color);
    return {float(unit.r), float(unit.g), float(unit.b), float(unit.a)};
}

Vertex at(float x, float y, Rgba color, float depth, Size target) {
    return {{2 * x / float(target.width) - 1, 1 - 2 * y / float(target.height), depth, 1}, value_of(color)};
}

Vertices quad(const Vertex& top_left, const Vertex& top_right, const Vertex& bottom_left, const Vertex& bottom_right) {
    return {top_left, bottom_left, top_right, top_right, bottom_left, bottom_right};
}

Vertices box(float left, float top, float right, float bottom, Rgba color, float depth, Size target) {
    auto corner = [&](float x, float y) { return at(x, y, color, depth, target); };
    return quad(corner(left, top), corner(right, top), corner(left, bottom), corner(right, bottom));
}

Vertices rectangle(Region region, Rgba color, float depth, Size target) {
    return box(float(region.x), float(region.y), float(region.x + region.width), float(region.y + region.height), color,
               depth, target);
}

Vertices cover(Rgba color, float depth) { return rectangle(whole(canvas), color, depth); }

Vertices mapped(float right, float bottom) {
    Vertices vertices = cover(blank);
    for (Vertex& vertex : vertices)
        vertex.value = {vertex.position[0] > 0 ? right : 0, vertex.position[1] < 0 ? bottom : 0, 0, 0};
    return vertices;
}

Vertices ramp(float left_depth, float right_depth) {
    Vertices vertices = cover(red);
    for (Vertex& vertex : vertices) vertex.position[2] = vertex.position[0] < 0 ? left_depth : right_depth;
    return vertices;
}

Vertices operator+(Vertices first, const Vertices& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Vertices reversed(Vertices vertices) { return {vertices.rbegin(), vertices.rend()}; }

} // namespace verso::conformance
