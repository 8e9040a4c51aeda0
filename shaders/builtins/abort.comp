#version 450
// run: -V --target-env vulkan1.3
// check: OpAbortKHR
// check: OpConstantDataKHR
// check: OpMemberDecorate * 2 Offset 20
#extension GL_EXT_abort : require
layout(binding = 0) buffer Data { uint count; };

void main() {
    if (count > 9)
        abortEXT("bad: %u at %v3u", count, gl_GlobalInvocationID);
    count++;
}
