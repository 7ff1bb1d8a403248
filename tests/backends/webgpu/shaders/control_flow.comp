#version 450
#include "results.glsl"

int search(int wanted) {
    for (int row = 0; row < 5; ++row)
        for (int column = 0; column < 4; ++column)
            if (row * column == wanted) return row * 10 + column;
    return -1;
}

void main() {
    int sum = 0;
    switch (lane) {
    case 0: sum += 1;
    case 1:
    case 2: sum += 10; if (lane == 2) break;
    default: sum += 100;
    case 5: sum += 1000; break;
    case -3:
    case 7: sum = 7;
    }
    put(sum);

    for (int i = 0; i < 8; ++i) {
        switch ((i + lane) % 4) {
        case 0: continue;
        case 1: switch (i) { case 3: sum *= 2; case 4: sum -= 3; } break;
        case 2: sum += search(i);
        }
        sum ^= i;
    }
    put(sum);

    int a = 1, b = 2, last;
    do {
        int swapped = a;
        a = b;
        b = swapped;
        last = a * sum++;
        if (sum % 3 == 0) continue;
        b += 1;
    } while (b < lane);
    put(a); put(b); put(last); put(search(lane));

    float table[5] = float[](3.0, 1.0, 4.0, 1.0, 5.0);
    table[lane % 5] += 10.0;
    while (table[0] < 20.0 && lane > 3) table[0] += table[(lane + 1) % 5];
    put(table[0]);

    for (int i = 0;; ++i) {
        barrier();
        if (i == 6) break;
        if ((lane + i) % 3 == 0) continue;
        switch (i) { case 1: continue; case 2: sum += 5; break; default: sum *= 3; }
        sum += i;
    }
    put(sum);
}
