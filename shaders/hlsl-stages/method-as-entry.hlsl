// run: dxc -T lib_6_6
struct Pass {
    float shade;
    [shader("pixel")] float4 paint() : SV_Target { return shade; } // error: cannot be a method
};
