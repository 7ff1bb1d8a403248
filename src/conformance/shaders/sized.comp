#version 450
// Each invocation writes what its mirror image put in shared memory, and how many invocations there are.
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int terms = 3;
layout(binding = 0) buffer Results { uint results[]; };

const uint invocations = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
shared uint grid[gl_WorkGroupSize.y][gl_WorkGroupSize.x];
shared uint tallies[invocations + 1];

void main() {
    uvec2 at = gl_LocalInvocationID.xy;
    uint own[terms], sum = 0;
    for (int i = 0; i < terms; ++i) own[i] = gl_LocalInvocationIndex + i;
    if (terms > 2) own[2] += 100;
    for (int i = 0; i < own.length(); ++i) sum += own[i];
    grid[at.y][at.x] = sum;
    tallies[invocations] = 0;
    barrier();
    atomicAdd(tallies[invocations], 1);
    barrier();
    results[gl_LocalInvocationIndex] = grid[1 - at.y][gl_WorkGroupSize.x - 1 - at.x] + 1000 * tallies[invocations];
}
