// Lets one source serve OpenGL ES, Vulkan and Verso.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;

#ifdef VULKAN
layout(push_constant) uniform Uniforms { vec4 u[8]; };
#define VARYING(n) layout(location = n)
#define SAMPLER(n) layout(binding = n) uniform
#define DEPTH(p) (p).z
#else
uniform vec4 u[8];
#define VARYING(n)
#define SAMPLER(n) uniform
#define DEPTH(p) (2.0 * (p).z - (p).w)
#endif

// The scenes have +Y down in clip space, and Verso has it up.
#ifdef Y_UP
#define SCREEN(p) vec2((p).x, -(p).y)
#else
#define SCREEN(p) (p).xy
#endif
#define CLIP(p) vec4(SCREEN(p), DEPTH(p), (p).w)

#define u_view_projection mat4(u[0], u[1], u[2], u[3])
#define u_offset_and_scale u[4]
#define u_rotation u[5]
#define u_color u[6]
#define u_extra u[7] // 3D: the eye. Full screen: texel size and aspect ratio.

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
