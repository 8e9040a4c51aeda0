//! Splits a table's lines into tokens and expands abbreviations.

use std::collections::{HashMap, VecDeque};

use crate::Fault;

const PUNCTUATION: &str = "(){}<>[],?=";

pub struct Line {
    pub indented: bool,
    tokens: VecDeque<String>,
}

impl Line {
    /// The next token; empty at the end.
    pub fn peek(&self) -> &str {
        self.tokens.front().map_or("", String::as_str)
    }

    pub fn take(&mut self) -> Result<String, Fault> {
        self.tokens.pop_front().ok_or_else(|| "the line ends too soon".into())
    }

    pub fn take_if(&mut self, test: impl Fn(&str) -> bool) -> Option<String> {
        self.tokens.pop_front_if(|token| test(token))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.take_if(|next| next == token).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` before `{}`", self.peek())) }
    }

    pub fn expect_end(&self) -> Result<(), Fault> {
        if self.tokens.is_empty() { Ok(()) } else { Err(format!("unexpected `{}`", self.peek())) }
    }

    /// The next token without its quotes, if it has them.
    pub fn quoted(&mut self) -> Option<String> {
        self.take_if(|token| token.starts_with('"')).map(|token| token.trim_matches('"').to_owned())
    }

    /// The tokens between `open` and `close`, if `open` is next.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Result<Option<Vec<String>>, Fault> {
        if !self.eat(open) {
            return Ok(None);
        }
        let mut tokens = Vec::new();
        while !self.eat(close) {
            tokens.push(self.take()?);
        }
        Ok(Some(tokens))
    }
}

#[derive(Default)]
pub struct Macros(HashMap<String, Vec<String>>);

impl Macros {
    /// `None` for a blank line, a comment or a definition.
    pub fn expand(&mut self, text: &str) -> Result<Option<Line>, Fault> {
        if text.trim().is_empty() || text.starts_with('#') {
            return Ok(None);
        }
        let tokens = split(text);
        let substitute = |tokens: &[&str]| -> Vec<String> {
            tokens.iter().flat_map(|&token| self.0.get(token).cloned().unwrap_or_else(|| vec![token.into()])).collect()
        };
        if let ["let", name, "=", body @ ..] = &tokens[..] {
            let body = substitute(body);
            return match self.0.insert((*name).into(), body) {
                None => Ok(None),
                Some(_) => Err(format!("`{name}` is defined twice")),
            };
        }
        Ok(Some(Line { indented: text.starts_with(' '), tokens: substitute(&tokens).into() }))
    }
}

fn split(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = if first == '"' {
            text[1..].find('"').map_or(text.len(), |end| end + 2)
        } else if PUNCTUATION.contains(first) {
            1
        } else {
            text.find(|c: char| c == ' ' || PUNCTUATION.contains(c)).unwrap_or(text.len())
        };
        tokens.extend(Some(&text[..length]).filter(|token| !token.is_empty()));
        text = text[length..].trim_start();
    }
    tokens
}
