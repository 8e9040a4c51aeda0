//! YAML as a tree that keeps each node's line, and each scalar as it was spelled.

use std::collections::{HashMap, HashSet};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::Marker;

use super::lit::Part;
use crate::formats::{Result, ScriptError, numbers, suggestion, tokens};
use crate::test::Scalar;

/// Deeper nesting is refused.
const MAX_DEPTH: usize = 32;

/// Further right than any key.
const MAX_MARGIN: usize = 40;

pub struct Node {
    line: usize,
    content: Content,
}

enum Content {
    Scalar(String),
    List(Vec<Node>),
    /// Keys and values by turns.
    Map(Vec<Node>),
}

/// Unlike YAML, LLVM's reader lets the lines of a bracketed list begin in any column, and lets commas repeat.
fn conform(text: &str) -> String {
    let (mut indented, mut depth, mut margin) = (String::new(), 0usize, 0);
    for line in text.split_inclusive('\n') {
        let code = line.split('#').next().unwrap_or(line);
        if depth == 0 {
            margin = code.find(['[', '{']).unwrap_or(0).min(MAX_MARGIN);
        } else {
            indented.extend(std::iter::repeat_n(' ', margin));
        }
        depth = (depth + code.matches(['[', '{']).count()).saturating_sub(code.matches([']', '}']).count());
        indented += &line.replace(",,", ",");
    }
    indented
}

pub fn parse(part: Part) -> Result<Node> {
    // The parser takes a zero byte for the end, which would drop the results behind it.
    if let Some(index) = part.text.lines().position(|line| line.contains('\0')) {
        return Err(ScriptError { line: part.first_line + index, message: "the line holds a zero byte".to_owned() });
    }
    let text = conform(part.text);
    let (mut parser, mut open) = (Parser::new_from_str(&text), Vec::<Node>::new());
    let line_of = |marker: &Marker| (part.first_line + marker.line()).saturating_sub(1);
    loop {
        let scanned = parser.next_token();
        let (event, marker) =
            scanned.map_err(|error| ScriptError { line: line_of(error.marker()), message: error.info().to_owned() })?;
        let node = |content| Node { line: line_of(&marker), content };
        let refuse = |message: &str| Err(ScriptError { line: line_of(&marker), message: message.to_owned() });
        let finished = match event {
            Event::Scalar(text, ..) => Some(node(Content::Scalar(text))),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return refuse("the YAML is nested too deeply");
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let is_list = matches!(event, Event::SequenceStart(..));
                open.push(node(if is_list { Content::List(Vec::new()) } else { Content::Map(Vec::new()) }));
                None
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().map(Node::without_duplicates).transpose()?,
            Event::Alias(_) => return refuse("the pipeline cannot use YAML aliases"),
            Event::StreamEnd => return refuse("the pipeline is empty"),
            _ => None,
        };
        match (finished, open.last_mut().map(|parent| &mut parent.content)) {
            (Some(child), Some(Content::List(children) | Content::Map(children))) => children.push(child),
            (Some(root), _) => {
                let later = next_document(&mut parser).map(|marker| line_of(&marker));
                let message = "a second YAML document begins here, and would not be read".to_owned();
                return later.map_or(Ok(root), |line| Err(ScriptError { line, message }));
            }
            (None, _) => {}
        }
    }
}

/// Where a further document has its first key. Other text may follow the first document, such as lines for lit.
fn next_document(parser: &mut Parser<std::str::Chars>) -> Option<Marker> {
    loop {
        match parser.next_token().ok()? {
            (Event::Scalar(key, ..), marker) => {
                return (!key.is_empty() && key.chars().all(char::is_alphabetic)).then_some(marker);
            }
            (Event::StreamEnd, _) => return None,
            _ => {}
        }
    }
}

impl Node {
    fn without_duplicates(self) -> Result<Node> {
        let mut seen = HashSet::new();
        for [key, _] in self.entries() {
            if !seen.insert(key.text()?) {
                return Err(key.error(format!("the key {} is given twice", tokens::quote(key.text()?))));
            }
        }
        Ok(self)
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn error(&self, message: impl Into<String>) -> ScriptError {
        ScriptError { line: self.line, message: message.into() }
    }

    pub fn here<T>(&self, result: Result<T, String>) -> Result<T> {
        result.map_err(|message| self.error(message))
    }

    pub fn entries(&self) -> &[[Node; 2]] {
        match &self.content {
            Content::Map(children) => children.as_chunks().0,
            _ => &[],
        }
    }

    /// Refuses any key that is not among `keys`.
    pub fn only(&self, keys: &str) -> Result<&Node> {
        for [key, _] in self.entries() {
            let name = key.text()?;
            if !keys.split_whitespace().any(|known| known == name) {
                return Err(key.error(format!(
                    "unknown key {}{}",
                    tokens::quote(name),
                    suggestion(name, keys.split_whitespace())
                )));
            }
        }
        Ok(self)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|[name, _]| name.text() == Ok(key)).map(|[_, value]| value)
    }

    pub fn need(&self, key: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| self.error(format!("'{key}' is missing here")))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    pub fn items(&self) -> Result<&[Node]> {
        match &self.content {
            Content::List(items) => Ok(items),
            Content::Scalar(text) if text.is_empty() || text == "~" => Ok(&[]),
            _ => Err(self.error("expected a list")),
        }
    }

    /// The items under `key`, which may be absent.
    pub fn list(&self, key: &str) -> Result<&[Node]> {
        self.get(key).map_or(Ok(&[]), Node::items)
    }

    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Scalar(text) => Ok(text),
            _ => Err(self.error("expected a single value")),
        }
    }

    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        tokens::Tokens::new(self.text()?, self.line).choice(what, choices)
    }

    /// The one of `known` that this names.
    pub fn look_up<'k, T>(&self, what: &str, known: &'k HashMap<&str, T>) -> Result<&'k T> {
        let name = self.text()?;
        let unknown = || self.error(format!("unknown {what} '{name}'{}", suggestion(name, known.keys().copied())));
        known.get(name).ok_or_else(unknown)
    }

    pub fn count(&self) -> Result<u32> {
        tokens::Tokens::new(self.text()?, self.line).count()
    }

    pub fn count_or(&self, key: &str, default: u32) -> Result<u32> {
        self.get(key).map_or(Ok(default), Node::count)
    }

    pub fn float(&self) -> Result<f64> {
        Ok(self.here(numbers::parse_as(self.text()?, Scalar::F64))?.to_f64())
    }

    pub fn float_or(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), Node::float)
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        self.flag_or(key, false)
    }

    pub fn flag_or(&self, key: &str, default: bool) -> Result<bool> {
        let truths = [("true", true), ("True", true), ("false", false), ("False", false)];
        self.get(key).map_or(Ok(default), |value| value.choice("truth value", &truths))
    }
}
