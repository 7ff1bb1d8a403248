#version 450
#include "results.glsl"

layout(binding = 4) uniform sampler2D colors;
layout(binding = 5) uniform usampler2D numbers;
layout(binding = 6) uniform sampler2D depths;
layout(binding = 7) uniform sampler2DShadow shadows;
layout(binding = 8) uniform texture2D lone_depths;
layout(binding = 9) uniform usamplerCube number_cube;
layout(set = 1, binding = 0) uniform sampler lone_sampler;

void main() {
    vec2 uv = vec2(lane, lane * 3) / 7.0 - 0.47;
    put(textureLod(colors, uv, 0.0)); put(textureLodOffset(colors, uv, 0.0, ivec2(1, -2)));
    put(textureProjLod(colors, vec4(uv * 2.0, 9.0, 2.0), 0.0)); put(textureGrad(colors, uv, vec2(0.01, 0), vec2(0, 0.01)));
    put(textureGather(colors, uv, 2)); put(texelFetchOffset(colors, ivec2(lane % 3), 0, ivec2(1, 0)));
    put(vec2(textureSize(colors, 0))); put(textureQueryLevels(colors));
    put(vec4(texture(numbers, uv))); put(texelFetch(numbers, ivec2(lane % 4, 1), 0).g);
    put(textureLod(depths, uv, 0.0).r); put(textureLod(sampler2D(lone_depths, lone_sampler), uv, 0.0).r);
    put(textureLod(shadows, vec3(uv, lane / 16.0), 0.0)); put(textureGather(shadows, uv, lane / 16.0));
    for (int face = 0; face < 6; ++face) { // Every texel, near one of its corners.
        vec3 way = vec3(face % 2 * 2 - 1, (vec2(lane % 4, lane / 4) + (face % 2 == 0 ? 0.05 : 0.95)) / 2.0 - 1.0);
        put(vec4(texture(number_cube, face < 2 ? way : face < 4 ? way.zxy : way.yzx)));
    }
}
