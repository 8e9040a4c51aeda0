//! Finds the nodes that feed a `precise` variable, which the text marks `noContraction`.

use crate::base::{HashMap, HashSet};
use crate::hir::{BinaryOp, Context, ExprId, ExprKind, Item, Node, StmtKind, UnaryOp, Unit, VariableId};
use crate::sema;
use crate::types::{Flags, Scalar};

/// Copies between nested structures can double the objects at each level.
const MOST_OBJECTS: usize = 1 << 14;

/// A variable, and the members that lead to a part of it. The elements of an array count as one.
type Object = (VariableId, Vec<u32>);

/// An assignment, an increment, or a declaration with a value, which has no node for its target.
struct Write {
    members: Vec<u32>,
    target: Option<ExprId>,
    /// The operation that reads the target too.
    update: Option<ExprId>,
    value: Option<ExprId>,
}

#[derive(Default)]
pub(super) struct Precise {
    pub nodes: HashSet<ExprId>,
    /// Variables whose declarations are marked.
    pub declared: HashSet<VariableId>,
    pending: Vec<Object>,
}

impl Precise {
    pub fn find(cx: &Context, unit: &Unit) -> Self {
        let (mut found, mut writes, mut seen) = (Self::default(), HashMap::default(), HashSet::default());
        for &item in &unit.items {
            let body = match item {
                Item::Function(function) => cx.functions[function].body,
                Item::Initialize(statement) => Some(statement),
            };
            body.into_iter().for_each(|body| cx.walk(Node::Stmt(body), &mut |node| found.note(cx, node, &mut writes)));
        }
        while let Some(object) = found.pending.pop().filter(|_| seen.len() < MOST_OBJECTS) {
            if seen.insert(object.clone()) {
                writes.get(&object.0).into_iter().flatten().for_each(|write| found.follow(cx, &object, write));
            }
        }
        found
    }

    fn note(&mut self, cx: &Context, node: Node, writes: &mut HashMap<VariableId, Vec<Write>>) {
        let mut add = |(variable, members): Object, flags: Flags, target, update, value| {
            self.pending.extend(flags.contains(Flags::PRECISE).then(|| (variable, members.clone())));
            writes.entry(variable).or_default().push(Write { members, target, update, value });
        };
        let (target, update, value) = match node {
            Node::Stmt(statement) => {
                let StmtKind::Declare(declarators) = &cx.stmts[statement].kind else { return };
                for it in declarators {
                    add((it.variable, Vec::new()), cx.variables[it.variable].qualifiers.flags, None, None, it.value);
                }
                return;
            }
            Node::Expr(id) => match cx.exprs[id].kind {
                ExprKind::Assign { op, target, value } => (target, op.map(|_| id), Some(value)),
                ExprKind::Unary { op, operand } if op.writes() => (operand, Some(id), None),
                _ => return,
            },
        };
        if let Some(object) = object_of(cx, target) {
            add(object, sema::access_flags(cx, target), Some(target), update, value);
        }
    }

    fn follow(&mut self, cx: &Context, (variable, members): &Object, write: &Write) {
        if write.members.starts_with(members) {
            let steps = write.target.into_iter().flat_map(|target| sema::access_path(cx, target));
            let is_inside = |&step: &ExprId| object_of(cx, step).is_some_and(|(_, path)| path.len() >= members.len());
            self.nodes.extend(steps.take_while(is_inside));
            self.declared.extend(write.target.is_none().then_some(*variable));
            self.nodes.extend(write.update.filter(|&update| is_arithmetic(cx, update)));
            write.value.into_iter().for_each(|value| self.mark(cx, value, &[]));
        } else if let (Some(rest), Some(value)) = (members.strip_prefix(write.members.as_slice()), write.value) {
            self.mark(cx, value, rest);
        }
    }

    /// Marks what computes the part of `value` that `members` lead to.
    fn mark(&mut self, cx: &Context, value: ExprId, members: &[u32]) {
        match (object_of(cx, value), cx.exprs[value].kind, members) {
            (Some((variable, path)), ..) => {
                self.nodes.extend(members.is_empty().then_some(value));
                self.pending.push((variable, [&path, members].concat()));
            }
            (_, ExprKind::Construct(parts), [member, rest @ ..])
                if cx.types.innermost(cx.ty(value)) == cx.ty(value) =>
            {
                cx.expr_lists[parts].get(*member as usize).into_iter().for_each(|&part| self.mark(cx, part, rest));
            }
            (_, ExprKind::Once(_) | ExprKind::OncePlace(_), _) if !self.nodes.insert(value) => {}
            (_, kind, _) => {
                self.nodes.extend(is_arithmetic(cx, value).then_some(value));
                cx.each_operand(kind, &mut |operand| self.mark(cx, operand, &[]));
            }
        }
    }
}

fn object_of(cx: &Context, place: ExprId) -> Option<Object> {
    let sema::Root::Variable(variable) = sema::place_root(cx, place)? else { return None };
    let member =
        |step: ExprId| if let ExprKind::Member { index, .. } = cx.exprs[step].kind { Some(index) } else { None };
    let mut members: Vec<_> = sema::access_path(cx, place).filter_map(member).collect();
    members.reverse();
    Some((variable, members))
}

fn is_arithmetic(cx: &Context, id: ExprId) -> bool {
    use BinaryOp::*;
    let computes = |op| matches!(op, Add | Subtract | Multiply | MatrixProduct | Divide | Modulo | Remainder);
    match cx.exprs[id].kind {
        ExprKind::Unary { op, .. } => op == UnaryOp::Negate || op.writes(),
        ExprKind::Binary { op, .. } => computes(op) && cx.scalar_of(id) != Some(Scalar::I32),
        ExprKind::Assign { op, .. } => op.is_some_and(computes),
        ExprKind::Builtin { function, .. } => function.name() == "dot",
        _ => false,
    }
}
