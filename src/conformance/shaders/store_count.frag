#version 450
layout(binding = 0, r32ui) uniform writeonly uimage2D counts;
layout(location = 0) out vec4 color;

void main() {
    imageStore(counts, ivec2(gl_FragCoord.xy), uvec4(5));
    color = vec4(1);
}
