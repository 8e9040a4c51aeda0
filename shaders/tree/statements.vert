#version 310 es
// run: -i -l
in mediump float weight;

int halve(int x, out int rest) {
    rest = x % 2;
    return x >> 1;
}

void unused() {}

void main() {
    int rest;
    for (int i = 0; i < 4; ++i) {
        if (halve(i, rest) == 0) continue;
        else if (rest != 0) break;
    }
    switch (rest) {
    case 0:
    default:
        do { rest--; } while (rest > 0);
    }
    gl_Position = vec4(weight * 0.5);
}
