#version 450
layout(constant_id = 0) const float red = 0.2;
layout(constant_id = 1) const int green = -10;
layout(constant_id = 7) const uint blue = 30;
layout(constant_id = 9) const bool opaque = false;
const uint twice_blue = 2 * blue;
layout(location = 0) out vec4 color;

void main() { color = vec4(red, -green / 255.0, twice_blue / 255.0, opaque ? 1 : 0); }
