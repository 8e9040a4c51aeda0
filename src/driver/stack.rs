//! Gives recursion over deep trees enough stack, without starting a thread for the usual small shader.

use crate::base::{Id, Names};
use crate::pp::{Preprocessed, Punct, TokenKind};

/// How much stack some work has, or needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stack {
    /// What any caller of the library is taken to have: 128 KiB.
    Small,
    /// What a Unix main thread has: 8 MiB.
    Usual,
    /// Enough for a shader at every limit.
    Large,
}

/// Frames are about ten times as large without optimization, so then only threads of our own are trusted.
pub const TRUST_CALLER: bool = cfg!(optimized);

/// What a keyword adds to the depth of a tree.
#[derive(Clone, Copy)]
enum Role {
    Branch,
    Definition,
    Constant,
    /// Constants that depend on a specialization constant do not fold, so their heights add up.
    Specialization,
    /// Each instantiation, and each function with a deduced result, is checked inside the expression that asks for it.
    Unbounded,
}

const KEYWORDS: [(&str, Role); 12] = [
    ("if", Role::Branch),
    ("for", Role::Branch),
    ("while", Role::Branch),
    ("do", Role::Branch),
    ("typedef", Role::Definition),
    ("const", Role::Constant),
    ("constant_id", Role::Specialization),
    ("local_size_x_id", Role::Specialization),
    ("local_size_y_id", Role::Specialization),
    ("local_size_z_id", Role::Specialization),
    ("template", Role::Unbounded),
    ("auto", Role::Unbounded),
];

impl Stack {
    /// The size of a new thread. Only the pages that are touched take memory.
    pub fn bytes(self) -> usize {
        if self == Stack::Large { 512 << 20 } else { 32 << 20 }
    }

    /// From a stack of this size, runs `work` on one of the `needed` size.
    pub fn run<T: Send>(self, needed: Stack, work: impl FnOnce() -> T + Send) -> T {
        if needed <= self {
            return work();
        }
        let mut work = Some(work);
        let mut run = || work.take().map(|work| work());
        let result = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(needed.bytes()).spawn_scoped(scope, &mut run).ok()?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        // Where there are no threads, as in WebAssembly, the caller's stack has to do. `limits` are lower there.
        result.or_else(run).expect("the work runs exactly once")
    }

    /// Bounds the depth of any tree made from these tokens. An expression is no taller than its statement has
    /// operators, statements nest only by braces and keywords, and types and calls only through definitions in braces.
    pub fn needed_for(source: &Preprocessed, names: &Names) -> Stack {
        // A level takes up to 2.5 KiB when optimized, on top of 50 KiB for any shader.
        const SMALL_DEPTH: usize = 24;
        const USUAL_DEPTH: usize = 2048;
        let mut roles = vec![None; names.len()];
        for (word, role) in KEYWORDS {
            if let Some(name) = names.find(word) {
                roles[name.index()] = Some(role);
            }
        }
        // Within the statement, within the outermost braces, and in the whole unit.
        let (mut operators, mut branches, mut definitions) = (0, 0, 0);
        let (mut braces, mut deepest) = (0usize, 0);
        let (mut in_constant, mut constant_operators, mut is_specialized) = (false, 0, false);
        for token in &source.tokens {
            match token.kind {
                TokenKind::Punct(Punct::Semicolon) => {
                    constant_operators += if std::mem::take(&mut in_constant) { operators } else { 0 };
                    operators = 0;
                }
                TokenKind::Punct(Punct::LeftBrace) => {
                    definitions += usize::from(braces == 0);
                    braces += 1;
                }
                TokenKind::Punct(Punct::RightBrace) => {
                    braces = braces.saturating_sub(1);
                    branches *= usize::from(braces > 0);
                }
                TokenKind::Punct(Punct::RightParen | Punct::RightBracket) => {}
                TokenKind::Punct(_) => operators += 1,
                TokenKind::Word(name) => match roles[name.index()] {
                    None => continue,
                    Some(Role::Branch) => branches += 1,
                    Some(Role::Definition) => definitions += 1,
                    Some(Role::Constant) => in_constant = true,
                    Some(Role::Specialization) => is_specialized = true,
                    Some(Role::Unbounded) => return Stack::Large,
                },
                _ => continue,
            }
            deepest = deepest.max(operators + branches + braces);
        }
        match deepest + definitions + if is_specialized { constant_operators } else { 0 } {
            ..=SMALL_DEPTH => Stack::Small,
            depth if depth <= USUAL_DEPTH => Stack::Usual,
            _ => Stack::Large,
        }
    }
}
