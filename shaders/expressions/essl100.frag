#version 100
// run: -C
precision mediump float;

void main() {
    float a = 1; // error: must be `float`, but is `int`
    int b = 5 % 2; // error: ESSL 300
    int c = 1 << 2; // error: ESSL 300
    float d = 1.0f; // error: suffix
    float e[2], f[2];
    e = f; // error: ESSL 300
    float g = a.x; // error: swizzle of a scalar
}
