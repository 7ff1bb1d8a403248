#version 450
layout(binding = 0) uniform usampler2DMS source;
layout(location = 0) out uvec4 bits;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    bits = uvec4(texelFetch(source, ivec2(at.x / 4, at.y), at.x % 4).r, textureSize(source), 0);
}
