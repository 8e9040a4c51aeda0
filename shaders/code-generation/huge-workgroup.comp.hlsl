// run: -D -V -e main -S comp
[numthreads(65536, 65536, 3)] // error: more invocations
void main() {}
