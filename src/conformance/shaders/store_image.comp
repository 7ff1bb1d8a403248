#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) writeonly uniform image2D destination;

void main() {
    vec2 center = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(destination));
    imageStore(destination, ivec2(gl_GlobalInvocationID.xy), textureLod(source, center, 0));
}
