// run: dxc -spirv -T lib_6_3
float twice(float x) { return 2 * x; } // error: no entry point
