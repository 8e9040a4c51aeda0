// run: dxc -T cs_6_0
// Each default argument doubles the work of the one before.
#define DOUBLE(name, inner) int name(int x = inner() + inner()) { return x; }
#define FOUR(name, inner) DOUBLE(name##1, inner) DOUBLE(name##2, name##1) DOUBLE(name##3, name##2) DOUBLE(name, name##3)
int a() { return 1; }
FOUR(b, a) FOUR(c, b) FOUR(d, c) FOUR(e, d) FOUR(f, e) FOUR(g, f) FOUR(h, g) FOUR(i, h)  // error: past the limit

[numthreads(1, 1, 1)]
void main() { i(); }
