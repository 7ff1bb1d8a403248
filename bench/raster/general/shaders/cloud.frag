#version 450

layout(binding = 0) uniform sampler3D cloud;
layout(location = 0) in vec2 v_uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 at = vec3(0.2 + 0.6 * v_uv, 0.03), step_along = vec3(0.4 * v_uv - 0.2, 1.0) / 8.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 8; ++i, at += step_along) {
        vec4 texel = texture(cloud, at);
        sum += (1.0 - sum.a) * texel.a * vec4(texel.rgb, 1.0);
    }
    color = vec4(sum.rgb, 1.0);
}
