#version 450
layout(constant_id = 7) const float gain = 1.0;
layout(push_constant) uniform Constants { vec4 tint; };
layout(location = 0) out vec4 color;

void main() { color = tint * gain; }
