//! GLSL's built-in functions. The tables give each a recipe, with opcodes and operands.

mod atomics;
mod cooperative;
mod images;
mod integers;
mod messages;

use smallvec::SmallVec;
use spirv::{Decoration, GlslStd450Op, Op};

use super::{Lowerer, Place};
use crate::builtins::{self, FunctionId, Recipe, Role, Traits};
use crate::hir::{ExprId, ExprKind};
use crate::ir::{Operand, Operands, Value, Values};
use crate::types::{Scalar, Storage, Type, TypeId};

/// A call whose arguments have been evaluated.
struct Call<'a> {
    function: FunctionId,
    sources: &'a [ExprId],
    /// One for each source.
    arguments: SmallVec<[Argument; 4]>,
    /// The type of the call itself.
    ty: Value,
    /// The scalar of the first argument, which chooses the opcode.
    scalar: Option<Scalar>,
}

struct Argument {
    role: Role,
    /// `None` for an argument that is no operand of the instruction.
    operand: Option<Operand>,
    /// For an argument that is written, or passed by address.
    place: Option<Place>,
}

impl Call<'_> {
    fn opcode(&self) -> u32 {
        self.function.opcode(self.scalar)
    }

    fn value(&self, index: usize) -> Value {
        self.arguments.get(index).and_then(|argument| argument.operand?.id()).unwrap_or(Value::VOID)
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = Value> {
        self.arguments
            .iter()
            .filter(move |argument| argument.role == role)
            .filter_map(|argument| argument.operand?.id())
    }

    fn find(&self, role: Role) -> Option<Value> {
        self.with_role(role).next()
    }

    fn literal(&self) -> u32 {
        self.arguments.iter().find_map(|argument| argument.operand?.literal()).unwrap_or(0)
    }

    fn place(&self, role: Role) -> Option<Place> {
        self.arguments.iter().find(|argument| argument.role == role)?.place.clone()
    }

    fn source(&self, role: Role) -> Option<ExprId> {
        self.arguments.iter().position(|argument| argument.role == role).map(|index| self.sources[index])
    }
}

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, function: FunctionId, sources: &[ExprId], expr: ExprId) -> Value {
        let ty = self.ty(self.cx.ty(expr));
        if function.recipe() == Recipe::Create {
            return self.ir.op(function.opcode(None), ty, &[]);
        }
        let scalar = sources.first().and_then(|&first| match self.cx.type_of(first) {
            Type::Image(image) => Some(image.sampled),
            _ => self.cx.scalar_of(first),
        });
        let mut call = Call { function, sources, arguments: self.builtin_arguments(function, sources), ty, scalar };
        if !self.has_widened_image(&call) {
            // A coordinate has 32 bits, whatever the texels have.
            if scalar == Some(Scalar::F16)
                && matches!(function.recipe(), Recipe::Sample | Recipe::Gather | Recipe::Query)
            {
                self.widen_arguments(&mut call);
            }
            return self.follow_recipe(&call);
        }
        call.ty = self.without_halves(ty);
        self.widen_arguments(&mut call);
        let result = self.follow_recipe(&call);
        self.convert_value(result, ty)
    }

    fn follow_recipe(&mut self, call: &Call) -> Value {
        match call.function.recipe() {
            Recipe::Core | Recipe::Create => self.core_builtin(call),
            Recipe::Subgroup => {
                let operands = self.listed_operands(call);
                self.across_subgroup(call.opcode().into(), call.ty, &operands)
            }
            Recipe::Glsl => self.extended_builtin(call, "GLSL.std.450"),
            Recipe::AmdBallot => self.extended_builtin(call, "SPV_AMD_shader_ballot"),
            Recipe::AmdGcn => self.extended_builtin(call, "SPV_AMD_gcn_shader"),
            Recipe::AmdMinMax => self.extended_builtin(call, "SPV_AMD_shader_trinary_minmax"),
            Recipe::AmdVertex => self.extended_builtin(call, "SPV_AMD_shader_explicit_vertex_parameter"),
            Recipe::Bits | Recipe::GlslBits => self.bit_operation(call),
            Recipe::IntegerDot => self.integer_dot(call),
            Recipe::BitcastExtract => self.bitcast_extract(call),
            Recipe::Derivative => self.derivative(call),
            Recipe::Ballot => self.wide_ballot(call),
            Recipe::SaturatedConvert => self.saturated_conversion(call),
            Recipe::Sample | Recipe::Gather | Recipe::Fetch | Recipe::Read | Recipe::Write => self.image_builtin(call),
            Recipe::Footprint => self.footprint(call),
            Recipe::FragmentFetch => self.fragment_fetch(call),
            Recipe::Query => self.query_builtin(call),
            Recipe::Atomic => self.atomic_builtin(call),
            Recipe::Barrier => self.barrier_builtin(call),
            Recipe::EmitMeshTasks => self.emit_mesh_tasks(call),
            Recipe::DebugPrintf => self.debug_printf(call),
            Recipe::Abort => self.abort(call),
            Recipe::Load | Recipe::Store => self.cooperative_access(call),
            Recipe::MatrixCoordinate => self.matrix_coordinate(call),
            Recipe::MatrixMulAdd => self.matrix_product(call),
            Recipe::MatrixTranspose => self.matrix_transpose(call),
            Recipe::TensorLoad | Recipe::TensorStore => self.addressed_access(call),
            Recipe::VectorMultiply => self.vector_product(call),
            Recipe::TensorRead | Recipe::TensorWrite => self.tensor_access(call),
            Recipe::Unsupported => {
                self.unsupported(format!("`{}` cannot be compiled to SPIR-V", call.function.name()));
                self.ir.undefined(call.ty)
            }
        }
    }

    fn builtin_arguments(&mut self, function: FunctionId, sources: &[ExprId]) -> SmallVec<[Argument; 4]> {
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        for (formal, &source) in function.formals(sources.len()).zip(sources) {
            let (role, mut place) = (formal.role, None);
            let operand = match role {
                Role::Result | Role::Second | Role::Buffer => {
                    place = Some(self.place(source));
                    None
                }
                Role::Element => {
                    let index = self.value(source);
                    arguments.last_mut().into_iter().for_each(|buffer| self.point_into(buffer, index));
                    None
                }
                Role::Memory => {
                    let place = place.insert(self.place(source));
                    Some(self.atomic_pointer(place).into())
                }
                Role::Pointer | Role::Interpolant | Role::Array => {
                    let place = place.insert(self.place(source));
                    Some(self.pointer(place).into())
                }
                Role::Payload | Role::CallableData | Role::Attributes => Some(self.lend(source).pointer.into()),
                _ => Some(self.value_operand(role, source)),
            };
            arguments.push(Argument { role, operand, place });
        }
        arguments
    }

    fn point_into(&mut self, buffer: &mut Argument, index: Value) {
        buffer.place = buffer.place.take().map(|array| self.element(array, index));
        buffer.operand = buffer.place.as_mut().map(|element| self.pointer(element).into());
    }

    fn value_operand(&mut self, role: Role, source: ExprId) -> Operand {
        if let (ExprKind::Call { function, .. }, TypeId::VOID) = (self.cx.exprs[source].kind, self.cx.ty(source)) {
            return self.function(function).into();
        }
        let value = self.value(source);
        match role {
            Role::Literal => self.ir.constant_u32(value).unwrap_or(0).into(),
            Role::Committed if self.ir.is_constant(value) => {
                let committed = value == self.ir.bool(true);
                self.ir.int(committed.into()).into()
            }
            Role::Committed => self.before_run_time(|this| this.convert_value(value, Value::I32)).into(),
            Role::Weights | Role::Block | Role::Window => self.decorate_for_image_processing(value, role).into(),
            _ => value.into(),
        }
    }

    /// Makes operations on specialization constants specialization constants too.
    fn before_run_time(&mut self, lower: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = std::mem::replace(&mut self.ir.specializing, true);
        let value = lower(self);
        self.ir.specializing = outer;
        value
    }

    /// The operands that the table lists, or else the arguments in order.
    fn listed_operands(&mut self, call: &Call) -> Operands {
        let mut operands = Operands::new();
        for operand in call.function.operands() {
            operands.extend(match *operand {
                builtins::Operand::Argument(index) => call.arguments[usize::from(index)].operand,
                builtins::Operand::Number(number) => Some(self.ir.uint(number.into()).into()),
                builtins::Operand::Literal(literal) => Some(u32::from(literal).into()),
            });
        }
        if call.function.operands().is_empty() {
            let unhinted = call.arguments.iter().filter(|argument| argument.role != Role::Hint);
            operands.extend(unhinted.filter_map(|argument| argument.operand));
            operands.extend(call.with_role(Role::Hint).map(Operand::Id));
        }
        if call.function.has(Traits::WIDEN) {
            for operand in &mut operands {
                *operand = operand.id().map_or(*operand, |value| self.ir.splat(call.ty, value).into());
            }
        }
        operands
    }

    /// The type of the instruction: that of the `Result` argument if there is one, paired with that of `Second`.
    fn instruction_type(&mut self, call: &Call) -> Value {
        let first = call.source(Role::Result).map_or(call.ty, |result| self.ty(self.cx.ty(result)));
        let Some(second) = call.source(Role::Second) else { return first };
        let mut second = self.ty(self.cx.ty(second));
        // An exponent has 32 bits, whatever receives it.
        if self.ir.scalar_of(second) == Some(Scalar::I16) {
            second = self.ir.with_component(second, Value::I32);
        }
        self.ir.struct_type(&[first, second])
    }

    /// Writes an instruction's result to the `Result` and `Second` arguments, and gives the call's own value.
    fn deliver(&mut self, call: &Call, mut result: Value) -> Value {
        if let Some((mut place, source)) = call.place(Role::Second).zip(call.source(Role::Second)) {
            let (second, ty) = (self.ir.extract(result, 1), self.ty(self.cx.ty(source)));
            let second = self.convert_value(second, ty);
            self.store(&mut place, second);
            result = self.ir.extract(result, 0);
        }
        let Some(mut place) = call.place(Role::Result) else { return result };
        self.store(&mut place, result);
        self.ir.undefined(Value::VOID)
    }

    fn run(&mut self, call: &Call, opcode: u32, operands: &[Operand]) -> Value {
        let ty = self.instruction_type(call);
        let result = self.ir.add(opcode.into(), (ty != Value::VOID).then_some(ty), operands);
        self.deliver(call, result)
    }

    fn core_builtin(&mut self, call: &Call) -> Value {
        let operands = self.listed_operands(call);
        let Some(count) = self.ir.part_count(call.ty).filter(|_| call.function.has(Traits::EACH)) else {
            return self.run(call, call.opcode(), &operands);
        };
        let part_type = self.ir.part_type(call.ty, 0);
        let part = |index| {
            let mut operands = operands.clone();
            for operand in &mut operands {
                if let Some(whole) = operand.id().filter(|&value| self.ir.type_of(value) == call.ty) {
                    *operand = self.ir.extract(whole, index).into();
                }
            }
            self.ir.op(call.opcode(), part_type, &operands)
        };
        let parts: Values = (0..count).map(part).collect();
        self.ir.construct(call.ty, &parts)
    }

    fn extended_builtin(&mut self, call: &Call, set: &str) -> Value {
        let (operands, mut number) = (self.listed_operands(call), call.opcode());
        if call.function.recipe() == Recipe::Glsl && self.settings.output.nan_clamp {
            number = GlslStd450Op::from_u32(number).map_or(number, |op| preferring_numbers(op) as u32);
        }
        let Some(interpolant) = call.place(Role::Interpolant) else {
            let ty = self.instruction_type(call);
            let result = self.ir.extended(set, number, ty, &operands);
            return self.deliver(call, result);
        };
        match call.scalar {
            Some(Scalar::F16) => self.ir.require_extension("SPV_AMD_gpu_shader_half_float"),
            Some(Scalar::F64) => self.unsupported("SPIR-V cannot interpolate a `double`"),
            _ => {}
        }
        // A swizzle has no address, so the whole vector is interpolated.
        let whole = self.ir.extended(set, number, self.ir.pointee(call.value(0)), &operands);
        interpolant.swizzle.map_or(whole, |swizzle| self.swizzle_value(whole, interpolant.ty, swizzle))
    }

    /// Every device differentiates 32-bit floats, so others are converted. Without groups of neighbours, a derivative is zero.
    fn derivative(&mut self, call: &Call) -> Value {
        if !self.has_derivatives() {
            return self.ir.null(call.ty);
        }
        let single = self.ir.with_component(call.ty, Value::F32);
        let operand = self.convert_value(call.value(0), single);
        let result = self.ir.op(call.opcode(), single, &[operand.into()]);
        self.convert_value(result, call.ty)
    }

    fn wide_ballot(&mut self, call: &Call) -> Value {
        let words = self.ir.vector_type(Value::U32, 4);
        let ballot = self.ir.unary(Op::SubgroupBallotKHR, words, call.value(0));
        let low = self.ir.shuffle(ballot, &[0, 1]);
        self.ir.unary(Op::Bitcast, call.ty, low)
    }

    fn saturated_conversion(&mut self, call: &Call) -> Value {
        let (ty, source) = (self.instruction_type(call), call.value(1));
        let result = self.convert_value(source, ty);
        if result != source && matches!(self.ir.op_of(result), Op::FConvert | Op::ConvertSToF | Op::ConvertUToF) {
            self.ir.decorate(result, Decoration::SaturatedToLargestFloat8NormalConversionEXT, &[]);
        }
        self.deliver(call, result)
    }

    fn with_scalar(&mut self, value: Value, scalar: Scalar) -> Value {
        let component = self.ir.scalar_type(scalar);
        let ty = self.ir.type_of(value);
        let ty = self.ir.with_component(ty, component);
        self.convert_value(value, ty)
    }

    fn emit_mesh_tasks(&mut self, call: &Call) -> Value {
        let mut operands = self.listed_operands(call);
        let is_payload = |id: &_| self.cx.variables[*id].qualifiers.storage == Storage::TaskPayload;
        let payload = self.unit.globals.iter().copied().find(is_payload);
        operands.extend(payload.map(|payload| self.variable(payload).into()));
        self.ir.effect_op(Op::EmitMeshTasksEXT, &operands)
    }
}

fn preferring_numbers(op: GlslStd450Op) -> GlslStd450Op {
    match op {
        GlslStd450Op::FMin => GlslStd450Op::NMin,
        GlslStd450Op::FMax => GlslStd450Op::NMax,
        GlslStd450Op::FClamp => GlslStd450Op::NClamp,
        other => other,
    }
}
