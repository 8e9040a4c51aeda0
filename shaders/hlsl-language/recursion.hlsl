// run: dxc -T cs_6_0
RWBuffer<int> results;

int factorial(int n) { return n > 1 ? n * factorial(n - 1) : 1; }  // error: cannot recurse

[numthreads(1, 1, 1)]
void main() { results[0] = factorial(results[1]); }
