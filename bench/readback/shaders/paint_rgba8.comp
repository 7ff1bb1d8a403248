#version 450
#extension GL_GOOGLE_include_directive : require
#define FORMAT rgba8
#include "paint.glsl"
