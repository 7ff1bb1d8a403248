#version 450

layout(location = 0) out vec3 tint;

void main() {
    tint = vec3(equal(ivec3(gl_VertexIndex), ivec3(0, 1, 2)));
    gl_Position = vec4(mat3x2(-0.8, -0.7, 0.8, -0.7, 0.0, 0.8) * tint, 0.0, 1.0);
}
