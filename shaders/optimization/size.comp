#version 450
// A large function with two callers stays one; a tiny one does not.
// run: -V -Os
// check: OpFunctionCall * %scramble
// check-not: %next
layout(binding = 0) buffer Data { uint a, b; };

uint next(uint x) { return x + 1u; }

uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

void main() {
    a = scramble(next(a));
    b = scramble(next(b));
}
