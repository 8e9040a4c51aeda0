//! `EvaluateAttribute*` and `GetAttributeAtVertex`, which need the input variable that their argument is a copy of.

use spirv::GlslStd450Op as Glsl;

use super::interface::{Form, Interface, PortId, PortKind, Slot};
use super::{Binding, Source};
use crate::base::{HashMap, HashSet, limits};
use crate::hir::{BinaryOp, ExprId, ExprKind, Node, Opcode, Operand, StmtKind, VariableId};
use crate::hlsl::check::{Call, Checked, Checker, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::sema;
use crate::target::Stage;
use crate::types::{ArrayLength, Flags, Scalar, Type};

/// A call that waits for the entry point. It is found by its first argument.
#[derive(Clone, Copy)]
pub struct Request {
    /// `None` reads the value at a vertex.
    op: Option<Glsl>,
    operand: Option<ExprId>,
}

/// What each parameter or local variable that the entry point reaches is a copy of.
type Copies = HashMap<VariableId, Vec<ExprId>>;

/// An input variable, and the nodes that lead from it to a value, innermost first.
type Origin = (PortId, Vec<ExprId>);

impl Checker<'_> {
    pub(super) fn interpolation_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        let (op, count) = match name {
            "EvaluateAttributeCentroid" | "EvaluateAttributeAtCentroid" => (Some(Glsl::InterpolateAtCentroid), 1),
            "EvaluateAttributeAtSample" => (Some(Glsl::InterpolateAtSample), 2),
            "EvaluateAttributeSnapped" => (Some(Glsl::InterpolateAtOffset), 2),
            "GetAttributeAtVertex" => (None, 2),
            _ => return Ok(None),
        };
        self.expect_arguments(call, count..=count)?;
        let input = call.arguments[0];
        self.numeric_argument(call, input)?;
        let operand = match call.arguments.get(1) {
            Some(&offset) if op == Some(Glsl::InterpolateAtOffset) => {
                // Only the low four bits count, as signed sixteenths of a pixel.
                let offset = self.convert_to_vector(offset, Base::I32, 2)?;
                let code = self.code(call.span);
                let snapped = code.with(BinaryOp::ShiftRight, code.with(BinaryOp::ShiftLeft, offset, 28.0), 28.0);
                Some(code.with(BinaryOp::Divide, code.to(snapped, Base::F32), 16.0).expr)
            }
            Some(&number) => Some(self.convert(number, Ty::UINT)?.expr),
            None => None,
        };
        self.entry.interpolants.insert(input.expr, Request { op, operand });
        let steps: Vec<_> = operand.into_iter().chain([input.expr]).collect();
        Ok(Some(Value::computed(self.cx.sequence(&steps, call.span), input.ty)))
    }

    pub(super) fn resolve_interpolants(&mut self, interface: &mut Interface, main: &Binding) {
        if self.entry.interpolants.is_empty() {
            return;
        }
        let (copies, calls) = self.reachable_copies(main);
        let parameters = self.functions[main.function].parameters.iter().zip(&main.parameters);
        let inputs: HashMap<_, _> = parameters
            .filter_map(|(parameter, source)| match *source {
                Source::Ports { input, .. } if interface.stage == Stage::Fragment => Some((parameter.variable, input?)),
                _ => None,
            })
            .collect();
        let origins: Vec<_> =
            calls.iter().map(|&(_, input)| self.origin(interface, &inputs, &copies, input, 0)).collect();
        // Reading at a vertex changes the variable, so those calls go first.
        for at_vertex in [true, false] {
            for (&(call, input), origin) in calls.iter().zip(&origins) {
                let request = self.entry.interpolants[&input];
                if request.op.is_none() != at_vertex {
                    continue;
                }
                match origin.as_ref().and_then(|origin| self.evaluate(interface, origin, request, call)) {
                    Some(value) => self.cx.exprs[call].kind = self.cx.exprs[value].kind,
                    None => {
                        let message = "this must be one of a pixel shader's own inputs, and the same one in every call";
                        self.error(self.cx.exprs[call].span, "not-an-input", message);
                    }
                }
            }
        }
    }

    /// Also gives the waiting calls that the entry point reaches, each with its first argument.
    fn reachable_copies(&self, main: &Binding) -> (Copies, Vec<(ExprId, ExprId)>) {
        let (mut copies, mut calls, cx) = (Copies::default(), Vec::new(), &*self.cx);
        let (mut pending, mut seen) = (vec![self.functions[main.function].id], HashSet::default());
        while let Some(function) = pending.pop() {
            let Some(body) = cx.functions[function].body.filter(|_| seen.insert(function)) else { continue };
            cx.walk(Node::Stmt(body), &mut |node| match node {
                Node::Stmt(statement) => {
                    let StmtKind::Declare(declarators) = &cx.stmts[statement].kind else { return };
                    copies.extend(
                        declarators.iter().map(|declarator| (declarator.variable, Vec::from_iter(declarator.value))),
                    );
                }
                Node::Expr(expr) => match cx.exprs[expr].kind {
                    ExprKind::Call { function, arguments } => {
                        pending.push(function);
                        for (&parameter, &argument) in
                            cx.functions[function].parameters.iter().zip(&cx.expr_lists[arguments])
                        {
                            copies.entry(parameter).or_default().push(argument);
                        }
                    }
                    ExprKind::Sequence(steps) => {
                        let input =
                            cx.expr_lists[steps].last().filter(|input| self.entry.interpolants.contains_key(input));
                        calls.extend(input.map(|&input| (expr, input)));
                    }
                    _ => {}
                },
            });
        }
        (copies, calls)
    }

    fn origin(
        &self,
        interface: &Interface,
        inputs: &HashMap<VariableId, PortId>,
        copies: &Copies,
        value: ExprId,
        depth: usize,
    ) -> Option<Origin> {
        let mut path: Vec<_> = sema::access_path(self.cx, value).collect();
        let ExprKind::Variable(root) = self.cx.exprs[path.pop()?].kind else { return None };
        let is_fixed = |&step: &ExprId| !matches!(self.cx.exprs[step].kind, ExprKind::Index { index, .. } if self.cx.constant(index).is_none());
        let (mut port, mut steps) = match inputs.get(&root) {
            _ if depth > limits::NESTING || depth > 0 && !path.iter().all(is_fixed) => return None,
            Some(&port) => (port, Vec::new()),
            None => {
                let (&first, others) = copies.get(&root)?.split_first()?;
                others.iter().all(|&other| self.same_place(first, other)).then_some(())?;
                self.origin(interface, inputs, copies, first, depth + 1)?
            }
        };
        for step in path.into_iter().rev() {
            match self.port_after(interface, port, step).filter(|_| steps.is_empty()) {
                Some(next) => port = next,
                None => steps.push(step),
            }
        }
        Some((port, steps))
    }

    fn same_place(&self, first: ExprId, second: ExprId) -> bool {
        let same_step =
            |(first, second): (ExprId, ExprId)| match (self.cx.exprs[first].kind, self.cx.exprs[second].kind) {
                (ExprKind::Variable(first), ExprKind::Variable(second)) => first == second,
                (ExprKind::Member { index: first, .. }, ExprKind::Member { index: second, .. }) => first == second,
                (ExprKind::Swizzle { components: first, .. }, ExprKind::Swizzle { components: second, .. }) => {
                    first == second
                }
                (ExprKind::Index { index: first, .. }, ExprKind::Index { index: second, .. }) => {
                    self.cx.constant_integer(first) == self.cx.constant_integer(second)
                }
                _ => false,
            };
        sema::access_path(self.cx, first).zip(sema::access_path(self.cx, second)).all(same_step)
    }

    /// Repeats the access `step` on another base.
    fn follow(&mut self, base: ExprId, step: ExprId) -> ExprId {
        let span = self.cx.exprs[step].span;
        match self.cx.exprs[step].kind {
            ExprKind::Index { index, .. } => sema::index(self.cx, base, index, span),
            ExprKind::Swizzle { components, .. } => sema::swizzle(self.cx, base, components, span),
            _ => base,
        }
    }

    fn evaluate(
        &mut self,
        interface: &mut Interface,
        (port, steps): &Origin,
        request: Request,
        call: ExprId,
    ) -> Option<ExprId> {
        let PortKind::Slot(slot) = &mut interface.ports[*port].kind else { return None };
        let (span, scalar) = (self.cx.exprs[call].span, self.cx.scalar_of(call)?);
        self.cx.variables[slot.variable].qualifiers.layout().location?;
        let mut steps = steps.iter().copied().peekable();
        let mut value = match request.op {
            None => {
                self.keep_each_vertex(slot);
                let whole = self.cx.variable_expr(slot.variable, span);
                sema::index(self.cx, whole, request.operand?, span)
            }
            Some(_) => self.slot_place(*slot, None, span).expr,
        };
        // What is not interpolated is the same everywhere in the pixel.
        let is_flat = self.cx.variables[slot.variable].qualifiers.flags.intersects(Flags::FLAT | Flags::PER_VERTEX);
        if let Some(op) = request.op.filter(|_| !is_flat) {
            while let Some(step) =
                steps.next_if(|_| matches!(self.cx.type_of(value), Type::Array { .. } | Type::Matrix { .. }))
            {
                value = self.follow(value, step);
            }
            matches!(self.cx.type_of(value), Type::Scalar(Scalar::F32) | Type::Vector(Scalar::F32, _)).then_some(())?;
            let operands = [Operand::Pointer(value)].into_iter().chain(request.operand.map(Operand::Value)).collect();
            value = self.cx.instruction(Opcode::Glsl(op as u32), operands, self.cx.ty(value), span);
        }
        let value = steps.fold(value, |value, step| self.follow(value, step));
        Some(sema::convert(self.cx, value, scalar, span))
    }

    fn keep_each_vertex(&mut self, slot: &mut Slot) {
        slot.form = Form::FirstVertex;
        let ty = self.array(slot.stored, ArrayLength::fixed(3));
        let ty = self.shared(ty);
        let variable = &mut self.cx.variables[slot.variable];
        variable.ty = ty;
        variable.qualifiers.flags = variable.qualifiers.flags - Flags::INTERPOLATION | Flags::PER_VERTEX;
    }
}
