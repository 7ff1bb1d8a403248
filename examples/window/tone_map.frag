layout(push_constant) uniform ToneConstants { float stops; };
layout(binding = 0) uniform sampler2D light;
layout(location = 0) out vec4 color;

void main() {
    vec3 exposed = texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb * exp2(stops);
    color = vec4(pow(exposed / (1.0 + exposed), vec3(1.0 / 2.2)), 1.0);
}
