#version 450

const int run = 128, radius = 8;
layout(local_size_x = run) in;
layout(constant_id = 0) const bool downward = false;
layout(binding = 0, rgba8) readonly uniform image2D sharp;
layout(binding = 1, rgba8) writeonly uniform image2D blurred;
shared vec4 line[run + 2 * radius];

ivec2 texel_at(int along) { return downward ? ivec2(gl_WorkGroupID.y, along) : ivec2(along, gl_WorkGroupID.y); }

void main() {
    int first = int(gl_WorkGroupID.x) * run, own = int(gl_LocalInvocationID.x);
    ivec2 last = imageSize(sharp) - 1;
    for (int i = own; i < line.length(); i += run)
        line[i] = imageLoad(sharp, clamp(texel_at(first + i - radius), ivec2(0), last));
    barrier();

    vec4 sum = vec4(0.0);
    for (int i = -radius; i <= radius; ++i) sum += line[own + radius + i] * float(radius + 1 - abs(i));
    ivec2 at = texel_at(first + own);
    if (all(lessThanEqual(at, last))) imageStore(blurred, at, sum / float((radius + 1) * (radius + 1)));
}
