#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer From { uint source[]; };
layout(binding = 1) buffer To { uint destination[]; };

void main() { destination[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x]; }
