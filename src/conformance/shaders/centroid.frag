#version 450
// Green where the value lies inside the primitive, and red where it was extrapolated.
layout(location = 0) centroid in vec4 value;
layout(location = 0) out vec4 color;

void main() { color = value.r <= 1 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }
