layout(push_constant) uniform Scene {
    mat4 clip_from_world;
    vec3 eye;
    uint hovered;
} scene;

const int columns = 5;
