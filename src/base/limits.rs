//! Bounds on input, far above real use. Past one, the compiler reports an error that names it.

/// WebAssembly has no thread to give a larger stack, so there recursion must fit in 1 MiB. `tests/wasm` checks that.
const fn depth(usual: usize, in_webassembly: usize) -> usize {
    if cfg!(target_family = "wasm") { in_webassembly } else { usual }
}

/// Bytes of source text in one compilation, includes counted.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Nesting of brackets, blocks and unary operators in a parser, and of `#if` and macro arguments.
pub const NESTING: usize = depth(256, 64);
/// Height of one expression. `a + b + c + ...` grows tall without nesting. A constant that does not fold counts with
/// its initializer.
pub const EXPRESSION_HEIGHT: usize = depth(10_000, 256);
/// Nesting of control flow before any pass, each `else if` counted. SPIR-V's own limit applies to the result.
pub const CONTROL_NESTING: usize = depth(65_536, 128);
/// Nesting of `#include`.
pub const INCLUDE_DEPTH: usize = 200;
/// Tokens that macro expansion may add to one unit.
pub const MACRO_TOKENS: usize = 4 << 20;
/// Further tokens that it may make on the way, for each byte of source. Libraries such as Boost.Preprocessor compute
/// with macros, and little of that is left in the end.
pub const MACRO_WORK_PER_BYTE: usize = 32;
/// Scalars in one constant.
pub const CONSTANT_COMPONENTS: usize = 1 << 20;
/// Scalars in all the constants of one compilation.
pub const CONSTANT_POOL: usize = 16 << 20;
/// Nesting of structures and arrays in one type.
pub const TYPE_DEPTH: usize = depth(255, 63);
/// Nesting of HLSL template instantiations.
pub const TEMPLATE_DEPTH: usize = depth(256, 32);
/// Nesting of HLSL's syntax, added up through template instances and default arguments.
pub const TOTAL_NESTING: usize = depth(65_536, 192);
/// Instructions that inlining, unrolling and member-wise copies may add to a module.
pub const EXPANDED_INSTRUCTIONS: usize = 2 << 20;
/// Iterations of a loop that must be unrolled.
pub const UNROLLED_ITERATIONS: usize = 1024;
/// Errors reported for one compilation.
pub const ERRORS: usize = 1000;
/// Components of a long or cooperative vector: as many as one SPIR-V instruction can list.
pub const VECTOR_COMPONENTS: usize = 65_532;

/// No limit: past this many tokens or nodes, room is made ahead. Room that stays unused costs nothing only when it
/// spans whole pages.
pub const LONG_INPUT: usize = 1 << 14;
