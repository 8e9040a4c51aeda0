#version 450
// run: -V -R --amb --aml
// check: OpMemberName %gl_DefaultUniformBlock 0 "tint"
// check: OpMemberName %gl_AtomicCounterBlock_0 0 "shaded"
// check: OpName * "layers[1].image"
// check: OpAtomicIAdd
struct Layer { sampler2D image; vec2 scale; };
uniform vec4 tint;
uniform Layer layers[2];
layout(binding = 0) uniform atomic_uint shaded;
in vec2 uv;
out vec4 color;

vec4 shade(Layer layer) { return texture(layer.image, uv * layer.scale); }

void main() {
    atomicCounterIncrement(shaded);
    color = tint * shade(layers[0]) * shade(layers[1]);
}
