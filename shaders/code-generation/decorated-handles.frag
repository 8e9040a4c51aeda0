#version 450
// An element of an array of textures keeps its decoration when the optimizer changes its index.
// run: -V --target-env vulkan1.2
// check: BlockMatchTextureQCOM
#extension GL_QCOM_image_processing : require
layout(binding = 0) uniform sampler2D frames[4];
layout(location = 0) out vec4 difference;

void main() {
    int newest = 3;
    difference = textureBlockMatchSADQCOM(frames[newest], uvec2(0), frames[newest - 1], uvec2(4), uvec2(8));
}
