#version 450
layout(binding = 0) uniform texture2D depths;
layout(binding = 1) uniform sampler plain;
layout(binding = 2) uniform samplerShadow comparing;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

// As soft shadows do, this both compares with a depth texture and looks at it.
void main() {
    float lit = texture(sampler2DShadow(depths, comparing), value.xyz);
    float near = texture(sampler2D(depths, plain), value.xy).r;
    color = vec4(lit, near, textureLod(sampler2D(depths, plain), value.xy, 0).r, 1);
}
