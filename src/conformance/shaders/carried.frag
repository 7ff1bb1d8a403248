#version 450
layout(location = 0) flat in uvec4 carried;
layout(location = 0) out uvec4 bits;

void main() { bits = carried; }
