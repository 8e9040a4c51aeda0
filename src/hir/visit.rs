//! Walks over the tree.

use super::*;
use crate::base::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Node {
    Stmt(StmtId),
    Expr(ExprId),
}

impl Context {
    /// Calls `visit` on the direct operands of an expression, in source order.
    #[inline]
    pub fn each_operand(&self, kind: ExprKind, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match kind {
            Constant(_) | Variable(_) => {}
            Member { base: operand, .. } | Swizzle { base: operand, .. } | Convert(operand) => visit(operand),
            Binary { left, right, .. } | Assign { target: left, value: right, .. } => {
                visit(left);
                visit(right);
            }
            Construct(arguments) => self.expr_lists[arguments].iter().for_each(|&argument| visit(argument)),
            _ => self.each_operand_of_any(kind, &mut visit),
        }
    }

    fn each_operand_of_any(&self, kind: ExprKind, visit: &mut dyn FnMut(ExprId)) {
        use ExprKind::*;
        match kind {
            Error | Constant(_) | String(_) | Variable(_) => {}
            Unary { operand, .. } | Member { base: operand, .. } | Swizzle { base: operand, .. } => visit(operand),
            Convert(operand) | Length(operand) | AddressOf(operand) | Deref(operand) => visit(operand),
            Once(operand) | OncePlace(operand) => visit(operand),
            Binary { left, right, .. }
            | Assign { target: left, value: right, .. }
            | Index { base: left, index: right } => {
                visit(left);
                visit(right);
            }
            Conditional { condition, accept, reject } => [condition, accept, reject].into_iter().for_each(visit),
            Construct(arguments) | Sequence(arguments) | Call { arguments, .. } | Builtin { arguments, .. } => {
                self.expr_lists[arguments].iter().copied().for_each(visit);
            }
            Operation(id) => self.operations[id].each_operand(visit),
            Instruction(id) => {
                for &operand in &self.instructions[id].operands {
                    match operand {
                        Operand::Value(value) | Operand::Pointer(value) => visit(value),
                        Operand::Literal(_) | Operand::Number(_) => {}
                    }
                }
            }
        }
    }

    /// Calls `visit` on the statements and expressions that are directly in `node`.
    pub fn each_child(&self, node: Node, visit: &mut dyn FnMut(Node)) {
        let stmt = match node {
            Node::Expr(expr) => return self.each_operand(self.exprs[expr].kind, &mut |child| visit(Node::Expr(child))),
            Node::Stmt(stmt) => &self.stmts[stmt],
        };
        match &stmt.kind {
            StmtKind::Block(body) => body.iter().copied().map(Node::Stmt).for_each(visit),
            StmtKind::Expr(expr) => visit(Node::Expr(*expr)),
            StmtKind::Declare(declarators) => {
                declarators.iter().filter_map(|declarator| declarator.value).map(Node::Expr).for_each(visit);
            }
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    visit(Node::Expr(arm.condition));
                    arm.body.map(Node::Stmt).into_iter().for_each(&mut *visit);
                }
                otherwise.map(Node::Stmt).into_iter().for_each(visit);
            }
            StmtKind::Loop(parts) => {
                let (init, body) = (parts.init.map(Node::Stmt), parts.body.map(Node::Stmt));
                [init, parts.condition.map(Node::Expr), body, parts.step.map(Node::Expr)]
                    .into_iter()
                    .flatten()
                    .for_each(visit);
            }
            StmtKind::Switch { selector, body, .. } => {
                visit(Node::Expr(*selector));
                body.iter().copied().map(Node::Stmt).for_each(visit);
            }
            StmtKind::Case(value) | StmtKind::Return(value) => value.map(Node::Expr).into_iter().for_each(visit),
            StmtKind::Break | StmtKind::Continue | StmtKind::Halt(_) => {}
        }
    }

    /// Calls `visit` on `root` and everything below it, parents first and in source order.
    /// A `Once` or `OncePlace` node and its operand are visited only where the node is first reached.
    pub fn walk(&self, root: Node, visit: &mut (impl FnMut(Node) + ?Sized)) {
        self.walk_from(root, &mut HashSet::default(), visit);
    }

    fn walk_from(&self, node: Node, shared: &mut HashSet<ExprId>, visit: &mut (impl FnMut(Node) + ?Sized)) {
        match node {
            Node::Expr(expr) => self.walk_expr(expr, shared, visit),
            Node::Stmt(_) => {
                visit(node);
                self.each_child(node, &mut |child| self.walk_from(child, shared, visit));
            }
        }
    }

    fn walk_expr(&self, expr: ExprId, shared: &mut HashSet<ExprId>, visit: &mut (impl FnMut(Node) + ?Sized)) {
        let kind = self.exprs[expr].kind;
        if !matches!(kind, ExprKind::Once(_) | ExprKind::OncePlace(_)) || shared.insert(expr) {
            visit(Node::Expr(expr));
            self.each_operand(kind, |operand| self.walk_expr(operand, shared, visit));
        }
    }

    /// As [`Context::walk`], for the expressions only.
    pub fn walk_exprs(&self, root: Node, visit: &mut (impl FnMut(ExprId, &Expr) + ?Sized)) {
        self.walk(root, &mut |node| {
            if let Node::Expr(id) = node {
                visit(id, &self.exprs[id]);
            }
        });
    }
}
