layout(push_constant) uniform Constants {
    vec3 forward;
    float intensity;
    vec3 right;
    float depth;
    vec3 up;
    float compression;
} sky;
