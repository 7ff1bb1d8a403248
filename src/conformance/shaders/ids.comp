#version 450
layout(local_size_x = 4, local_size_y = 2, local_size_z = 3) in;
layout(binding = 0) buffer Ids { uvec4 ids[]; };

uint digits(uvec3 id) { return id.x + 10 * id.y + 100 * id.z; }

void main() {
    uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
    ids[(at.z * size.y + at.y) * size.x + at.x] =
        uvec4(digits(gl_LocalInvocationID), digits(gl_WorkGroupID), gl_LocalInvocationIndex, digits(gl_NumWorkGroups));
}
