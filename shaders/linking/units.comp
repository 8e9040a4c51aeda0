#version 450
// run: -V units-library.comp
// check: OpExecutionMode %main LocalSize 4 2 1
// check: OpTypeArray %float %uint_6
// check: OpDecorate %data Binding 3
// check-not: never_called
// check-not: %data_0
struct Pair { float a; float b; };
layout(binding = 3) buffer Data { Pair pairs[]; } data;
float history[];
Pair swapped(Pair pair);
void main() {
    history[1] = 1.0;
    data.pairs[0].a = swapped(Pair(1.0, history[1])).a;
}
