#version 120
// run: -l
void main() {
    gl_FragColor = vec4(1.0);
    gl_FragData[1] = vec4(1.0); // error: cannot use both
}
