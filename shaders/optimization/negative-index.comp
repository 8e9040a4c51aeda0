#version 450
// run: -V -O --target-env vulkan1.1
// check: OpAccessChain * %uint_4294967295
// Folding finds the index of a read that the guard keeps from running.
layout(binding = 0) buffer Data { int reads; int values[4]; };
int before(int at) { return reads != 0 ? values[at - 1] : 0; }
void main() { reads = before(0); }
