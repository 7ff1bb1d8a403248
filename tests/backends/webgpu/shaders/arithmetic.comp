#version 450
#include "results.glsl"

layout(constant_id = 1) const int divisor = 0;
layout(constant_id = 2) const float scale = 1.5;
layout(constant_id = 1000) const bool flag = false;
layout(constant_id = 4) const uint unused = 3u;
const int doubled = divisor * 2 + 1;
const ivec2 both = ivec2(divisor, doubled);

void main() {
    float x = float(lane) / 16.0 + 0.02;
    vec3 v = vec3(x, 1.0 - x, 0.5), w = vec3(0.3, x * x, -x);
    int n = lane * 40503 - 300000;
    uint u = uint(n) * 2654435761u;

    if (divisor != 0) put(lane / divisor);
    put(both.y); put(scale * x); put(flag ? 1 : doubled);
    put(isnan(uintBitsToFloat(0x7fc00000u - uint(lane & 1) * 0x400000u))); put(isinf(1.0 / float(lane)));
    put(min(x, 1.0 / 0.0)); put(max(x, -3.4028235e38)); put(n == -2147483647 - 1); put(x != 0.52);
    put(n / 7); put(abs(n) % 7); put(u / 7u); put(u % 7u); put(n >> 3); put(u >> lane); put(n << 2u); put(~n & 0xff0 | 1);
    put(sign(n)); put(clamp(n, -5, 100000)); put(clamp(u, 7u, 1u << 31)); put(-u); put(int(x * -9.0)); put(uint(x * 9.0));
    put(findMSB(n)); put(findMSB(u)); put(findLSB(n)); put(bitCount(n)); put(bitfieldReverse(n));
    put(bitfieldExtract(n, lane, 5)); put(bitfieldExtract(u, lane, 5)); put(bitfieldInsert(n, 5, lane, 3));
    uint carry, high, low;
    int signed_high, signed_low;
    put(uaddCarry(u, 0x90000000u, carry)); put(carry); put(usubBorrow(u, 0x90000000u, carry)); put(carry);
    umulExtended(u, u + 77u, high, low); put(high); put(low);
    imulExtended(n, int(u), signed_high, signed_low); put(signed_high); put(signed_low);

    vec3 whole;
    ivec3 exponent;
    put(modf(w * 7.0, whole)); put(whole); put(frexp(w, exponent)); put(ldexp(v, exponent));
    put(frexp(vec3(scale), exponent)); put(modf(vec3(1.5), whole)); put(whole);
    put(mod(w * 5.0, 0.7)); put(roundEven(w * 8.0)); put(smoothstep(0.1, 0.9, v)); put(mix(v, w, lessThan(v, w)));
    put(mix(v, w, x)); put(step(0.5, v)); put(fma(v, w, v)); put(atan(v, w)); put(pow(v, w)); put(inversesqrt(v));
    put(normalize(w)); put(normalize(-x)); put(reflect(x, 1.0)); put(refract(normalize(w), vec3(0, 0, 1), 0.7));
    put(refract(-0.9, 1.0, x)); put(faceforward(x, w.z, 1.0)); put(distance(v, w)); put(cross(v, w).zxy);
    put(any(notEqual(v, w))); put(all(not(greaterThan(v, w)))); put(v[lane % 3]);
    put(unpackUnorm4x8(packUnorm4x8(vec4(v, 1)))); put(unpackSnorm2x16(packSnorm2x16(w.yz)));
    put(unpackHalf2x16(packHalf2x16(w.yz)));

    mat3 m = outerProduct(v, w) + mat3(2.0);
    put(inverse(m) * v); put(v * transpose(m)); put(determinant(m)); put(inverse(mat2(m))[1]);
    put((inverse(mat4(m) + outerProduct(v.xyzx, w.zyxx) * 0.1) * mat4(3.0))[2]); put(matrixCompMult(m, m)[0]);
    put(outerProduct(v, w.xy)[1]);
}
