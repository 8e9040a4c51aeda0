//! `Interlocked*` and the barriers.

use super::table::Operation::{Check, Whole};
use super::table::Slot;
use super::table::Slot::{Optional, Out};
use super::table::{Intrinsic, NUMBER, OTHER, UINT, VOID, row};
use super::{Builder, Intrinsics};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{AtomicOp, AtomicTarget, Barrier, ExprKind, Operation};
use crate::hlsl::check::resources::Usage;
use crate::hlsl::check::{Call, Checked, Proxy, Reported, Tree, Ty, Value};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::sema::{self, Root};
use crate::types::{Flags, Storage};

pub const UAV_MEMORY: u32 = 0x1;
pub const GROUP_SHARED_MEMORY: u32 = 0x2;
pub const ALL_MEMORY: u32 = 0xf;
pub const GROUP_SYNC: u32 = 0x1;
pub const GROUP_SCOPE: u32 = 0x2;
pub const DEVICE_SCOPE: u32 = 0x4;
pub const REORDER_SCOPE: u32 = 0x8;

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    interlocked("InterlockedAdd", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedMin", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedMax", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedAnd", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedOr", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedXor", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedExchange", &[NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedCompareExchange", &[NUMBER, NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedCompareStore", &[NUMBER, NUMBER, NUMBER, Optional(&Out(&NUMBER))]),
    interlocked("InterlockedCompareExchangeFloatBitwise", &[NUMBER, NUMBER, NUMBER, Optional(&Out(&NUMBER))]).since(6),
    interlocked("InterlockedCompareStoreFloatBitwise", &[NUMBER, NUMBER, NUMBER, Optional(&Out(&NUMBER))]).since(6),
    row("GroupMemoryBarrier", &[], VOID, Whole(|c, _| barrier(c, GROUP_SHARED_MEMORY, false))),
    row("GroupMemoryBarrierWithGroupSync", &[], VOID, Whole(|c, _| barrier(c, GROUP_SHARED_MEMORY, true))),
    row("DeviceMemoryBarrier", &[], VOID, Whole(|c, _| barrier(c, UAV_MEMORY, false))),
    row("DeviceMemoryBarrierWithGroupSync", &[], VOID, Whole(|c, _| barrier(c, UAV_MEMORY, true))),
    row("AllMemoryBarrier", &[], VOID, Whole(|c, _| barrier(c, ALL_MEMORY, false))),
    row("AllMemoryBarrierWithGroupSync", &[], VOID, Whole(|c, _| barrier(c, ALL_MEMORY, true))),
    row("Barrier", &[OTHER, UINT], VOID, Check(|it, call| it.flagged_barrier(call))).since(8),
];

const fn interlocked(name: &'static str, parameters: &'static [Slot]) -> Intrinsic {
    row(name, parameters, VOID, Check(|it, call| it.interlocked(call)))
}

fn barrier(code: &Builder, memory: u32, waits: bool) -> Value {
    let (shared, resources) = (memory & GROUP_SHARED_MEMORY != 0, memory & UAV_MEMORY != 0);
    code.operation(Operation::Barrier(Barrier::Memory { shared, resources, waits }), Ty::VOID)
}

/// One of the `Interlocked*` operations.
#[derive(Clone, Copy)]
pub struct Atomic {
    op: AtomicOp,
    takes_floats: bool,
    takes_integers: bool,
    /// The values after the destination, without the output. Of two, the first is the comparand.
    pub inputs: usize,
    /// Whether DXC needs the output for the old value, or refuses it.
    has_output: Option<bool>,
}

impl Atomic {
    pub fn from_name(name: &str) -> Option<Atomic> {
        let any = |op| Atomic { op, takes_floats: true, takes_integers: true, inputs: 1, has_output: None };
        let integer = |op| Atomic { takes_floats: false, ..any(op) };
        let has_output = Some(name.contains("Exchange"));
        Some(match name.strip_prefix("Interlocked")? {
            "Add" => any(AtomicOp::Add),
            "Min" => any(AtomicOp::Min),
            "Max" => any(AtomicOp::Max),
            "And" => integer(AtomicOp::And),
            "Or" => integer(AtomicOp::Or),
            "Xor" => integer(AtomicOp::Xor),
            "Exchange" => Atomic { has_output, ..any(AtomicOp::Exchange) },
            "CompareExchange" | "CompareStore" => Atomic { inputs: 2, has_output, ..integer(AtomicOp::Exchange) },
            "CompareExchangeFloatBitwise" | "CompareStoreFloatBitwise" => {
                Atomic { inputs: 2, has_output, takes_integers: false, ..any(AtomicOp::Exchange) }
            }
            _ => return None,
        })
    }

    /// The arguments of a call, with the destination.
    pub fn arity(self, is_dxc: bool) -> std::ops::RangeInclusive<usize> {
        match self.has_output.filter(|_| is_dxc) {
            Some(has_output) => {
                let count = self.inputs + 1 + usize::from(has_output);
                count..=count
            }
            None => self.inputs + 1..=self.inputs + 2,
        }
    }

    pub fn only_moves(self) -> bool {
        self.op == AtomicOp::Exchange
    }

    fn takes(self, base: Base) -> bool {
        if base.is_float() { self.takes_floats } else { self.takes_integers && base != Base::Bool }
    }

    /// Gives the old value. `base` says how the bits are read.
    pub fn apply(self, code: &Builder, target: AtomicTarget, base: Base, inputs: &[Value]) -> Value {
        code.atomic(self.op, target, base, inputs[self.inputs - 1], (self.inputs == 2).then(|| inputs[0]))
    }
}

impl Builder<'_, '_> {
    /// Gives the old value, with the type of `value`.
    pub fn atomic(
        &self,
        op: AtomicOp,
        target: AtomicTarget,
        base: Base,
        value: Value,
        comparand: Option<Value>,
    ) -> Value {
        let (scalar, comparand) = (base.scalar(), comparand.map(|comparand| comparand.expr));
        self.operation(Operation::Atomic { op, scalar, target, value: value.expr, comparand }, value.ty)
    }
}

impl Intrinsics<'_, '_> {
    /// `Barrier(memory or resource, semantics)`. Resources are always ordered for the whole device.
    fn flagged_barrier(&mut self, call: &Call) -> Checked<Value> {
        let [target, semantics] = self.tree.arguments(call)?;
        let memory = match self.tree.object(target.ty) {
            Some(object) if object.kind.usage() != Usage::Read => UAV_MEMORY.into(),
            Some(_) => {
                return self.tree.fail(call.span, Code::BadArgument, "a barrier orders only a writable resource");
            }
            None => self.tree.require_integer(target, self.tree.span_of(target))?,
        };
        let semantics = self.tree.require_integer(semantics, self.tree.span_of(semantics))? as u32;
        let known = |&memory: &u32| memory == ALL_MEMORY || memory & !(UAV_MEMORY | GROUP_SHARED_MEMORY) == 0;
        let Some(memory) = u32::try_from(memory).ok().filter(known) else {
            return self.tree.fail(
                call.span,
                Code::BadArgument,
                "a barrier's memory is `UAV_MEMORY`, `GROUP_SHARED_MEMORY`, both, or `ALL_MEMORY`",
            );
        };
        let scopes = GROUP_SCOPE | DEVICE_SCOPE | REORDER_SCOPE;
        if semantics & !(GROUP_SYNC | scopes) != 0 {
            return self.tree.fail(
                call.span,
                Code::BadArgument,
                "a barrier's semantics are `GROUP_SYNC` and the `_SCOPE` flags",
            );
        }
        let (code, waits) = (self.tree.code(call.span), semantics & GROUP_SYNC != 0);
        Ok(match memory != 0 && semantics & scopes != 0 {
            true => barrier(&code, memory, waits),
            false if waits => barrier(&code, GROUP_SHARED_MEMORY, true),
            false => code.sequence(&[]),
        })
    }

    fn interlocked(&mut self, call: &Call) -> Checked<Value> {
        let atomic = Atomic::from_name(self.tree.text(call.name)).ok_or(Reported)?;
        self.tree.expect_arguments(call, atomic.arity(self.tree.is_dxc()))?;
        let destination = call.arguments[0];
        let Numeric { base, shape } = self.tree.numeric_argument(call, destination)?;
        self.tree.require_writable(destination)?;
        let compares_floats = base.is_float() && atomic.inputs == 2;
        let widths = if compares_floats { 32..=32 } else { 32..=64 };
        let only_glslang = shape != Shape::Scalar || base.is_float() && !atomic.only_moves();
        if only_glslang && self.tree.is_dxc() || !atomic.takes(base) || !widths.contains(&base.scalar().bits()) {
            let message =
                format!("`{}` cannot work on a `{}`", self.tree.text(call.name), self.tree.type_name(destination.ty));
            return self.tree.fail(call.span, Code::BadArgument, message);
        }
        let texel = self.texel_target(destination)?;
        if texel.is_none() {
            self.require_shared_memory(destination)?;
        }
        if compares_floats {
            self.keep_as_bits(destination, texel.is_some())?;
        }
        let is_float = |tree: &Tree, ty| tree.numeric(ty).is_some_and(|numeric| numeric.base.is_float());
        let inputs = call.arguments[1..=atomic.inputs].iter().map(|&input| {
            // A float becomes an `int` first, even where the destination is a `uint`.
            let is_narrowed = is_float(self.tree, input.ty) && destination.ty == Ty::UINT && self.tree.is_dxc();
            let input = if is_narrowed { self.tree.with_base(input, Base::I32) } else { input };
            self.tree.convert_argument(input, destination.ty)
        });
        let inputs = inputs.collect::<Checked<Vec<_>>>()?;
        let place = if shape.count() > 1 { self.tree.once_place(destination) } else { destination };
        let code = self.tree.code(call.span);
        let inputs: Vec<_> = inputs.into_iter().map(|input| code.components(input)).collect();
        let apply = |at: u8| {
            let target = texel.unwrap_or_else(|| AtomicTarget::Place(code.element(code.as_vector(place), at).expr));
            let inputs: Vec<_> = inputs.iter().map(|input| input[usize::from(at)]).collect();
            atomic.apply(&code, target, base, &inputs)
        };
        if shape.is_true_matrix() {
            return self.tree.fail(call.span, Code::BadArgument, "a whole matrix cannot be changed atomically");
        }
        let old = code.shaped(shape, &(0..shape.count()).map(apply).collect::<Vec<_>>());
        Ok(store_original(&code, old, call.arguments.get(atomic.inputs + 1).copied()))
    }

    /// Vulkan compares only integers atomically, so memory must hold `destination` as one.
    fn keep_as_bits(&mut self, destination: Value, is_texel: bool) -> Checked<()> {
        let cx = &mut *self.tree.cx;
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
            self.tree
                .error(self.tree.span_of(destination), Code::AtomicDestination, message)
                .help("keep it as a `uint`, and use `asuint` and `asfloat`");
            return Err(Reported);
        };
        qualifiers.flags |= Flags::FLOAT_BITS;
        Ok(())
    }

    /// Makes each parameter that leads to an atomic operation the caller's own variable, and not a copy.
    pub fn pass_atomic_destinations(&mut self) {
        let mut pending = std::mem::take(&mut self.state.atomic_parameters);
        if pending.is_empty() {
            return;
        }
        let mut passed = HashMap::<_, Vec<_>>::default();
        let cx = &*self.tree.cx;
        self.tree.unit_exprs_where(|expr| matches!(expr.kind, ExprKind::Call { .. })).into_iter().for_each(|expr| {
            let ExprKind::Call { function, arguments } = cx.exprs[expr].kind else { return };
            for (&parameter, &argument) in cx.functions[function].parameters.iter().zip(&cx.expr_lists[arguments]) {
                if let Some(Root::Variable(root)) = sema::place_root(cx, argument) {
                    passed.entry(parameter).or_default().push(root);
                }
            }
        });
        while let Some(variable) = pending.pop() {
            let qualifiers = &mut self.tree.cx.variables[variable].qualifiers;
            if matches!(qualifiers.storage, Storage::ParamInOut | Storage::ParamOut) {
                qualifiers.flags |= Flags::BY_REFERENCE;
                pending.extend(passed.remove(&variable).unwrap_or_default());
            }
        }
    }

    /// The target for a destination that is a texel, or the one component of a texel.
    fn texel_target(&mut self, destination: Value) -> Checked<Option<AtomicTarget>> {
        match self.tree.proxy_root(destination) {
            Some((Proxy::Texel(texel), root)) if self.tree.leaf_count(root.ty) == 1 => Ok(Some(texel.target())),
            Some(_) => {
                let message = "an atomic operation needs a whole variable, or a texel of one component";
                self.tree.fail(self.tree.span_of(destination), Code::AtomicDestination, message)
            }
            None => Ok(None),
        }
    }

    fn require_shared_memory(&mut self, destination: Value) -> Checked<()> {
        let is_swizzled = |step| matches!(self.tree.cx.exprs[step].kind, ExprKind::Swizzle { .. });
        let has_address =
            !is_swizzled(destination.expr) || self.tree.cx.types.vector_size(self.tree.cx.ty(destination.expr)) == 1;
        match sema::place_root(self.tree.cx, destination.expr).filter(|_| has_address) {
            Some(Root::Deref(_)) => return Ok(()),
            Some(Root::Variable(variable)) => match self.tree.cx.variables[variable].qualifiers.storage {
                Storage::Shared | Storage::TaskPayload | Storage::Buffer => return Ok(()),
                Storage::ParamInOut | Storage::ParamOut => {
                    self.state.atomic_parameters.push(variable);
                    return Ok(());
                }
                _ => {}
            },
            None => {}
        }
        let message = "an atomic operation needs a `groupshared` variable or an element of a writable resource";
        self.tree.fail(self.tree.span_of(destination), Code::AtomicDestination, message)
    }
}

/// Ends an atomic operation, whose old value goes to `output` if there is one.
pub fn store_original(code: &Builder, old: Value, output: Option<Value>) -> Value {
    code.sequence(&[output.map_or(old, |output| code.assign(output, old)), code.sequence(&[])])
}
