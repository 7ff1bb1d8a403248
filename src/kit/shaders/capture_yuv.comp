#version 450

#include "capture_yuv.glsl"
#include "screen_target.glsl"

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(texel, capture.target_size))) imageStore(target, texel, texel_at(texel));
}
