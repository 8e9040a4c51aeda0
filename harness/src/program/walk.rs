//! Visits the statements and expressions of a program, in the order of its text.

use std::rc::Rc;

use super::{Block, Direction, Expr, Loop, Op, Program, Stmt, Unary};

/// How an expression is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// It is assigned to, or is a part of what is.
    Place,
}

impl Program {
    /// The bodies of the functions, then `main`, then what it does for each patch.
    pub fn bodies(&mut self) -> impl Iterator<Item = &mut Block> {
        self.functions.iter_mut().map(|function| &mut function.body).chain([&mut self.main, &mut self.per_patch])
    }

    /// A statement comes before those inside it.
    pub fn visit_stmts(&mut self, visit: &mut dyn FnMut(&mut Stmt)) {
        self.bodies().for_each(|body| body.visit_stmts(visit));
    }

    /// An expression comes before its operands.
    pub fn visit_exprs(&mut self, visit: &mut dyn FnMut(&mut Expr, Role)) {
        self.visit_stmts(&mut |stmt| stmt.visit_own_exprs(visit));
    }
}

impl Block {
    pub fn visit_stmts(&mut self, visit: &mut dyn FnMut(&mut Stmt)) {
        for stmt in &mut self.0 {
            visit(stmt);
            stmt.blocks().into_iter().for_each(|block| block.visit_stmts(visit));
        }
    }
}

impl Stmt {
    /// Those directly inside it.
    pub fn blocks(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::If(_, _, accept, reject) => vec![accept, reject],
            Stmt::Loop(.., body) | Stmt::Scope(body) => vec![body],
            Stmt::Switch(_, cases) => cases.iter_mut().map(|(_, body)| body).collect(),
            _ => Vec::new(),
        }
    }

    /// Leaves out those of the statements inside it.
    pub fn visit_own_exprs(&mut self, visit: &mut dyn FnMut(&mut Expr, Role)) {
        let values = match self {
            Stmt::Assign(place, _, value) => {
                place.visit(Role::Place, visit);
                vec![value]
            }
            Stmt::Loop(_, Loop::For(_, first, step), condition, _) => vec![first, condition, step],
            Stmt::Declare(_, value) | Stmt::Return(value) => value.iter_mut().collect(),
            Stmt::Evaluate(value) | Stmt::If(_, value, ..) | Stmt::Loop(_, _, value, _) | Stmt::Switch(value, _) => {
                vec![value]
            }
            Stmt::Scope(_) | Stmt::Break | Stmt::Continue => Vec::new(),
        };
        values.into_iter().for_each(|value| value.visit(Role::Value, visit));
    }
}

impl Expr {
    pub fn visit(&mut self, role: Role, visit: &mut dyn FnMut(&mut Expr, Role)) {
        visit(self, role);
        for (index, operand) in Rc::make_mut(&mut self.operands).iter_mut().enumerate() {
            let role = match &self.op {
                Op::Member(_) | Op::Swizzle(_) | Op::Index if index == 0 => role,
                Op::Unary(Unary::Step { .. }) => Role::Place,
                Op::Call(signature) if signature.parameters[index].direction() != Direction::In => Role::Place,
                _ => Role::Value,
            };
            operand.visit(role, visit);
        }
    }

    /// Whether `holds` is true of it, or of any expression inside it.
    pub fn contains(&self, holds: &dyn Fn(&Expr) -> bool) -> bool {
        holds(self) || self.operands.iter().any(|operand| operand.contains(holds))
    }
}
