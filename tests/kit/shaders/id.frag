#version 450

layout(push_constant) uniform Quad {
    vec4 center, right, down;
    uint id;
    float alpha;
    float hole;
} quad;

layout(location = 0) in vec2 place;
layout(location = 0) out uint id;

void main() {
    if ((length(place) < quad.hole ? 0.0 : quad.alpha) == 0.0) discard;
    id = quad.id;
}
