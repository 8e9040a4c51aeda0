//! The words of AmberScript and VkScript: commands end with their line, `\` continues one, and `#` begins a comment.

use std::fmt::Debug;

use super::numbers::{self, Tolerance};
use super::{Result, ScriptError, suggestion};
use crate::test::{Format, Rect, Scalar, Value};

#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    rest: &'a str,
    pub line: usize,
    /// Whether floats are read as VkRunner does: `0x3f800000` is 1.0, and a half is rounded to the nearest.
    pub vkrunner_floats: bool,
}

fn is_separator(letter: char) -> bool {
    letter.is_ascii_whitespace() || matches!(letter, ',' | '(' | ')')
}

/// A word for a message, naming a character that only looks like ASCII.
pub fn quote(word: &str) -> String {
    let shown: String = word.chars().take(60).map(|letter| if letter.is_control() { '?' } else { letter }).collect();
    let name = |letter| match letter {
        '\u{a0}' | '\u{202f}' => "a no-break space",
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => "a curly quote",
        '\u{2212}' | '\u{2013}' | '\u{2014}' => "a dash that is not the ASCII minus",
        _ if char::is_control(letter) => "a control character",
        _ => "a character outside ASCII",
    };
    match word.chars().find(|letter| !letter.is_ascii() || letter.is_control()) {
        Some(letter) => format!("'{shown}', which holds {} (U+{:04X})", name(letter), u32::from(letter)),
        None => format!("'{shown}'"),
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, line: usize) -> Tokens<'a> {
        Tokens { rest: text, line, vkrunner_floats: false }
    }

    pub fn error(&self, message: impl Into<String>) -> ScriptError {
        ScriptError { line: self.line, message: message.into() }
    }

    /// Gives a plain message the current line.
    pub fn here<T>(&self, result: Result<T, String>) -> Result<T> {
        result.map_err(|message| self.error(message))
    }

    pub fn unknown<'k>(&self, what: &str, word: &str, known: impl IntoIterator<Item = &'k str>) -> ScriptError {
        self.error(format!("unknown {what} {}{}", quote(word), suggestion(word, known)))
    }

    fn take_line(&mut self) -> &'a str {
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.line += usize::from(!rest.is_empty());
        self.rest = rest;
        line
    }

    /// Moves to the next word or to the end of the line.
    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|letter| letter != '\n' && is_separator(letter));
            let continues = |after: &str| after.trim_start_matches([' ', '\t']).starts_with(['\n', '#']);
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if self.rest.strip_prefix('\\').is_some_and(continues) {
                self.take_line();
            } else {
                return;
            }
        }
    }

    /// The next word of this line. One in double quotes may hold spaces.
    pub fn next(&mut self) -> Option<&'a str> {
        self.skip_space();
        let quoted = self.rest.strip_prefix('"').and_then(|text| Some((text, text.find(['"', '\n'])?)));
        if let Some((text, end)) = quoted.filter(|(text, end)| text[*end..].starts_with('"')) {
            self.rest = &text[end + 1..];
            return Some(&text[..end]);
        }
        let mut end = self.rest.find(|letter| letter == '#' || is_separator(letter)).unwrap_or(self.rest.len());
        if self.rest[..end].ends_with('\\') && self.rest[end..].starts_with('\n') {
            end -= 1;
        }
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    pub fn peek(&self) -> Option<&'a str> {
        { *self }.next()
    }

    /// Moves past blank lines. False at the end of the text.
    pub fn skip_lines(&mut self) -> bool {
        while self.peek().is_none() && !self.rest.is_empty() {
            self.skip_space();
            self.take_line();
        }
        !self.rest.is_empty()
    }

    /// Moves to the next item of a block that began on line `start`. False, and past it, at its `END`.
    pub fn in_block(&mut self, start: usize) -> Result<bool> {
        if self.skip_lines() { Ok(!self.eat("END")) } else { Err(unclosed(start)) }
    }

    /// The lines after this one, up to one that begins with `END`, and the number of the first.
    pub fn text_block(&mut self) -> Result<(&'a str, usize)> {
        self.end_line()?;
        let start = self.line;
        self.take_line();
        let text = self.rest;
        while !self.rest.is_empty() {
            let length = text.len() - self.rest.len();
            if self.rest.trim_start_matches([' ', '\t']).starts_with("END") && self.eat("END") {
                return Ok((&text[..length], start + 1));
            }
            self.take_line();
        }
        Err(unclosed(start))
    }

    pub fn end_line(&mut self) -> Result<()> {
        match self.next() {
            Some(extra) => Err(self.error(format!("expected the end of the line, found {}", quote(extra)))),
            None => Ok(()),
        }
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| self.error(format!("expected {what}, found the end of the line")))
    }

    pub fn eat(&mut self, keyword: &str) -> bool {
        self.peek() == Some(keyword) && self.next().is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> Result<()> {
        self.choice("keyword", &[(keyword, ())])
    }

    /// The value that the next word stands for.
    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.next();
        let found = choices.iter().find(|choice| Some(choice.0) == word).map(|choice| choice.1);
        found.ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            let found = word.map_or("the end of the line".to_owned(), quote);
            let wanted =
                if names.len() == 1 { names[0].to_owned() } else { format!("a {what} ({})", names.join(", ")) };
            self.error(format!("expected {wanted}, found {found}"))
        })
    }

    /// A value of a Vulkan enumeration by its name, in either case, with or without its `prefix`.
    pub fn variant<T: Debug>(&mut self, prefix: &str, values: impl IntoIterator<Item = T>) -> Result<T> {
        let what = prefix.trim_start_matches("VK_").trim_end_matches('_').replace('_', " ").to_lowercase();
        let word = self.word(&format!("a {what}"))?;
        // Amber's manual has its own spellings.
        let wanted = word.strip_prefix(prefix).unwrap_or(word).to_lowercase();
        let wanted = wanted.replace("substract", "subtract").replace("mirrored_clamp", "mirror_clamp");
        let letters = |name: &str| name.trim_end_matches("_ext").replace('_', "");
        let mut names = Vec::new();
        for value in values {
            let name = format!("{value:?}").to_lowercase();
            if letters(&name) == letters(&wanted) {
                return Ok(value);
            }
            names.push(name);
        }
        Err(self.unknown(&what, word, names.iter().map(String::as_str)))
    }

    pub fn format(&mut self) -> Result<Format> {
        let word = self.word("a format")?;
        let format = Format::parse(word.trim_start_matches("VK_FORMAT_"));
        format.ok_or_else(|| self.unknown("format", word, Format::all().map(Format::name)))
    }

    pub fn switch(&mut self) -> Result<bool> {
        let choices = [("on", true), ("off", false), ("true", true), ("false", false), ("1", true), ("0", false)];
        self.choice("truth value", &choices)
    }

    pub fn at_number(&self) -> bool {
        self.peek().is_some_and(|word| numbers::parse(word.trim_end_matches('%')).is_some())
    }

    pub fn value(&mut self, scalar: Scalar) -> Result<Value> {
        let word = self.word("a number")?;
        let read = if self.vkrunner_floats { numbers::parse_as_vkrunner } else { numbers::parse_as };
        self.here(read(word, scalar))
    }

    pub fn float(&mut self) -> Result<f64> {
        Ok(self.value(if self.vkrunner_floats { Scalar::F32 } else { Scalar::F64 })?.to_f64())
    }

    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        self.several(|tokens| Ok(tokens.float()? as f32))
    }

    pub fn count(&mut self) -> Result<u32> {
        if let Some(word) = self.peek().filter(|word| word.starts_with('-')) {
            return Err(self.error(format!("expected a number that is not negative, found {}", quote(word))));
        }
        Ok(self.value(Scalar::U32)?.to_int() as u32)
    }

    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut all = [T::default(); N];
        for one in &mut all {
            *one = read(self)?;
        }
        Ok(all)
    }

    /// The number after `keyword`, which must come next.
    pub fn count_after(&mut self, keyword: &str) -> Result<u32> {
        self.keyword(keyword)?;
        self.count()
    }

    /// The number after `keyword`, if that comes next.
    pub fn optional_count(&mut self, keyword: &str) -> Result<Option<u32>> {
        self.eat(keyword).then(|| self.count()).transpose()
    }

    /// `x y SIZE width height`.
    pub fn rect(&mut self) -> Result<Rect> {
        Ok(Rect { x: self.count()?, y: self.count()?, width: self.count_after("SIZE")?, height: self.count()? })
    }

    /// One to four tolerances.
    pub fn tolerances(&mut self) -> Result<Vec<Tolerance>> {
        let mut all = Vec::new();
        while all.is_empty() || (self.at_number() && all.len() < 4) {
            let word = self.word("a tolerance")?;
            let amount = self.here(numbers::parse_as(word.trim_end_matches('%'), Scalar::F64))?.to_f64();
            if amount.is_nan() || amount < 0.0 {
                return Err(self.error(format!("the tolerance {word} is not a positive number")));
            }
            let percent = word.ends_with('%') || self.eat("%");
            all.push(if percent { Tolerance::Percent(amount) } else { Tolerance::Absolute(amount) });
        }
        Ok(all)
    }
}

fn unclosed(line: usize) -> ScriptError {
    ScriptError { line, message: "the block that begins here has no END".to_owned() }
}
