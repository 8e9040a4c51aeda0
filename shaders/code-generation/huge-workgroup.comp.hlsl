// run: dxc -spirv -T cs_6_0
[numthreads(65536, 65536, 3)] // error: more invocations
void main() {}
