//! What the preprocessor hands to a parser.

use crate::base::Name;
use crate::source::Span;
use crate::target::{Stage, Version};

/// Numbers of up to this many characters repeat often, so equal ones share a name.
pub const SHORT_NUMBER: usize = 4;

/// One unit after preprocessing.
#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The last one is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    /// The version in force: checked, corrected and defaulted.
    pub version: Version,
    /// The `#version` line, if there is one.
    pub version_span: Span,
    /// That line spells out the profile.
    pub names_profile: bool,
    /// What `#pragma shader_stage` says.
    pub pragma_stage: Option<Stage>,
    /// An `#include` failed, so the checker would mostly report what that file declares.
    pub incomplete: bool,
    /// A limit was passed, so the tokens are not worth parsing.
    pub abandoned: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    /// An identifier or keyword. Each parser knows its own keywords.
    Word(Name),
    /// A numeric literal as spelled; [`super::number`] reads it. Equal spellings may have different names.
    Number(Name),
    /// A string literal without its quotes, escapes resolved.
    String(Name),
    /// An HLSL character literal.
    Character(u32),
    Punct(Punct),
    /// An index into [`Preprocessed::directives`], at the place where it takes effect.
    Directive(u32),
    End,
}

macro_rules! punctuation {
    ($($name:ident = $text:literal [$($byte:literal),+],)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Punct {
            $($name,)*
        }

        impl Punct {
            /// As it is spelled.
            pub fn text(self) -> &'static str {
                match self {
                    $(Punct::$name => $text,)*
                }
            }

            /// The one that the byte `first` is, where `second` surely makes it nothing else.
            #[inline]
            pub(super) fn alone(first: u8, second: u8) -> Option<Punct> {
                /// For each byte, what it is alone, whether it starts a longer one, and whether it is second in one.
                const TABLE: ([Option<Punct>; 256], [bool; 256], [bool; 256]) = {
                    let (mut alone, mut starts, mut continues) = ([None; 256], [false; 256], [false; 256]);
                    $(match *$text.as_bytes() {
                        [b'#'] | [] => {}
                        [only] => alone[only as usize] = Some(Punct::$name),
                        [first, second, ..] => (starts[first as usize], continues[second as usize]) = (true, true),
                    })*
                    (alone, starts, continues)
                };
                let (alone, starts, continues) = &TABLE;
                let may_continue = continues[usize::from(second)] || matches!(second, b'/' | b'*' | b'0'..=b'9');
                alone[usize::from(first)].filter(|_| second != b'\\' && !(starts[usize::from(first)] && may_continue))
            }

            /// The longest one that starts `bytes`, and its length.
            #[inline]
            pub(super) fn scan(bytes: &[u8]) -> Option<(Punct, usize)> {
                match bytes {
                    $([$($byte,)+ ..] => Some((Punct::$name, $text.len())),)*
                    _ => None,
                }
            }
        }
    };
}

// Longest first.
punctuation! {
    Ellipsis = "..." [b'.', b'.', b'.'],
    ShiftLeftEqual = "<<=" [b'<', b'<', b'='],
    ShiftRightEqual = ">>=" [b'>', b'>', b'='],
    ColonColon = "::" [b':', b':'],
    PlusPlus = "++" [b'+', b'+'],
    MinusMinus = "--" [b'-', b'-'],
    LessEqual = "<=" [b'<', b'='],
    GreaterEqual = ">=" [b'>', b'='],
    EqualEqual = "==" [b'=', b'='],
    BangEqual = "!=" [b'!', b'='],
    ShiftLeft = "<<" [b'<', b'<'],
    ShiftRight = ">>" [b'>', b'>'],
    AmpAmp = "&&" [b'&', b'&'],
    PipePipe = "||" [b'|', b'|'],
    CaretCaret = "^^" [b'^', b'^'],
    PlusEqual = "+=" [b'+', b'='],
    MinusEqual = "-=" [b'-', b'='],
    StarEqual = "*=" [b'*', b'='],
    SlashEqual = "/=" [b'/', b'='],
    PercentEqual = "%=" [b'%', b'='],
    AmpEqual = "&=" [b'&', b'='],
    PipeEqual = "|=" [b'|', b'='],
    CaretEqual = "^=" [b'^', b'='],
    HashHash = "##" [b'#', b'#'],
    LeftParen = "(" [b'('],
    RightParen = ")" [b')'],
    LeftBracket = "[" [b'['],
    RightBracket = "]" [b']'],
    LeftBrace = "{" [b'{'],
    RightBrace = "}" [b'}'],
    Dot = "." [b'.'],
    Comma = "," [b','],
    Colon = ":" [b':'],
    Semicolon = ";" [b';'],
    Question = "?" [b'?'],
    Plus = "+" [b'+'],
    Minus = "-" [b'-'],
    Star = "*" [b'*'],
    Slash = "/" [b'/'],
    Percent = "%" [b'%'],
    Bang = "!" [b'!'],
    Tilde = "~" [b'~'],
    Less = "<" [b'<'],
    Greater = ">" [b'>'],
    Amp = "&" [b'&'],
    Pipe = "|" [b'|'],
    Caret = "^" [b'^'],
    Equal = "=" [b'='],
    Hash = "#" [b'#'],
}

/// A directive that the checker acts on. The preprocessor has checked only its syntax.
#[derive(Clone, Debug)]
pub enum Directive {
    /// `name` may be `all`, or unknown.
    Extension {
        name: Name,
        behavior: Behavior,
        span: Span,
    },
    Pragma {
        tokens: Vec<Token>,
        span: Span,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Behavior {
    Require,
    Enable,
    Warn,
    Disable,
}

impl Behavior {
    pub(super) const ALL: [Behavior; 4] = [Behavior::Require, Behavior::Enable, Behavior::Warn, Behavior::Disable];

    /// As it is spelled.
    pub fn text(self) -> &'static str {
        ["require", "enable", "warn", "disable"][self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::Punct;

    #[test]
    fn the_table_of_lone_operators_agrees_with_the_scanner() {
        for (first, second) in (0..=255).flat_map(|first| (0..=255).map(move |second| (first, second))) {
            if let Some(punct) = Punct::alone(first, second) {
                assert_eq!(Punct::scan(&[first, second, second]), Some((punct, 1)));
                assert!(!matches!([first, second], [b'/', b'/' | b'*'] | [b'.', b'0'..=b'9'] | [_, b'\\']));
            }
        }
        assert_eq!(Punct::alone(b'(', b'-'), Some(Punct::LeftParen));
    }
}
