#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };
shared uint sums[128];

void main() {
    uint i = gl_LocalInvocationIndex;
    sums[i] = numbers[gl_GlobalInvocationID.x];
    for (uint reach = 1; reach < 128; reach *= 2) {
        barrier();
        uint earlier = i >= reach ? sums[i - reach] : 0;
        barrier();
        if (i < reach) continue; // Some go on to the next barrier by another way.
        sums[i] += earlier;
    }
    numbers[gl_GlobalInvocationID.x] = sums[i];
}
