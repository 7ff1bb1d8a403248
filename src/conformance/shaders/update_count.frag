#version 450
layout(binding = 0, r32ui) uniform uimage2D counts;
layout(location = 0) out vec4 color;

void main() {
    imageStore(counts, ivec2(gl_FragCoord.xy), imageLoad(counts, ivec2(gl_FragCoord.xy)) + 1);
    color = vec4(1);
}
