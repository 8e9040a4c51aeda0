// run: dxc -spirv -T ps_6_2 -enable-16bit-types -fspv-debug=vulkan
// check-not: OpCapability Float16
// Without that capability, a half may not be the operand of a debug instruction.
half main(half shade : SHADE) : SV_Target {
    half copy = shade;
    return copy;
}
