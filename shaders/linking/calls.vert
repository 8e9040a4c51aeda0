#version 450
// run: -l
float undefined();
float undefined_and_uncalled();
float odd(int n);
float even(int n) { return n == 0 ? 1.0 : odd(n - 1); }
float odd(int n) { return n == 0 ? 0.0 : even(n - 1); } // error: `odd` calls `even`
float uncalled() { return undefined_and_uncalled(); }
void main() {
    gl_Position = vec4(undefined()); // error: no shader of this stage defines it
}
