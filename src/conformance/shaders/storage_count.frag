#version 450
layout(binding = 0) buffer Counter { uint fragments; };
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() {
    atomicAdd(fragments, 1);
    color = value;
}
