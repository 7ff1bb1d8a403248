#version 450

const uint run = 128;
layout(local_size_x = run) in;
layout(binding = 0) buffer Fine { uint fine[]; };
layout(binding = 1) readonly buffer Middle { uint middle[]; };
layout(binding = 2) readonly buffer Coarse { uint coarse[]; };

void main() { fine[gl_GlobalInvocationID.x] += middle[gl_WorkGroupID.x] + coarse[gl_WorkGroupID.x / run]; }
