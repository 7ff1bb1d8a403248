#version 450

void main() {
    const vec2 corners[] = {{-1, -1}, {1, -1}, {0, 1}};
    gl_Position = vec4(corners[gl_VertexIndex], 0, 1);
}
