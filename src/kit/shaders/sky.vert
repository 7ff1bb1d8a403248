#version 450

#include "sky_view.glsl"

layout(location = 0) out vec3 direction;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    direction = sky.forward + corner.x * sky.right + corner.y * sky.up;
    gl_Position = vec4(corner, sky.depth, 1.0);
}
