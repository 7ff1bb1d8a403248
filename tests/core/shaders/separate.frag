#version 450
layout(set = 0, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 0) uniform sampler filtering;
layout(set = 1, binding = 1) uniform sampler2D fetched;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() { color = texture(sampler2D(picture, filtering), uv) + texelFetch(fetched, ivec2(0), 0); }
