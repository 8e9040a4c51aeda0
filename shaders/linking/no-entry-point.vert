#version 450
// run: -l
void start() {} // error: no entry point `main`
