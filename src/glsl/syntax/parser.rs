//! The parser's state, its error reports and its recovery.
//!
//! It needs no symbol table: a name followed by another name, with any `[..]` between them, begins a declaration.

use std::fmt::Display;

use super::keywords::{Dialect, Keyword};
use super::tokens::{Kind, Token, Tokens, classify};
use super::*;
use crate::base::{Name, Names, limits};
use crate::diag::{Code, Diagnostic, Diagnostics};
use crate::pp::{Preprocessed, Punct};
use crate::source::Span;
use crate::target::{ExtensionSet, Stage};

/// A syntax error that has been reported.
pub struct Failed;

pub type Parsed<T> = Result<T, Failed>;

pub struct Parser<'a> {
    pub tokens: Tokens,
    pub position: usize,
    pub tree: Tree,
    next_directive: usize,
    depth: usize,
    /// No second error is reported before this token.
    quiet_until: usize,
    names: &'a Names,
    pub diagnostics: &'a mut Diagnostics,
}

pub fn parse(source: Preprocessed, stage: Stage, vulkan: bool, names: &Names, diagnostics: &mut Diagnostics) -> Tree {
    let dialect = Dialect { version: source.version, stage, vulkan, extensions: ExtensionSet::default() };
    let tokens = classify(source.tokens, &source.directives, dialect, names, diagnostics);
    let mut tree = Tree { directives: source.directives, ..Tree::default() };
    tree.reserve(tokens.list.len());
    let mut parser =
        Parser { tokens, position: 0, tree, next_directive: 0, depth: 0, quiet_until: 0, names, diagnostics };
    loop {
        while let Some(directive) = parser.take_directive() {
            parser.tree.items.push(Item::Directive(directive));
        }
        if parser.peek() == Kind::End {
            let end = parser.span();
            return Tree { end, ..parser.tree };
        }
        let item = parser.item();
        parser.tree.items.push(item);
    }
}

impl Parser<'_> {
    fn item(&mut self) -> Item {
        if self.at(Punct::Semicolon) {
            return Item::Semicolon(self.advance().span);
        }
        let start = self.position;
        let declaration = self.declaration(true).unwrap_or_else(|Failed| self.abandon_declaration(start));
        if self.position == start {
            self.advance();
        }
        Item::Declaration(self.tree.declarations.push(declaration))
    }

    /// The next directive that stands before the current token.
    pub fn take_directive(&mut self) -> Option<u32> {
        let &(_, directive) = self.tokens.directives.get(self.next_directive).filter(|(at, _)| *at <= self.position)?;
        self.next_directive += 1;
        Some(directive)
    }

    fn token(&self) -> &Token {
        &self.tokens.list[self.position]
    }

    pub fn peek(&self) -> Kind {
        self.token().kind
    }

    pub fn peek_ahead(&self, ahead: usize) -> Kind {
        self.tokens.list.get(self.position + ahead).map_or(Kind::End, |token| token.kind)
    }

    pub fn span(&self) -> Span {
        self.token().span
    }

    pub fn previous_span(&self) -> Span {
        self.tokens.list[self.position.saturating_sub(1)].span
    }

    pub fn keyword(&self) -> Option<Keyword> {
        if let Kind::Keyword(keyword, _) = self.peek() { Some(keyword) } else { None }
    }

    pub fn advance(&mut self) -> Token {
        let token = *self.token();
        self.position += usize::from(!matches!(token.kind, Kind::End));
        token
    }

    pub fn at(&self, punct: Punct) -> bool {
        matches!(self.peek(), Kind::Punct(next) if next == punct)
    }

    pub fn at_ahead(&self, ahead: usize, punct: Punct) -> bool {
        matches!(self.peek_ahead(ahead), Kind::Punct(next) if next == punct)
    }

    pub fn eat(&mut self, punct: Punct) -> bool {
        let found = self.at(punct);
        self.position += usize::from(found);
        found
    }

    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    #[inline]
    pub fn expect(&mut self, punct: Punct) -> Parsed<Span> {
        if self.at(punct) { Ok(self.advance().span) } else { self.expected(format_args!("`{}`", punct.text())) }
    }

    /// Where a `;` was plainly forgotten, reports it and goes on as if it were there.
    pub fn end_statement(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        let previous = self.previous_span();
        if let Some(diagnostic) = self.report_expected(&"`;`") {
            diagnostic.label(previous, "a `;` may be missing after this");
        }
        match self.peek() {
            Kind::Identifier(_) | Kind::Keyword(..) | Kind::Punct(Punct::RightBrace) => Ok(()),
            _ => Err(Failed),
        }
    }

    pub fn identifier(&mut self) -> Parsed<Ident> {
        match self.peek() {
            Kind::Identifier(_) => self.word(),
            _ => self.expected("a name"),
        }
    }

    /// An identifier or a keyword.
    pub fn word(&mut self) -> Parsed<Ident> {
        match self.peek() {
            Kind::Identifier(name) | Kind::Keyword(_, name) => Ok(Ident { name, span: self.advance().span }),
            _ => self.expected("a name"),
        }
    }

    /// One or more of `item`, with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Few<T>> {
        let mut items = Few::new();
        loop {
            items.push(item(self)?);
            if !self.eat(Punct::Comma) {
                return Ok(items);
            }
        }
    }

    #[inline]
    pub fn expected<T>(&mut self, what: impl Display) -> Parsed<T> {
        self.report_expected(&what);
        Err(Failed)
    }

    fn report_expected(&mut self, what: &dyn Display) -> Option<&mut Diagnostic> {
        let found = match self.peek() {
            Kind::Identifier(text) | Kind::Number(text) => format!("`{}`", &self.names[text]),
            Kind::Keyword(_, text) => format!("the keyword `{}`", &self.names[text]),
            Kind::String(_) => "a string".into(),
            Kind::Punct(punct) => format!("`{}`", punct.text()),
            Kind::End => "the end of the file".into(),
        };
        self.report(format!("syntax error: expected {what}, but found {found}"))
    }

    /// An error at the current token, unless it only repeats the last one.
    pub fn report(&mut self, message: String) -> Option<&mut Diagnostic> {
        if self.position < self.quiet_until {
            return None;
        }
        self.quiet_until = self.position + 2;
        let at_end = self.peek() == Kind::End && self.span().is_none();
        let span = if at_end { self.previous_span() } else { self.span() };
        Some(self.diagnostics.error(span, Code::Syntax, message))
    }

    /// Runs `parse` one level deeper. Past the limit, the rest of the file is given up.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            return Err(self.give_up());
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn give_up(&mut self) -> Failed {
        let message = format!("this nests deeper than the limit of {} levels", limits::NESTING);
        self.diagnostics.error(self.span(), Code::Limit, message);
        (self.position, self.quiet_until) = (self.tokens.list.len() - 1, usize::MAX);
        Failed
    }

    /// Skips the rest of the statement that began at `start`, up to its `;` or past its braces.
    pub fn abandon_statement(&mut self, start: usize) {
        let (mut braces, mut parentheses) = (0usize, 0usize);
        let is_for = matches!(self.tokens.list[start].kind, Kind::Keyword(Keyword::For, _));
        let failed_at = std::mem::replace(&mut self.position, start);
        loop {
            let beyond = self.position >= failed_at;
            let before_else = matches!(self.peek_ahead(1), Kind::Keyword(Keyword::Else, _));
            match self.peek() {
                Kind::End => return,
                Kind::Punct(Punct::RightBrace) if braces == 0 && beyond => return,
                Kind::Punct(Punct::RightBrace) => {
                    braces = braces.saturating_sub(1);
                    let continues = match (self.peek_ahead(1), self.peek_ahead(2)) {
                        (Kind::Identifier(_), next) => next == Kind::Punct(Punct::Semicolon),
                        (next, _) => before_else || matches!(next, Kind::Punct(Punct::Semicolon | Punct::Comma)),
                    };
                    if braces == 0 && beyond && !continues {
                        break;
                    }
                }
                Kind::Punct(Punct::LeftBrace) => braces += 1,
                Kind::Punct(Punct::LeftParen) => parentheses += 1,
                Kind::Punct(Punct::RightParen) => parentheses = parentheses.saturating_sub(1),
                Kind::Punct(Punct::Semicolon)
                    if beyond && braces == 0 && !(is_for && parentheses > 0) && !before_else =>
                {
                    break;
                }
                _ => {}
            }
            self.position += 1;
        }
        self.position += 1;
    }

    /// As [`Self::abandon_statement`], keeping the names that the declaration seems to declare.
    pub fn abandon_declaration(&mut self, start: usize) -> Declaration {
        self.abandon_statement(start);
        let declared = |pair: &[Token]| -> Option<Name> {
            let Kind::Identifier(name) = pair[1].kind else { return None };
            let follows = matches!(
                pair[0].kind,
                Kind::Identifier(_)
                    | Kind::Keyword(..)
                    | Kind::Punct(Punct::Comma | Punct::RightBrace | Punct::RightBracket)
            );
            follows.then_some(name)
        };
        Declaration::Error { names: self.tokens.list[start..self.position].windows(2).filter_map(declared).collect() }
    }
}

/// The items of a list that is usually short.
pub type Few<T> = smallvec::SmallVec<[T; 4]>;
