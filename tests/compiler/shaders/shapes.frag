#version 450
layout(location = 0) in Varyings {
    vec4 color;
    flat uint id;
    vec2 uv[2];
} varyings;
layout(location = 0) out vec4 colors[2];
layout(location = 2) out vec4 unwritten;
layout(constant_id = 3) const float cutoff = 0.5;
layout(set = 0, binding = 0) uniform Frame { mat4 view; vec3 eye; } frame;
layout(set = 1, binding = 2) uniform sampler2D base;
layout(set = 1, binding = 1) uniform texture2DArray shadows;
layout(set = 2, binding = 0) uniform samplerShadow comparison;
layout(set = 2, binding = 1) uniform utexture3D ids;
layout(set = 2, binding = 2) uniform sampler nearest;
layout(set = 2, binding = 31) uniform samplerCube unused;

float lit(texture2DArray map, vec2 uv) {
    if (uv.x < cutoff) discard;
    return texture(sampler2DArrayShadow(map, comparison), vec4(uv, 0, frame.eye.z));
}

void main() {
    colors[0] = texture(base, varyings.uv[0]) * lit(shadows, varyings.uv[1]) * varyings.color;
    colors[1] = vec4(texelFetch(usampler3D(ids, nearest), ivec3(gl_FragCoord.xy, varyings.id), 0));
}
