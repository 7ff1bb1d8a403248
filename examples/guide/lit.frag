#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 color;

void main() {
    vec2 across = gl_FragCoord.xy / 32 - 1;
    // The mistake: outside the ball, this is the root of a negative number.
    vec3 normal = vec3(across, sqrt(1 - dot(across, across)));
    color = vec4(normal.zzz, 1);
    if (ivec2(gl_FragCoord.xy) == ivec2(40, 8)) debugPrintfEXT("normal %.2v3f", normal);
}
