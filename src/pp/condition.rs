//! The integer expressions of `#if` and `#line`.

use super::lexer::{Kind, Lexeme};
use super::{NumberValue, Preprocessor, Punct, Suffix, number};
use crate::diag::Code;
use crate::source::{IncludeKind, Span};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Value { bits: value.into(), unsigned: false }
    }
}

#[derive(Clone, Copy)]
struct Scope {
    depth: usize,
    /// False in an operand that `&&`, `||` or `?:` does not evaluate.
    evaluated: bool,
}

impl Scope {
    fn inner(self, evaluated: bool) -> Scope {
        Scope { depth: self.depth + 1, evaluated: self.evaluated && evaluated }
    }
}

fn precedence(operator: Punct) -> Option<u8> {
    use Punct::*;
    Some(match operator {
        Question => 0,
        PipePipe => 1,
        AmpAmp => 2,
        Pipe => 3,
        Caret => 4,
        Amp => 5,
        EqualEqual | BangEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

impl Preprocessor<'_> {
    /// Reads one expression. `None` follows an error.
    pub(super) fn evaluate(&mut self) -> Option<i64> {
        Some(self.binary(0, Scope { depth: 0, evaluated: true })?.bits)
    }

    fn binary(&mut self, weakest: u8, scope: Scope) -> Option<Value> {
        let mut left = self.unary(scope)?;
        loop {
            let next = self.next_expanded();
            let (operator, strength) = match next.kind {
                Kind::Punct(Punct::Question) if !self.lexicon.hlsl => (Punct::Question, None),
                Kind::Punct(operator) => (operator, precedence(operator).filter(|&strength| strength >= weakest)),
                _ => (Punct::Comma, None),
            };
            let Some(strength) = strength else {
                self.put_back(next);
                return Some(left);
            };
            let truth = left.bits != 0;
            left = match operator {
                Punct::Question => {
                    let first = self.binary(0, scope.inner(truth))?;
                    self.expect(Punct::Colon)?;
                    let second = self.binary(0, scope.inner(!truth))?;
                    if truth { first } else { second }
                }
                Punct::PipePipe => (self.binary(strength + 1, scope.inner(!truth))?.bits != 0 || truth).into(),
                Punct::AmpAmp => (self.binary(strength + 1, scope.inner(truth))?.bits != 0 && truth).into(),
                _ => {
                    let mut right = self.binary(strength + 1, scope.inner(true))?;
                    if matches!(operator, Punct::Slash | Punct::Percent) && right.bits == 0 {
                        if scope.evaluated {
                            self.error(next.span, Code::DivisionByZero, "this directive divides by zero");
                        }
                        right.bits = 1;
                    }
                    let result = apply(operator, left, right);
                    let narrowed = self.narrow(result);
                    // A quotient that overflows is undefined, and is 0 in glslang.
                    if operator == Punct::Slash && narrowed.bits != result.bits { false.into() } else { narrowed }
                }
            };
        }
    }

    /// GLSL's preprocessor counts in 32 bits, and HLSL's in 64.
    fn narrow(&self, value: Value) -> Value {
        match value.unsigned {
            _ if self.lexicon.hlsl => value,
            true => Value { bits: (value.bits as u32).into(), ..value },
            false => Value { bits: (value.bits as i32).into(), ..value },
        }
    }

    fn expect(&mut self, punct: Punct) -> Option<()> {
        let next = self.next_expanded();
        if !next.is(punct) {
            self.expected(next, &format!("`{}`", punct.text()));
        }
        next.is(punct).then_some(())
    }

    fn expected(&mut self, found: Lexeme, what: &str) {
        if !self.output.abandoned && !self.expansion.call_cut_short {
            self.error(found.span, Code::BadDirective, format!("expected {what} in this directive"));
        }
    }

    fn unary(&mut self, scope: Scope) -> Option<Value> {
        let next = self.next_expanded();
        if !self.check_nesting(scope.depth, next.span, "the operators of this directive") {
            return None;
        }
        match next.kind {
            Kind::Punct(Punct::LeftParen) => {
                let value = self.binary(0, scope.inner(true))?;
                self.expect(Punct::RightParen).map(|()| value)
            }
            Kind::Punct(operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang)) => {
                let value = self.unary(scope.inner(true))?;
                Some(self.narrow(match operator {
                    Punct::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Punct::Tilde => Value { bits: !value.bits, ..value },
                    Punct::Bang => (value.bits == 0).into(),
                    _ => value,
                }))
            }
            Kind::Number(name) => self.literal(name, next),
            Kind::Character(value) => Some(Value { bits: value.into(), unsigned: false }),
            Kind::Word(name) => match &self.lexicon.names[name] {
                "defined" => self.defined(next.span),
                "__has_include" if self.lexicon.hlsl => self.has_include(next),
                "true" if self.lexicon.hlsl => Some(true.into()),
                text => {
                    if self.output.version.is_es() && scope.evaluated {
                        let message = format!("`{text}` is not a macro, and ESSL does not take it as 0");
                        self.lexicon.relaxable_error(next.span, Code::UndefinedMacro, &message);
                    }
                    Some(false.into())
                }
            },
            _ => {
                self.expected(next, "an integer, a macro or `(`");
                None
            }
        }
    }

    fn literal(&mut self, name: crate::base::Name, lexeme: Lexeme) -> Option<Value> {
        let message = match number(&self.lexicon.names[name], self.input.language) {
            Ok(number) => match number.value {
                NumberValue::Int(bits) if !number.overflow && (self.lexicon.hlsl || bits >> 32 == 0) => {
                    let unsigned = matches!(number.suffix, Suffix::Unsigned | Suffix::UnsignedLong) || bits >> 63 != 0;
                    return Some(self.narrow(Value { bits: bits as i64, unsigned }));
                }
                NumberValue::Int(_) => "this integer is too large".into(),
                NumberValue::Float(_) => "a directive can compute only with integers".into(),
            },
            Err(message) => message,
        };
        self.error(lexeme.span, Code::BadLiteral, message);
        None
    }

    fn defined(&mut self, span: Span) -> Option<Value> {
        if !self.lexicon.hlsl && self.sources.expansion(span).is_some() {
            self.lexicon.relaxable_error(span, Code::BadDirective, "`defined` cannot come from a macro");
        }
        let mut next = self.next_raw();
        let parenthesized = next.is(Punct::LeftParen);
        if parenthesized {
            next = self.next_raw();
        }
        let Kind::Word(name) = next.kind else {
            self.expected(next, "a name after `defined`");
            return None;
        };
        if parenthesized {
            self.expect(Punct::RightParen)?;
        }
        Some(self.is_defined(name).into())
    }

    fn has_include(&mut self, keyword: Lexeme) -> Option<Value> {
        self.expect(Punct::LeftParen)?;
        let Some((name, angled, _)) = self.lexer.header_name(&mut self.lexicon) else {
            self.expected(keyword, "\"name\" or <name>");
            return None;
        };
        self.expect(Punct::RightParen)?;
        let kind = if angled { IncludeKind::Angled } else { IncludeKind::Quoted };
        Some(self.resolve(&name, kind).is_ok().into())
    }
}

fn apply(operator: Punct, left: Value, right: Value) -> Value {
    let unsigned = left.unsigned || right.unsigned;
    let widen = |value: Value| if unsigned { i128::from(value.bits as u64) } else { value.bits.into() };
    let (a, b, shift) = (widen(left), widen(right), (right.bits as u64).min(127) as u32);
    let bits = match operator {
        Punct::EqualEqual => return (a == b).into(),
        Punct::BangEqual => return (a != b).into(),
        Punct::Less => return (a < b).into(),
        Punct::Greater => return (a > b).into(),
        Punct::LessEqual => return (a <= b).into(),
        Punct::GreaterEqual => return (a >= b).into(),
        Punct::Pipe => a | b,
        Punct::Caret => a ^ b,
        Punct::Amp => a & b,
        Punct::ShiftLeft => a << shift,
        Punct::ShiftRight => a >> shift,
        Punct::Plus => a + b,
        Punct::Minus => a - b,
        Punct::Star => a.wrapping_mul(b),
        Punct::Slash => a / b,
        _ => a % b,
    };
    Value { bits: bits as i64, unsigned }
}
