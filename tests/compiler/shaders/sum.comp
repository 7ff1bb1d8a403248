#version 450
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0) buffer Values { uint count; vec4 values[]; };
layout(binding = 1) buffer Total { uint total; };
layout(binding = 2, rgba16f) writeonly uniform image2D picture;
shared vec3 partial[16];

void main() {
    partial[gl_LocalInvocationIndex] = values[gl_GlobalInvocationID.x].xyz;
    barrier();
    atomicAdd(total, count);
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(partial[15 - gl_LocalInvocationIndex], 1));
}
