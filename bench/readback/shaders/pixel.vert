#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) flat out vec4 color;
layout(binding = 0) uniform Material { uint key; };
layout(push_constant) uniform Constants { vec2 at; float side; uint keyed_pixel; };

void main() {
    color = vec4(uvec4(keyed_pixel ^ key) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
    gl_Position = vec4(at + corner * side, 0, 1);
}
