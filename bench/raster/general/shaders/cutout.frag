#version 450
#include "surface.glsl"

layout(binding = 0) uniform sampler2D leaf;

void main() {
    vec4 texel = texture(leaf, v_uv);
    if (texel.a < 0.5) discard;
    color = vec4(texel.rgb * (0.3 + 0.7 * lambert(gl_FrontFacing ? v_normal : -v_normal)), 1.0);
}
