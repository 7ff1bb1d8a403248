#version 450
#extension GL_GOOGLE_include_directive : require
#define FORMAT rgba16f
#include "paint.glsl"
