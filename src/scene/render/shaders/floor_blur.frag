#version 450
#extension GL_GOOGLE_include_directive : require
// A tent that is two boxes of four texels, so that each texel of floor_occlusion.frag's blocks counts alike.
#include "floor.glsl"

layout(set = 0, binding = 0) uniform sampler2D rough;
layout(location = 0) out vec4 color;

void main() {
    float sum = 0.0;
    for (int y = -3; y <= 3; ++y)
        for (int x = -3; x <= 3; ++x)
            sum += float((4 - abs(x)) * (4 - abs(y))) *
                   texelFetch(rough, floor_maps.place.xy + within_map(own_texel() + ivec2(x, y)), 0).r;
    color = vec4(sum / 256.0);
}
