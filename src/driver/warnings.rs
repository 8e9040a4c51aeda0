//! What becomes of each warning, by the options, DXC's `-W` flags and `#pragma dxc diagnostic`.

use super::{Options, Warnings};
use crate::base::{HashMap, Names};
use crate::diag::{Code, Diagnostic, Severity};
use crate::pp::{Directive, Preprocessed, Token, TokenKind};
use crate::target::WarningAction;

/// The warnings that flags and pragmas can name, each with the names that DXC has for it.
const NAMES: &[(Code, &[&str])] = &[
    (Code::Truncation, &["conversion", "vector-conversion"]),
    (Code::EffectSyntax, &["effects-syntax"]),
    (Code::IgnoredAttribute, &["ignored-attributes", "attributes"]),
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

#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct Levels {
    ignored: Set,
    errors: Set,
    never_errors: Set,
}

impl Levels {
    fn with(self, action: WarningAction, name: &str) -> Self {
        let (set, Self { ignored, errors, never_errors }) = (named(name), self);
        match action {
            WarningAction::Enable => Self { ignored: ignored & !set, ..self },
            WarningAction::Ignore => Self { ignored: ignored | set, ..self },
            WarningAction::Error => {
                Self { ignored: ignored & !set, errors: errors | set, never_errors: never_errors & !set }
            }
            WarningAction::KeepAsWarning => Self { errors: errors & !set, never_errors: never_errors | set, ..self },
        }
    }
}

pub struct Policy {
    others: Warnings,
    everywhere: Levels,
    /// By the start of each token that follows a pragma.
    at_tokens: HashMap<u32, Levels>,
}

impl Policy {
    pub fn new(options: &Options) -> Self {
        let flags = options.settings.hlsl.warning_flags.iter();
        let everywhere = flags.fold(Levels::default(), |levels, (action, name)| levels.with(*action, name));
        Self { others: options.warnings, everywhere, at_tokens: HashMap::default() }
    }

    pub fn read_pragmas(&mut self, source: &Preprocessed, names: &Names) {
        let (mut current, mut saved) = (self.everywhere, Vec::new());
        let text = |token: &Token| match token.kind {
            TokenKind::Word(name) | TokenKind::String(name) => &names[name],
            _ => "",
        };
        let is_ours = |directive: &Directive| matches!(directive, Directive::Pragma { tokens, .. } if tokens.get(1).map(text) == Some("diagnostic"));
        if !source.directives.iter().any(is_ours) {
            return;
        }
        for token in &source.tokens {
            let TokenKind::Directive(index) = token.kind else {
                if current != self.everywhere {
                    self.at_tokens.insert(token.span.start, current);
                }
                continue;
            };
            let Directive::Pragma { tokens, .. } = &source.directives[index as usize] else { continue };
            match tokens.iter().map(text).collect::<Vec<_>>()[..] {
                ["dxc" | "clang", "diagnostic", "push"] => saved.push(current),
                ["dxc" | "clang", "diagnostic", "pop"] => current = saved.pop().unwrap_or(self.everywhere),
                ["dxc" | "clang", "diagnostic", action, flag] if let Some(name) = flag.strip_prefix("-W") => {
                    current = match action {
                        "ignored" => current.with(WarningAction::Ignore, name),
                        "error" | "fatal" => current.with(WarningAction::Error, name),
                        _ => current.with(WarningAction::Enable, name).with(WarningAction::KeepAsWarning, name),
                    };
                }
                _ => {}
            }
        }
    }

    /// How `record` is shown, if at all.
    pub fn severity(&self, record: &Diagnostic) -> Option<Severity> {
        if record.severity == Severity::Error {
            return Some(Severity::Error);
        }
        let levels = self.at_tokens.get(&record.span.start).unwrap_or(&self.everywhere);
        let is_in = |set: Set| set & named(record.code.name()) != 0;
        match self.others {
            _ if is_in(levels.ignored) => None,
            Warnings::Suppress if record.code != Code::ExtensionUsed => None,
            _ if is_in(levels.errors) => Some(Severity::Error),
            Warnings::AsErrors if !is_in(levels.never_errors) => Some(Severity::Error),
            _ => Some(Severity::Warning),
        }
    }
}
