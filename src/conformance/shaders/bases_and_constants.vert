#version 460
// A point whose column and row count from the draw's own start, as HLSL's vertex and instance ids do.
layout(push_constant) uniform Constants { vec4 color; vec2 corner; };
layout(location = 0) out vec4 value;

void main() {
    vec2 pixel = corner + vec2(gl_VertexIndex - gl_BaseVertex, gl_InstanceIndex - gl_BaseInstance) + 0.5;
    gl_Position = vec4(pixel.x / 4 - 1, 1 - pixel.y / 2, 0, 1);
    value = color;
}
