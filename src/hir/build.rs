//! Making nodes, and simple questions about them. Nothing here folds: see `sema` for that.

use super::*;
use crate::base::{Name, limits};
use crate::consts::{Value, round};
use crate::diag::Code;
use crate::source::Span;
use crate::types::{Flags, Qualifiers, Scalar, Storage, Type, TypeId};

impl Context {
    /// Makes room for what this many tokens usually give, since growing would copy it.
    pub fn reserve(&mut self, tokens: usize) {
        self.exprs.reserve(tokens * 3 / 4);
        if tokens > limits::LONG_INPUT {
            self.expr_lists.reserve(tokens / 2);
            self.constants.reserve(tokens / 2);
            self.stmts.reserve(tokens / 6);
            self.variables.reserve(tokens / 8);
            self.instructions.reserve(tokens / 32);
        }
    }

    /// Adds a node, which is poisoned if an operand is. One that is too tall is reported and replaced.
    pub fn add_expr(&mut self, mut expr: Expr) -> ExprId {
        self.each_operand(expr.kind, |operand| {
            let operand = &self.exprs[operand];
            expr.height = expr.height.max(operand.height + 1);
            expr.flags |= operand.flags & ExprFlags::POISONED;
        });
        self.add_measured(expr)
    }

    /// As [`Self::add_expr`], for a node that already has its height and flags.
    #[inline]
    pub fn add_measured(&mut self, expr: Expr) -> ExprId {
        if usize::from(expr.height) > limits::EXPRESSION_HEIGHT {
            return self.too_tall(expr.ty, expr.span);
        }
        self.exprs.push(expr)
    }

    /// Reports an expression that passes [`limits::EXPRESSION_HEIGHT`], and gives a stand-in.
    pub fn too_tall(&mut self, ty: TypeId, span: Span) -> ExprId {
        let message = format!("this expression is deeper than the limit of {} operations", limits::EXPRESSION_HEIGHT);
        let follows = self.diagnostics.error_count() > 0;
        self.diagnostics.error(span, Code::Limit, message).help("keep parts of it in variables").follow_on(follows);
        self.error_expr(ty, span)
    }

    pub fn expr(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.add_expr(Expr::new(kind, ty, span))
    }

    /// A poisoned stand-in for a value of type `ty`.
    pub fn error_expr(&mut self, ty: TypeId, span: Span) -> ExprId {
        self.exprs.push(Expr { flags: ExprFlags::POISONED, ..Expr::new(ExprKind::Error, ty, span) })
    }

    /// A constant of type `ty`, from values that already have its scalars.
    #[inline]
    pub fn constant_expr(&mut self, values: impl IntoIterator<Item = Value>, ty: TypeId, span: Span) -> ExprId {
        let constant = self.constants.add(values);
        self.exprs.push(Expr::new(ExprKind::Constant(constant), ty, span))
    }

    /// `value` as a `scalar`.
    pub fn scalar(&mut self, value: Value, scalar: Scalar, span: Span) -> ExprId {
        let ty = self.types.scalar(scalar);
        self.constant_expr([round(value, scalar)], ty, span)
    }

    pub fn bool(&mut self, value: bool, span: Span) -> ExprId {
        self.constant_expr([Value::Bool(value)], TypeId::BOOL, span)
    }

    pub fn int(&mut self, value: i32, span: Span) -> ExprId {
        self.constant_expr([Value::Int(value.into())], TypeId::I32, span)
    }

    pub fn uint(&mut self, value: u32, span: Span) -> ExprId {
        self.constant_expr([Value::Uint(value.into())], TypeId::U32, span)
    }

    pub fn float(&mut self, value: f64, span: Span) -> ExprId {
        self.constant_expr([Value::Float(value)], TypeId::F32, span)
    }

    /// A `Variable` node with the variable's type, precision and flags. `sema::variable` also folds constants.
    pub fn variable_expr(&mut self, id: VariableId, span: Span) -> ExprId {
        let Variable { ty, qualifiers, initializer, .. } = &self.variables[id];
        let mut expr = Expr { precision: qualifiers.precision, ..Expr::new(ExprKind::Variable(id), *ty, span) };
        expr.flags.set(ExprFlags::NONUNIFORM, qualifiers.flags.contains(Flags::NONUNIFORM));
        expr.flags.set(ExprFlags::POISONED, *ty == TypeId::ERROR);
        if !matches!(qualifiers.storage, Storage::Const) {
            return self.exprs.push(expr);
        }
        let specialized =
            qualifiers.layout().constant_id.is_some() || initializer.is_some_and(|value| self.is_specialized(value));
        expr.flags.set(ExprFlags::SPECIALIZED, specialized);
        let default = initializer.filter(|_| specialized).and_then(|value| self.default_value(value));
        // Lowering goes on into the initializer.
        expr.height = initializer.map_or(expr.height, |value| self.exprs[value].height + 1);
        let node = self.add_measured(expr);
        if let Some(default) = default {
            self.defaults.insert(node, default);
        }
        node
    }

    /// A new local variable for a checker's own use.
    pub fn temporary(&mut self, name: Name, ty: TypeId, span: Span) -> VariableId {
        self.variables.push(Variable { name, span, ty, qualifiers: Qualifiers::default(), initializer: None })
    }

    /// `target = value`, where the types are equal.
    pub fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        let Expr { ty, precision, .. } = self.exprs[target];
        self.add_expr(Expr { precision, ..Expr::new(ExprKind::Assign { op: None, target, value }, ty, span) })
    }

    /// Evaluates each in order and gives the last.
    pub fn sequence(&mut self, steps: &[ExprId], span: Span) -> ExprId {
        let kind = ExprKind::Sequence(self.expr_lists.add(steps.iter().copied()));
        let last = steps.last().map(|&last| self.exprs[last]);
        let precision = last.map(|last| last.precision).unwrap_or_default();
        self.add_expr(Expr { precision, ..Expr::new(kind, last.map_or(TypeId::VOID, |last| last.ty), span) })
    }

    /// `value` in a form that may be used several times; see [`ExprKind::Once`].
    pub fn once(&mut self, value: ExprId) -> ExprId {
        match self.exprs[value].kind {
            ExprKind::Constant(_) | ExprKind::Once(_) | ExprKind::Error => value,
            _ if self.is_specialized(value) => value,
            _ => self.add_expr(Expr { kind: ExprKind::Once(value), ..self.exprs[value] }),
        }
    }

    /// `place` in a form that may be used several times; see [`ExprKind::OncePlace`].
    pub fn once_place(&mut self, place: ExprId) -> ExprId {
        match self.exprs[place].kind {
            ExprKind::Variable(_) | ExprKind::OncePlace(_) | ExprKind::Error => place,
            _ => self.add_expr(Expr { kind: ExprKind::OncePlace(place), ..self.exprs[place] }),
        }
    }

    pub fn instruction(&mut self, opcode: Opcode, operands: Vec<Operand>, ty: TypeId, span: Span) -> ExprId {
        let id = self.instructions.push(Instruction { opcode, operands });
        self.expr(ExprKind::Instruction(id), ty, span)
    }

    pub fn stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.stmts.push(Stmt { kind, span })
    }

    #[inline]
    pub fn ty(&self, expr: ExprId) -> TypeId {
        self.exprs[expr].ty
    }

    #[inline]
    pub fn type_of(&self, expr: ExprId) -> Type {
        self.types[self.ty(expr)]
    }

    #[inline]
    pub fn scalar_of(&self, expr: ExprId) -> Option<Scalar> {
        self.types.scalar_of(self.ty(expr))
    }

    /// The value of a `Constant` node.
    #[inline]
    pub fn constant(&self, expr: ExprId) -> Option<Constant> {
        if let ExprKind::Constant(constant) = self.exprs[expr].kind { Some(constant) } else { None }
    }

    #[inline]
    pub fn constant_values(&self, expr: ExprId) -> Option<&[Value]> {
        self.constant(expr).map(|constant| &self.constants[constant])
    }

    /// The value of a constant integer scalar. One above `i64::MAX` saturates.
    pub fn constant_integer(&self, expr: ExprId) -> Option<i64> {
        match (self.type_of(expr), self.constant_values(expr)?) {
            (Type::Scalar(_), &[Value::Int(value)]) => Some(value),
            (Type::Scalar(_), &[Value::Uint(value)]) => Some(value.try_into().unwrap_or(i64::MAX)),
            _ => None,
        }
    }

    /// The value of a constant, or of a specialization expression before any specialization.
    #[inline]
    pub fn default_value(&self, expr: ExprId) -> Option<Constant> {
        self.constant(expr).or_else(|| self.defaults.get(&expr).copied())
    }

    #[inline]
    pub fn is_specialized(&self, expr: ExprId) -> bool {
        self.exprs[expr].flags.contains(ExprFlags::SPECIALIZED)
    }

    /// Whether it is a constant or a specialization expression.
    #[inline]
    pub fn is_constant_expression(&self, expr: ExprId) -> bool {
        self.constant(expr).is_some() || self.is_specialized(expr)
    }

    pub fn is_poisoned(&self, expr: ExprId) -> bool {
        self.exprs[expr].flags.contains(ExprFlags::POISONED)
    }
}
