#version 450
// As HLSL's `register(t0)` and `register(s0)` come out. The sampler serves another texture too.
layout(binding = 0) uniform texture2D first;
layout(binding = 0) uniform sampler both;
layout(binding = 1) uniform texture2D second;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texture(sampler2D(first, both), value.xy).rg, texture(sampler2D(second, both), value.xy).b, 1);
}
