#version 450
// Each target gets its own number, from 1.
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 third;
layout(location = 3) out vec4 fourth;
layout(location = 4) out vec4 fifth;
layout(location = 5) out vec4 sixth;
layout(location = 6) out vec4 seventh;
layout(location = 7) out vec4 eighth;

void main() {
    const vec4 one = vec4(1.0 / 255.0);
    first = one, second = 2 * one, third = 3 * one, fourth = 4 * one;
    fifth = 5 * one, sixth = 6 * one, seventh = 7 * one, eighth = 8 * one;
}
