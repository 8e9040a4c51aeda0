#version 450
// run: -V -R --amb --aml relaxed-first.frag relaxed.frag
// check: OpMemberName %gl_DefaultUniformBlock 2 "own"
// check: OpMemberDecorate %gl_DefaultUniformBlock 2 Offset 20
uniform float own;
uniform float both;
float more() { return own * both; }
