#version 450
#include "light.glsl"

layout(binding = 0) uniform sampler2D albedos;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform sampler2D positions;
layout(binding = 3) uniform usampler2D materials;
layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec3 normal = normalize(texelFetch(normals, at, 0).xyz * 2.0 - 1.0);
    vec3 to_eye = normalize(vec3(0.0, 0.0, 20.0) - texelFetch(positions, at, 0).xyz);
    float gloss = float(8u << (texelFetch(materials, at, 0).r & 3u));
    float highlight = pow(max(dot(normal, normalize(to_eye + to_light)), 1e-3), gloss);
    color = vec4(texelFetch(albedos, at, 0).rgb * (0.15 + 0.85 * lambert(normal)) + 0.3 * highlight, 1.0);
}
