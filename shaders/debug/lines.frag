#version 450
// run: -V -g
// check: OpLine * 17 0
// check: OpLine * 70 0
// check: OpSource GLSL 450
// run: -V -gVS
// check: DebugLine * %uint_17 %uint_17
// check: DebugLine * %uint_70 %uint_70
// check: DebugLocalVariable
// run: -V -g0
// check-not: OpName
// check-not: OpSource
layout(location = 0) in float x;
layout(location = 0) out float y;
void main() {
    // Nothing comes from this line.
    float doubled = x * 2.0;
#line 70
    y = doubled;
}
