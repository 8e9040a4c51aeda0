//! HLSL's parser: recursive descent, which resumes at the next statement or declaration after an error.

mod annotations;
pub mod ast;
mod attributes;
mod declarations;
mod effects;
mod expr;
mod scopes;
mod stmt;
mod types;
mod words;

use ast::{Ident, Item};
pub use expr::spelling;
use scopes::{Meaning, ScopeKind, Scopes, Within};
use words::{Keyword, Vocabulary, Word};

use super::{Checked, Reported};
use crate::base::{HashSet, Name, limits};
use crate::diag::{Code, Diagnostics};
use crate::hir::Context;
use crate::pp::{Directive, Preprocessed, Punct, Token, TokenKind};
use crate::source::Span;
use crate::target::HlslFlavor;
use crate::types::MatrixOrder;

#[derive(Debug)]
pub struct File {
    pub items: Vec<Item>,
    /// The names in text that was skipped after a syntax error. It may have declared them.
    pub skipped_names: HashSet<Name>,
}

struct Parser<'p> {
    cx: &'p mut Context,
    tokens: Vec<Token>,
    at: usize,
    vocabulary: Vocabulary,
    scopes: Scopes,
    /// The structure whose members are being read.
    owner: Name,
    /// Each `#pragma pack_matrix` with the position of the token after it.
    matrix_pragmas: Vec<(usize, MatrixOrder)>,
    depth: usize,
    /// Directly inside `<...>`, where `>` ends an expression.
    in_template_arguments: bool,
    /// Between `template<...>` and the name of the function or constant that it declares.
    after_template_header: bool,
    skipped_names: HashSet<Name>,
    flavor: HlslFlavor,
}

/// `is_object_name` tells the built-in types that are not scalars, vectors or matrices.
pub fn parse(cx: &mut Context, source: Preprocessed, flavor: HlslFlavor, is_object_name: fn(&str) -> bool) -> File {
    let Preprocessed { mut tokens, directives, .. } = source;
    let (mut matrix_pragmas, mut kept) = (Vec::new(), 0);
    tokens.retain(|token| {
        let TokenKind::Directive(index) = token.kind else {
            kept += 1;
            return true;
        };
        matrix_pragmas.extend(pack_matrix(cx, &directives[index as usize], flavor).map(|order| (kept, order)));
        false
    });
    let mut parser = Parser {
        cx,
        tokens,
        at: 0,
        vocabulary: Vocabulary::new(is_object_name),
        scopes: Scopes::new(flavor == HlslFlavor::Glslang),
        owner: Name::EMPTY,
        matrix_pragmas,
        depth: 0,
        in_template_arguments: false,
        after_template_header: false,
        skipped_names: HashSet::default(),
        flavor,
    };
    let mut items = parser.items();
    while !parser.at_end() {
        parser.cx.diagnostics.error(parser.span(), Code::Syntax, "this `}` closes nothing");
        parser.at += 1;
        items.append(&mut parser.items());
    }
    File { items, skipped_names: parser.skipped_names }
}

fn pack_matrix(cx: &mut Context, directive: &Directive, flavor: HlslFlavor) -> Option<MatrixOrder> {
    let Directive::Pragma { tokens, span } = directive else { return None };
    let word = |index: usize| match tokens.get(index)?.kind {
        TokenKind::Word(name) if flavor == HlslFlavor::Dxc => Some(cx.names[name].to_owned()),
        TokenKind::Word(name) => Some(cx.names[name].to_ascii_lowercase()),
        _ => None,
    };
    if word(0)? != "pack_matrix" {
        return None;
    }
    match word(2).as_deref() {
        Some("row_major") => Some(MatrixOrder::ColumnMajor),
        Some("column_major") => Some(MatrixOrder::RowMajor),
        _ if flavor == HlslFlavor::Dxc => {
            cx.diagnostics.error(*span, Code::Pragma, "pack_matrix takes (row_major) or (column_major)");
            None
        }
        _ => {
            cx.diagnostics.warning(*span, Code::Pragma, "pack_matrix takes (row_major) or (column_major); ignored");
            None
        }
    }
}

impl Parser<'_> {
    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> TokenKind {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> TokenKind {
        self.token_at(self.at + distance).kind
    }

    fn span(&self) -> Span {
        self.token_at(self.at).span
    }

    fn previous_span(&self) -> Span {
        self.token_at(self.at.saturating_sub(1)).span
    }

    /// The end of the file, or of what is worth reading after too many errors.
    fn at_end(&self) -> bool {
        self.peek() == TokenKind::End || self.cx.diagnostics.error_count() >= limits::ERRORS
    }

    fn advance(&mut self) -> Span {
        self.at += 1;
        self.previous_span()
    }

    fn sees(&self, punct: Punct) -> bool {
        self.peek() == TokenKind::Punct(punct)
    }

    fn is_punct_at(&self, position: usize, punct: Punct) -> bool {
        self.token_at(position).kind == TokenKind::Punct(punct)
    }

    fn eat(&mut self, punct: Punct) -> bool {
        let found = self.sees(punct);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, punct: Punct, what: &str) -> Checked<Span> {
        if self.sees(punct) { Ok(self.advance()) } else { self.expected(what) }
    }

    /// A missing `;` is reported where it belongs, after the previous token, and parsing goes on if a new
    /// line's first word follows.
    fn expect_semicolon(&mut self) -> Checked<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        let line = |span| self.cx.sources.locate(span).map(|place| place.line);
        let resumable = matches!(self.peek(), TokenKind::Word(_) | TokenKind::Punct(Punct::RightBrace));
        if !resumable || line(self.previous_span()) == line(self.span()) {
            return self.expected("`;`");
        }
        let span = self.previous_span();
        self.diagnostics().error(span, Code::Syntax, "expected `;` after this");
        Ok(())
    }

    fn diagnostics(&mut self) -> &mut Diagnostics {
        &mut self.cx.diagnostics
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.diagnostics().error(span, Code::Syntax, message);
        Err(Reported)
    }

    fn expected<T>(&mut self, what: &str) -> Checked<T> {
        match self.peek() {
            TokenKind::End => {
                let span = self.previous_span();
                let follows = self.cx.diagnostics.error_count() > 0;
                self.diagnostics()
                    .error(span, Code::Syntax, format!("expected {what}, but the file ends"))
                    .follow_on(follows);
                Err(Reported)
            }
            _ => self.fail(self.span(), format!("expected {what}")),
        }
    }

    fn word_at(&mut self, position: usize) -> Option<Word> {
        let TokenKind::Word(name) = self.token_at(position).kind else { return None };
        // glslang has none of these keywords, so each is one only before what it takes.
        Some(match (self.vocabulary.word(&self.cx.names, name), position + 1) {
            (Word::Keyword(Keyword::Decltype | Keyword::StaticAssert), next)
                if !self.is_punct_at(next, Punct::LeftParen) =>
            {
                Word::Plain
            }
            (Word::Keyword(Keyword::Interface), next) if !matches!(self.token_at(next).kind, TokenKind::Word(_)) => {
                Word::Plain
            }
            (word, _) => word,
        })
    }

    fn keyword(&mut self) -> Option<Keyword> {
        if let Word::Keyword(keyword) = self.word_at(self.at)? { Some(keyword) } else { None }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.at += usize::from(found);
        found
    }

    /// Whether the next token is this word, which is a keyword only in this place.
    fn sees_word(&self, text: &str) -> bool {
        matches!(self.peek(), TokenKind::Word(name) if &self.cx.names[name] == text)
    }

    fn is_ident_at(&mut self, position: usize) -> bool {
        self.word_at(position).is_some_and(Word::can_be_name)
    }

    fn ident(&mut self, what: &str) -> Checked<Ident> {
        match self.peek() {
            TokenKind::Word(name) if self.is_ident_at(self.at) => Ok(Ident { name, span: self.advance() }),
            TokenKind::Word(name) => {
                let word = &self.cx.names[name];
                let missing = words::missing_feature(word).filter(|_| what != "a name").map(str::to_owned);
                self.fail(self.span(), missing.unwrap_or_else(|| format!("expected {what}, but `{word}` is a keyword")))
            }
            _ => self.expected(what),
        }
    }

    /// Empty where no name stands.
    fn optional_ident(&mut self) -> Ident {
        match self.peek() {
            TokenKind::Word(name) if self.is_ident_at(self.at) => Ident { name, span: self.advance() },
            _ => Ident { name: Name::EMPTY, span: self.previous_span() },
        }
    }

    /// Any word, keywords too.
    fn any_word(&mut self, what: &str) -> Checked<Ident> {
        let TokenKind::Word(name) = self.peek() else { return self.expected(what) };
        Ok(Ident { name, span: self.advance() })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.deepen()?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Past the limit, the rest of the file is given up.
    fn deepen(&mut self) -> Checked<()> {
        if self.depth >= limits::NESTING {
            let span = self.span();
            self.diagnostics().error(
                span,
                Code::Limit,
                format!("nesting is deeper than the limit of {}", limits::NESTING),
            );
            self.at = self.tokens.len() - 1;
            return Err(Reported);
        }
        self.depth += 1;
        Ok(())
    }

    /// Names that `parse` declares are forgotten after it.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.in_scope(ScopeKind::Block, |parser| parser.nested(parse))
    }

    fn in_scope<T>(&mut self, kind: ScopeKind, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.enter(kind);
        let parsed = parse(self);
        self.scopes.switch_to(outer);
        parsed
    }

    /// Items up to `close`, with commas between them and perhaps after the last.
    fn separated<T>(&mut self, close: Punct, what: &str, item: fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        self.bracketed(|parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(item(parser)?);
                if !parser.eat(Punct::Comma) {
                    parser.expect(close, what)?;
                    break;
                }
                if close != Punct::RightBrace && parser.sees(close) && parser.flavor == HlslFlavor::Dxc {
                    return parser.expected("something after the `,`");
                }
            }
            items.shrink_to_fit();
            Ok(items)
        })
    }

    /// Inside brackets, where `>` is an operator again.
    fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::replace(&mut self.in_template_arguments, false);
        let parsed = parse(self);
        self.in_template_arguments = outer;
        parsed
    }

    /// Skips from `open` to its `close`.
    fn skip_balanced(&mut self, open: Punct, close: Punct) -> Checked<()> {
        let (start, mut depth) = (self.span(), 0_usize);
        loop {
            match self.peek() {
                TokenKind::End => return self.fail(start, "this bracket is never closed"),
                TokenKind::Punct(punct) if punct == open => depth += 1,
                TokenKind::Punct(punct) if punct == close => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        let step = |kind| match kind {
            TokenKind::Punct(Punct::LeftBrace) => 1,
            TokenKind::Punct(Punct::RightBrace) => -1,
            _ => 0,
        };
        self.at = self.at.min(self.tokens.len() - 1);
        let mut open = self.tokens[start..self.at].iter().map(|token| step(token.kind)).sum::<isize>().max(0);
        while !self.at_end() && (open > 0 || !self.sees(Punct::RightBrace)) {
            let kind = self.peek();
            open += step(kind);
            self.at += 1;
            if open == 0 && matches!(kind, TokenKind::Punct(Punct::Semicolon | Punct::RightBrace)) {
                break;
            }
        }
        for token in &self.tokens[start..self.at] {
            if let TokenKind::Word(name) = token.kind {
                self.skipped_names.insert(name);
            }
        }
    }

    /// What the last `#pragma pack_matrix` before the next token said.
    fn matrix_order(&self) -> Option<MatrixOrder> {
        let passed = self.matrix_pragmas.partition_point(|&(position, _)| position <= self.at);
        self.matrix_pragmas[..passed].last().map(|&(_, order)| order)
    }

    fn is_builtin_type(&mut self, name: Name) -> bool {
        self.vocabulary.word(&self.cx.names, name) == Word::BuiltinType
    }

    fn declare(&mut self, ident: Ident, meaning: Meaning) {
        let is_builtin = self.is_builtin_type(ident.name);
        self.scopes.declare(ident.name, meaning, is_builtin);
    }
}
