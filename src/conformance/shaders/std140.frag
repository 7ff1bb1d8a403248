#version 450
// Each pixel shows members that some shading language lays out differently.
struct Pair { vec2 first; float second; };
layout(binding = 0) uniform Block {
    vec3 triple;
    float packed_after;
    float scalars[3];
    mat2 small;
    mat3 medium;
    layout(row_major) mat4 by_rows;
    Pair pairs[2];
};
layout(location = 0) out vec4 color;

void main() {
    int x = int(gl_FragCoord.x);
    if (x == 0) color = vec4(triple, packed_after);
    else if (x == 1) color = vec4(scalars[0], scalars[x], scalars[2], 0);
    else if (x == 2) color = vec4(small[0], small[1]);
    else if (x == 3) color = vec4(medium[1], medium[2].z);
    else if (x == 4) color = by_rows[1];
    else color = vec4(pairs[1].first, pairs[1].second, pairs[0].second);
    color /= 255;
}
