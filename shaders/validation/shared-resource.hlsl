// run: dxc -spirv -T cs_6_0
groupshared RWByteAddressBuffer bytes; // error
[numthreads(1, 1, 1)] void main() { bytes.Store(0, 1); }
