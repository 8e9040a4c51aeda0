#version 120
// run: -i
uniform sampler2DShadow depths;

void main() {
    gl_FrontColor = shadow2DProj(depths, gl_TextureMatrix[1] * gl_Vertex) * sin(gl_LightSource[0].spotCutoff);
    gl_Position = ftransform();
}
