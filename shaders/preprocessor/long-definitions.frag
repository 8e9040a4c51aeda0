#version 450
// run: -V
#define GAIN 0.123456
#define GAIN 0.123456
#define BIAS 0.123456
#define BIAS 0.123457 // error: different text
void main() {}
#define TENTH(a, b, c, d, e, f, g, h, i, j) j
#define AGAIN(a, b, c, d, e, f, g, h, i, i) i // error: already has a parameter
#define FIRST(j) j
#if TENTH(0, 0, 0, 0, 0, 0, 0, 0, 0, 7) != FIRST(7)
#error the tenth parameter is lost
#endif
