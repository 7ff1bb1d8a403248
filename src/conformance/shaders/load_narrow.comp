#version 450
layout(local_size_x = 1) in;
layout(binding = 0, rg8) readonly uniform image2D first;
layout(binding = 1, r16f) readonly uniform image2D second;
layout(binding = 2, r11f_g11f_b10f) readonly uniform image2D third;
layout(binding = 3, r8ui) readonly uniform uimage2D fourth;
layout(binding = 4) buffer Loaded { vec4 loaded[4]; };

void main() {
    const ivec2 at = ivec2(1, 0);
    loaded = vec4[](imageLoad(first, at), imageLoad(second, at), imageLoad(third, at), vec4(imageLoad(fourth, at)));
}
