// run: dxc -T cs_6_0
struct Node { Node next; };  // error: not yet defined
struct Bits { float real : 3; };  // error: must be an integer
struct Wide { uint bits : 33; };  // error: from 1 to 32
struct Preset { int x = 1; };  // error: only a `static` member
struct Odd : float4 {};  // error: cannot be a base
enum Color { Red, Red };  // error: already declared
static float none[0];  // error: cannot be 0
static float open[];  // error: needs a length
out float result;  // error: cannot be `out`
static_assert(sizeof(float3) == 16, "padded");  // error: fails: padded

int twice(int x) { return x * 2; }
int twice(int y) { return y + y; }  // error: already has a body
float twice(int x);  // error: another result
void late(int a = 1, int b) {}  // error: needs a default
int silent() {}  // error: has no `return`
void pick(int a, float b) {}
void pick(float a, int b) {}
void fill(out float x) { x = 1; }

[numthreads(1, 1, 1)]
void main() {
    int n = 3;
    int sized[n];  // error: known at compile time
    Color color = 1;  // error: cannot become `Color`
    pick(n, n);  // error: equally well
    twice();  // error: cannot be called with ()
    fill(1.0);  // error: cannot be changed
    switch (n) { case 1: case 1: break; }  // error: already has this label
    break;  // error: must be in a loop
    return n;  // error: cannot return a value
}
