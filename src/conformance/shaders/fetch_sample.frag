#version 450
// Four columns for each pixel of the source: its samples.
layout(binding = 0) uniform sampler2DMS source;
layout(location = 0) out uvec4 bits;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    bits = uvec4(floatBitsToUint(texelFetch(source, ivec2(at.x / 4, at.y), at.x % 4).r), textureSize(source), 0);
}
