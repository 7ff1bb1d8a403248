#version 450
#include "results.glsl"

#define FOUR(n) if (lane == n) put(1); else if (lane == n + 1) put(2); else if (lane == n + 2) put(3); else if (lane == n + 3) put(4); else
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)

void main() { SIXTEEN(0) SIXTEEN(16) SIXTEEN(32) SIXTEEN(48) put(5); }
