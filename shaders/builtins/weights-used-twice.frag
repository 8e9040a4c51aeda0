// run: --target-env vulkan1.3
#version 460
#extension GL_QCOM_image_processing : require

layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler2DArray weights;
layout(location = 0) out vec4 color;

void main() {
    color = texture(weights, vec3(0)); // error: cannot be used in another way
    color += textureWeightedQCOM(image, vec2(0), weights) + texture(image, vec2(0));
}
