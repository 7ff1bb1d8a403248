// What every random shader starts with: its inputs, the variables that it works on, and the way its results leave.
struct Item { vec4 f; int i[2]; };
struct Record { vec4 f; int i[3]; bool b; };

layout(push_constant) uniform Pushed { vec4 f; ivec4 i; } pushed;
layout(binding = 0, std140) uniform Block {
    ivec4 i;
    vec4 f[4];
    float lone[3];
    mat4 by_column;
    layout(row_major) mat4 by_row;
    mat2 small;
    layout(row_major) mat3x2 wide;
    Item items[2];
} block;
layout(binding = 1) uniform sampler2D flat_map;
layout(binding = 2) uniform sampler2DArray array_map;
layout(binding = 3) uniform sampler3D volume_map;
layout(binding = 4) uniform samplerCube cube_map;
layout(binding = 5) uniform usampler2D integer_map;
layout(binding = 6) uniform sampler2DShadow shadow_map;

layout(constant_id = 0) const bool special_b = false;
layout(constant_id = 1) const int special_i = 1;
layout(constant_id = 2) const float special_f = 0.5;
const int derived_i = (special_i * 3 ^ 5) - (special_b ? 2 : 9);
const float weights[5] = float[](0.25, -1.5, 3.0, 0.75, -6.0);
const float filtering = 0.012;

#if defined(COMPUTE)
const uint invocations = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
layout(binding = 7) readonly buffer Source { vec4 quads[260]; vec3 triples[256]; uvec2 pairs[256]; uint words[]; } source;
layout(binding = 8) buffer Own { uvec4 results[512]; vec4 quads[256]; uint words[256]; uint totals[4]; } own;
shared uint words[invocations];
shared vec4 quads[invocations];
shared Record records[2][invocations / 2u];
#define local gl_LocalInvocationIndex
#elif defined(VERTEX)
layout(location = 0) flat out uvec4 exact_result;
layout(location = 1) flat out uvec4 rough_result;
#else
layout(location = 0) out uvec4 exact_result;
layout(location = 1) out uvec4 rough_result;
#define pixel gl_FragCoord.xy
#endif

uint id;
vec4 fa, fb, path[3], rough;
ivec4 ia, ib, kept;
uvec4 ua, ub;
bvec4 ba;
mat4 ma;
Record record;
int list[6], n0, n1, k0, k1, k2, k3, k4, k5;

#define TAME(T) T tame(T x) { return clamp(floor(x * 4.0) * 0.25, -8.0, 8.0); }
TAME(float) TAME(vec2) TAME(vec3) TAME(vec4)
mat2 tame(mat2 m) { return mat2(tame(m[0]), tame(m[1])); }
mat3 tame(mat3 m) { return mat3(tame(m[0]), tame(m[1]), tame(m[2])); }
mat4 tame(mat4 m) { return mat4(tame(m[0]), tame(m[1]), tame(m[2]), tame(m[3])); }
ivec4 bytes(vec4 texel) { return ivec4(texel * 255.0 + 0.5); }

void keep(ivec4 value) { kept = kept * 31 + value; }
void note(vec4 value, float error) { rough += vec4(value.xyz + 0.5 * value.w, error * (1.5 + dot(abs(value), vec4(0.25)))); }

void start() {
#if defined(COMPUTE)
    id = gl_WorkGroupID.y * invocations + local;
#elif defined(VERTEX)
    id = uint(gl_VertexIndex);
#else
    id = uint(pixel.y) * 16u + uint(pixel.x);
#endif
    ua = (id + 1u) * uvec4(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu);
    ub = ua >> uvec4(3, 13, 23, 29);
    ia = ivec4(ua.wxyz);
    ib = ia >> 27;
    fa = vec4(ia >> 26) * 0.25;
    fb = vec4(ib.zwxy) * 0.5;
    ba = greaterThan(ib, ivec4(0));
    ma = mat4(fa, pushed.f, fb, fa.wzyx);
    path = vec4[](fb, fa, pushed.f);
    list = int[](1, ib.x, -3, ia.y, 5, 0);
    record = Record(fb, int[](ib.w, 7, 0), ba.y);
    n0 = pushed.i.x & 3;
    n1 = 1;
    k0 = k1 = k2 = k3 = k4 = k5 = 0;
    kept = ivec4(0);
    rough = vec4(0.0);
}

void finish() {
    keep(ia), keep(ib), keep(ivec4(ua)), keep(ivec4(ub)), keep(ivec4(ba)), keep(ivec4(fa * 4.0)), keep(ivec4(fb * 4.0));
    keep(ivec4((ma * vec4(1, 3, 5, 7) + path[0] + path[1] * 3.0 + path[2] * 5.0 + record.f) * 4.0));
    keep(ivec4(list[0], list[1], list[2], list[3])), keep(ivec4(list[4], list[5], n0, n1));
    keep(ivec4(record.i[0], record.i[1], record.i[2], record.b)), keep(ivec4(k0, k1, k2, k3));
#if defined(COMPUTE)
    own.results[id] = uvec4(kept);
    own.results[256u + id] = floatBitsToUint(rough);
#else
    exact_result = uvec4(kept);
    rough_result = floatBitsToUint(rough);
#endif
#if defined(VERTEX)
    gl_Position = vec4((vec2(id % 16u, id / 16u) - 7.5) / 8.0, 0.0, 1.0);
#endif
}
