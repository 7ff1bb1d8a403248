layout(push_constant) uniform BoxConstants {
    mat4 clip_from_world;
    float sunlight;
    uint hovered, selected;
};
