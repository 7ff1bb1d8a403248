#version 450
// The value's last channel is the cube, plus 16 for each level.
layout(binding = 0) uniform samplerCubeArray source;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

void main() {
    float level = floor((value.w + 8) / 16);
    color = textureLod(source, vec4(value.xyz, value.w - 16 * level), level);
    color.a = textureSize(source, 0).z / 255.0;
}
