//! `Interlocked*` and the barriers.

use spirv::{MemorySemantics, Op, Scope};

use super::{Builder, math};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{ExprKind, Operand};
use crate::hlsl::check::{Call, Checked, Checker, Proxy, Reported, Ty, Value};
use crate::hlsl::numeric::{Base, Numeric};
use crate::sema::{self, Root};
use crate::source::Span;
use crate::types::{Flags, Storage};

/// One of the `Interlocked*` operations.
#[derive(Clone, Copy)]
pub struct Atomic {
    /// For floats, signed and unsigned integers.
    ops: [Option<Op>; 3],
    /// The values after the destination, without the output.
    pub inputs: usize,
}

impl Atomic {
    pub fn from_name(name: &str) -> Option<Atomic> {
        let integer = |op| [None, Some(op), Some(op)];
        let (ops, inputs) = match name.strip_prefix("Interlocked")? {
            "Add" => ([Some(Op::AtomicFAddEXT), Some(Op::AtomicIAdd), Some(Op::AtomicIAdd)], 1),
            "Min" => ([Some(Op::AtomicFMinEXT), Some(Op::AtomicSMin), Some(Op::AtomicUMin)], 1),
            "Max" => ([Some(Op::AtomicFMaxEXT), Some(Op::AtomicSMax), Some(Op::AtomicUMax)], 1),
            "And" => (integer(Op::AtomicAnd), 1),
            "Or" => (integer(Op::AtomicOr), 1),
            "Xor" => (integer(Op::AtomicXor), 1),
            "Exchange" => ([Some(Op::AtomicExchange); 3], 1),
            "CompareExchange" | "CompareStore" => (integer(Op::AtomicCompareExchange), 2),
            "CompareExchangeFloatBitwise" | "CompareStoreFloatBitwise" => {
                ([Some(Op::AtomicCompareExchange), None, None], 2)
            }
            _ => return None,
        };
        Some(Atomic { ops, inputs })
    }

    /// The operation on `pointer`, which points to a `ty`. `base` picks the instruction. Gives the old value.
    pub fn apply(self, code: &Builder, pointer: Operand, scope: Scope, base: Base, inputs: &[Value]) -> Option<Value> {
        let op = math::for_kind(base, self.ops)?;
        let mut operands = vec![pointer, Operand::Number(scope as u32)];
        // Relaxed ordering, once for each outcome. SPIR-V has the comparand last.
        operands.extend(inputs.iter().map(|_| Operand::Number(0)));
        operands.extend(inputs.iter().rev().map(|input| Operand::Value(input.expr)));
        Some(code.instruction(op, operands, inputs[0].ty))
    }
}

const GROUP: MemorySemantics = MemorySemantics::WORKGROUP_MEMORY;
const DEVICE: MemorySemantics = MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);

impl Checker<'_> {
    pub(super) fn atomic_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        if let Some(atomic) = Atomic::from_name(name) {
            return self.interlocked(atomic, call).map(Some);
        }
        let stem = name.strip_suffix("WithGroupSync");
        let memory = match stem.unwrap_or(name) {
            "GroupMemoryBarrier" => GROUP,
            "DeviceMemoryBarrier" => DEVICE,
            "AllMemoryBarrier" => GROUP | DEVICE,
            _ => return Ok(None),
        };
        let [] = self.arguments(call)?;
        Ok(Some(self.barrier(memory, stem.is_some(), call.span)))
    }

    fn barrier(&mut self, memory: MemorySemantics, waits: bool, span: Span) -> Value {
        let scope = if memory == GROUP { Scope::Workgroup } else { Scope::Device };
        let operands = [Scope::Workgroup as u32, scope as u32, (memory | MemorySemantics::ACQUIRE_RELEASE).bits()];
        let (op, operands) =
            if waits { (Op::ControlBarrier, &operands[..]) } else { (Op::MemoryBarrier, &operands[1..]) };
        self.code(span).instruction(op, operands.iter().copied().map(Operand::Number).collect(), Ty::VOID)
    }

    /// `GroupMemoryBarrierWithGroupSync()`.
    pub fn group_barrier(&mut self, span: Span) -> Value {
        self.barrier(GROUP, true, span)
    }

    fn interlocked(&mut self, atomic: Atomic, call: &Call) -> Checked<Value> {
        self.expect_arguments(call, atomic.inputs + 1..=atomic.inputs + 2)?;
        let destination = call.arguments[0];
        let Numeric { base, shape } = self.numeric_argument(call, destination)?;
        self.require_writable(destination)?;
        let compares_floats = base.is_float() && atomic.inputs == 2;
        let widths = if compares_floats { 32..=32 } else { 32..=64 };
        if base == Base::Bool || !widths.contains(&base.scalar().bits()) || math::for_kind(base, atomic.ops).is_none() {
            let message = format!("`{}` cannot work on a `{}`", self.text(call.name), self.type_name(destination.ty));
            return self.fail(call.span, Code::BadArgument, message);
        }
        let texel = self.texel_pointer(destination)?;
        let scope = if texel.is_some() { Scope::Device } else { self.atomic_scope(destination)? };
        if compares_floats {
            self.keep_as_bits(destination, texel.is_some())?;
        }
        let inputs = call.arguments[1..=atomic.inputs].iter().map(|&input| self.convert(input, destination.ty));
        let inputs = inputs.collect::<Checked<Vec<_>>>()?;
        let place = if shape.count() > 1 { self.once_place(destination) } else { destination };
        let code = self.code(call.span);
        let inputs: Vec<_> = inputs.into_iter().map(|input| code.components(input)).collect();
        let apply = |at: u8| {
            let pointer = texel.unwrap_or_else(|| Operand::Pointer(code.element(code.as_vector(place), at).expr));
            let inputs: Vec<_> = inputs.iter().map(|input| input[usize::from(at)]).collect();
            atomic.apply(&code, pointer, scope, base, &inputs)
        };
        if shape.is_true_matrix() {
            return self.fail(call.span, Code::BadArgument, "a whole matrix cannot be changed atomically");
        }
        let old = code.shaped(shape, &(0..shape.count()).filter_map(apply).collect::<Vec<_>>());
        Ok(store_original(&code, old, call.arguments.get(atomic.inputs + 1).copied()))
    }

    /// Vulkan compares only integers atomically, so memory must hold `destination` as one.
    fn keep_as_bits(&mut self, destination: Value, is_texel: bool) -> Checked<()> {
        let cx = &mut *self.cx;
        let member = sema::access_path(cx, destination.expr).find_map(|step| match cx.exprs[step].kind {
            ExprKind::Member { base, index } => Some((cx.types.innermost_struct(cx.ty(base))?, index as usize)),
            _ => None,
        });
        let qualifiers = match sema::place_root(cx, destination.expr).filter(|_| !is_texel) {
            Some(Root::Variable(variable)) if cx.variables[variable].qualifiers.storage != Storage::Buffer => {
                Some(&mut cx.variables[variable].qualifiers).filter(|qualifiers| qualifiers.storage == Storage::Shared)
            }
            root => root.and(member).map(|(owner, index)| &mut cx.types[owner].members[index].qualifiers),
        };
        let Some(qualifiers) = qualifiers else {
            let message = "Vulkan can compare a float atomically only where it is named as a part of a buffer or of a \
                `groupshared` variable";
            self.error(self.span_of(destination), Code::AtomicDestination, message)
                .help("keep it as a `uint`, and use `asuint` and `asfloat`");
            return Err(Reported);
        };
        qualifiers.flags |= Flags::FLOAT_BITS;
        Ok(())
    }

    /// Makes each parameter that leads to an atomic operation the caller's own variable, and not a copy.
    pub fn pass_atomic_destinations(&mut self) {
        let mut pending = std::mem::take(&mut self.resources.atomic_parameters);
        if pending.is_empty() {
            return;
        }
        let mut passed = HashMap::<_, Vec<_>>::default();
        self.rewrite_exprs(&mut |checker, expr| {
            let cx = &*checker.cx;
            let ExprKind::Call { function, arguments } = cx.exprs[expr].kind else { return };
            for (&parameter, &argument) in cx.functions[function].parameters.iter().zip(&cx.expr_lists[arguments]) {
                if let Some(Root::Variable(root)) = sema::place_root(cx, argument) {
                    passed.entry(parameter).or_default().push(root);
                }
            }
        });
        while let Some(variable) = pending.pop() {
            let qualifiers = &mut self.cx.variables[variable].qualifiers;
            if matches!(qualifiers.storage, Storage::ParamInOut | Storage::ParamOut) {
                qualifiers.flags |= Flags::BY_REFERENCE;
                pending.extend(passed.remove(&variable).unwrap_or_default());
            }
        }
    }

    /// The pointer for a destination that is a texel, or the one component of a texel.
    fn texel_pointer(&mut self, destination: Value) -> Checked<Option<Operand>> {
        let root = sema::access_path(self.cx, destination.expr).find(|step| self.proxies.contains_key(step));
        let root = root.unwrap_or(destination.expr);
        match self.proxy_of(Value { expr: root, ..destination }) {
            Some(Proxy::Texel(texel)) if self.cx.types.component_count(self.cx.ty(root)) == 1 => {
                Ok(Some(texel.pointer()))
            }
            Some(_) => {
                let message = "an atomic operation needs a whole variable, or a texel of one component";
                self.fail(self.span_of(destination), Code::AtomicDestination, message)
            }
            None => Ok(None),
        }
    }

    fn atomic_scope(&mut self, destination: Value) -> Checked<Scope> {
        let is_swizzled = |step| matches!(self.cx.exprs[step].kind, ExprKind::Swizzle { .. });
        let has_address =
            !is_swizzled(destination.expr) || self.cx.types.vector_size(self.cx.ty(destination.expr)) == 1;
        match sema::place_root(self.cx, destination.expr).filter(|_| has_address) {
            Some(Root::Deref(_)) => return Ok(Scope::Device),
            Some(Root::Variable(variable)) => match self.cx.variables[variable].qualifiers.storage {
                Storage::Shared | Storage::TaskPayload => return Ok(Scope::Workgroup),
                Storage::Buffer => return Ok(Scope::Device),
                Storage::ParamInOut | Storage::ParamOut => {
                    self.resources.atomic_parameters.push(variable);
                    return Ok(Scope::Device);
                }
                _ => {}
            },
            None => {}
        }
        let message = "an atomic operation needs a `groupshared` variable or an element of a writable resource";
        self.fail(self.span_of(destination), Code::AtomicDestination, message)
    }
}

/// Ends an atomic operation, whose old value goes to `output` if there is one.
pub fn store_original(code: &Builder, old: Value, output: Option<Value>) -> Value {
    code.sequence(&[output.map_or(old, |output| code.assign(output, old)), code.sequence(&[])])
}
