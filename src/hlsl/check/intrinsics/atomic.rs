//! `Interlocked*` and the barriers.

use super::{Builder, Intrinsics};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{AtomicOp, AtomicTarget, Barrier, ExprKind, Operation};
use crate::hlsl::check::{Call, Checked, Proxy, Reported, Ty, Value};
use crate::hlsl::numeric::{Base, Numeric};
use crate::sema::{self, Root};
use crate::types::{Flags, Storage};

/// One of the `Interlocked*` operations.
#[derive(Clone, Copy)]
pub struct Atomic {
    op: AtomicOp,
    takes_floats: bool,
    takes_integers: bool,
    /// The values after the destination, without the output. Of two, the first is the comparand.
    pub inputs: usize,
}

impl Atomic {
    pub fn from_name(name: &str) -> Option<Atomic> {
        let any = |op| Atomic { op, takes_floats: true, takes_integers: true, inputs: 1 };
        let integer = |op| Atomic { takes_floats: false, ..any(op) };
        Some(match name.strip_prefix("Interlocked")? {
            "Add" => any(AtomicOp::Add),
            "Min" => any(AtomicOp::Min),
            "Max" => any(AtomicOp::Max),
            "And" => integer(AtomicOp::And),
            "Or" => integer(AtomicOp::Or),
            "Xor" => integer(AtomicOp::Xor),
            "Exchange" => any(AtomicOp::Exchange),
            "CompareExchange" | "CompareStore" => Atomic { inputs: 2, ..integer(AtomicOp::Exchange) },
            "CompareExchangeFloatBitwise" | "CompareStoreFloatBitwise" => {
                Atomic { inputs: 2, takes_integers: false, ..any(AtomicOp::Exchange) }
            }
            _ => return None,
        })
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
    pub(super) fn atomic_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        if let Some(atomic) = Atomic::from_name(name) {
            return self.interlocked(atomic, call).map(Some);
        }
        let stem = name.strip_suffix("WithGroupSync");
        let (shared, resources) = match stem.unwrap_or(name) {
            "GroupMemoryBarrier" => (true, false),
            "DeviceMemoryBarrier" => (false, true),
            "AllMemoryBarrier" => (true, true),
            _ => return Ok(None),
        };
        let [] = self.tree.arguments(call)?;
        let barrier = Barrier::Memory { shared, resources, waits: stem.is_some() };
        Ok(Some(self.tree.code(call.span).operation(Operation::Barrier(barrier), Ty::VOID)))
    }

    fn interlocked(&mut self, atomic: Atomic, call: &Call) -> Checked<Value> {
        self.tree.expect_arguments(call, atomic.inputs + 1..=atomic.inputs + 2)?;
        let destination = call.arguments[0];
        let Numeric { base, shape } = self.tree.numeric_argument(call, destination)?;
        self.tree.require_writable(destination)?;
        let compares_floats = base.is_float() && atomic.inputs == 2;
        let widths = if compares_floats { 32..=32 } else { 32..=64 };
        if !atomic.takes(base) || !widths.contains(&base.scalar().bits()) {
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
        let inputs = call.arguments[1..=atomic.inputs].iter().map(|&input| self.tree.convert(input, destination.ty));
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
        self.tree.unit_exprs().into_iter().for_each(|expr| {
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
