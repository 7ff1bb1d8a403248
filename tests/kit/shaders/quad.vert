#version 450

// A parallelogram, as a strip of four vertices, from its center and two half sides in clip space.
layout(push_constant) uniform Quad {
    vec4 center, right, down;
    uint id;
    float alpha;
    float hole;
} quad;

layout(location = 0) out vec2 place;

void main() {
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    gl_Position = quad.center + place.x * quad.right + place.y * quad.down;
}
