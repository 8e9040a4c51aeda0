// Under DXC's flags, only the syntax of effects is skipped, and a template sees no later name.
// run: dxc -T cs_6_0
static const uint plain<int> = 3; // error: no template has this name
struct Members { int x {3}; }; // error: a member takes no braces
#pragma pack_matrix() // error: pack_matrix takes
static const uint64_t cut = 0x100000000ul; // warning: narrow-literal
static int braced {3}; // warning: state block

template<class T> int early(T x) { return later(x); } // error: no function named `later`
int later(int x) { return x; }

[numthreads(1, 1, 1)]
void main() { early(1); }
