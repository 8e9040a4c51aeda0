//! GLSL or HLSL as tokens with matched brackets. It need not be valid.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"(?:#|//)(?:\\\n|.)*",
        r"/\*(?s:.*?)\*/",
        r#""(?:\\.|[^"\\\n])*""#,
        r"\.?\d(?:[eE][+-]|[\w.])*",
        r"\w+",
        r"<<=?|>>=?|[-+*/%&|^<>=!]=|&&|\|\||\^\^|\+\+|--|::|\S",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

/// A directive is one token.
#[derive(Clone)]
pub struct Token {
    text: Rc<str>,
    /// Whether space precedes it.
    is_spaced: bool,
}

/// Ranges of tokens that do not overlap, each with what replaces it.
pub type Edit = Vec<(Range<usize>, Vec<Token>)>;

pub struct Text {
    tokens: Vec<Token>,
    /// For an opening bracket the closing one, and for any other token itself.
    partners: Vec<usize>,
}

pub fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut end) = (Vec::new(), 0);
    for found in TOKEN.find_iter(text).filter(|it| !it.as_str().starts_with("//") && !it.as_str().starts_with("/*")) {
        tokens.push(Token { text: found.as_str().trim_end().into(), is_spaced: found.start() > end });
        end = found.end();
    }
    tokens
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}

pub fn is_number(word: &str) -> bool {
    word.trim_start_matches('.').starts_with(|letter: char| letter.is_ascii_digit())
}

impl std::ops::Index<usize> for Text {
    type Output = str;

    /// Empty past the end.
    fn index(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }
}

impl Text {
    pub fn new(tokens: Vec<Token>) -> Text {
        let (mut partners, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            match &*token.text {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|start| partners[start] = at),
                _ => {}
            }
        }
        Text { tokens, partners }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// What follows a token, or the whole of the brackets that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.partners.get(at).map_or(at, |&end| end + 1)
    }

    /// The tokens within the brackets that a token opens.
    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..(self.after(at) - 1).max(at + 1)
    }

    /// The tokens of a range, without those in brackets.
    pub fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let end = range.end.min(self.tokens.len());
        std::iter::successors(Some(range.start), |&at| Some(self.after(at))).take_while(move |&at| at < end)
    }

    pub fn split(&self, range: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
        let ends = self.outer(range.clone()).filter(|&at| separators.contains(&&self[at])).chain([range.end]);
        let parts = ends.scan(range.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
        parts.filter(|part| !part.is_empty()).collect()
    }

    pub fn before(&self, at: usize) -> &str {
        at.checked_sub(1).map_or("", |at| &self[at])
    }

    pub fn copy(&self, range: Range<usize>) -> Vec<Token> {
        self.tokens.get(range).unwrap_or_default().to_vec()
    }

    /// A copy that is one operand wherever it stands.
    pub fn operand(&self, range: Range<usize>) -> Vec<Token> {
        if self.after(range.start) == range.end { self.copy(range) } else { enclosed("(", self.copy(range), ")") }
    }

    /// `None` if the ranges overlap.
    pub fn edited(&self, edit: &Edit) -> Option<Text> {
        let (mut splices, mut tokens, mut end) = (Vec::from_iter(edit), Vec::new(), 0);
        splices.sort_by_key(|(range, _)| range.start);
        for (range, new) in splices {
            tokens.extend_from_slice(self.tokens.get(end..range.start)?);
            let is_spaced = self.tokens.get(range.start)?.is_spaced;
            tokens.extend(new.first().map(|first| Token { is_spaced, ..first.clone() }));
            tokens.extend(new.iter().skip(1).cloned());
            end = range.end;
        }
        tokens.extend_from_slice(self.tokens.get(end..)?);
        Some(Text::new(tokens))
    }

    /// Each step of a reduction lowers it. A name weighs more than a number, since it keeps a declaration alive.
    pub fn weight(&self) -> usize {
        let weight = |word: &str| match word {
            "0" | "1" | "true" | "false" => 1,
            _ if is_name(word) => 3,
            _ => word.len().min(2) + usize::from(is_number(word)),
        };
        self.tokens.iter().map(|token| weight(&token.text)).sum()
    }

    /// One statement in each line.
    pub fn print(&self) -> String {
        let (mut text, mut depth, mut parentheses) = (String::new(), 0usize, 0usize);
        for (at, token) in self.tokens.iter().enumerate() {
            let (last, word) = (self.before(at), &*token.text);
            depth = depth.saturating_sub((word == "}").into());
            let ends_line = match last {
                _ if last.starts_with('#') || word.starts_with('#') => at > 0,
                "{" => word != "}",
                "}" => !(matches!(word, ";" | "," | "else") || (is_name(word) && &self[at + 1] == ";")),
                _ => (last == ";" && parentheses == 0) || word == "}",
            };
            if ends_line {
                text += &format!("\n{}", "    ".repeat(if word.starts_with('#') { 0 } else { depth }));
            } else if at > 0 && (would_merge(last, word) || (token.is_spaced && !matches!(last, "(" | "["))) {
                text.push(' ');
            }
            text += word;
            depth += usize::from(word == "{");
            parentheses = (parentheses + usize::from(word == "(")).saturating_sub((word == ")").into());
        }
        text + "\n"
    }
}

fn would_merge(one: &str, next: &str) -> bool {
    let is_word = |word: &str| is_name(word) || is_number(word);
    let is_operator = |word: &str| word.starts_with(|letter| "+-*/%&|^<>=!:".contains(letter));
    (is_word(one) && is_word(next)) || (is_operator(one) && is_operator(next))
}

pub fn enclosed(open: &str, inner: Vec<Token>, close: &str) -> Vec<Token> {
    let token = |text: &str| vec![Token { text: text.into(), is_spaced: false }];
    [token(open), inner, token(close)].concat()
}

pub fn removal(range: Range<usize>) -> Edit {
    vec![(range, Vec::new())]
}
