#version 450
// run: -C
layout(origin_upper_left) in vec4 gl_FragCoord;
in vec4 gl_FragCoord; // error: same layout
layout(depth_greater) out float gl_FragDepth;
layout(depth_less) out float gl_FragDepth; // error: same layout
layout(depth_less) out float mine; // error: gl_FragDepth
in float gl_ClipDistance[9]; // error: gl_MaxClipDistances is 8
in bool gl_FrontFacing; // error: `gl_`
float weights[];
void use() { weights[3] = 1.0; }
float weights[2]; // error: element 3 is already in use
int weights[4]; // error: elements cannot change
out vec4 color;
void write() { color = vec4(0); }
invariant color; // error: after its first use
struct Pair { int a; int a; }; // error: already a member
float use; // error: a function
int write(); // error: declared to return `void`
void write() {} // error: already defined
void main(int argument) {} // error: no parameters
