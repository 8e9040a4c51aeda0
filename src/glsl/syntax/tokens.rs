//! The parser's view of the preprocessor's tokens: keywords told from identifiers, and directives set aside.

use super::keywords::{Dialect, Keyword, Status};
use crate::base::{Id, IndexSet, Name, Names};
use crate::diag::{Code, Diagnostics};
use crate::pp::{self, Behavior, Directive, Punct, TokenKind};
use crate::source::Span;
use crate::target::{Extension, ExtensionStates};
use crate::types::Type;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Identifier(Name),
    Keyword(Keyword, Name),
    Number(Name),
    String(Name),
    Punct(Punct),
    End,
}

pub struct Tokens {
    /// The last one is [`Kind::End`].
    pub list: Vec<Token>,
    /// What each [`Keyword::Type`] stands for.
    pub types: IndexSet<Type>,
    /// Each directive's number, after the number of tokens before it.
    pub directives: Vec<(usize, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// How many `#extension` lines stood before it was worked out, plus one.
    era: u32,
    keyword: Option<Keyword>,
    reserved: bool,
}

struct Classifier<'a> {
    dialect: Dialect,
    extensions: ExtensionStates,
    era: u32,
    words: Vec<Word>,
    types: IndexSet<Type>,
    names: &'a Names,
}

impl Classifier<'_> {
    #[inline]
    fn word(&mut self, name: Name) -> Word {
        Some(self.words[name.index()]).filter(|word| word.era == self.era).unwrap_or_else(|| self.new_word(name))
    }

    fn new_word(&mut self, name: Name) -> Word {
        let text = &self.names[name];
        let found = self.dialect.keyword(text).or_else(|| {
            let (ty, status) = self.dialect.type_word(text)?;
            Some((Keyword::Type(self.types.insert_full(ty).0 as u16), status))
        });
        let (keyword, reserved) = match found {
            Some((keyword, status)) => ((status != Status::Free).then_some(keyword), status == Status::Reserved),
            None => (None, self.dialect.is_reserved(text)),
        };
        self.words[name.index()] = Word { era: self.era, keyword, reserved };
        self.words[name.index()]
    }

    fn directive(&mut self, directive: &Directive) {
        let &Directive::Extension { name, behavior, .. } = directive else { return };
        let (text, on) = (&self.names[name], behavior != Behavior::Disable);
        match Extension::from_name(text) {
            None if text != "all" || matches!(behavior, Behavior::Require | Behavior::Enable) => return,
            extension => self.extensions.set(extension, on, false),
        }
        self.dialect.extensions = self.extensions.on;
        self.era += 1;
    }
}

/// Reports each reserved word, which then counts as its keyword, or as an identifier if it has none.
pub fn classify(
    tokens: Vec<pp::Token>,
    directives: &[Directive],
    dialect: Dialect,
    names: &Names,
    diagnostics: &mut Diagnostics,
) -> Tokens {
    let (extensions, types) = Default::default();
    let words = vec![Word::default(); names.len()];
    let mut classifier = Classifier { dialect, extensions, era: 1, words, types, names };
    let (mut places, mut count) = (Vec::new(), 0);
    let (mut previous, mut in_attribute) = (Kind::End, false);
    let convert = |token: pp::Token| {
        let kind = match token.kind {
            TokenKind::Word(name) => {
                let word = classifier.word(name);
                if word.reserved && !in_attribute {
                    report_reserved(&names[name], word.keyword.is_some(), token.span, diagnostics);
                }
                word.keyword.map_or(Kind::Identifier(name), |keyword| Kind::Keyword(keyword, name))
            }
            TokenKind::Number(text) => Kind::Number(text),
            TokenKind::String(text) => Kind::String(text),
            TokenKind::Punct(punct) => {
                match punct {
                    Punct::LeftBracket if matches!(previous, Kind::Punct(Punct::LeftBracket)) => in_attribute = true,
                    Punct::RightBracket => in_attribute = false,
                    _ => {}
                }
                Kind::Punct(punct)
            }
            TokenKind::Directive(index) => {
                classifier.directive(&directives[index as usize]);
                places.push((count, index));
                return None;
            }
            // Only HLSL has them.
            TokenKind::Character(_) => return None,
            TokenKind::End => Kind::End,
        };
        (previous, count) = (kind, count + 1);
        Some(Token { kind, span: token.span })
    };
    let list = tokens.into_iter().filter_map(convert).collect();
    Tokens { list, types: classifier.types, directives: places }
}

fn report_reserved(word: &str, has_meaning: bool, span: Span, diagnostics: &mut Diagnostics) {
    let help = match word {
        "attribute" => "write `in`",
        "varying" => "write `out` in the vertex shader and `in` in the fragment shader",
        _ if has_meaning => "it needs another `#version`, or an `#extension` line",
        _ => "choose another name",
    };
    diagnostics.error(span, Code::ReservedWord, format!("`{word}` is a reserved word in this version")).help(help);
}
