// Morph targets and skins. Their numbers are in textures, since WebGL2 has no storage buffers: see deformation.h.

layout(set = 1, binding = 5) uniform usampler2DArray pose_table;
layout(set = 0, binding = 15) uniform usampler2DArray vertex_table;

struct Vertex {
    vec3 position, normal, tangent;
    vec2 uv0, uv1;
    vec4 color;
};

// As texel_table.cpp lays a list out.
ivec3 place_of(uint index) { return ivec3(index & 2047u, (index >> 11) & 2047u, index >> 22); }
uvec4 pose_words(uint index) { return texelFetch(pose_table, place_of(index), 0); }
uvec4 vertex_words(uint index) { return texelFetch(vertex_table, place_of(index), 0); }

vec4 offset_in(uint run) { return uintBitsToFloat(vertex_words(run + vertex_index())); }

void morph(inout Vertex vertex) {
    for (uint target = 0u; target < object.morph_count; ++target) {
        uvec4 runs = pose_words(draw.morphs + 2u * target);
        float weight = uintBitsToFloat(runs.w);
        if (runs.x != 0u) vertex.position += offset_in(runs.x).xyz * weight;
        if (has_normals && runs.y != 0u) vertex.normal += offset_in(runs.y).xyz * weight;
        if (has_tangents && runs.z != 0u) vertex.tangent += offset_in(runs.z).xyz * weight;
        if (!has_colors && !has_uvs) continue;

        runs = pose_words(draw.morphs + 2u * target + 1u);
        if (has_colors && runs.x != 0u) vertex.color += offset_in(runs.x) * weight;
        if (has_uvs && runs.y != 0u) {
            vec4 both_sets = offset_in(runs.y) * weight;
            vertex.uv0 += (draw.second_uv_sets & 1u) != 0u ? both_sets.zw : both_sets.xy;
            vertex.uv1 += (draw.second_uv_sets & 2u) != 0u ? both_sets.zw : both_sets.xy;
        }
    }
    vertex.color = clamp(vertex.color, 0.0, 1.0);
}

// Its columns are the rows of the joint's matrix, so a vector goes on its left.
mat3x4 joint_rows(uint joint) {
    uint first = draw.joints + 3u * joint;
    return mat3x4(uintBitsToFloat(pose_words(first)), uintBitsToFloat(pose_words(first + 1u)),
                  uintBitsToFloat(pose_words(first + 2u)));
}

// As normal_matrix, in deform.cpp. The rows are first scaled to about 1, so that floats hold their products.
vec3 skinned_normal(mat3 rows, vec3 normal) {
    vec3 sums = abs(rows[0]) + abs(rows[1]) + abs(rows[2]);
    rows *= 1.0 / max(sums.x + sums.y + sums.z, 1e-30);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    return unit(normal * cofactors) * (dot(cofactors[0], rows[0]) < 0.0 ? -1.0 : 1.0);
}

void skin(inout Vertex vertex) {
    mat3x4 rows = mat3x4(0.0);
    for (uint set = 0u; set < object.influence_sets; ++set) {
        uint first = draw.influences + 2u * (vertex_index() * object.influence_sets + set);
        uvec4 joints = vertex_words(first);
        vec4 weights = uintBitsToFloat(vertex_words(first + 1u));
        if (weights.x != 0.0) rows += joint_rows(joints.x) * weights.x;
        if (weights.y != 0.0) rows += joint_rows(joints.y) * weights.y;
        if (weights.z != 0.0) rows += joint_rows(joints.z) * weights.z;
        if (weights.w != 0.0) rows += joint_rows(joints.w) * weights.w;
    }
    vertex.position = vec4(vertex.position, 1) * rows;
    vertex.normal = skinned_normal(mat3(rows), vertex.normal);
    vertex.tangent = unit(vertex.tangent * mat3(rows));
}
