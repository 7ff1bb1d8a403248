#version 450
#extension GL_GOOGLE_include_directive : require
#include "view.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv0;
layout(location = 4) in vec2 uv1;
layout(location = 5) in vec4 color;

layout(constant_id = 14) const bool has_normals = false;
layout(constant_id = 15) const bool has_tangents = false;
layout(constant_id = 16) const bool has_colors = false;
layout(constant_id = 17) const bool has_uvs = false;
layout(constant_id = 18) const bool separate_uvs = false;
layout(constant_id = 32) const bool morphed = false;
layout(constant_id = 33) const bool skinned = false;
// A device's points are one pixel wide. For larger ones, each vertex comes four times, as the corners of a square.
layout(constant_id = 34) const bool squares = false;

// The shader is baked a second time with NUMBERED, for draws that have a vertex for each corner: see geometry.h.
#ifdef NUMBERED
layout(location = 6) in uvec2 numbers;
uint drawn_index() { return numbers.x; }
uint shape_id() { return numbers.y; }
#else
uint drawn_index() { return uint(gl_VertexIndex); }
uint shape_id() { return 0u; }
#endif

uint vertex_index() { return squares ? drawn_index() >> 2 : drawn_index(); }

#include "deform.glsl"

layout(location = 0) out vec3 v_position;
layout(location = 1) out vec3 v_normal;
layout(location = 2) out vec4 v_tangent;
layout(location = 3) out vec2 v_uv0;
layout(location = 4) out vec2 v_uv1;
layout(location = 5) out vec4 v_color;
layout(location = 6) flat out uint v_shape_id;
// Layers are found by one pipeline, and shaded by another where the depth is equal.
invariant gl_Position;

vec3 times(vec4 rows[3], vec4 vector) {
    return vec3(dot(rows[0], vector), dot(rows[1], vector), dot(rows[2], vector));
}

void main() {
    Vertex vertex = Vertex(position, normal, tangent.xyz, uv0, uv1, color);
    if (morphed) morph(vertex);
    if (skinned) skin(vertex);

    vec3 anchor = vec3(object.normal_rows[0].w, object.normal_rows[1].w, object.normal_rows[2].w);
    vec3 placed = times(object.position_rows, vec4(vertex.position - anchor, 1));
    vec4 clip = view.clip_from_stage * vec4(placed, 1);
    if (squares)
        clip.xy += (vec2(drawn_index() & 1u, drawn_index() >> 1 & 1u) * 2.0 - 1.0) * draw.point_radius * clip.w;
    clip.xy = clip.xy * draw.crop.xy + draw.crop.zw * clip.w;
    if (repeated) clip.xy += (vec2(gl_InstanceIndex & 1, gl_InstanceIndex >> 1) * 2.0 - 1.0) * draw.half_sample * clip.w;
    gl_Position = clip;
    v_position = placed;
    v_normal = has_normals ? unit(times(object.normal_rows, vec4(vertex.normal, 0))) : vec3(0);
    v_tangent = has_tangents
        ? vec4(unit(times(object.position_rows, vec4(vertex.tangent, 0))), tangent.w * object.handedness) : vec4(0);
    v_uv0 = has_uvs ? vertex.uv0 : vec2(0);
    v_uv1 = separate_uvs ? vertex.uv1 : vec2(0);
    v_color = has_colors ? vertex.color : vec4(0);
    v_shape_id = shape_id();
}
