#version 450
layout(local_size_x = 4) in;
layout(binding = 0, r16f) writeonly uniform image2D first;
layout(binding = 1, rg16f) writeonly uniform image2D second;
layout(binding = 2, rg32f) writeonly uniform image2D third;
layout(push_constant) uniform Constants { vec4 texels[4]; };

void main() {
    ivec2 at = ivec2(gl_LocalInvocationIndex + 1, 0);
    vec4 texel = texels[gl_LocalInvocationIndex];
    imageStore(first, at, texel);
    imageStore(second, at, texel);
    imageStore(third, at, texel);
}
