#version 450
// Neighboring pixels take different paths, and leave the loop at different times.
layout(location = 0) out vec4 color;

int collatz_steps(int n) {
    for (int steps = 0; steps < 100; ++steps) {
        if (n == 1) return steps;
        n = (n & 1) == 0 ? n / 2 : 3 * n + 1;
    }
    return -1;
}

void main() {
    int n = int(gl_FragCoord.x) + 1, sum = 0;
    switch (n % 4) {
    case 0: sum += 1; // Falls through.
    case 1: sum += 10; break;
    case 2: break;
    default: sum = 100;
    }
    color = vec4(collatz_steps(n), sum, 0, 255) / 255;
}
