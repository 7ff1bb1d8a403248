// What the vertex and fragment stages share. uniforms.h mirrors these blocks.
//
// Positions are in stage space: the world's axes, with the eye at the origin, scaled so that the model is about one
// unit away. Floats then serve a model of any size, however far from the origin.

layout(set = 0, binding = 0, std140) uniform ViewBlock {
    mat4 clip_from_stage;
    mat4 backdrop_from_stage;
    vec3 forward;
    float orthographic;
    float model_units; // In one unit of stage space.
    float radiance_last_level;
    float backdrop_blur_levels;
    float least_sky_roughness;
    float compression; // See compression_of, in passes.cpp.
    int light_count;
} view;

layout(push_constant) uniform ObjectBlock {
    vec4 position_rows[3];
    vec4 normal_rows[3];
    vec3 glow;
    uint id;
    float handedness;
    float scale;
} object;
