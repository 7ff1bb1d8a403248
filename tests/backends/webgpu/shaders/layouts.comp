#version 450
#include "results.glsl"

struct Part { vec3 direction; float weight; mat2 turn; ivec2 steps; };
layout(std140, binding = 1) uniform Padded {
    float spread[3];
    vec2 pair;
    mat2 small;
    layout(row_major) mat3x2 rows;
    layout(row_major) mat2 row_list[2];
    Part parts[2];
    vec4 wide;
    float tail;
} padded;
layout(std430, binding = 2) readonly buffer Tight { float first; Part parts[2]; layout(row_major) mat3 rows; vec3 rest[]; } tight;
layout(push_constant) uniform Constants { float list[5]; vec2 pairs[3]; mat2 turn; } constants;

void put(Part part) { put(part.direction); put(part.weight); put(part.turn[0]); put(part.turn[1]); put(part.steps.y); }

void main() {
    int two = lane % 2, three = lane % 3;
    put(padded.spread[three]); put(padded.pair); put(padded.small * vec2(1, 2)); put(padded.small[two]);
    put(padded.rows[three]); put(padded.rows[three][two]); put(padded.rows * vec3(1, 2, 3));
    put(padded.row_list[two][1]); put(padded.parts[two]); put(padded.wide[lane % 4]); put(padded.tail);
    put(tight.first); put(tight.parts[two]); put(tight.rows[three]); put(tight.rest[lane]); put(tight.rest.length());
    put(constants.list[lane % 5]); put(constants.pairs[three]); put(constants.turn[two]);
    Part copies[2] = padded.parts;
    put(copies[1 - two]);
}
