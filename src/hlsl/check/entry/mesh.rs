//! Mesh and amplification shaders.
//!
//! All invocations of a group share a mesh shader's outputs, so those cannot be copied out at the end. Each access
//! to an output parameter is rewritten as one to the output variables.

use spirv::{BuiltIn, Op};

use super::interface::{Direction, Form, Interface, Slot, Varying, VaryingId, VaryingKind};
use super::reach::walk_reachable;
use super::{EntryPoints, Source, StageIo, semantics};
use crate::base::{HashMap, Name};
use crate::consts;
use crate::diag::Code;
use crate::hir::{
    Barrier, BinaryOp, Expr, ExprId, ExprKind, FunctionId, Node, Operand, Operation, Primitive, VariableId,
};
use crate::hlsl::check::intrinsics::base_of;
use crate::hlsl::check::{Access, Call, Checked, Declaration, FunctionRef, Parameter, Ty, TyKind, Value};
use crate::hlsl::numeric::Base;
use crate::hlsl::syntax::ast::{Ident, Modifiers};
use crate::sema;
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::{ArrayLength, Extent, Flags, Qualifiers, Scalar, Storage, Type, TypeId};

pub const OUTPUTS: Modifiers = Modifiers::VERTICES.union(Modifiers::INDICES).union(Modifiers::PRIMITIVES);
pub const PARAMETERS: Modifiers = OUTPUTS.union(Modifiers::PAYLOAD);

/// The varying that each output parameter, of any function, stands for.
type Outputs = HashMap<VariableId, VaryingId>;

/// A place in an output: a varying for one vertex or primitive, and the nodes that lead on from it, innermost first.
struct Reach {
    varying: VaryingId,
    vertex: Value,
    steps: Vec<ExprId>,
}

impl StageIo<'_, '_> {
    fn uses_vendor_meshes(&mut self) -> bool {
        self.prefers_vendor_extension(Extension::GL_NV_mesh_shader)
    }

    /// `storage` is the direction, which only NVIDIA's form has.
    fn payload_variable(&mut self, ident: Ident, ty: Ty, storage: Storage) -> Value {
        if !self.uses_vendor_meshes() {
            let variable = self.tree.add_variable(ident, ty, Qualifiers::new(Storage::TaskPayload));
            return self.tree.variable(variable, ty, Access::Writable, ident.span);
        }
        let mut qualifiers = self.tree.block_qualifiers(storage, false);
        qualifiers.flags |= Flags::PER_TASK;
        let block = self.tree.object_types().block_around("Payload", "payload", ty, qualifiers.clone());
        self.tree.cx.types[block].members[0].qualifiers.flags |= Flags::PER_TASK;
        let block = self.tree.cx.types.intern(Type::Struct(block));
        let variable = self.tree.add_global(ident, block, qualifiers);
        let whole = self.tree.cx.variable_expr(variable, ident.span);
        Value { expr: sema::member(self.tree.cx, whole, 0, ident.span), ty, access: Access::Writable }
    }

    pub fn set_mesh_output_counts(&mut self, call: &Call) -> Checked<Value> {
        let counts = self.tree.arguments::<2>(call)?;
        if !self.uses_vendor_meshes() {
            let operands = counts.map(|count| Operand::Value(count.expr)).into();
            return Ok(self.tree.code(call.span).instruction(Op::SetMeshOutputsEXT, operands, Ty::VOID));
        }
        let primitives = self.builtin_place(BuiltIn::PrimitiveCountNV, Ty::UINT, Direction::OUTPUT, call.span);
        let code = self.tree.code(call.span);
        Ok(code.sequence(&[counts[0], code.assign(primitives, counts[1]), code.sequence(&[])]))
    }

    pub fn dispatch_mesh(&mut self, call: &Call) -> Checked<Value> {
        let ([counts @ .., payload], span) = (self.tree.arguments::<4>(call)?, call.span);

        let payload = self.tree.concrete(payload);
        if self.tree.holds_opaque(payload.ty) || payload.ty == Ty::VOID {
            return self.tree.fail(span, Code::BadArgument, "a payload is plain data");
        }
        let vendor = self.uses_vendor_meshes();
        let variable = self.payload_for(payload, vendor);
        let first = self.builtin_input(BuiltIn::LocalInvocationIndex, Ty::UINT, span);
        let tasks = vendor.then(|| self.builtin_place(BuiltIn::TaskCountNV, Ty::UINT, Direction::OUTPUT, span));
        let [before, after] = [(); 2].map(|()| self.group_barrier(span));
        let code = self.tree.code(span);
        let by_first = |steps: &[Value]| code.when(code.with(BinaryOp::Equal, first, 0.0), code.sequence(steps));
        if let Some(tasks) = tasks {
            let stores = [code.assign(tasks, code.reduce(BinaryOp::Multiply, &counts)), code.assign(variable, payload)];
            return Ok(code.sequence(&[before, by_first(&stores)]));
        }
        let operands = counts.iter().map(|count| Operand::Value(count.expr)).chain([Operand::Pointer(variable.expr)]);
        let emit = code.instruction(Op::EmitMeshTasksEXT, operands.collect(), Ty::VOID);
        Ok(match variable.expr == payload.expr {
            true => code.sequence(&[before, emit]),
            false => code.sequence(&[before, by_first(&[code.assign(variable, payload)]), after, emit]),
        })
    }

    /// The variable that carries `payload`: a `groupshared` one itself, where no other stage can be using it.
    fn payload_for(&mut self, payload: Value, vendor: bool) -> Value {
        if let ExprKind::Variable(variable) = self.tree.cx.exprs[payload.expr].kind
            && let storage @ (Storage::Shared | Storage::TaskPayload) =
                &mut self.tree.cx.variables[variable].qualifiers.storage
            && !vendor
            && self.tree.stage == Some(Stage::Task)
        {
            *storage = Storage::TaskPayload;
            return payload;
        }
        let variable = self.state.payloads.get(&payload.ty).copied().unwrap_or_else(|| {
            let ident = self.tree.made_up("payload", self.tree.span_of(payload));
            self.payload_variable(ident, payload.ty, Storage::Output)
        });
        self.state.payloads.insert(payload.ty, variable);
        variable
    }

    /// `GroupMemoryBarrierWithGroupSync()`.
    fn group_barrier(&mut self, span: Span) -> Value {
        let barrier = Barrier::Memory { shared: true, resources: false, waits: true };
        self.tree.code(span).operation(Operation::Barrier(barrier), Ty::VOID)
    }
}

impl<'a> EntryPoints<'_, 'a> {
    pub(super) fn bind_mesh_parameter(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
    ) -> Checked<Source> {
        let (kind, span) = (declaration.modifiers & PARAMETERS, declaration.ident.span);
        if kind == Modifiers::PAYLOAD {
            let ty = self.checker.tree.plain(declaration.ty);
            return Ok(Source::Given(self.checker.stage_io().payload_variable(declaration.ident, ty, Storage::Input)));
        }
        let TyKind::Array { element, length: ArrayLength::Sized(Extent::Fixed(count)) } =
            self.checker.tree.kind(declaration.ty)
        else {
            return self.checker.tree.fail(
                span,
                Code::EntryParameter,
                "a mesh shader's output must be an array of a fixed size",
            );
        };
        let limit =
            if kind == Modifiers::VERTICES { &mut interface.modes.vertices } else { &mut interface.modes.primitives };
        if *limit.get_or_insert(count) != count || interface.mesh_outputs.iter().any(|&(known, _)| known == kind) {
            return self.checker.tree.fail(
                span,
                Code::EntryParameter,
                "a mesh shader has one output of each kind, and as many primitives as indices",
            );
        }
        let flags = if kind == Modifiers::PRIMITIVES { Flags::PER_PRIMITIVE } else { Flags::empty() };
        let direction = Direction { arrayed: Some(count), flags, ..Direction::OUTPUT };
        let element = Declaration { ty: self.checker.tree.plain(element), ..*declaration };
        let varying = match kind {
            Modifiers::INDICES => self.declare_indices(interface, &element, direction)?,
            _ => self.declare_varying(interface, &element, direction)?,
        };
        interface.mesh_outputs.push((kind, varying));
        Ok(Source::Varyings { input: None, output: None })
    }

    /// Each system value belongs to vertices or to primitives.
    pub(super) fn check_mesh_builtin(&mut self, builtin: BuiltIn, direction: Direction, span: Span) -> Checked<()> {
        let message = match (semantics::is_per_vertex(builtin), direction.flags.contains(Flags::PER_PRIMITIVE)) {
            _ if semantics::is_only_read(builtin) => "this built-in is an input, so a mesh shader cannot write it",
            (true, true) => "this system value belongs in a mesh shader's `vertices`",
            (false, false) => "this system value belongs in a mesh shader's `primitives`",
            _ if matches!(builtin, BuiltIn::PrimitiveShadingRateKHR | BuiltIn::CullPrimitiveEXT)
                && self.checker.stage_io().uses_vendor_meshes() =>
            {
                "NVIDIA's mesh shaders lack this system value; target Vulkan 1.2 or later"
            }
            _ => return Ok(()),
        };
        self.checker.tree.fail(span, Code::EntryParameter, message)
    }

    fn declare_indices(
        &mut self,
        interface: &mut Interface,
        element: &Declaration<'a>,
        direction: Direction,
    ) -> Checked<VaryingId> {
        let (builtin, size) = match interface.modes.output_primitive {
            Some(Primitive::Points) => (BuiltIn::PrimitivePointIndicesEXT, 1),
            Some(Primitive::Lines) => (BuiltIn::PrimitiveLineIndicesEXT, 2),
            _ => (BuiltIn::PrimitiveTriangleIndicesEXT, 3),
        };
        let (span, stage) = (element.ident.span, interface.stage);
        if self.checker.tree.numeric(element.ty).is_none_or(|numeric| numeric.shape.count() != size) {
            return self.checker.tree.fail(
                span,
                Code::EntryParameter,
                format!("each primitive of this topology has {size} indices"),
            );
        }
        let slot = if self.checker.stage_io().uses_vendor_meshes() {
            let total = direction.arrayed.unwrap_or(1).saturating_mul(size.into());
            let stored = self.checker.tree.array(Ty::UINT, ArrayLength::fixed(total));
            Slot {
                form: Form::Packed,
                ..self.checker.stage_io().builtin_slot(
                    stage,
                    BuiltIn::PrimitiveIndicesNV,
                    stored,
                    Direction::OUTPUT,
                    span,
                )
            }
        } else {
            let stored = self.checker.tree.vector(Base::U32, size);
            self.checker.stage_io().builtin_slot(stage, builtin, stored, direction, span)
        };
        Ok(interface.add_slot(element.ty, slot))
    }

    pub(super) fn connect_mesh_outputs(&mut self, interface: &Interface, main: FunctionRef) {
        if interface.mesh_outputs.is_empty() {
            return;
        }
        let own = |parameter: &Parameter| {
            let kind = parameter.declaration.modifiers & OUTPUTS;
            Some((parameter.variable, interface.mesh_outputs.iter().find(|output| output.0 == kind)?.1))
        };
        let own = self.checker.functions[main].parameters.iter().filter_map(own).collect();
        let outputs = self.follow_whole_outputs(self.checker.functions[main].id, own);
        // A failure is reported where it happens.
        for expr in self.checker.tree.unit_exprs() {
            self.rewrite_write(interface, &outputs, expr).ok();
        }
        for expr in self.checker.tree.unit_exprs() {
            self.refuse_read(&outputs, expr);
        }
    }

    /// An `out` or `inout` parameter that is given a whole output is that output, and must be so in every call.
    fn follow_whole_outputs(&mut self, main: FunctionId, mut pending: Vec<(VariableId, VaryingId)>) -> Outputs {
        let mut passed = Vec::new();
        walk_reachable(self.checker.tree.cx, main, &mut |node| {
            let Node::Expr(expr) = node else { return };
            passed.extend(self.written_places(expr).into_iter().filter_map(|(place, to)| Some((place, to?))));
        });
        let mut receivers = HashMap::<_, Vec<_>>::default();
        for &(place, parameter) in &passed {
            if let ExprKind::Variable(variable) = self.checker.tree.cx.exprs[place].kind {
                receivers.entry(variable).or_default().push(parameter);
            }
        }
        let mut outputs = Outputs::default();
        while let Some((variable, varying)) = pending.pop() {
            outputs.entry(variable).or_insert(varying);
            pending.extend(receivers.remove(&variable).into_iter().flatten().map(|parameter| (parameter, varying)));
        }
        for (place, parameter) in passed {
            let is_taken = self.mesh_parameters.contains(&parameter);
            if is_taken
                || outputs.get(&parameter).is_some_and(|&varying| self.output_named(&outputs, place) != Some(varying))
            {
                let message = "this parameter stands for one output of one mesh shader, so it takes only that";
                self.checker.tree.error(self.checker.tree.cx.exprs[place].span, Code::MeshOutput, message);
            }
        }
        self.mesh_parameters.extend(outputs.keys());
        outputs
    }

    fn output_named(&self, outputs: &Outputs, expr: ExprId) -> Option<VaryingId> {
        if let ExprKind::Variable(variable) = self.checker.tree.cx.exprs[expr].kind {
            outputs.get(&variable).copied()
        } else {
            None
        }
    }

    fn reach(&mut self, interface: &Interface, outputs: &Outputs, place: ExprId) -> Option<Reach> {
        let mut steps: Vec<_> = sema::access_path(self.checker.tree.cx, place).collect();
        let mut varying = self.output_named(outputs, steps.pop()?)?;
        let ExprKind::Index { index, .. } = self.checker.tree.cx.exprs[steps.pop()?].kind else { return None };
        while let Some(next) = steps.last().and_then(|&step| self.varying_after(interface, varying, step)) {
            varying = next;
            steps.pop();
        }
        steps.reverse();
        let vertex = sema::convert(self.checker.tree.cx, index, Scalar::U32, self.checker.tree.cx.exprs[index].span);
        Some(Reach { varying, vertex: self.checker.tree.once(Value::computed(vertex, Ty::UINT)), steps })
    }

    /// The places that `expr` writes without reading them, each with the parameter that it is passed to.
    fn written_places(&self, expr: ExprId) -> Vec<(ExprId, Option<VariableId>)> {
        match self.checker.tree.cx.exprs[expr].kind {
            ExprKind::Assign { op: None, target, .. } => vec![(target, None)],
            ExprKind::Call { function, arguments } => {
                let pairs = self.checker.tree.cx.expr_lists[arguments]
                    .iter()
                    .zip(&self.checker.tree.cx.functions[function].parameters);
                let is_output = |parameter: VariableId| {
                    self.checker.tree.cx.variables[parameter].qualifiers.storage != Storage::ParamIn
                };
                pairs
                    .filter(|&(_, &parameter)| is_output(parameter))
                    .map(|(&place, &parameter)| (place, Some(parameter)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Sends each write of an output in `expr` to a copy, which is then spread over the variables.
    fn rewrite_write(&mut self, interface: &Interface, outputs: &Outputs, expr: ExprId) -> Checked<()> {
        let Expr { span, ty, .. } = self.checker.tree.cx.exprs[expr];
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (place, parameter) in self.written_places(expr) {
            let passes_whole = parameter.is_some_and(|parameter| outputs.contains_key(&parameter));
            let reach = self.reach(interface, outputs, place);
            if reach.is_none() && !(passes_whole && self.output_named(outputs, place).is_some()) {
                continue;
            }
            let copy = self.checker.tree.cx.temporary(Name::EMPTY, self.checker.tree.cx.ty(place), span);
            if let Some(reach) = reach {
                before.push(reach.vertex.expr);
                let copied = self.checker.tree.cx.variable_expr(copy, span);
                self.write_reached(interface, &reach, copied, &mut after)?;
            }
            self.checker.tree.cx.exprs[place].kind = ExprKind::Variable(copy);
        }
        if !before.is_empty() {
            let moved = self.checker.tree.cx.add_expr(self.checker.tree.cx.exprs[expr]);
            let (moved, result) = if ty == TypeId::VOID {
                (moved, self.checker.tree.cx.sequence(&[], span))
            } else {
                [self.checker.tree.cx.once(moved); 2].into()
            };
            let steps = before.into_iter().chain([moved]).chain(after.iter().map(|step| step.expr)).chain([result]);
            self.checker.tree.cx.exprs[expr].kind = ExprKind::Sequence(self.checker.tree.cx.expr_lists.add(steps));
        }
        Ok(())
    }

    fn write_reached(
        &mut self,
        interface: &Interface,
        reach: &Reach,
        copy: ExprId,
        stores: &mut Vec<Value>,
    ) -> Checked<()> {
        let Varying { ty, ref kind } = interface.varyings[reach.varying];
        let (vertex, span) = (Some(reach.vertex), self.checker.tree.cx.exprs[copy].span);
        if reach.steps.is_empty() {
            return self.write_varying(interface, reach.varying, vertex, Value::computed(copy, ty), stores);
        }
        let follow =
            |this: &mut Self, whole| reach.steps.iter().fold(whole, |base, &step| this.checker.tree.follow(base, step));
        let count = self.checker.tree.leaf_count(ty);
        match (kind, self.checker.tree.cx.type_of(copy)) {
            (&VaryingKind::Slot(slot @ Slot { form: Form::Whole, .. }), _)
                if self.has_same_parts(ty, slot.stored, reach, copy) =>
            {
                let whole = self.slot_place(slot, vertex, span);
                let part = follow(self, whole.expr);
                let scalar = self
                    .checker
                    .tree
                    .cx
                    .types
                    .scalar_of(self.checker.tree.cx.types.innermost(self.checker.tree.cx.ty(part)))
                    .unwrap_or(Scalar::U32);
                let value = if self.checker.tree.cx.ty(part) == self.checker.tree.cx.ty(copy) {
                    copy
                } else {
                    sema::convert(self.checker.tree.cx, copy, scalar, span)
                };
                stores.push(Value::computed(self.checker.tree.cx.assign(part, value, span), Ty::VOID));
            }
            (
                &VaryingKind::Slot(slot @ Slot { form: Form::Elements(_) | Form::Packed, .. }),
                Type::Scalar(scalar) | Type::Vector(scalar, _),
            ) => {
                // The same steps, taken in a value whose scalars are their own positions, tell which are written.
                let numbered = self.checker.tree.cx.types.with_scalar(self.checker.tree.shared(ty), Scalar::U32);
                let numbered =
                    self.checker.tree.cx.constant_expr((0..count as u64).map(consts::Value::Uint), numbered, span);
                let size = self.checker.tree.cx.types.vector_size(self.checker.tree.cx.ty(copy));
                let positions = Value::computed(follow(self, numbered), self.checker.tree.vector(Base::U32, size));
                let values = Value::computed(copy, self.checker.tree.vector(base_of(scalar), size));
                for (position, value) in
                    self.checker.tree.components(positions).into_iter().zip(self.checker.tree.components(values))
                {
                    let place = self.slot_element(slot, vertex, count, position);
                    stores.push(self.checker.tree.code(span).assign(place, value));
                }
            }
            _ => {
                return self.checker.tree.fail(
                    span,
                    Code::MeshOutput,
                    "this part of a mesh output cannot be written on its own",
                );
            }
        }
        Ok(())
    }

    /// Whether the steps that lead to `part` in a `ty` lead to the same scalars in a `stored`.
    fn has_same_parts(&mut self, ty: Ty, stored: Ty, reach: &Reach, part: ExprId) -> bool {
        let [own, other] =
            [ty, stored].map(|ty| self.checker.tree.cx.types.with_scalar(self.checker.tree.shared(ty), Scalar::U32));
        let is_flat = reach.steps.len() == 1 && matches!(self.checker.tree.cx.type_of(part), Type::Scalar(_));
        own == other || is_flat && self.checker.tree.leaf_count(ty) == self.checker.tree.leaf_count(stored)
    }

    /// Whatever still names an output once the writes are rewritten would read it.
    fn refuse_read(&mut self, outputs: &Outputs, expr: ExprId) {
        if self.output_named(outputs, expr).is_some() {
            self.checker
                .tree
                .error(
                    self.checker.tree.cx.exprs[expr].span,
                    Code::MeshOutput,
                    "a mesh shader's output can only be written, one element at a time",
                )
                .help("build the value in a local variable; a function takes the whole array as `out` or `inout`");
        }
    }
}
