#version 450
layout(set = 0, binding = 0) uniform First { vec4 first; };
layout(set = 1, binding = 7) uniform Second { vec4 second; };
layout(set = 2, binding = 31) uniform Third { vec4 third; };
layout(location = 0) out vec4 color;

void main() { color = vec4(first.r, second.g, third.b, 1); }
