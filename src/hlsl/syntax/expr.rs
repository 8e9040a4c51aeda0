//! Expressions.

use super::ast::*;
use super::{Checked, Gathered, Keyword, Parser, Within, Word};
use crate::base::{List, Name};
use crate::consts::{BinaryOp, UnaryOp};
use crate::pp::{Punct, TokenKind};
use crate::target::HlslFlavor;

/// The operator and how tightly it binds.
#[inline]
pub(super) fn binary_operator(punct: Punct) -> Option<(BinaryOp, u8)> {
    Some(match punct {
        Punct::PipePipe => (BinaryOp::LogicalOr, 1),
        Punct::AmpAmp => (BinaryOp::LogicalAnd, 3),
        Punct::Pipe => (BinaryOp::BitOr, 4),
        Punct::Caret => (BinaryOp::BitXor, 5),
        Punct::Amp => (BinaryOp::BitAnd, 6),
        Punct::EqualEqual => (BinaryOp::Equal, 7),
        Punct::BangEqual => (BinaryOp::NotEqual, 7),
        Punct::Less => (BinaryOp::Less, 8),
        Punct::LessEqual => (BinaryOp::LessEqual, 8),
        Punct::Greater => (BinaryOp::Greater, 8),
        Punct::GreaterEqual => (BinaryOp::GreaterEqual, 8),
        Punct::ShiftLeft => (BinaryOp::ShiftLeft, 9),
        Punct::ShiftRight => (BinaryOp::ShiftRight, 9),
        Punct::Plus => (BinaryOp::Add, 10),
        Punct::Minus => (BinaryOp::Subtract, 10),
        Punct::Star => (BinaryOp::Multiply, 11),
        Punct::Slash => (BinaryOp::Divide, 11),
        Punct::Percent => (BinaryOp::Remainder, 11),
        _ => return None,
    })
}

pub fn spelling(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply | BinaryOp::MatrixProduct => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Modulo | BinaryOp::Remainder => "%",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::LogicalXor => "^^",
        BinaryOp::Less => "<",
        BinaryOp::LessEqual => "<=",
        BinaryOp::Greater => ">",
        BinaryOp::GreaterEqual => ">=",
        BinaryOp::Equal | BinaryOp::AllEqual => "==",
        BinaryOp::NotEqual | BinaryOp::AnyNotEqual => "!=",
        BinaryOp::LogicalAnd => "&&",
        BinaryOp::LogicalOr => "||",
    }
}

#[inline]
fn assignment_operator(punct: Punct) -> Option<Option<BinaryOp>> {
    Some(Some(match punct {
        Punct::Equal => return Some(None),
        Punct::PlusEqual => BinaryOp::Add,
        Punct::MinusEqual => BinaryOp::Subtract,
        Punct::StarEqual => BinaryOp::Multiply,
        Punct::SlashEqual => BinaryOp::Divide,
        Punct::PercentEqual => BinaryOp::Remainder,
        Punct::ShiftLeftEqual => BinaryOp::ShiftLeft,
        Punct::ShiftRightEqual => BinaryOp::ShiftRight,
        Punct::AmpEqual => BinaryOp::BitAnd,
        Punct::PipeEqual => BinaryOp::BitOr,
        Punct::CaretEqual => BinaryOp::BitXor,
        _ => return None,
    }))
}

impl Parser<'_> {
    /// Parses an expression into a node of its own.
    #[inline]
    pub(super) fn node(&mut self, parse: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<ExprId> {
        let expr = parse(self)?;
        Ok(self.tree.exprs.push(expr))
    }

    #[inline]
    fn punct(&self) -> Option<Punct> {
        if let TokenKind::Punct(punct) = self.peek() { Some(punct) } else { None }
    }

    pub(super) fn expression(&mut self) -> Checked<Expr> {
        let first = self.assignment()?;
        if !self.sees(Punct::Comma) {
            return Ok(first);
        }
        let (span, mut all) = (self.span(), vec![first]);
        while self.eat(Punct::Comma) {
            all.push(self.assignment()?);
        }
        Ok(Expr { kind: ExprKind::Comma(self.tree.expr_lists.add(all)), span })
    }

    #[inline]
    pub(super) fn initializer(&mut self) -> Checked<Expr> {
        if self.sees(Punct::LeftBrace) { self.list() } else { self.assignment() }
    }

    fn list(&mut self) -> Checked<Expr> {
        let span = self.advance();
        let items = self.nested(|parser| parser.separated(Punct::RightBrace, "`,` or `}`", Self::initializer))?;
        Ok(Expr { kind: ExprKind::List(self.tree.expr_lists.add_slice(&items)), span })
    }

    fn assignment(&mut self) -> Checked<Expr> {
        let target = self.conditional()?;
        let Some(op) = self.punct().and_then(assignment_operator) else { return Ok(target) };
        let (span, target) = (self.advance(), self.tree.exprs.push(target));
        let value = self.node(|parser| parser.nested(Self::initializer))?;
        Ok(Expr { kind: ExprKind::Assign { op, target, value }, span })
    }

    #[inline]
    pub(super) fn conditional(&mut self) -> Checked<Expr> {
        let condition = self.chain(1)?;
        if self.sees(Punct::Question) { self.choice(condition) } else { Ok(condition) }
    }

    /// At the `?`.
    fn choice(&mut self, condition: Expr) -> Checked<Expr> {
        let (span, condition) = (self.advance(), self.tree.exprs.push(condition));
        self.nested(|parser| {
            let accept = parser.node(Self::expression)?;
            parser.expect(Punct::Colon, "`:`")?;
            Ok(Expr { kind: ExprKind::Conditional([condition, accept, parser.node(Self::assignment)?]), span })
        })
    }

    /// The next operator, if it binds at least as tightly as `weakest`.
    #[inline]
    fn operator_ahead(&self, weakest: u8) -> Option<(BinaryOp, u8)> {
        let operator = match self.punct()? {
            Punct::Caret if self.is_punct_at(self.at + 1, Punct::Caret) && self.flavor == HlslFlavor::Glslang => {
                (BinaryOp::LogicalXor, 2)
            }
            Punct::Greater | Punct::ShiftRight if self.in_template_arguments => return None,
            punct => binary_operator(punct)?,
        };
        (operator.1 >= weakest).then_some(operator)
    }

    #[inline]
    fn chain(&mut self, weakest: u8) -> Checked<Expr> {
        let first = self.unary()?;
        if self.operator_ahead(weakest).is_some() { self.operations(first, weakest) } else { Ok(first) }
    }

    fn operations(&mut self, first: Expr, weakest: u8) -> Checked<Expr> {
        let (mut operations, mut span) = (Gathered::new(), first.span);
        while let Some((op, strength)) = self.operator_ahead(weakest) {
            span = self.advance();
            self.at += usize::from(op == BinaryOp::LogicalXor);
            operations.push(Operation { op, span, right: self.chain(strength + 1)? });
        }
        let kind = ExprKind::Chain(self.tree.exprs.push(first), self.tree.operations.add_slice(&operations));
        Ok(Expr { kind, span })
    }

    fn unary(&mut self) -> Checked<Expr> {
        let op = match self.punct() {
            Some(Punct::Plus) => None,
            Some(Punct::Minus) => Some(UnaryOp::Negate),
            Some(Punct::Bang) => Some(UnaryOp::Not),
            Some(Punct::Tilde) => Some(UnaryOp::BitNot),
            Some(Punct::PlusPlus) => Some(UnaryOp::PreIncrement),
            Some(Punct::MinusMinus) => Some(UnaryOp::PreDecrement),
            Some(Punct::LeftParen) if self.sees_cast() => return self.nested(Self::cast),
            _ => return self.postfix(),
        };
        let span = self.advance();
        Ok(Expr { kind: ExprKind::Unary(op, self.node(|parser| parser.nested(Self::unary))?), span })
    }

    fn sees_cast(&self) -> bool {
        if self.is_type_at(self.at + 1) {
            return true;
        }
        // Only a cast can stand right before an operand, even where a variable has taken the type's name.
        self.path_ahead(self.at + 1).is_some_and(|path| {
            let operand = match self.token_at(path.end + 1).kind {
                TokenKind::Word(_) => !matches!(self.word_at(path.end + 1), Some(Word::Keyword(Keyword::Else))),
                kind => matches!(kind, TokenKind::Number(_)),
            };
            operand && self.is_punct_at(path.end, Punct::RightParen)
        })
    }

    fn cast(&mut self) -> Checked<Expr> {
        let span = self.advance();
        let ty = self.type_name()?;
        self.expect(Punct::RightParen, "`)`")?;
        let operand = if self.sees(Punct::LeftBrace) { self.initializer()? } else { self.unary()? };
        Ok(Expr { kind: ExprKind::Cast(self.tree.type_names.push(ty), self.tree.exprs.push(operand)), span })
    }

    #[inline]
    fn postfix(&mut self) -> Checked<Expr> {
        let primary = self.primary()?;
        if self.suffix_ahead().is_none() {
            return Ok(primary);
        }
        let depth = self.depth;
        let expr = self.suffixes(primary);
        self.depth = depth;
        expr
    }

    #[inline]
    fn suffix_ahead(&self) -> Option<Punct> {
        use Punct::{Dot, LeftBracket, LeftParen, MinusMinus, PlusPlus};
        self.punct().filter(|punct| matches!(punct, Dot | LeftBracket | LeftParen | PlusPlus | MinusMinus))
    }

    fn suffixes(&mut self, mut expr: Expr) -> Checked<Expr> {
        use Punct::{Dot, LeftBracket, LeftParen, PlusPlus};
        while let Some(punct) = self.suffix_ahead() {
            self.deepen()?;
            if punct == LeftParen && self.is_punct_at(self.at - 1, Punct::RightParen) {
                expr.kind = ExprKind::Comma(self.tree.expr_lists.add_slice(&[expr]));
            }
            let (base_span, span) = (expr.span, self.advance());
            let base = self.tree.exprs.push(expr);
            let (kind, span) = match punct {
                Dot => {
                    let (span, path) = (self.span(), self.path(false)?);
                    (ExprKind::Member(base, self.tree.reference(path, span)), span)
                }
                LeftBracket => {
                    let index = self.node(|parser| parser.bracketed(Self::expression))?;
                    self.expect(Punct::RightBracket, "`]`")?;
                    (ExprKind::Index(base, index), span)
                }
                LeftParen => (ExprKind::Call(base, self.arguments()?), base_span),
                PlusPlus => (ExprKind::Unary(Some(UnaryOp::PostIncrement), base), span),
                _ => (ExprKind::Unary(Some(UnaryOp::PostDecrement), base), span),
            };
            expr = Expr { kind, span };
        }
        Ok(expr)
    }

    /// After the `(`.
    fn arguments(&mut self) -> Checked<List<Expr>> {
        let arguments = self.argument_values()?;
        Ok(self.tree.expr_lists.add_slice(&arguments))
    }

    #[inline]
    pub(super) fn argument_values(&mut self) -> Checked<Gathered<Expr>> {
        self.nested(|parser| parser.separated(Punct::RightParen, "`,` or `)`", Self::initializer))
    }

    /// Most operands are a number, or a name that the next token shows to be nothing more.
    #[inline]
    fn primary(&mut self) -> Checked<Expr> {
        let constructs = |parser: &Self| {
            parser.is_punct_at(parser.at + 1, Punct::LeftParen)
                && parser.meaning_at(parser.at, Within::Outward, None).is_type()
        };
        let kind = match (self.peek(), self.lone_name_at(self.at)) {
            (TokenKind::Number(text), _) => ExprKind::Number(text),
            (_, Some(name)) if !constructs(self) => ExprKind::Name(name),
            _ => return self.other_primary(),
        };
        Ok(Expr { kind, span: self.advance() })
    }

    fn other_primary(&mut self) -> Checked<Expr> {
        let span = self.span();
        let kind = match (self.peek(), self.keyword()) {
            (TokenKind::Character(code), _) => ExprKind::Character(code),
            (TokenKind::String(_), _) => return Ok(Expr { kind: ExprKind::String(self.string()), span }),
            (_, Some(Keyword::True)) => ExprKind::Bool(true),
            (_, Some(Keyword::False)) => ExprKind::Bool(false),
            (_, Some(Keyword::Sizeof)) => return Ok(Expr { kind: self.nested(Self::size_of)?, span }),
            (TokenKind::Word(name), Some(Keyword::Reserved)) => {
                let missing = super::words::missing_feature(&self.cx.names[name]);
                return self.fail(span, missing.unwrap_or("this word is reserved in HLSL"));
            }
            (TokenKind::Punct(Punct::LeftParen), _) => {
                self.at += 1;
                let inner = self.nested(|parser| parser.bracketed(Self::expression))?;
                self.expect(Punct::RightParen, "`)`")?;
                return Ok(inner);
            }
            _ => return Ok(Expr { kind: self.named()?, span }),
        };
        self.at += 1;
        Ok(Expr { kind, span })
    }

    /// Neighbouring literals are one string.
    pub(super) fn string(&mut self) -> Name {
        let mut text = String::new();
        while let TokenKind::String(part) = self.peek() {
            text += &self.cx.names[part];
            self.at += 1;
        }
        self.cx.names.intern(&text)
    }

    fn size_of(&mut self) -> Checked<ExprKind> {
        self.at += 1;
        if !(self.sees(Punct::LeftParen) && self.is_type_at(self.at + 1)) {
            let operand = TemplateArgument::Value(self.unary()?);
            return Ok(ExprKind::SizeOf(self.tree.arguments.push(operand)));
        }
        self.at += 1;
        let ty = self.type_name()?;
        self.expect(Punct::RightParen, "`)`")?;
        Ok(ExprKind::SizeOf(self.tree.arguments.push(TemplateArgument::Type(ty))))
    }

    /// A name, or a constructor.
    fn named(&mut self) -> Checked<ExprKind> {
        let is_builtin_type = self.word_at(self.at) == Some(Word::BuiltinType);
        let constructs = match self.path_ahead(self.at) {
            Some(path) => path.is_type && self.is_punct_at(path.end, Punct::LeftParen),
            None if self.is_type_keyword_at(self.at) => true,
            None if is_builtin_type || self.is_ident_at(self.at) || self.keyword() == Some(Keyword::Operator) => false,
            None => return self.expected("an expression"),
        };
        if constructs {
            let specifier = self.nested(Self::type_specifier)?;
            self.expect(Punct::LeftParen, "`(`")?;
            return Ok(ExprKind::Construct(self.tree.specifiers.push(specifier), self.arguments()?));
        }
        let path = self.path(false)?;
        let is_simple = !path.is_qualified() && path.last.arguments.is_none();
        Ok(if is_simple { ExprKind::Name(path.last.ident.name) } else { ExprKind::Path(self.tree.paths.push(path)) })
    }
}
