#version 450
// Blocks whose gaps and names C++ would not have by itself.
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x_id = 1) in;
layout(constant_id = 4) const int terms = 3;

struct Light { vec3 toward; float near; vec2 cone; };
layout(set = 1, binding = 2) uniform Frame {
    float weights[2];
    mat3 turn;
    layout(row_major) mat2x3 skew;
    Light Light[2];
    bool delete;
} frame;
layout(binding = 5, scalar) buffer Points { uint count; vec3 points[]; };
layout(push_constant) uniform Constants { layout(offset = 8) ivec2 shift; };

void main() {
    float scratch[terms];
    scratch[count] = frame.weights[shift.x];
    points[0].x = scratch[0];
}
