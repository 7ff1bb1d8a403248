#version 450
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = vec4(dFdx(value.x), dFdy(value.y), dFdy(gl_FragCoord.y) / 5, fwidth(value.x + value.y)); }
