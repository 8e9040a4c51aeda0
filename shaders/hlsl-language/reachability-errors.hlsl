// DXC reports these only where control can come.
// run: dxc -T ps_6_0
enum Side { Left, Right };
static float pair[2];

float branch(float x) { if (x > 0) return 1; }  // error: without a `return`
float loop(float x) { while (x > 0) { return 1; } }  // error: without a `return`
float broken(float x) { for (;;) { if (x > 0) break; return 1; } }  // error: without a `return`
float partial(Side side) { switch (side) { case Left: return 1; } }  // error: without a `return`
float discarded(float x) { if (x > 0) return 1; discard; }  // error: without a `return`
float past(float x) { return x > 0 ? pair[2] : 0; }  // error: outside

float endless(float x) { while (true) { if (x > 0) return 1; } }
float complete(Side side) { switch (side) { case Left: return 1; case Right: return 2; } }
float defaulted(int x) { switch (x) { case 0: default: return 2; } }
template<int N> float guarded() { if (N < 3) return 0; return pair[2]; }
template<int N> float chosen() { return N > 2 && pair[2] > 0 ? pair[2] : 0; }

float4 main() : SV_Target { return guarded<2>() + chosen<2>(); }
