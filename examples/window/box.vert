// A five by five field of boxes, made from nothing but the indices.
#include "box.glsl"

layout(location = 0) out vec3 normal;
layout(location = 1) flat out uint id;

void main() {
    int face = gl_VertexIndex / 6, axis = face % 3, corner = gl_VertexIndex % 6 - gl_VertexIndex % 6 / 3 * 2;
    mat3 axes = mat3(1.0);
    normal = axes[axis] * (face < 3 ? 1.0 : -1.0);
    vec3 local = normal + axes[(axis + 1) % 3] * (corner % 2 * 2 - 1) + axes[(axis + 2) % 3] * (corner / 2 * 2 - 1);

    id = gl_InstanceIndex + 1;
    float height = 0.2 + 0.1 * (id * 7 % 5);
    vec3 center = vec3(gl_InstanceIndex % 5 - 2, height, gl_InstanceIndex / 5 - 2);
    gl_Position = clip_from_world * vec4(center + local * vec3(0.38, height, 0.38), 1.0);
}
