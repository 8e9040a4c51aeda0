//! How each language writes expressions.

use super::Printer;
use crate::program::{Binary, Expr, Kind, Op, Type, Unary};

impl Printer {
    pub fn expr(&mut self, expr: &Expr) -> String {
        let operands = &*expr.operands;
        match &expr.op {
            &Op::Constant(value) => self.constant(expr.ty.kind(), value),
            Op::Variable(variable) => self.variable(variable),
            &Op::Member(index) => {
                let Type::Struct(structure) = &operands[0].ty else { unreachable!("only a structure has members") };
                let (whole, name) = (self.operand(&operands[0]), &structure.fields[index].name);
                if whole.is_empty() { name.clone() } else { format!("{whole}.{name}") }
            }
            Op::Index => {
                let whole = self.operand(&operands[0]);
                let index =
                    if let Op::Constant(value) = operands[1].op { value.to_string() } else { self.expr(&operands[1]) };
                format!("{whole}[{index}]")
            }
            Op::Swizzle(components) => {
                let letters: String = components.iter().map(|&index| ['x', 'y', 'z', 'w'][index]).collect();
                format!("{}.{letters}", self.operand(&operands[0]))
            }
            &Op::Unary(operator) => self.unary(operator, &operands[0]),
            &Op::Binary(operator) => match self.glsl_function(operator, operands) {
                Some(name) => format!("{name}({})", self.list(operands)),
                None => format!("{} {} {}", self.operand(&operands[0]), operator.symbol(), self.operand(&operands[1])),
            },
            Op::Conditional => {
                let [condition, accept, reject] = [0, 1, 2].map(|index| self.operand(&operands[index]));
                format!("{condition} ? {accept} : {reject}")
            }
            Op::Construct => self.construct(&expr.ty, operands),
            Op::Call(signature) => format!("{}({})", signature.name, self.list(operands)),
            Op::Operation(operation) => operation.print(expr, self),
        }
    }

    /// With parentheses if it may need them.
    pub fn operand(&mut self, expr: &Expr) -> String {
        let is_loose = match expr.op {
            Op::Binary(operator) => self.glsl_function(operator, &expr.operands).is_none(),
            Op::Unary(_) | Op::Conditional => true,
            Op::Construct => self.is_cast(&expr.ty, &expr.operands),
            _ => false,
        };
        let text = self.expr(expr);
        if is_loose { format!("({text})") } else { text }
    }

    /// With commas between them.
    pub fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).collect::<Vec<_>>().join(", ")
    }

    /// Replaces `$0`, `$1` and so on by the operands of `call`, and `$T` by its type.
    pub fn expand(&mut self, pattern: &str, call: &Expr) -> String {
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (key, rest) in
            pieces.map(|piece| piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count().max(1)))
        {
            let is_argument = (text.ends_with('(') || text.ends_with(", ")) && rest.starts_with([',', ')']);
            text += &match key.parse::<usize>() {
                Ok(index) if is_argument => self.expr(&call.operands[index]),
                Ok(index) => self.operand(&call.operands[index]),
                Err(_) => self.type_name(&call.ty),
            };
            text += rest;
        }
        text
    }

    fn unary(&mut self, operator: Unary, operand: &Expr) -> String {
        match operator {
            Unary::Not if self.is_glsl() && matches!(operand.ty, Type::Vector(Kind::Bool, _)) => {
                format!("not({})", self.expr(operand))
            }
            Unary::Not => {
                format!("{}{}", if operand.ty.kind() == Kind::Bool { '!' } else { '~' }, self.operand(operand))
            }
            Unary::Negate => format!("-{}", self.operand(operand)),
            Unary::Step { by, postfix } => {
                let (symbol, place) = (if by > 0 { "++" } else { "--" }, self.operand(operand));
                if postfix { format!("{place}{symbol}") } else { format!("{symbol}{place}") }
            }
        }
    }

    /// GLSL's operators treat vectors and matrices as wholes, so it has functions that work on each component.
    pub(super) fn glsl_function(&self, operator: Binary, operands: &[Expr]) -> Option<&'static str> {
        match (operator, &operands[0].ty, &operands[1].ty) {
            _ if !self.is_glsl() => None,
            (Binary::Multiply, Type::Matrix(..), Type::Matrix(..)) => Some("matrixCompMult"),
            (_, Type::Vector(..), _) => operator.comparison_name(),
            _ => None,
        }
    }

    /// HLSL's constructors do not repeat a scalar.
    fn is_cast(&self, ty: &Type, parts: &[Expr]) -> bool {
        !self.is_glsl() && matches!((ty, parts), (Type::Vector(..), [only]) if only.ty.is_scalar())
    }

    fn construct(&mut self, ty: &Type, parts: &[Expr]) -> String {
        if self.is_cast(ty, parts) {
            format!("({}){}", self.type_name(ty), self.operand(&parts[0]))
        } else if ty.is_aggregate() && !self.is_glsl() {
            format!("{{ {} }}", self.list(parts))
        } else {
            format!("{}({})", self.type_name(ty), self.list(parts))
        }
    }
}
