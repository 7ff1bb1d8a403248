#version 450
layout(local_size_x = 4) in;
layout(binding = 0, r8) writeonly uniform image2D first;
layout(binding = 1, rg8) writeonly uniform image2D second;
layout(binding = 2, rgb10_a2) writeonly uniform image2D third;
layout(binding = 3, r11f_g11f_b10f) writeonly uniform image2D fourth;
layout(push_constant) uniform Constants { vec4 texels[4]; };

void main() {
    ivec2 at = ivec2(gl_LocalInvocationIndex + 1, 0);
    vec4 texel = texels[gl_LocalInvocationIndex];
    imageStore(first, at, texel);
    imageStore(second, at, texel);
    imageStore(third, at, texel);
    imageStore(fourth, at, texel);
}
