#version 450

layout(binding = 0) uniform sampler2D frame;
layout(push_constant) uniform Exposure { float stops; };
layout(location = 0) out vec4 color;

void main() {
    vec3 light = texelFetch(frame, ivec2(gl_FragCoord.xy), 0).rgb * exp2(stops);
    color = vec4(pow(1 - exp(-1.3 * light), vec3(1 / 2.2)), 1);
}
