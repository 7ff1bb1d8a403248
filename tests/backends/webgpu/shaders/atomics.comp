#version 450
#include "results.glsl"

layout(binding = 3) buffer Counters { uint sum; int least, most; uint bits, winners, claim; float plain; } counters;
struct Bins { bool seen; int counts[4]; };
shared Bins bins;
shared vec3 positions[16];

void main() {
    if (lane < 4) bins.counts[lane] = -2;
    bins.seen = true;
    positions[lane] = vec3(lane, 1, 2);
    counters.plain = 2.5;
    barrier();
    atomicAdd(bins.counts[lane % 3], lane);
    atomicMax(bins.counts[3], 3 - lane);
    atomicAdd(counters.sum, uint(lane));
    atomicMin(counters.least, lane - 9);
    atomicMax(counters.most, 5 - lane);
    atomicOr(counters.bits, 1u << lane);
    if (atomicCompSwap(counters.claim, 0u, uint(lane) + 1u) == 0u) atomicAdd(counters.winners, 1u);
    memoryBarrierBuffer();
    barrier();
    put(bins.counts[lane % 4]); put(bins.seen); put(positions[15 - lane]);
    put(counters.sum); put(counters.least); put(counters.most); put(counters.bits); put(counters.winners);
    put(counters.plain);
}
