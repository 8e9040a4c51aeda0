#version 450
layout(location = 0, component = 1) in float single;
float other() { return single; }
