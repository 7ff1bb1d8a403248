#version 450

#include "overlay_constants.glsl"
#include "srgb.glsl"

layout(constant_id = 0) const bool target_holds_light = false;

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;

// The curve applies to straight color.
vec3 straight(vec4 premultiplied) { return clamp(premultiplied.rgb / max(premultiplied.a, 1e-6), 0.0, 1.0); }

void main() {
    vec4 texel = texture(picture, uv);
    if (texture_holds_light != 0u) texel = vec4(srgb_from_linear(straight(texel)), 1.0) * clamp(texel.a, 0.0, 1.0);
    color = texel * vec4(tint.rgb, 1.0) * tint.a;
    if (target_holds_light) color.rgb = linear_from_srgb(straight(color)) * color.a;
}
