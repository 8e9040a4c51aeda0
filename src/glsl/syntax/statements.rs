//! Parses statements and attributes.

use super::keywords::Keyword;
use super::parser::{Failed, Few, Parsed, Parser};
use super::tokens::Kind;
use super::*;
use crate::base::List;
use crate::pp::Punct;
use crate::source::Span;

impl Parser<'_> {
    fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.tree.stmts.push(Stmt { kind, span })
    }

    pub fn block(&mut self) -> Parsed<StmtId> {
        let (span, errors) = (self.span(), self.diagnostics.error_count());
        let body = self.braced_statements()?;
        Ok(self.add_stmt(StmtKind::Block { body, damaged: self.diagnostics.error_count() > errors }, span))
    }

    fn braced_statements(&mut self) -> Parsed<List<StmtId>> {
        let open = self.expect(Punct::LeftBrace)?;
        let mut body = Vec::new();
        loop {
            while let Some(directive) = self.take_directive() {
                body.push(self.add_stmt(StmtKind::Directive(directive), open));
            }
            if self.peek() == Kind::End {
                if let Some(diagnostic) = self.report("syntax error: the file ends inside a block".into()) {
                    diagnostic.label(open, "this `{` is never closed");
                }
                break;
            }
            if self.at(Punct::RightBrace) {
                break;
            }
            body.push(self.statement());
        }
        self.advance();
        Ok(self.tree.stmt_lists.add(body))
    }

    fn statement(&mut self) -> StmtId {
        let (start, span) = (self.position, self.span());
        self.nested(Self::attributed_statement).unwrap_or_else(|Failed| {
            self.abandon_statement(start);
            self.add_stmt(StmtKind::Error, span)
        })
    }

    fn attributed_statement(&mut self) -> Parsed<StmtId> {
        let attributes = self.attributes()?;
        let span = self.span();
        let kind = match self.keyword() {
            Some(Keyword::If) => self.if_chain(attributes)?,
            Some(Keyword::Switch) => {
                self.advance();
                let selector = self.parenthesized()?;
                StmtKind::Switch { attributes, selector, body: self.braced_statements()? }
            }
            Some(Keyword::While) => {
                self.advance();
                self.expect(Punct::LeftParen)?;
                let condition = self.condition()?;
                self.expect(Punct::RightParen)?;
                StmtKind::While { attributes, condition, body: self.statement() }
            }
            Some(Keyword::Do) => {
                self.advance();
                let body = self.statement();
                if !self.eat_keyword(Keyword::While) {
                    return self.expected("`while`");
                }
                let condition = self.parenthesized()?;
                self.end_statement()?;
                StmtKind::DoWhile { attributes, body, condition }
            }
            Some(Keyword::For) => self.for_loop(attributes)?,
            _ if !attributes.is_empty() => return self.expected("`if`, `switch` or a loop after the attribute"),
            _ if self.at(Punct::LeftBrace) => return self.block(),
            Some(keyword @ (Keyword::Case | Keyword::Default)) => {
                self.advance();
                let value = if keyword == Keyword::Case { Some(self.expression()?) } else { None };
                self.expect(Punct::Colon)?;
                StmtKind::Case(value)
            }
            Some(keyword) if let Some(jump) = self.jump(keyword)? => jump,
            _ => return self.simple_statement(),
        };
        Ok(self.add_stmt(kind, span))
    }

    fn jump(&mut self, keyword: Keyword) -> Parsed<Option<StmtKind>> {
        let mut kind = match keyword {
            Keyword::Break => StmtKind::Break,
            Keyword::Continue => StmtKind::Continue,
            Keyword::Return => StmtKind::Return(None),
            Keyword::Discard => StmtKind::Discard,
            Keyword::Demote => StmtKind::Demote,
            Keyword::TerminateInvocation => StmtKind::TerminateInvocation,
            Keyword::TerminateRay => StmtKind::TerminateRay,
            Keyword::IgnoreIntersection => StmtKind::IgnoreIntersection,
            _ => return Ok(None),
        };
        self.advance();
        if keyword == Keyword::Return && !self.at(Punct::Semicolon) {
            kind = StmtKind::Return(Some(self.expression()?));
        }
        self.end_statement()?;
        Ok(Some(kind))
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtId> {
        let (start, span) = (self.position, self.span());
        let kind = if self.eat(Punct::Semicolon) {
            StmtKind::Empty
        } else if self.at_declaration() {
            let declaration = self.declaration(false).unwrap_or_else(|Failed| self.abandon_declaration(start));
            StmtKind::Declaration(self.tree.declarations.push(declaration))
        } else {
            let expression = self.expression()?;
            self.end_statement()?;
            StmtKind::Expr(expression)
        };
        Ok(self.add_stmt(kind, span))
    }

    pub fn at_declaration(&self) -> bool {
        let not_called = |ahead| !self.at_ahead(self.past_brackets(ahead), Punct::LeftParen);
        match self.peek() {
            Kind::Identifier(_) => matches!(self.peek_ahead(self.past_brackets(1)), Kind::Identifier(_)),
            Kind::Keyword(Keyword::Type(_) | Keyword::NONUNIFORM, _) => not_called(1),
            Kind::Keyword(Keyword::Generic(_), _) => {
                let ends = |&ahead: &usize| {
                    matches!(self.peek_ahead(ahead), Kind::End | Kind::Punct(Punct::Greater | Punct::Semicolon))
                };
                (1..).find(ends).is_some_and(|ahead| not_called(ahead + 1))
            }
            Kind::Keyword(keyword, _) => {
                keyword.is_qualifier() || keyword.is_type() || keyword == Keyword::PrecisionStatement
            }
            _ => false,
        }
    }

    fn parenthesized(&mut self) -> Parsed<ExprId> {
        self.expect(Punct::LeftParen)?;
        let expression = self.expression()?;
        self.expect(Punct::RightParen)?;
        Ok(expression)
    }

    fn if_chain(&mut self, mut attributes: List<Attribute>) -> Parsed<StmtKind> {
        let mut arms = Few::new();
        let otherwise = loop {
            let span = self.advance().span;
            let condition = self.parenthesized()?;
            arms.push(IfArm { attributes, condition, body: self.statement(), span });
            if !self.eat_keyword(Keyword::Else) {
                break None;
            }
            if !matches!(self.peek_ahead(self.past_brackets(0)), Kind::Keyword(Keyword::If, _)) {
                break Some(self.statement());
            }
            attributes = self.attributes()?;
        };
        Ok(StmtKind::If { arms: self.tree.arms.add(arms), otherwise })
    }

    fn for_loop(&mut self, attributes: List<Attribute>) -> Parsed<StmtKind> {
        self.advance();
        self.expect(Punct::LeftParen)?;
        let init = self.simple_statement()?;
        let condition = if self.at(Punct::Semicolon) { None } else { Some(self.condition()?) };
        self.expect(Punct::Semicolon)?;
        let step = if self.at(Punct::RightParen) { None } else { Some(self.expression()?) };
        self.expect(Punct::RightParen)?;
        Ok(StmtKind::For { attributes, init, condition, step, body: self.statement() })
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if !self.at_declaration() {
            return Ok(Condition::Expr(self.expression()?));
        }
        let (qualifiers, ty) = (self.qualifiers()?, self.type_spec()?);
        let name = self.identifier()?;
        let initializer = Some((self.expect(Punct::Equal)?, self.initializer()?));
        let declarators = self.tree.declarators.add([Declarator { name, dimensions: List::EMPTY, initializer }]);
        let declaration = Declaration::Variables(Variables { qualifiers, ty, declarators });
        Ok(Condition::Declaration(self.tree.declarations.push(declaration)))
    }

    /// Any number of `[[a, b(1)]]`.
    pub fn attributes(&mut self) -> Parsed<List<Attribute>> {
        let mut all = Vec::new();
        while self.eat(Punct::LeftBracket) {
            self.expect(Punct::LeftBracket)?;
            all.extend(self.separated(|parser| {
                let name = parser.word()?;
                let arguments = if parser.at(Punct::LeftParen) { parser.arguments()? } else { List::EMPTY };
                Ok(Attribute { name, arguments })
            })?);
            self.expect(Punct::RightBracket)?;
            self.expect(Punct::RightBracket)?;
        }
        Ok(self.tree.attributes.add(all))
    }
}
