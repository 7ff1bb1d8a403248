#version 450
layout(binding = 0) uniform texture2D source;
layout(binding = 1) uniform sampler left;
layout(binding = 2) uniform sampler right;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() {
    if (gl_FragCoord.x < 1) color = textureLod(sampler2D(source, left), value.xy, 0);
    else color = textureLod(sampler2D(source, right), value.xy, 0);
}
