#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uint digit; };
layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < numbers.length()) numbers[i] = numbers[i] * 10 + digit;
}
