// A texel of a mip level, as the mean of what it covers in the level above. The includer defines `fetch`.

// Along an odd side, a texel covers parts of three.
layout(constant_id = 0) const bool odd_width = false;
layout(constant_id = 1) const bool odd_height = false;
layout(constant_id = 2) const bool odd_depth = false;
layout(constant_id = 3) const bool weighs_by_alpha = false;

layout(push_constant) uniform Constants {
    ivec3 size_above;
    int slice;
};

layout(location = 0) out vec4 mean;

// A sliver of weight keeps the color of wholly invisible areas, which filtering still reaches.
const float sliver = 1.0 / 1048576.0;

vec4 weighed(ivec3 at) {
    vec4 texel = fetch(min(at, size_above - 1));
    return weighs_by_alpha ? vec4(texel.rgb, 1.0) * (texel.a + sliver) : texel;
}

vec4 mean_of_three(vec4 first, vec4 second, vec4 third, int at, int side_above) {
    int side = side_above / 2, texel = at / 2;
    return (first * float(side - texel) + second * float(side) + third * float(texel + 1)) / float(side_above);
}

vec4 along_row(ivec3 at) {
    const ivec3 next = ivec3(1, 0, 0);
    vec4 first = weighed(at), second = weighed(at + next);
    if (odd_width) return mean_of_three(first, second, weighed(at + 2 * next), at.x, size_above.x);
    return 0.5 * first + 0.5 * second;
}

vec4 over_slice(ivec3 at) {
    const ivec3 next = ivec3(0, 1, 0);
    vec4 first = along_row(at), second = along_row(at + next);
    if (odd_height) return mean_of_three(first, second, along_row(at + 2 * next), at.y, size_above.y);
    return 0.5 * first + 0.5 * second;
}

vec4 through_slices(ivec3 at) {
    const ivec3 next = ivec3(0, 0, 1);
    vec4 first = over_slice(at), second = over_slice(at + next);
    if (odd_depth) return mean_of_three(first, second, over_slice(at + 2 * next), at.z, size_above.z);
    return 0.5 * first + 0.5 * second;
}

ivec3 first_covered() { return 2 * ivec3(gl_FragCoord.xy, slice); }

void write(vec4 sum) { mean = weighs_by_alpha ? vec4(sum.rgb / sum.a, max(sum.a - sliver, 0.0)) : sum; }
