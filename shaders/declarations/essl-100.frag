#version 100
// run: -C
float early; // error: no default precision
precision mediump float;
int uint; // Not a keyword yet.
attribute vec4 position; // error: not allowed in fragment shaders
in float later; // error: ESSL 300
varying int count; // error: ESSL 300
uniform float start = 1.0; // error: cannot have an initializer
float depth = gl_FragCoord.z; // error: GL_EXT_shader_non_constant_global_initializers
float open[]; // error: needs a size
int a__b; // error: `__`
uniform lowp sampler3D before; // error: reserved word
#extension GL_OES_texture_3D : enable
uniform lowp sampler3D after;
precision highp vec2; // error: cannot be given a default precision
lowp bool flag; // error: cannot have a precision
float twice();
float twice(); // error: a second prototype
float sin(float x); // error: built-in function
float sin(bool x);
void order(in const float x); // error: `const` must come before `in`
invariant gl_PointCoord;

void main() {
    {
        precision lowp sampler3D;
    }
    float prototype(); // error: inside a function
}
uniform sampler3D outside; // error: no default precision
