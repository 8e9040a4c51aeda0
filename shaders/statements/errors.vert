#version 450
// run: -V
layout(location = 0) flat out int mode;

float silent() {} // error: has no `return`

void main() {
    if (mode) break; // error: must be a `bool`
    switch (mode) {
    case 1: continue; // error: inside a loop
    case 1: break; // error: already has this label
    case mode: { default: break; } // error: constant integer
    }
    discard; // error: vertex shaders
    return 1; // error: cannot return a value
}
