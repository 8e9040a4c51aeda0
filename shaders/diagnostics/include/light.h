const vec3 color = vec3(1);
vec3 light() { return SHADE(vec3(0)); }
