#version 450
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 third;
layout(location = 3) out uvec4 fourth;

void main() {
    first = value;
    second = value.brga;
    third = value.gbra;
    fourth = uvec4(0xdeadbeefu);
}
