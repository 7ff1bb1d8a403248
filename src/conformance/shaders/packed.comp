#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 2) in;
struct Item { uvec3 triple; };
layout(binding = 0, scalar) buffer Packed { int least; uint count; Item items[]; };
layout(push_constant, scalar) uniform Constants { uint unused[2]; uvec3 added; };

void main() {
    uint at = gl_LocalInvocationIndex;
    Item item = items[at];
    item.triple = item.triple.zyx + added;
    items[at] = item;
    atomicMin(least, -int(at) - 1);
    atomicAdd(count, uint(items.length()));
}
