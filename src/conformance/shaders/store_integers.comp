#version 450
layout(local_size_x = 4) in;
layout(binding = 0, r8ui) writeonly uniform uimage2D first;
layout(binding = 1, r16ui) writeonly uniform uimage2D second;
layout(binding = 2, rg32ui) writeonly uniform uimage2D third;

void main() {
    ivec2 at = ivec2(gl_LocalInvocationIndex + 1, 0);
    imageStore(first, at, uvec4(200 + at.x));
    imageStore(second, at, uvec4(60000 + at.x));
    imageStore(third, at, uvec4(4000000000u, at.x, 0, 0));
}
