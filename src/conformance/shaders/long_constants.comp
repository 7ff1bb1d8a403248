#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uvec4 words[64]; };
layout(binding = 0) buffer Copy { uvec4 copy[]; };

void main() { copy[gl_LocalInvocationIndex] = words[gl_LocalInvocationIndex]; }
