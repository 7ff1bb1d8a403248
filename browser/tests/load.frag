#version 450

layout(push_constant) uniform Frame {
    uint number;
    uint steps;
};
layout(location = 0) out uint id;

void main() {
    vec2 point = gl_FragCoord.xy;
    for (uint step = 0; step < steps; ++step) point = sin(point.yx) + 0.5 * point;
    id = point.x > 1e9 ? 0 : number; // Never 0, but no compiler knows that.
}
