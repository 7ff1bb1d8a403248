#version 450

const uint run = 128;
layout(local_size_x = run) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; }; // Of the numbers before each, within its run.
layout(binding = 2) writeonly buffer Totals { uint totals[]; };
shared uint partial[run];

void main() {
    uint own = gl_LocalInvocationID.x, number = numbers[gl_GlobalInvocationID.x], sum = number;
    for (uint reach = 1; reach < run; reach *= 2) {
        partial[own] = sum;
        barrier();
        if (own >= reach) sum += partial[own - reach];
        barrier();
    }
    sums[gl_GlobalInvocationID.x] = sum - number;
    if (own == run - 1) totals[gl_WorkGroupID.x] = sum;
}
