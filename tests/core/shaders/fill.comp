#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) writeonly buffer First { uint first[]; };
layout(set = 0, binding = 1) writeonly buffer Second { uint second[]; };
layout(set = 0, binding = 2) uniform Value { uint value; };

void main() {
    first[gl_GlobalInvocationID.x] = value;
    second[gl_GlobalInvocationID.x] = ~value;
}
