#version 450
// run: -V --target-env vulkan1.3
#extension GL_NV_cooperative_vector : require
void main() {
    coopvecNV<int, 1> one = coopvecNV<int, 1>(5);
    coopvecNV<int, 7> filled = coopvecNV<int, 7>(5);
    filled = coopvecNV<int, 7>(one); // error: needs 7 components
}
