#version 450
layout(local_size_x = 4, local_size_y = 2) in;
struct Pair { float a; float b; };
layout(binding = 3) buffer Data { Pair pairs[]; } data;
float history[];
void never_called() {}
Pair swapped(Pair pair) {
    history[5] = data.pairs[1].b;
    return Pair(pair.b, pair.a);
}
