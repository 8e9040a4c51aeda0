#version 450
// run: -V --target-env vulkan1.2
// check: OpLoopMerge * Unroll
// check: OpLoopMerge * DependencyLength|MaxIterations 2 8
// check: OpSelectionMerge * DontFlatten
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_control_flow_attributes2 : require
layout(binding = 0) buffer Data { int values[]; };

void main() {
    [[unroll]] for (int i = 0; i < 4; i++) values[i]++;
    [[max_iterations(8), dependency_length(2)]] while (values[0] > 0) values[0]--;
    [[branch]] if (values[1] > 0) values[2] = 0;
    [[flatten]] while (values[3] > 0) values[3]--; // warning: ignored
}
