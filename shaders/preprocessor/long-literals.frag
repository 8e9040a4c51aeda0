#version 450
// run: -V
#define GAIN 0.123456
#define GAIN 0.123456
#define BIAS 0.123456
#define BIAS 0.123457 // error: different text
void main() {}
