// run: --target-env vulkan1.3
// check: OpExecutionMode*Shader64BitIndexingEXT
// check: OpTypeInt 64 0
// check: OpArrayLength
#version 460
#extension GL_EXT_shader_64bit_indexing : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#pragma shader_64bit_indexing

layout(binding = 0) buffer Data { int64_t count; int fixedSize[3]; float rest[]; };

void main() {
    count = rest.length64() + fixedSize.length64();
}
