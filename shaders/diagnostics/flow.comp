#version 450
// run: -V -Wall
layout(binding = 0) buffer Data { int n; float f[]; };
const bool ALWAYS = true;

void set(out float x) { x = 1.0; }
void fill(inout float x) { x = 1.0; }

float never() { float x; return x; } // warning: `x` is read before it is set
float counted() { float x; x++; return x; } // warning: `x` is read before
float sometimes() { float x; if (n > 0) x = 1.0; return x; } // warning: `x` may be read before it is set
float nested() { float x; if (n > 0) { if (n > 1) x = 1.0; } else x = 2.0; return x; } // warning: may be read
float other_arm() { float x; if (n > 0) x = 1.0; else f[0] = x; return 0.0; } // warning: is read
float sum() { float s; for (int i = 0; i < n; i++) s += f[i]; return s; } // warning: `s` is read
float sum_of_some() { float s; for (int i = 0; i < n; i++) if (f[i] > 0.0) s += f[i]; return 0.0; } // warning: `s` is read
float highest() { float m; for (int i = 0; i < n; i++) m = max(m, f[i]); return m; } // warning: `m` is read
void counter() { for (int i; i < n; i++) f[0] = 1.0; } // warning: `i` is read
void accumulate(out float x) { x *= 2.0; } // warning: `x` is read
float member() { vec2 v[2]; return v[1].x; } // warning: `v` is read

float falls() { if (n > 0) return 1.0; } // warning: `falls` may end without returning a value
float leaves_loop() { while (true) { if (n > 0) break; return 1.0; } } // warning: may end
float skips_loop() { for (int i = 0; i < n; i++) return 1.0; } // warning: may end
float leaves_switch() { switch (n) { case 0: break; default: return 1.0; } } // warning: may end

// All of these are right.
float both() { float x; if (n > 0) x = 1.0; else if (n < 0) return 0.0; else x = 2.0; return x; }
float same_test() { float x; if (n > 0) x = 1.0; if (n > 0) f[0] = x; return n > 0 ? x : 0.0; }
float opposite_test() { float x; if (n > 0) x = 1.0; if (n <= 0) x = 2.0; return x; }
float early_return() { float x; if (n > 0) x = 1.0; if (n <= 0) return 0.0; return x; }
float short_circuit() { float x; if (n > 0) x = 1.0; return float(n > 0 && x > 0.0); }
float constant() { float x; if (ALWAYS) x = 1.0; if (ALWAYS) return x; }
float outputs() { float x, y, whole; set(x); fill(y); modf(x, whole); return x + y + whole; }
float parts() { vec2 v; float a[2]; v.x = float(a.length()); v.y = v.x; for (int i = 0; i < 2; i++) a[i] = v[i]; return a[1]; }
float previous() { float last; for (int i = 0; i < n; i++) { if (i > 0) f[i] -= last; last = f[i]; } return last; }
float first_round() { float m; for (int i = 0; i < n; i++) { if (i == 0) m = f[0]; m = max(m, f[i]); } return m; }
float search() { float x; for (int i = 0;; i++) if (f[i] > 0.0) { x = f[i]; break; } return x; }
float nested_search() { float x; do { do { if (n > 0) { x = 1.0; break; } } while (true); } while (false); return x; }
float cases() { float x; switch (n & 1) { case 0: x = 1.0; break; case 1: x = 2.0; } return x; }
float every_case() { switch (n & 1) { case 0: return 1.0; case 1: return 2.0; } }
float endless() { for (;;) if (n > 0) return 1.0; }
float once() { do { return 1.0; } while (n > 0); }

void main() {}
