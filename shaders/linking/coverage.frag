#version 450
// run: -V
#extension GL_EXT_post_depth_coverage : require
layout(post_depth_coverage) in;
void main() {} // error: early tests
