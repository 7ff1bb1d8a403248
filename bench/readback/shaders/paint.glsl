// Draws the frame of job.h without the rasterizer.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, FORMAT) writeonly uniform image2D image;
layout(push_constant) uniform Constants { uint pixel; };

void main() {
    const uvec2 at = gl_GlobalInvocationID.xy, size = uvec2(imageSize(image));
    const bool bar = at.x - 3 < 8 && at.y < size.y / 2;
    if (all(lessThan(at, size))) imageStore(image, ivec2(at), bar ? vec4(1, 0, 1, 1) : unpackUnorm4x8(pixel));
}
