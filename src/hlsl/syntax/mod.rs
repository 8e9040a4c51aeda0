//! HLSL's parser: recursive descent, which resumes at the next statement or declaration after an error.

mod annotations;
pub mod ast;
mod attributes;
mod declarations;
mod effects;
mod expr;
mod scopes;
mod stmt;
mod tree;
mod types;
mod words;

use smallvec::SmallVec;

use ast::{Ident, Tree};
pub use expr::spelling;
use scopes::{Meaning, ScopeKind, Scopes, Within};
use words::{Keyword, Vocabulary, Word};

use super::{Checked, Reported};
use crate::base::{Name, limits};
use crate::diag::{Code, Diagnostics};
use crate::hir::Context;
use crate::pp::{Directive, Preprocessed, Punct, Token, TokenKind};
use crate::source::Span;
use crate::target::HlslFlavor;
use crate::types::MatrixOrder;

/// A list that is being read. Its items may hold lists of their own kind, so it goes to its arena only once it ends.
type Gathered<T> = SmallVec<[T; 4]>;

struct Parser<'p> {
    cx: &'p mut Context,
    tree: Tree,
    tokens: Vec<Token>,
    at: usize,
    vocabulary: Vocabulary,
    attribute_rules: attributes::Rules,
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
    flavor: HlslFlavor,
}

/// `is_object_name` tells the built-in types that are not scalars, vectors or matrices.
pub fn parse(cx: &mut Context, source: Preprocessed, flavor: HlslFlavor, is_object_name: fn(&str) -> bool) -> Tree {
    let Preprocessed { mut tokens, directives, .. } = source;
    let matrix_pragmas = take_pragmas(cx, &mut tokens, &directives, flavor);
    let mut tree = Tree::default();
    tree.reserve(tokens.len());
    let mut parser = Parser {
        vocabulary: Vocabulary::new(&cx.names, is_object_name),
        cx,
        tree,
        tokens,
        at: 0,
        attribute_rules: Default::default(),
        scopes: Scopes::new(flavor == HlslFlavor::Glslang),
        owner: Name::EMPTY,
        matrix_pragmas,
        depth: 0,
        in_template_arguments: false,
        after_template_header: false,
        flavor,
    };
    let mut items = parser.items();
    while !parser.at_end() {
        parser.cx.diagnostics.error(parser.span(), Code::Syntax, "this `}` closes nothing");
        parser.at += 1;
        items.append(&mut parser.items());
    }
    Tree { top_level: items, ..parser.tree }
}

/// Takes the directives out of the tokens, and gives [`Parser::matrix_pragmas`].
fn take_pragmas(
    cx: &mut Context,
    tokens: &mut Vec<Token>,
    directives: &[Directive],
    flavor: HlslFlavor,
) -> Vec<(usize, MatrixOrder)> {
    let (mut pragmas, mut kept, mut start) = (Vec::new(), 0, 0);
    // Each has one token, and they come in order.
    for directive in directives {
        let is_directive = |token: &Token| matches!(token.kind, TokenKind::Directive(_));
        let Some(length) = tokens[start..].iter().position(is_directive) else { break };
        tokens.copy_within(start..start + length, kept);
        (kept, start) = (kept + length, start + length + 1);
        pragmas.extend(pack_matrix(cx, directive, flavor).map(|order| (kept, order)));
    }
    tokens.drain(kept..start);
    pragmas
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
    #[inline]
    fn token_at(&self, position: usize) -> Token {
        self.tokens.get(position).copied().unwrap_or_else(|| self.end_token())
    }

    #[cold]
    fn end_token(&self) -> Token {
        self.tokens[self.tokens.len() - 1]
    }

    #[inline]
    fn kind_at(&self, position: usize) -> TokenKind {
        self.tokens.get(position).map_or(TokenKind::End, |token| token.kind)
    }

    #[inline]
    fn peek(&self) -> TokenKind {
        self.ahead(0)
    }

    #[inline]
    fn ahead(&self, distance: usize) -> TokenKind {
        self.kind_at(self.at + distance)
    }

    #[inline]
    fn span(&self) -> Span {
        self.token_at(self.at).span
    }

    #[inline]
    fn previous_span(&self) -> Span {
        self.token_at(self.at.saturating_sub(1)).span
    }

    /// The end of the file, or of what is worth reading after too many errors.
    #[inline]
    fn at_end(&self) -> bool {
        matches!(self.peek(), TokenKind::End) || self.cx.diagnostics.error_count() >= limits::ERRORS
    }

    #[inline]
    fn advance(&mut self) -> Span {
        self.at += 1;
        self.token_at(self.at - 1).span
    }

    #[inline]
    fn sees(&self, punct: Punct) -> bool {
        self.is_punct_at(self.at, punct)
    }

    #[inline]
    fn is_punct_at(&self, position: usize, punct: Punct) -> bool {
        matches!(self.kind_at(position), TokenKind::Punct(own) if own == punct)
    }

    #[inline]
    fn eat(&mut self, punct: Punct) -> bool {
        let found = self.sees(punct);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, punct: Punct, what: &str) -> Checked<Span> {
        if self.sees(punct) { Ok(self.advance()) } else { self.expected(what) }
    }

    /// A missing `;` is reported where it belongs, after the previous token, and parsing goes on if a new
    /// line's first word follows.
    #[inline]
    fn expect_semicolon(&mut self) -> Checked<()> {
        if self.eat(Punct::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Checked<()> {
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

    #[cold]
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

    #[inline]
    fn word_at(&self, position: usize) -> Option<Word> {
        let TokenKind::Word(name) = self.kind_at(position) else { return None };
        Some(match self.vocabulary.word(name) {
            Word::Keyword(keyword @ (Keyword::Decltype | Keyword::StaticAssert | Keyword::Interface)) => {
                self.contextual_keyword(keyword, position + 1)
            }
            word => word,
        })
    }

    /// glslang has none of these keywords, so each is one only before what it takes.
    #[cold]
    fn contextual_keyword(&self, keyword: Keyword, next: usize) -> Word {
        let is_keyword = match keyword {
            Keyword::Interface => matches!(self.kind_at(next), TokenKind::Word(_)),
            _ => self.is_punct_at(next, Punct::LeftParen),
        };
        if is_keyword { Word::Keyword(keyword) } else { Word::Plain }
    }

    #[inline]
    fn keyword(&self) -> Option<Keyword> {
        if let Word::Keyword(keyword) = self.word_at(self.at)? { Some(keyword) } else { None }
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.at += usize::from(found);
        found
    }

    /// Whether the next token is this word, which is a keyword only in this place.
    #[inline]
    fn sees_word(&self, text: &str) -> bool {
        matches!(self.peek(), TokenKind::Word(name) if self.cx.names.bytes(name) == text.as_bytes())
    }

    #[inline]
    fn is_ident_at(&self, position: usize) -> bool {
        self.word_at(position).is_some_and(Word::can_be_name)
    }

    #[inline]
    fn ident(&mut self, what: &str) -> Checked<Ident> {
        match self.peek() {
            TokenKind::Word(name) if self.is_ident_at(self.at) => Ok(Ident { name, span: self.advance() }),
            _ => self.missing_name(what),
        }
    }

    #[cold]
    fn missing_name(&mut self, what: &str) -> Checked<Ident> {
        let TokenKind::Word(name) = self.peek() else { return self.expected(what) };
        let word = &self.cx.names[name];
        let missing = words::missing_feature(word).filter(|_| what != "a name").map(str::to_owned);
        self.fail(self.span(), missing.unwrap_or_else(|| format!("expected {what}, but `{word}` is a keyword")))
    }

    /// The name that stands here, if no `::` or `<` after it could make it part of a longer path.
    #[inline]
    fn lone_name_at(&self, position: usize) -> Option<Name> {
        let TokenKind::Word(name) = self.kind_at(position) else { return None };
        let goes_on = matches!(self.kind_at(position + 1), TokenKind::Punct(Punct::ColonColon | Punct::Less));
        (self.is_ident_at(position) && !goes_on).then_some(name)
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

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.deepen()?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    #[inline]
    fn deepen(&mut self) -> Checked<()> {
        if self.depth >= limits::NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        Ok(())
    }

    /// Past the limit, the rest of the file is given up.
    #[cold]
    fn too_deep(&mut self) -> Checked<()> {
        let (span, message) = (self.span(), format!("nesting is deeper than the limit of {}", limits::NESTING));
        self.diagnostics().error(span, Code::Limit, message);
        self.at = self.tokens.len() - 1;
        Err(Reported)
    }

    /// Names that `parse` declares are forgotten after it.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.in_scope(ScopeKind::Block, |parser| parser.nested(parse))
    }

    fn in_scope<T>(&mut self, kind: ScopeKind, parse: impl FnOnce(&mut Self) -> T) -> T {
        let entered = self.scopes.enter(kind);
        let parsed = parse(self);
        self.scopes.leave(entered);
        parsed
    }

    /// Items up to `close`, with commas between them and perhaps after the last.
    fn separated<T>(
        &mut self,
        close: Punct,
        what: &str,
        item: impl Fn(&mut Self) -> Checked<T>,
    ) -> Checked<Gathered<T>> {
        self.bracketed(|parser| {
            let mut items = Gathered::new();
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
                self.tree.skipped_names.insert(name);
            }
        }
    }

    /// What the last `#pragma pack_matrix` before the next token said.
    #[inline]
    fn matrix_order(&self) -> Option<MatrixOrder> {
        let passed = self.matrix_pragmas.partition_point(|&(position, _)| position <= self.at);
        self.matrix_pragmas[..passed].last().map(|&(_, order)| order)
    }

    #[inline]
    fn is_builtin_type(&self, name: Name) -> bool {
        self.vocabulary.word(name) == Word::BuiltinType
    }

    fn declare(&mut self, ident: Ident, meaning: Meaning) {
        let is_builtin = self.is_builtin_type(ident.name);
        self.scopes.declare(ident.name, meaning, is_builtin);
    }
}
