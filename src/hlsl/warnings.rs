//! Drops the warnings that DXC's `-Wno-NAME` and `#pragma dxc diagnostic ignored "-WNAME"` turn off.

use crate::base::{HashMap, Names};
use crate::diag::{Code, Diagnostics};
use crate::pp::{Directive, Preprocessed, Token, TokenKind};

/// The warnings that can be turned off, each with the names that DXC has for it.
const NAMES: &[(Code, &[&str])] = &[
    (Code::Truncation, &["conversion", "vector-conversion"]),
    (Code::EffectSyntax, &["effects-syntax"]),
    (Code::UnknownAttribute, &["unknown-attributes", "ignored-attributes", "attributes"]),
    (Code::IndexOutOfRange, &["array-bounds"]),
    (Code::DivisionByZero, &[]),
    (Code::MacroRedefined, &[]),
    (Code::WarningDirective, &["#warnings"]),
    (Code::Pragma, &["unknown-pragmas", "ignored-pragmas"]),
    (Code::ContinuedComment, &["comment"]),
    (Code::BadDirective, &["extra-tokens"]),
    (Code::IgnoredInitializer, &[]),
    (Code::Uninitialized, &["sometimes-uninitialized"]),
    (Code::MissingReturn, &["return-type"]),
];

/// A bit for each row of [`NAMES`].
type Set = u32;

fn named(name: &str) -> Set {
    let fits = |(code, names): &(Code, &[&str])| name == "everything" || name == code.name() || names.contains(&name);
    NAMES.iter().enumerate().filter(|(_, row)| fits(row)).map(|(at, _)| 1 << at).sum()
}

pub struct Silence {
    everywhere: Set,
    /// By the start of each token that follows a pragma.
    at_tokens: HashMap<u32, Set>,
}

impl Silence {
    /// `flags` are the names after `-Wno-`.
    pub fn new(source: &Preprocessed, names: &Names, flags: &[String]) -> Self {
        let everywhere = flags.iter().fold(0, |set, name| set | named(name));
        let (mut current, mut saved, mut at_tokens) = (everywhere, Vec::new(), HashMap::default());
        let text = |token: &Token| match token.kind {
            TokenKind::Word(name) | TokenKind::String(name) => &names[name],
            _ => "",
        };
        for token in source.tokens.iter().take_while(|_| !source.directives.is_empty()) {
            let TokenKind::Directive(index) = token.kind else {
                at_tokens.extend((current != everywhere).then_some((token.span.start, current)));
                continue;
            };
            let Directive::Pragma { tokens, .. } = &source.directives[index as usize] else { continue };
            match tokens.iter().map(text).collect::<Vec<_>>()[..] {
                ["dxc" | "clang", "diagnostic", "push"] => saved.push(current),
                ["dxc" | "clang", "diagnostic", "pop"] => current = saved.pop().unwrap_or(everywhere),
                ["dxc" | "clang", "diagnostic", action, flag] => {
                    let set = flag.strip_prefix("-W").map_or(0, named);
                    current = if action == "ignored" { current | set } else { current & !set };
                }
                _ => {}
            }
        }
        Self { everywhere, at_tokens }
    }

    pub fn apply(&self, diagnostics: &mut Diagnostics) {
        diagnostics.drop_warnings(|warning| {
            self.at_tokens.get(&warning.span.start).unwrap_or(&self.everywhere) & named(warning.code.name()) != 0
        });
    }
}
