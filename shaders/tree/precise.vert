#version 450
// run: -i
layout(location = 0) in float x;
layout(location = 0) precise out float exact;

void main() {
    float feeds = x * x;
    float aside = x + x;
    exact = feeds + 1.0;
}
