// run: dxc -T cs_6_0
[[vk::image_format("r16ui")]] RWTexture2D<uint> narrow;
[[vk::image_format("r32i")]] RWTexture2D<uint> signed_format;
[[vk::image_format("r32ui")]] Buffer<int> unsigned_format;

[numthreads(1, 1, 1)]
void main() {
    InterlockedAdd(narrow[uint2(0, 0)], 1);  // error: needs the format r32f, r32i, r32ui
    signed_format[uint2(0, 0)] = 1;  // error: differ in signedness
    narrow[uint2(0, 0)] = unsigned_format[0];  // error: differ in signedness
}
