//! Statements.

use super::ast::*;
use super::attributes::Places;
use super::declarations::NO_POINTERS;
use super::{Checked, Gathered, Keyword, Meaning, Parser};
use crate::base::List;
use crate::pp::{Punct, TokenKind};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Checked<Block> {
        self.expect(Punct::LeftBrace, "`{`")?;
        let statements = self.scoped(|parser| Ok(parser.statements()))?;
        Ok(Block { statements, end: self.expect(Punct::RightBrace, "`}`")? })
    }

    fn statements(&mut self) -> List<Stmt> {
        let mut statements = Gathered::new();
        while !self.at_end() && !self.sees(Punct::RightBrace) {
            let start = self.at;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(start),
            }
        }
        self.tree.stmt_lists.add_slice(&statements)
    }

    fn statement(&mut self) -> Checked<Stmt> {
        let mut attributes = self.attributes()?;
        let span = self.span();
        let kind = match self.keyword() {
            Some(Keyword::If) => self.scoped(Self::if_statement)?,
            Some(Keyword::For) => self.scoped(Self::for_loop)?,
            Some(Keyword::While) => self.scoped(Self::while_loop)?,
            Some(Keyword::Do) => self.scoped(Self::do_loop)?,
            Some(Keyword::Switch) => self.scoped(Self::switch)?,
            Some(keyword @ (Keyword::Case | Keyword::Default)) => {
                self.at += 1;
                let value = (keyword == Keyword::Case).then(|| self.node(Self::conditional)).transpose()?;
                self.expect(Punct::Colon, "`:`")?;
                StmtKind::Case(value)
            }
            Some(Keyword::Break) => self.jump(StmtKind::Break)?,
            Some(Keyword::Continue) => self.jump(StmtKind::Continue)?,
            Some(Keyword::Discard) => self.jump(StmtKind::Discard)?,
            Some(Keyword::Return) => {
                self.at += 1;
                let value = match () {
                    _ if self.sees(Punct::Semicolon) => None,
                    _ if self.sees(Punct::LeftBrace) => Some(self.node(Self::initializer)?),
                    _ => Some(self.node(Self::expression)?),
                };
                self.expect_semicolon()?;
                StmtKind::Return(value)
            }
            Some(Keyword::Else) => return self.fail(span, "this `else` belongs to no `if`"),
            _ if self.sees(Punct::LeftBrace) => StmtKind::Block(self.block()?),
            _ if self.eat(Punct::Semicolon) => StmtKind::Empty,
            _ if self.sees_declaration() => {
                let item = self.item(std::mem::take(&mut attributes))?;
                StmtKind::Item(self.tree.items.push(item))
            }
            _ => {
                self.refuse_pointer()?;
                let expr = self.node(Self::expression)?;
                self.expect_semicolon()?;
                StmtKind::Expr(expr)
            }
        };
        let statement = Stmt { attributes: self.keep_attributes(attributes), kind, span };
        self.report_misplaced_on(&statement);
        Ok(statement)
    }

    fn sees_declaration(&self) -> bool {
        matches!(self.keyword(), Some(Keyword::Typedef | Keyword::Using | Keyword::StaticAssert | Keyword::Namespace))
            || matches!(self.keyword(), Some(Keyword::Cbuffer | Keyword::Tbuffer))
            || self.is_type_keyword_at(self.at)
            || self.path_ahead(self.at).is_some_and(|path| {
                self.word_at(path.end).is_some_and(|word| !matches!(word, super::Word::Keyword(_)))
                    || path.is_type
                        && (self.word_at(path.end).is_some() || self.is_punct_at(path.end, Punct::Semicolon))
            })
    }

    /// Explains `float *p;`, which would otherwise be read as a product.
    fn refuse_pointer(&mut self) -> Checked<()> {
        let is_pointer = matches!(self.ahead(1), TokenKind::Punct(Punct::Star | Punct::Amp));
        if is_pointer && self.word_at(self.at) == Some(super::Word::BuiltinType) && self.is_type_at(self.at) {
            self.at += 1;
            return self.fail(self.span(), NO_POINTERS);
        }
        Ok(())
    }

    fn jump(&mut self, kind: StmtKind) -> Checked<StmtKind> {
        self.at += 1;
        self.expect_semicolon()?;
        Ok(kind)
    }

    fn condition(&mut self) -> Checked<Condition> {
        if !self.sees_declaration() {
            return self.node(Self::expression).map(Condition::Expr);
        }
        let specifier = self.type_specifier()?;
        let mut declarator = Declarator::of(self.ident("a name")?);
        self.declare(declarator.ident, Meaning::Value);
        self.expect(Punct::Equal, "`=`")?;
        declarator.initializer = Some(self.node(Self::initializer)?);
        let variables =
            Variables { attributes: List::EMPTY, specifier, declarators: self.tree.declarators.add([declarator]) };
        Ok(Condition::Declaration(self.tree.variables.push(variables)))
    }

    /// A keyword and the condition in parentheses after it.
    fn head(&mut self) -> Checked<Condition> {
        self.at += 1;
        self.expect(Punct::LeftParen, "`(`")?;
        let condition = self.condition()?;
        self.expect(Punct::RightParen, "`)`")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Checked<StmtKind> {
        let (mut arms, mut attributes) = (Gathered::new(), List::EMPTY);
        let otherwise = loop {
            let span = self.span();
            arms.push(IfArm { attributes, condition: self.head()?, body: self.statement()?, span });
            if !self.eat_keyword(Keyword::Else) {
                break None;
            }
            attributes = self.attributes().map(|attributes| self.keep_attributes(attributes))?;
            if self.keyword() != Some(Keyword::If) {
                let otherwise = Stmt { attributes, ..self.statement()? };
                self.report_misplaced_on(&otherwise);
                break Some(self.tree.stmts.push(otherwise));
            }
            self.report_misplaced(attributes, Places::BRANCH);
        };
        Ok(StmtKind::If { arms: self.tree.arms.add_slice(&arms), otherwise })
    }

    fn for_loop(&mut self) -> Checked<StmtKind> {
        self.at += 1;
        self.expect(Punct::LeftParen, "`(`")?;
        let init = self.statement()?;
        if !matches!(init.kind, StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Item(_)) {
            return self.fail(init.span, "expected a declaration or an expression");
        }
        let condition = (!self.sees(Punct::Semicolon)).then(|| self.condition()).transpose()?;
        self.expect(Punct::Semicolon, "`;`")?;
        let step = (!self.sees(Punct::RightParen)).then(|| self.expression()).transpose()?;
        self.expect(Punct::RightParen, "`)`")?;
        let body = self.statement()?;
        Ok(StmtKind::Loop(self.tree.loops.push(Loop { form: LoopForm::For, init: Some(init), condition, step, body })))
    }

    fn while_loop(&mut self) -> Checked<StmtKind> {
        let condition = Some(self.head()?);
        let body = self.statement()?;
        Ok(StmtKind::Loop(self.tree.loops.push(Loop {
            form: LoopForm::While,
            init: None,
            condition,
            step: None,
            body,
        })))
    }

    fn do_loop(&mut self) -> Checked<StmtKind> {
        self.at += 1;
        let body = self.statement()?;
        if self.keyword() != Some(Keyword::While) {
            return self.expected("`while`");
        }
        let condition = Some(self.head()?);
        self.expect_semicolon()?;
        Ok(StmtKind::Loop(self.tree.loops.push(Loop {
            form: LoopForm::DoWhile,
            init: None,
            condition,
            step: None,
            body,
        })))
    }

    fn switch(&mut self) -> Checked<StmtKind> {
        let selector = self.head()?;
        if self.sees(Punct::LeftBrace) {
            return Ok(StmtKind::Switch { selector, body: self.block()?.statements });
        }
        // Without braces, the body is one statement with its labels.
        let mut body = Vec::new();
        while body.last().is_none_or(|last: &Stmt| matches!(last.kind, StmtKind::Case(_))) {
            body.push(self.statement()?);
        }
        Ok(StmtKind::Switch { selector, body: self.tree.stmt_lists.add(body) })
    }
}
