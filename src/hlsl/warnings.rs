//! Drops the warnings that DXC's `-Wno-NAME` and `#pragma dxc diagnostic ignored "-WNAME"` turn off.

use crate::base::{HashMap, Names};
use crate::diag::Diagnostics;
use crate::pp::{Directive, Preprocessed, Token, TokenKind};

/// The code of a warning, then the names that DXC has for it.
const NAMES: &str = "truncation conversion vector-conversion;implicit-truncation conversion vector-conversion;\
    effect-syntax effects-syntax;unknown-attribute unknown-attributes ignored-attributes attributes;\
    index-out-of-range array-bounds;division-by-zero;macro-redefined;warning-directive #warnings;\
    pragma unknown-pragmas ignored-pragmas;continued-comment comment;bad-directive extra-tokens;ignored-initializer";

/// A bit for each row of [`NAMES`].
type Set = u32;

fn named(name: &str) -> Set {
    let rows = NAMES.split(';').enumerate();
    let fits = |row: &str| name == "everything" || row.split(' ').any(|known| known == name);
    rows.filter(|(_, row)| fits(row)).map(|(at, _)| 1 << at).sum()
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
            self.at_tokens.get(&warning.span.start).unwrap_or(&self.everywhere) & named(warning.code) != 0
        });
    }
}
