#ifndef ACTIVATIONS_H
#define ACTIVATIONS_H

#define SIGMOID(x) (1.0 / (1.0 + exp(-(x))))
#define CUBE(x) ((x) * (x) * (x))
#define ACTIVATIONS(X)                                                             \
    X(0, identity, x)                                                              \
    X(1, relu, max(x, 0.0))                                                        \
    X(2, silu, x * SIGMOID(x))                                                     \
    X(3, gelu, 0.5 * x * (1.0 + tanh(0.79788456 * (x + 0.044715 * CUBE(x)))))      \
    X(4, quickGelu, x * SIGMOID(1.702 * x))                                        \
    X(5, hardSwish, x * clamp(x / 6.0 + 0.5, 0.0, 1.0))                            \
    X(6, softplus, x > 20.0 ? x : log(1.0 + exp(x)))

#define DEFINE(number, name, value) float name(float x) { return value; }
ACTIVATIONS(DEFINE)
#undef DEFINE

float activate(uint which, float x) {
    switch (which) {
#define CHOOSE(number, name, value) case number: return name(x);
        ACTIVATIONS(CHOOSE)
#undef CHOOSE
    }
    return x;
}

#endif
