// What pbr.vert hands on.
#include "../../shaders/common.glsl"
#include "light.glsl"

layout(location = 0) in vec3 v_world;
layout(location = 1) in vec3 v_normal;
layout(location = 3) in vec2 v_uv;
layout(location = 0) out vec4 color;
