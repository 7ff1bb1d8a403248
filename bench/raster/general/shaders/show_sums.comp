#version 450

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Sums { uint sums[]; };
layout(binding = 1, rgba8) writeonly uniform image2D picture;

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    imageStore(picture, ivec2(at), vec4(unpackUnorm4x8(sums[(at.y * 256 + at.x) * 32 + 31]).rgb, 1.0));
}
