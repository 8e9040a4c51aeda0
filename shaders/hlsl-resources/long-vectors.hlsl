// A long vector is packed as its scalars are, and needs no capability.
// run: dxc -T cs_6_9
// check: ArrayStride 4
// check: ArrayStride 28
// check-not: LongVector
RWStructuredBuffer<vector<float, 7> > rows;
RWByteAddressBuffer bytes;

[numthreads(1, 1, 1)]
void main() {
    bytes.Store(64, rows[0] * bytes.Load<vector<float, 7> >(4));
}
