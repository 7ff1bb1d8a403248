layout(push_constant) uniform OverlayConstants {
    vec2 target_size;
    uint texture_holds_light;
};
