//! Parses expressions and initializers.

use super::keywords::Keyword;
use super::parser::{Few, Parsed, Parser};
use super::tokens::Kind;
use super::*;
use crate::base::List;
use crate::consts::{BinaryOp, UnaryOp};
use crate::pp::Punct;
use crate::source::Span;
use crate::types::Type;

const LOOSEST: u8 = 1;
/// What binds tighter than the `>` that closes type arguments.
const ADDITIVE: u8 = 10;

fn binary_operator(punct: Punct) -> Option<(BinaryOp, u8)> {
    Some(match punct {
        Punct::PipePipe => (BinaryOp::LogicalOr, LOOSEST),
        Punct::CaretCaret => (BinaryOp::LogicalXor, 2),
        Punct::AmpAmp => (BinaryOp::LogicalAnd, 3),
        Punct::Pipe => (BinaryOp::BitOr, 4),
        Punct::Caret => (BinaryOp::BitXor, 5),
        Punct::Amp => (BinaryOp::BitAnd, 6),
        Punct::EqualEqual => (BinaryOp::Equal, 7),
        Punct::BangEqual => (BinaryOp::NotEqual, 7),
        Punct::Less => (BinaryOp::Less, 8),
        Punct::Greater => (BinaryOp::Greater, 8),
        Punct::LessEqual => (BinaryOp::LessEqual, 8),
        Punct::GreaterEqual => (BinaryOp::GreaterEqual, 8),
        Punct::ShiftLeft => (BinaryOp::ShiftLeft, 9),
        Punct::ShiftRight => (BinaryOp::ShiftRight, 9),
        Punct::Plus => (BinaryOp::Add, ADDITIVE),
        Punct::Minus => (BinaryOp::Subtract, ADDITIVE),
        Punct::Star => (BinaryOp::Multiply, 11),
        Punct::Slash => (BinaryOp::Divide, 11),
        Punct::Percent => (BinaryOp::Modulo, 11),
        _ => return None,
    })
}

fn assignment_operator(kind: Kind) -> Option<Option<BinaryOp>> {
    let Kind::Punct(punct) = kind else { return None };
    Some(Some(match punct {
        Punct::Equal => return Some(None),
        Punct::PlusEqual => BinaryOp::Add,
        Punct::MinusEqual => BinaryOp::Subtract,
        Punct::StarEqual => BinaryOp::Multiply,
        Punct::SlashEqual => BinaryOp::Divide,
        Punct::PercentEqual => BinaryOp::Modulo,
        Punct::ShiftLeftEqual => BinaryOp::ShiftLeft,
        Punct::ShiftRightEqual => BinaryOp::ShiftRight,
        Punct::AmpEqual => BinaryOp::BitAnd,
        Punct::PipeEqual => BinaryOp::BitOr,
        Punct::CaretEqual => BinaryOp::BitXor,
        _ => return None,
    }))
}

/// An operator that groups to the right, and still lacks its last operand.
enum Pending {
    Assign(Option<BinaryOp>, ExprId),
    Conditional(ExprId, ExprId),
}

impl Parser<'_> {
    #[inline]
    fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind, span })
    }

    pub fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(Punct::Comma) {
            let span = self.advance().span;
            let right = self.assignment()?;
            left = self.add_expr(ExprKind::Comma { left, right }, span);
        }
        Ok(left)
    }

    /// An expression without a comma operator.
    pub fn assignment(&mut self) -> Parsed<ExprId> {
        let first = self.binary(LOOSEST)?;
        if self.at(Punct::Question) || assignment_operator(self.peek()).is_some() {
            return self.right_leaning_chain(first);
        }
        Ok(first)
    }

    fn right_leaning_chain(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        let mut pending = Few::new();
        let mut last = loop {
            let span = self.span();
            if let Some(op) = assignment_operator(self.peek()) {
                self.advance();
                pending.push((Pending::Assign(op, operand), span));
            } else if self.eat(Punct::Question) {
                let accept = self.nested(Self::expression)?;
                self.expect(Punct::Colon)?;
                pending.push((Pending::Conditional(operand, accept), span));
            } else {
                break operand;
            }
            operand = self.binary(LOOSEST)?;
        };
        while let Some((operator, span)) = pending.pop() {
            let kind = match operator {
                Pending::Assign(op, target) => ExprKind::Assign { op, target, value: last },
                Pending::Conditional(condition, accept) => {
                    ExprKind::Conditional(self.tree.conditionals.push(Conditional { condition, accept, reject: last }))
                }
            };
            last = self.add_expr(kind, span);
        }
        Ok(last)
    }

    pub fn type_argument(&mut self) -> Parsed<ExprId> {
        self.binary(ADDITIVE)
    }

    pub fn initializer(&mut self) -> Parsed<ExprId> {
        if !self.at(Punct::LeftBrace) {
            return self.assignment();
        }
        let span = self.advance().span;
        let mut items = Few::new();
        while !self.at(Punct::RightBrace) {
            items.push(self.nested(Self::initializer)?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect(Punct::RightBrace)?;
        let items = self.tree.expr_lists.add(items);
        Ok(self.add_expr(ExprKind::List(items), span))
    }

    fn binary(&mut self, loosest: u8) -> Parsed<ExprId> {
        let mut left = match self.lone_leaf() {
            Some(leaf) => leaf,
            None => self.unary()?,
        };
        while let Kind::Punct(punct) = self.peek()
            && let Some((op, level)) = binary_operator(punct)
            && level >= loosest
        {
            let span = self.advance().span;
            let right = self.binary(level + 1)?;
            left = self.add_expr(ExprKind::Binary { op, left, right }, span);
        }
        Ok(left)
    }

    /// The usual operand: a name or a number with no postfix operator.
    #[inline]
    fn lone_leaf(&mut self) -> Option<ExprId> {
        use Punct::{Dot, LeftBracket, LeftParen, MinusMinus, PlusPlus};
        let [token, next] = self.tokens.list.get(self.position..)?.first_chunk()?;
        let kind = match (token.kind, next.kind) {
            (_, Kind::Punct(LeftParen | LeftBracket | Dot | PlusPlus | MinusMinus)) => return None,
            (Kind::Identifier(name), _) => ExprKind::Name(name),
            (Kind::Number(text), _) => ExprKind::Number(text),
            _ => return None,
        };
        self.position += 1;
        Some(self.add_expr(kind, token.span))
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        let op = match self.peek() {
            Kind::Punct(Punct::Plus) => None,
            Kind::Punct(Punct::Minus) => Some(UnaryOp::Negate),
            Kind::Punct(Punct::Bang) => Some(UnaryOp::Not),
            Kind::Punct(Punct::Tilde) => Some(UnaryOp::BitNot),
            Kind::Punct(Punct::PlusPlus) => Some(UnaryOp::PreIncrement),
            Kind::Punct(Punct::MinusMinus) => Some(UnaryOp::PreDecrement),
            Kind::Punct(Punct::LeftParen) if self.at_cast() => return self.cast(),
            _ => return self.postfix(),
        };
        let span = self.advance().span;
        let operand = self.nested(Self::unary)?;
        Ok(self.add_expr(op.map_or(ExprKind::Plus(operand), |op| ExprKind::Unary { op, operand }), span))
    }

    fn at_cast(&self) -> bool {
        match self.peek_ahead(1) {
            Kind::Keyword(Keyword::Type(_), _) => self.at_ahead(self.past_brackets(2), Punct::RightParen),
            Kind::Identifier(_) => {
                let operand = matches!(
                    self.peek_ahead(3),
                    Kind::Identifier(_) | Kind::Number(_) | Kind::Keyword(Keyword::Type(_) | Keyword::Bool(_), _)
                );
                self.at_ahead(2, Punct::RightParen) && (operand || self.at_ahead(3, Punct::LeftParen))
            }
            _ => false,
        }
    }

    fn cast(&mut self) -> Parsed<ExprId> {
        let span = self.advance().span;
        let ty = self.type_spec()?;
        self.expect(Punct::RightParen)?;
        let operand = self.nested(Self::unary)?;
        Ok(self.add_expr(ExprKind::Cast { ty, operand }, span))
    }

    /// How far ahead the first token is that follows the `[..]` groups which begin `ahead`.
    pub fn past_brackets(&self, mut ahead: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.peek_ahead(ahead) {
                Kind::Punct(Punct::LeftBracket) if depth < crate::base::limits::NESTING => depth += 1,
                Kind::Punct(Punct::RightBracket) if depth > 0 => depth -= 1,
                Kind::End | Kind::Punct(Punct::Semicolon | Punct::LeftBracket) => return ahead,
                _ if depth == 0 => return ahead,
                _ => {}
            }
            ahead += 1;
        }
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let mut base = self.primary()?;
        loop {
            let mut span = self.span();
            let kind = if self.eat(Punct::LeftBracket) {
                let index = self.nested(Self::expression)?;
                self.expect(Punct::RightBracket)?;
                ExprKind::Index { base, index }
            } else if self.eat(Punct::Dot) {
                let field = self.identifier()?;
                span = field.span;
                if self.at(Punct::LeftParen) {
                    self.call(Callee::Method { base, name: field.name })?
                } else {
                    ExprKind::Field { base, name: field.name }
                }
            } else if self.eat(Punct::PlusPlus) {
                ExprKind::Unary { op: UnaryOp::PostIncrement, operand: base }
            } else if self.eat(Punct::MinusMinus) {
                ExprKind::Unary { op: UnaryOp::PostDecrement, operand: base }
            } else if self.at(Punct::LeftParen) {
                self.report("only a function or a type can be called".into());
                self.arguments()?;
                ExprKind::Error
            } else {
                return Ok(base);
            };
            base = self.add_expr(kind, span);
        }
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let span = self.span();
        let leaf = match self.peek() {
            Kind::Identifier(name) if self.at_ahead(1, Punct::LeftParen) => {
                self.advance();
                let call = self.call(Callee::Name(name))?;
                return Ok(self.add_expr(call, span));
            }
            Kind::Identifier(_) if self.at_ahead(self.past_brackets(1), Punct::LeftParen) => return self.constructor(),
            Kind::Keyword(keyword, _) if keyword.is_type() => return self.constructor(),
            Kind::Keyword(Keyword::NONUNIFORM, _) => {
                self.advance();
                let call = self.call(Callee::NonUniform)?;
                return Ok(self.add_expr(call, span));
            }
            Kind::Punct(Punct::LeftParen) => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(Punct::RightParen)?;
                return Ok(inner);
            }
            Kind::Identifier(name) => ExprKind::Name(name),
            Kind::Number(text) => ExprKind::Number(text),
            Kind::String(text) => ExprKind::String(text),
            Kind::Keyword(Keyword::Bool(value), _) => ExprKind::Bool(value),
            _ => return self.expected("an expression"),
        };
        self.advance();
        Ok(self.add_expr(leaf, span))
    }

    fn constructor(&mut self) -> Parsed<ExprId> {
        let span = self.span();
        let ty = self.type_spec()?;
        let call = self.call(Callee::Type(ty))?;
        Ok(self.add_expr(call, span))
    }

    fn call(&mut self, callee: Callee) -> Parsed<ExprKind> {
        let arguments = self.arguments()?;
        Ok(ExprKind::Call(self.tree.calls.push(Call { callee, arguments, end: self.previous_span() })))
    }

    pub fn arguments(&mut self) -> Parsed<List<ExprId>> {
        self.expect(Punct::LeftParen)?;
        self.eat_void_list();
        if self.eat(Punct::RightParen) {
            return Ok(List::EMPTY);
        }
        let arguments = self.nested(|parser| parser.separated(Self::assignment))?;
        if !self.eat(Punct::RightParen) {
            return self.expected("`,` or `)`");
        }
        Ok(self.tree.expr_lists.add(arguments.iter().copied()))
    }

    /// Skips the `void` of `(void)`.
    pub fn eat_void_list(&mut self) {
        if let Some(Keyword::Type(index)) = self.keyword()
            && self.at_ahead(1, Punct::RightParen)
            && self.tokens.types[usize::from(index)] == Type::Void
        {
            self.advance();
        }
    }
}
