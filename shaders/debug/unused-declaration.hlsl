// run: dxc -spirv -T lib_6_3 -fspv-target-env=vulkan1.2 -fspv-debug=vulkan
// Where a variable is declared and not used, its debug value must not be one from another branch or entry point.
RWStructuredBuffer<uint> words;
static uint kept;
void ignore(inout uint value) {}

[shader("raygeneration")] void first() {
    kept = words[0];
    words[1] = kept;
    uint local;
    if (words[2] == 0) {
        local = words[3];
        words[4] = local;
    } else {
        ignore(local);
    }
}

[shader("raygeneration")] void second() {}
