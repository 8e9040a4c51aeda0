#version 450
// run: -V
layout(location = 0) in vec3 position;
layout(binding = 0) uniform Frame { float exposure; } frame;
layout(binding = 1) writeonly buffer Log { int entries[]; } journal;

float shade(vec3 normal, out float weight) { weight = 1.0; return normal.z; }

void main() {
    float a = postion.x; // error: did you mean `position`
    float b = frame.exposrue; // error: did you mean `exposure`
    vec2 c = position; // error: `.xy`
    int d = 1.5; // error: convert it with `int(...)`
    float e = position.w; // error: no component `w`
    float f = a % 2.0; // error: mod(x, y)
    bool g = position < position; // error: lessThan
    vec4 h = vec4(position); // error: needs 4 components
    vec2 i = vec2(a, b, e); // error: without argument 3
    float j[2] = {1.0, 2.0, 3.0}; // error: needs 2 values
    float k = shade(position.xy, a); // error: no overload matches
    float l = shade(position, 1.0); // error: it is constant
    float m = shaed(position, a); // error: did you mean `shade`
    float n = normalise(position).x; // error: did you mean `normalize`
    float o = gl_FragCord.x; // error: did you mean `gl_FragCoord`
    position.x = 1.0; // error: an input
    frame.exposure++; // error: a uniform
    c.xx = vec2(1.0); // error: twice
    d = journal.entries[0]; // error: writeonly
    a = c[2]; // error: out of range
    a = g ? c : a; // error: sides of `?:`
}
