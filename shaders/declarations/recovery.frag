#version 450
// run: -C
// Each syntax error is reported once, and what it declared causes no further errors.
struct Light { vec3 color float range; }; // error: expected `;`
uniform Light light;
float gain = ; // error: expected an expression
Ligth other; // error: did you mean `Light`?
float16_t small; // error: GL_EXT_shader_explicit_arithmetic_types_float16
texture2D albedo; // error: compile with `-V`
int class; // error: reserved word
layout(location = 0 out vec4 color; // error: expected `,` or `)`

float scaled(float x) {
    float y = x * gain
    return y; // error: expected `;`
}

void main() {
    if (gain > ) { color = vec4(0); } else { color = vec4(1); } // error: expected an expression
    for (int i = 0; i < ; ++i) { color += light.range; } // error: expected an expression
    void inner() {} // error: inside another
    color = vec4(scaled(light.range));
    missing = 1; // error: not declared
}
