#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Totals {
    uint sum, least, most, any_bits, all_bits, parity, swapped, swaps, exchanged, exchanges, from_shared;
    int signed_least;
};
shared uint in_group;

void main() {
    uint i = gl_GlobalInvocationID.x + 1;
    atomicAdd(sum, i);
    atomicMin(least, i);
    atomicMax(most, i);
    atomicOr(any_bits, i);
    atomicAnd(all_bits, ~i);
    atomicXor(parity, i);
    atomicMin(signed_least, 100 - int(i));
    if (atomicCompSwap(swapped, 0, 7) == 0) atomicAdd(swaps, 1);
    if (atomicExchange(exchanged, 9) == 0) atomicAdd(exchanges, 1);

    if (gl_LocalInvocationIndex == 0) in_group = 0;
    barrier();
    atomicAdd(in_group, 1);
    barrier();
    if (gl_LocalInvocationIndex == 0) atomicAdd(from_shared, in_group);
}
