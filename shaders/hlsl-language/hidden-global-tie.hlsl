// run: dxc -spirv -T cs_6_0
// check: OpStore * %uint_2
// A vector argument also finds the global function, which fits as well. The namespace's own wins.
RWStructuredBuffer<uint> words;
uint pick(uint2) { return 1; }
namespace inner {
    uint pick(uint2) { return 2; }
    uint call() { return pick(uint2(words[1], 0)); }
}
[numthreads(1, 1, 1)] void main() { words[0] = inner::call(); }
