#include "box.glsl"

layout(location = 0) in vec3 normal;
layout(location = 1) flat in uint id;
layout(location = 0) out vec4 light;
layout(location = 1) out uint picked_id;

void main() {
    vec3 color = id == selected ? vec3(1.0, 0.2, 0.02) : 0.25 + 0.1 * cos(id + vec3(0, 2, 4));
    float lit = 0.3 + max(dot(normal, normalize(vec3(1, 3, 2))), 0.0);
    light = vec4(color * sunlight * (id == hovered ? 2.5 * lit : lit), 1.0);
    picked_id = id;
}
