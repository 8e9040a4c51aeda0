//! What the preprocessor hands to a parser.

use crate::base::Name;
use crate::source::Span;
use crate::target::Version;

/// One unit after preprocessing.
#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The last one is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    /// The version in force: checked, corrected and defaulted.
    pub version: Version,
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
    /// A numeric literal as spelled; [`super::number`] reads it.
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

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Punct {
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Dot,
    Ellipsis,
    Comma,
    Colon,
    ColonColon,
    Semicolon,
    Question,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    PlusPlus,
    MinusMinus,
    Bang,
    Tilde,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    EqualEqual,
    BangEqual,
    ShiftLeft,
    ShiftRight,
    Amp,
    Pipe,
    Caret,
    AmpAmp,
    PipePipe,
    CaretCaret,
    Equal,
    PlusEqual,
    MinusEqual,
    StarEqual,
    SlashEqual,
    PercentEqual,
    ShiftLeftEqual,
    ShiftRightEqual,
    AmpEqual,
    PipeEqual,
    CaretEqual,
    Hash,
    HashHash,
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
