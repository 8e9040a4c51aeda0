#version 100
// run: minimal.conf
uniform int count;

void main() {
    float values[4];
    for (int i = 0; i < 4; i++) values[3 - i] = 1.0;
    for (int i = 0; i < count; i++) {} // error: compare its counter with a constant
    for (int i = 1; i < 4; i *= 2) {} // error: change its counter by a constant
    for (int i = 0; i < 4; i++) {
        i++; // error: changing a loop's counter
    }
    while (count > 0) {} // error: `while` loops
    values[count] = 0.0; // error: an index
}
