// The 64-bit view of a byte-address buffer has the buffer's binding, and takes no number of its own.
// run: dxc -T cs_6_6 -Od
// check: OpCapability Int64Atomics
// check: OpDecorate %wide Binding 0
// check: OpDecorate %wide_* Binding 0
// check: OpDecorate %wide Aliased
// check: OpDecorate %wide_* Aliased
// check: OpDecorate %narrow Binding 1
// check-not: %narrow_
// check-not: OpDecorate %narrow Aliased
// run: -D -V -S comp -e main --amb --shift-ssbo-binding 4
// check: Binding 4
// check-not: Binding 0
// check-not: Binding 6
RWByteAddressBuffer wide;
RWByteAddressBuffer narrow;

[numthreads(1, 1, 1)]
void main() { wide.InterlockedMax64(8, narrow.Load(0)); }
