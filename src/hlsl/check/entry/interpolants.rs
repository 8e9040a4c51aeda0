//! `EvaluateAttribute*` and `GetAttributeAtVertex`, which need the input variable that their argument is a copy of.

use spirv::GlslStd450Op as Glsl;

use super::interface::{Form, Interface, VaryingId, VaryingKind};
use super::reach::walk_reachable;
use super::{Binding, EntryPoints, Source, StageIo};
use crate::base::{HashMap, limits};
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprId, ExprKind, Node, StmtKind, VariableId};
use crate::hlsl::check::intrinsics::base_of;
use crate::hlsl::check::{Call, Checked, Value};
use crate::hlsl::numeric::Base;
use crate::sema;
use crate::target::Stage;
use crate::types::{ArrayLength, Flags, Scalar, Type};

/// What each parameter or local variable that the entry point reaches is a copy of.
type Copies = HashMap<VariableId, Vec<ExprId>>;

/// An input variable, and the nodes that lead from it to a value, innermost first.
type Origin = (VaryingId, Vec<ExprId>);

impl StageIo<'_, '_> {
    pub fn evaluate(&mut self, op: Glsl, call: &Call) -> Checked<Value> {
        let mut operand = call.arguments.get(1).copied();
        if let Some(offset) = operand.as_mut().filter(|_| op == Glsl::InterpolateAtOffset) {
            // Only the low four bits count, as signed sixteenths of a pixel.
            let code = self.tree.code(call.span);
            let snapped = code.with(BinaryOp::ShiftRight, code.with(BinaryOp::ShiftLeft, *offset, 28.0), 28.0);
            *offset = code.with(BinaryOp::Divide, code.to(snapped, Base::F32), 16.0);
        }
        self.interpolate(op, call.arguments[0], operand, call)
    }

    /// The call waits for the entry point, as a sequence of its two arguments.
    pub fn attribute_at_vertex(&mut self, call: &Call) -> Value {
        let (input, vertex) = (call.arguments[0], call.arguments[1]);
        self.state.per_vertex_reads.insert(input.expr);
        self.tree.sequence(&[vertex, input], call.span)
    }

    /// The passes find the input variable that the value was read from.
    fn interpolate(&mut self, op: Glsl, input: Value, operand: Option<Value>, call: &Call) -> Checked<Value> {
        if let ExprKind::Swizzle { base, .. } | ExprKind::Index { base, .. } = self.tree.cx.exprs[input.expr].kind
            && let Type::Scalar(scalar) | Type::Vector(scalar, _) = self.tree.cx.type_of(base)
        {
            let whole = Value::computed(
                base,
                self.tree.vector(base_of(scalar), self.tree.cx.types.vector_size(self.tree.cx.ty(base))),
            );
            let whole = self.interpolate(op, whole, operand, call)?;
            return Ok(Value::computed(self.tree.follow(whole.expr, input.expr), input.ty));
        }
        match self.tree.numeric_argument(call, input)?.base.scalar() {
            Scalar::F32 => {}
            Scalar::F16 => {
                return self.tree.fail(
                    call.span,
                    Code::Unsupported,
                    "Vulkan evaluates only 32-bit inputs at another position",
                );
            }
            // What is not interpolated is the same everywhere in the pixel.
            _ => return Ok(Value::computed(input.expr, input.ty)),
        }
        let code = self.tree.code(call.span);
        let operand = operand.map(|operand| code.once(operand));
        Ok(code.by_rows(&[input], &|x| code.glsl(op, &x.iter().copied().chain(operand).collect::<Vec<_>>(), x[0].ty)))
    }
}

impl EntryPoints<'_, '_> {
    /// Turns the inputs that `GetAttributeAtVertex` reads into arrays over the triangle's vertices.
    pub(super) fn resolve_per_vertex_reads(&mut self, interface: &mut Interface, main: &Binding) {
        if self.checker.stage_io.per_vertex_reads.is_empty() {
            return;
        }
        self.refuse_shared_reads(main);
        let (copies, calls) = self.reachable_copies(main);
        let parameters = self.checker.functions[main.function].parameters.iter().zip(&main.parameters);
        let inputs: HashMap<_, _> = parameters
            .filter_map(|(parameter, source)| match *source {
                Source::Varyings { input, .. } if interface.stage == Stage::Fragment => {
                    Some((parameter.variable, input?))
                }
                _ => None,
            })
            .collect();
        for (call, [vertex, input]) in calls {
            self.resolved_reads.insert(call);
            let origin = self.origin(interface, &inputs, &copies, input, 0);
            match origin.and_then(|origin| self.read_at_vertex(interface, origin, vertex, input)) {
                Some(value) => self.checker.tree.cx.exprs[call].kind = self.checker.tree.cx.exprs[value].kind,
                None => {
                    let message = "this must be one of a pixel shader's own inputs, and the same one in every call";
                    self.checker.tree.error(self.checker.tree.cx.exprs[call].span, Code::NotAnInput, message);
                }
            }
        }
    }

    /// A call that is resolved reads an earlier entry point's input.
    fn refuse_shared_reads(&mut self, main: &Binding) {
        let mut shared = Vec::new();
        walk_reachable(self.checker.tree.cx, self.checker.functions[main.function].id, &mut |node| match node {
            Node::Expr(expr) if self.resolved_reads.contains(&expr) => {
                shared.push(self.checker.tree.cx.exprs[expr].span)
            }
            _ => {}
        });
        for span in shared {
            self.checker.tree.error(span, Code::NotAnInput, "only one entry point of a library may reach this call");
        }
    }

    /// Also gives the waiting calls that the entry point reaches, each with its vertex and its input.
    fn reachable_copies(&self, main: &Binding) -> (Copies, Vec<(ExprId, [ExprId; 2])>) {
        let (mut copies, mut calls, cx) = (Copies::default(), Vec::new(), &*self.checker.tree.cx);
        walk_reachable(cx, self.checker.functions[main.function].id, &mut |node| match node {
            Node::Stmt(statement) => {
                let StmtKind::Declare(declarators) = &cx.stmts[statement].kind else { return };
                copies.extend(
                    declarators.iter().map(|declarator| (declarator.variable, Vec::from_iter(declarator.value))),
                );
            }
            Node::Expr(expr) => match cx.exprs[expr].kind {
                ExprKind::Call { function, arguments } => {
                    for (&parameter, &argument) in
                        cx.functions[function].parameters.iter().zip(&cx.expr_lists[arguments])
                    {
                        copies.entry(parameter).or_default().push(argument);
                    }
                }
                ExprKind::Sequence(steps) => {
                    if let [vertex, input] = cx.expr_lists[steps]
                        && self.checker.stage_io.per_vertex_reads.contains(&input)
                    {
                        calls.push((expr, [vertex, input]));
                    }
                }
                _ => {}
            },
        });
        (copies, calls)
    }

    fn origin(
        &self,
        interface: &Interface,
        inputs: &HashMap<VariableId, VaryingId>,
        copies: &Copies,
        value: ExprId,
        depth: usize,
    ) -> Option<Origin> {
        let mut path: Vec<_> = sema::access_path(self.checker.tree.cx, value).collect();
        let ExprKind::Variable(root) = self.checker.tree.cx.exprs[path.pop()?].kind else { return None };
        let is_fixed = |&step: &ExprId| !matches!(self.checker.tree.cx.exprs[step].kind, ExprKind::Index { index, .. } if self.checker.tree.cx.constant(index).is_none());
        let (mut varying, mut steps) = match inputs.get(&root) {
            _ if depth > limits::NESTING || depth > 0 && !path.iter().all(is_fixed) => return None,
            Some(&varying) => (varying, Vec::new()),
            None => {
                let (&first, others) = copies.get(&root)?.split_first()?;
                others.iter().all(|&other| self.same_place(first, other)).then_some(())?;
                self.origin(interface, inputs, copies, first, depth + 1)?
            }
        };
        for step in path.into_iter().rev() {
            match self.varying_after(interface, varying, step).filter(|_| steps.is_empty()) {
                Some(next) => varying = next,
                None => steps.push(step),
            }
        }
        Some((varying, steps))
    }

    fn same_place(&self, first: ExprId, second: ExprId) -> bool {
        let same_step = |(first, second): (ExprId, ExprId)| match (
            self.checker.tree.cx.exprs[first].kind,
            self.checker.tree.cx.exprs[second].kind,
        ) {
            (ExprKind::Variable(first), ExprKind::Variable(second)) => first == second,
            (ExprKind::Member { index: first, .. }, ExprKind::Member { index: second, .. }) => first == second,
            (ExprKind::Swizzle { components: first, .. }, ExprKind::Swizzle { components: second, .. }) => {
                first == second
            }
            (ExprKind::Index { index: first, .. }, ExprKind::Index { index: second, .. }) => {
                self.checker.tree.cx.constant_integer(first) == self.checker.tree.cx.constant_integer(second)
            }
            _ => false,
        };
        sema::access_path(self.checker.tree.cx, first)
            .zip(sema::access_path(self.checker.tree.cx, second))
            .all(same_step)
    }

    fn read_at_vertex(
        &mut self,
        interface: &mut Interface,
        (varying, steps): Origin,
        vertex: ExprId,
        input: ExprId,
    ) -> Option<ExprId> {
        let VaryingKind::Slot(slot) = &mut interface.varyings[varying].kind else { return None };
        let (span, scalar) = (self.checker.tree.cx.exprs[input].span, self.checker.tree.cx.scalar_of(input)?);
        let ty = self.checker.tree.cx.types.array(self.checker.tree.shared(slot.stored), ArrayLength::fixed(3));
        let variable = &mut self.checker.tree.cx.variables[slot.variable];
        variable.qualifiers.layout().location?;
        (variable.ty, slot.form) = (ty, Form::FirstVertex);
        variable.qualifiers.flags = (variable.qualifiers.flags - Flags::INTERPOLATION) | Flags::PER_VERTEX;
        let whole = self.checker.tree.cx.variable_expr(slot.variable, span);
        let value = sema::index(self.checker.tree.cx, whole, vertex, span);
        let value = steps.into_iter().fold(value, |value, step| self.checker.tree.follow(value, step));
        Some(sema::convert(self.checker.tree.cx, value, scalar, span))
    }
}
