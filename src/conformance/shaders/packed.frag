#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
struct Pair { float x; vec2 rest; };
layout(binding = 0, scalar) uniform Packed {
    float one;
    vec3 three;
    float singles[3];
    mat3 columns;
    layout(row_major) mat2x3 rows;
    Pair pairs[2];
};
layout(location = 0) out vec4 color;

void main() {
    int at = int(gl_FragCoord.x);
    vec4 picked = vec4(one, three);
    [[branch]] if (at == 1) {
        [[unroll]] for (int i = 0; i < 3; ++i) picked[i] = singles[i];
    }
    if (at == 2) picked = vec4(columns[at], columns[1][at]);
    if (at == 3) picked = vec4(rows[at - 2], rows[0].z);
    if (at == 4) {
        Pair pair = pairs[at - 3];
        picked = vec4(pair.x, pair.rest, pairs[0].rest.y);
    }
    color = picked / 255;
}
