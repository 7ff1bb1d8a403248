// A little of everything, for tests that damage its SPIR-V.
layout(local_size_x = 4) in;
layout(constant_id = 0) const int given = 2;
const int derived = given * 3 - 1;
struct Item { mat2x3 m; ivec2 i[2]; };
layout(push_constant) uniform Pushed { layout(row_major) mat3 m; int n; } pushed;
layout(binding = 0) buffer Data { uint total; Item items[]; } data;
layout(binding = 1) uniform sampler2D map;
layout(binding = 2, r32f) uniform image2D picture;
shared float sums[4];
const float weights[3] = float[](1, 2, 4);

void main() {
    int id = int(gl_GlobalInvocationID.x), list[3];
    Item item = data.items[id];
    for (int i = 0; i < pushed.n; ++i) {
        list[i] = item.i[id & 1].x / derived;
        switch (list[id]) {
        case 1: item.m[1] = inverse(pushed.m) * item.m[0].zyx;
        case 2: continue;
        default: atomicAdd(data.total, packHalf2x16(textureLodOffset(map, item.m[0].xy, weights[i], ivec2(1)).xz));
        }
        if (item.m[1].y > sin(sums[i])) break;
    }
    sums[id] = modf(item.m[0].x, item.m[1].z);
    barrier();
    if (id > data.items.length()) return;
    imageStore(picture, imageSize(picture) - id, vec4(sums[3 - id]));
    data.items[id] = item;
}
