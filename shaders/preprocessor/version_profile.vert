#version 300 // error: must be written `#version 300 es`
// run: -C
void main() {}
