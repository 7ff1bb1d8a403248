#version 450
layout(local_size_x = 1) in;
layout(binding = 0, rgba8) uniform readonly image2D measured;
layout(binding = 1, rgba8) uniform readonly image2D loaded;
layout(binding = 2) buffer Found { uint last_texel; };

void main() { last_texel = packUnorm4x8(imageLoad(loaded, imageSize(measured) - 1)); }
