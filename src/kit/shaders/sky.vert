#version 450

layout(push_constant) uniform Constants {
    vec3 forward;
    float intensity;
    vec3 right;
    float depth;
    vec3 up;
    float padding;
} sky;

layout(location = 0) out vec4 direction_and_intensity;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    direction_and_intensity = vec4(sky.forward + corner.x * sky.right + corner.y * sky.up, sky.intensity);
    gl_Position = vec4(corner, sky.depth, 1.0);
}
