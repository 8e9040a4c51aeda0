// run: -D -V -e main -S comp
// check-not: Output
struct Pair { float first; };
typedef const void Nothing;

[numthreads(1, 1, 1)]
Nothing main(Pair pairs[3] : UNUSED) {}
