#version 450
// run: -V
void both(float x, int y) {}
void both(int x, float y) {}
void exchange(inout float x) {}

void main() {
    int i = 1;
    both(i, 1.0);
    both(i, i); // error: ambiguous
    exchange(i); // error: no overload
}
