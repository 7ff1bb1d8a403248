#version 450
layout(constant_id = 0) const int count = 2;
layout(binding = 0) uniform Lights { vec4 ambient; vec4 lights[count]; };
layout(location = 0) out vec4 color;

void main() {
    color = ambient;
    for (int i = 0; i < count; ++i) color += lights[i];
    color /= 255;
}
