// Shaders that make the compiler recurse, each as a function of its depth.
const times = (n, line) => Array.from({ length: n }, (_, i) => line(i + 1, i)).join("\n");
const nest = (n, open, core, close = "") => open.repeat(n) + core + close.repeat(n);

// Each gives declarations and statements, in which `x` and `y` are floats and `i` is an int.
const common = {
  parentheses: (n) => ["", `y = ${nest(n, "(", "x", ")")};`],
  calls: (n) => ["float f(float v) { return v * v; }", `y = ${nest(n, "f(", "x", ")")};`],
  "built-in calls": (n) => ["", `y = ${nest(n, "sin(", "x", ")")};`],
  subscripts: (n) => ["", `int a[2] = { i, 1 }; y = a[${nest(n, "a[", "i", "]")}];`],
  negations: (n) => ["", `y = ${nest(n, "- ", "x")};`],
  selections: (n) => ["", `y = ${nest(n, "x > y ? sin(x) : ", "x")};`],
  sum: (n) => ["", `y = x${" + x".repeat(n)};`],
  "constant sum": (n) => ["", `int a[1${" + 0".repeat(n)}]; a[0] = i; y = a[0];`],
  conjunction: (n) => ["", `if (x > 0${" && y++ < x".repeat(n)}) y = 1;`],
  assignments: (n) => ["", `y = ${"y += ".repeat(n)}x;`],
  commas: (n) => ["", `y++${", y++".repeat(n)};`],
  swizzles: (n) => ["", `y = x${".x".repeat(n)};`],
  precedences: (n) => ["", `y = ${nest(n, "i | i ^ i & i << i + i * (", "i", ")")};`],
  blocks: (n) => ["", nest(n, "{", "y = x;", "}")],
  ifs: (n) => ["", nest(n, "if (y++ > x) ", "y = x;")],
  loops: (n) => ["", nest(n, "while (y++ < x) ", "y *= x;")],
  switches: (n) => ["", nest(n, "switch (i++) { case 1: ", "y = x;", " break; }")],
  "else ifs": (n) => ["", `${times(n, (k) => `if (x < ${k}) y = sin(y + ${k}); else`)} y = 2;`],
  "early returns": (n) => [`float f(float v) { ${times(n, (k) => `if (v < ${k}) return sin(v);`)} return 0; }`, "y = f(x);"],
  "a sum in loops": (n) => ["", nest(Math.min(n, 40), "while (y++ < x) ", `y = x${" + x".repeat(n)};`)],
  structures: (n) => [
    `struct S0 { float m; }; ${times(n, (k, j) => `struct S${k} { S${j} m; };`)}`,
    `S${n} a; a${".m".repeat(n + 1)} = x; S${n} b = a; y = b${".m".repeat(n + 1)};`,
  ],
  arrays: (n) => ["", `float a${"[1]".repeat(n)} = ${nest(n, "{", "x", "}")}; y = a${"[i]".repeat(n)};`],
  "call chain": (n) => [
    `float f0(float v) { return v; } ${times(n, (k, j) => `float f${k}(float v) { return f${j}(v) + 1; }`)}`,
    `y = f${n}(x);`,
  ],
  "call chain in loops": (depth, n = Math.min(depth, 70)) => [
    `float f0(float v) { return v; }
    ${times(n, (k, j) => `float f${k}(float v) { ${nest(20, "while (v++ < 9) ", `v = f${j}(v);`)} return v; }`)}`,
    `y = f${n}(x);`,
  ],
  "loop exits": (n) => ["", `UNROLL for (int k = 0; k < ${n}; k++) { if (y > 9) break; if (y < 0) continue; y = y * x; }`],
  "exits from loops": (n) => [
    `float f(float v) { ${times(n, (k) => `while (v++ < ${k}) if (v == 3) return v;`)} return 0; }`,
    "y = f(x);",
  ],
  "cases that fall through": (n) => ["", `switch (i) { ${times(n, (k) => `case ${k}: y *= x;`)} }`],
  "a choice in else ifs": (n) => [
    "",
    `${times(n, (k) => `if (x < ${k}) y = sin(y); else`)} ${nest(20, "while (y++ < x) ", `y = x${" + x".repeat(200)};`)}`,
  ],
  "value chain": (n) => ["", times(n, () => "y = y * x + 1;")],
  "constant chain": (n) => [`CONST int c0 = 1; ${times(n, (k, j) => `CONST int c${k} = c${j} + 1;`)}`, `y = c${n};`],
  "specialization chain": (n) => [
    `SPECIALIZED int c0 = 1; ${times(n, (k, j) => `CONST int c${k} = c${j} + 1;`)}`,
    `y = c${n};`,
  ],
  "#if": (n) => [nest(n, "#if 1\n", "", "#endif\n"), ""],
  "#if parentheses": (n) => [`#if ${nest(n, "(", "1", ")")}\n#endif`, ""],
  "macro arguments": (n) => ["#define F(v) v", `y = ${nest(n, "F(", "x", ")")};`],
  "macro chain": (n) => [`#define M0 x\n${times(n, (k, j) => `#define M${k} M${j}`)}`, `y = M${n};`],
};

const hlsl = {
  includes: (n) => [`#if __COUNTER__ < ${n}\n#include "a.hlsl"\n#endif\n#ifndef DONE\n#define DONE`, "", "#endif"],
  namespaces: (n) => [nest(n, "namespace n { ", "static float v;", "}"), ""],
  casts: (n) => ["", `y = ${nest(n, "(float)", "x")};`],
  methods: (n) => ["struct S { float v; S f() { return this; } };", `S s = { x }; y = s${".f()".repeat(n)}.v;`],
  bases: (n) => [`struct S0 { float m; }; ${times(n, (k, j) => `struct S${k} : S${j} {};`)}`, `S${n} s; s.m = x; y = s.m;`],
  typedefs: (n) => [`typedef float T0; ${times(n, (k, j) => `typedef T${j} T${k};`)}`, `y = (T${n})x;`],
  "template arguments": (n) => ["template<typename T> struct B { T m; };", `${nest(n, "B<", "float", " >")} b;`],
  "template constants": (n) => [counting("C<N - 1>::v + 1"), `y = C<${n}>::v;`],
  "template sums": (n) => [counting(`C<N - 1>::v${" + 1".repeat(40)}`), `y = C<${n}>::v;`],
  "template parentheses": (n) => [counting(nest(12, "-(", "C<N - 1>::v", ")")), `y = C<${n}>::v;`],
  "template calls": (n) => [counting(nest(12, "abs(", "C<N - 1>::v", ")")), `y = C<${n}>::v;`],
  "template members": (n) => [
    `template<typename T> struct B { typedef T t; }; template<int N> struct C;
    template<> struct C<0> { typedef float t; };
    template<int N> struct C { typedef ${nest(10, "typename B<", "typename C<N - 1>::t", " >::t")} t; };`,
    `y = (C<${n}>::t)x;`,
  ],
  "template functions": (n) => [
    "template<int N> float f(float v) { return f<N - 1>(v) + 1; } template<> float f<0>(float v) { return v; }",
    `y = f<${n}>(x);`,
  ],
  "deduced results": (n) => [
    `template<int N> auto f(float v) { ${nest(20, "if (v++ > 0) ", "v = f<N - 1>(v);")} return v; }` +
      "template<> auto f<0>(float v) { return v; }",
    `y = f<${n}>(x);`,
  ],
  "deduced calls": (n) => [
    `float g(float v) { return v; } template<int N> auto f(float v) { return ${nest(12, "g(", "f<N - 1>(v)", ")")}; }` +
      "template<> auto f<0>(float v) { return v; }",
    `y = f<${n}>(x);`,
  ],
  "default arguments": (n) => [
    `float f0() { return 1; } ${times(n, (k, j) => `float f${k}(float v = f${j}()${" + 1".repeat(40)}) { return v; }`)}`,
    `y = f${n}();`,
  ],
  "resource chain": (n) => [
    `Texture2D<float> t; float f0(Texture2D<float> r[1]) { return r[0][int2(0, 0)]; }
    ${times(n, (k, j) => `float f${k}(Texture2D<float> r[1]) { float v = 0;
      ${nest(10, "while (v++ < 9) ", `v += f${j}(r);`)} return v; }`)}`,
    `Texture2D<float> r[1] = { t }; y = f${n}(r);`,
  ],
};

function counting(value) {
  return `template<int N> struct C { static const int v = ${value}; }; template<> struct C<0> { static const int v = 0; };`;
}

const glslText = ([declarations, body]) => `#version 460
#extension GL_EXT_control_flow_attributes : require
#define UNROLL [[unroll]]
#define CONST const
#define SPECIALIZED layout(constant_id = 0) const
${declarations}
layout(location = 0) in float x; layout(location = 0) out float y;
void main() { int i = int(x); y = x; ${body} }`;

const hlslText = ([declarations, body, end = ""]) => `#define UNROLL [unroll]
#define CONST static const
#define SPECIALIZED [[vk::constant_id(0)]] const
${declarations}
float main(float x : X) : SV_Target { int i = int(x); float y = x; ${body} return y; }
${end}`;

const inLanguage = (table, commandLine, text) =>
  Object.entries(table).map(([name, make]) => ({ name, commandLine, text: (n) => text(make(n)) }));

export const shapes = [
  ...inLanguage(common, "glslc -O a.frag", glslText),
  ...inLanguage({ ...common, ...hlsl }, "dxc -T ps_6_0 -HV 202x a.hlsl", hlslText),
];
