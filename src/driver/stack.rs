//! Gives recursion over deep trees enough stack, without starting a thread for the usual small shader.

use crate::pp::{Preprocessed, Punct, TokenKind};

/// Enough for the preprocessor, and for any shader that [`is_shallow`]. It is what a Unix main thread has.
pub const USUAL: usize = if cfg!(debug_assertions) { 64 << 20 } else { 8 << 20 };
/// Enough for a shader at every limit. Only the pages that are touched take memory.
const LARGE: usize = if cfg!(debug_assertions) { 512 << 20 } else { 192 << 20 };

/// Runs `work` on a stack of [`USUAL`] size, whatever the caller's.
pub fn on_usual_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    on_thread(USUAL, work)
}

/// From a stack of [`USUAL`] size, runs `work` on one that suits these units.
pub fn on_stack_for<T: Send>(shallow: bool, work: impl FnOnce() -> T + Send) -> T {
    if shallow { work() } else { on_thread(LARGE, work) }
}

fn on_thread<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, &mut run).ok()?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Where there are no threads, as in WebAssembly, the caller's stack has to do.
    result.or_else(run).expect("the work runs exactly once")
}

/// Whether no tree made from these tokens can be deep. An expression is no taller than its statement is long, and
/// chains of branches or calls are no longer than the number of statements that could form them.
pub fn is_shallow(source: &Preprocessed) -> bool {
    const STATEMENTS: usize = 1200;
    const STATEMENT_TOKENS: usize = 1200;
    let mut statements = source.tokens.split(|token| token.kind == TokenKind::Punct(Punct::Semicolon));
    statements.by_ref().take(STATEMENTS).all(|tokens| tokens.len() <= STATEMENT_TOKENS) && statements.next().is_none()
}
