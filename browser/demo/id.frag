#version 450

layout(location = 2) flat in int sphere;
layout(location = 0) out uint id;

void main() { id = sphere + 1; }
