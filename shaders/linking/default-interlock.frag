#version 450
// run: -V
// check: OpExecutionMode %main PixelInterlockOrderedEXT
// run: -V default-interlock.frag sample-interlock.frag
// check: OpExecutionMode %main SampleInterlockOrderedEXT
// check-not: PixelInterlock
#extension GL_ARB_fragment_shader_interlock : require
void main() {
    beginInvocationInterlockARB();
    endInvocationInterlockARB();
}
