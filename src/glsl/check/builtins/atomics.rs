//! Atomic operations, and the memory semantics that they and barriers take.

use smallvec::SmallVec;
use spirv::{ImageFormat, MemorySemantics, Op, Scope};

use super::arguments::{argument_storage, require_literal};
use super::{Call, bad_call, require_argument};
use crate::builtins::Role;
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::hir::{ExprId, ExprKind};
use crate::sema;
use crate::target::Extension;
use crate::types::{Scalar, Storage, Type};

const ACQUIRES: MemorySemantics = MemorySemantics::ACQUIRE.union(MemorySemantics::ACQUIRE_RELEASE);
const RELEASES: MemorySemantics = MemorySemantics::RELEASE.union(MemorySemantics::ACQUIRE_RELEASE);
const ORDERS: MemorySemantics = ACQUIRES.union(RELEASES);
const STORAGE: MemorySemantics = MemorySemantics::UNIFORM_MEMORY
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::IMAGE_MEMORY)
    .union(MemorySemantics::OUTPUT_MEMORY);
const ONLY_IN_VULKAN_MODEL: MemorySemantics = MemorySemantics::MAKE_AVAILABLE
    .union(MemorySemantics::MAKE_VISIBLE)
    .union(MemorySemantics::OUTPUT_MEMORY)
    .union(MemorySemantics::VOLATILE);

impl Call<'_> {
    fn op(self) -> Option<Op> {
        Op::from_u32(self.function.opcode(None))
    }
}

pub fn check_atomic(env: &mut Env, call: Call) {
    let target = call.arguments[0];
    let (data, is_image) = match env.cx.type_of(target) {
        Type::AtomicCounter => return,
        Type::Image(image) => {
            let vector = call.arguments.last().map(|&last| env.cx.type_of(last));
            let vector = vector.filter(|ty| matches!(ty, Type::Vector(Scalar::F16, _)));
            (vector.unwrap_or(Type::Scalar(image.sampled)), true)
        }
        ty => (ty, false),
    };
    if is_image {
        check_atomic_format(env, call, target, data);
    } else {
        let is_shared =
            matches!(argument_storage(env.cx, target), Some(Storage::Buffer | Storage::Shared | Storage::TaskPayload));
        require_argument(env, call, is_shared, "works only on a member of a storage block or on shared memory");
    }
    let extensions: &[Extension] = match (data, call.op()) {
        (Type::Vector(..), _) => &[Extension::GL_NV_shader_atomic_fp16_vector],
        (Type::Scalar(Scalar::I64 | Scalar::U64), _) if !is_image => {
            &[Extension::GL_EXT_shader_atomic_int64, Extension::GL_NV_shader_atomic_int64]
        }
        (Type::Scalar(scalar), _) if scalar.is_integer() => return,
        (_, Some(Op::AtomicExchange)) if is_image => return,
        (Type::Scalar(Scalar::F16), _) | (_, Some(Op::AtomicFMinEXT | Op::AtomicFMaxEXT)) => {
            &[Extension::GL_EXT_shader_atomic_float2]
        }
        _ => &[Extension::GL_EXT_shader_atomic_float],
    };
    let ty = env.cx.types.intern(data);
    let feature = format!("`{}` on `{}`", call.function.name(), type_name(env.cx, ty));
    env.require_extension(call.span, feature, extensions);
}

fn check_atomic_format(env: &mut Env, call: Call, image: ExprId, data: Type) {
    let (wanted, word) = match data {
        Type::Scalar(Scalar::I32) => (ImageFormat::R32i, "r32i"),
        Type::Scalar(Scalar::U32) => (ImageFormat::R32ui, "r32ui"),
        Type::Scalar(Scalar::I64) => (ImageFormat::R64i, "r64i"),
        Type::Scalar(Scalar::U64) => (ImageFormat::R64ui, "r64ui"),
        Type::Vector(_, 2) => (ImageFormat::Rg16f, "rg16f"),
        Type::Vector(..) => (ImageFormat::Rgba16f, "rgba16f"),
        _ => (ImageFormat::R32f, "r32f"),
    };
    let image = match env.cx.exprs[image].kind {
        // `nonuniformEXT(image)`.
        ExprKind::Construct(parts) if let [inner] = env.cx.expr_lists[parts] => inner,
        _ => image,
    };
    let format = sema::access_path(env.cx, image).find_map(|step| match env.cx.exprs[step].kind {
        ExprKind::Variable(variable) => env.cx.variables[variable].qualifiers.layout().format,
        ExprKind::Member { base, index } => {
            let members = &env.cx.types[env.cx.types.innermost_struct(env.cx.ty(base))?].members;
            members.get(index as usize)?.qualifiers.layout().format
        }
        _ => None,
    });
    let any_will_do = wanted == ImageFormat::R32f && !env.is_es() && !env.is_vulkan();
    require_argument(
        env,
        call,
        any_will_do || format == Some(wanted),
        format_args!("needs an image with `layout({word})`"),
    );
}

pub fn check_semantics(env: &mut Env, call: Call) {
    let formals = call.function.formals(call.arguments.len());
    let mut words = SmallVec::<[MemorySemantics; 4]>::new();
    for (at, formal) in formals.enumerate() {
        if matches!(formal.role, Role::Scope | Role::StorageSemantics | Role::Semantics) {
            require_literal(env, call, at);
        }
        let Some(number) = env.cx.constant_integer(call.arguments[at]) else { continue };
        if matches!(formal.role, Role::StorageSemantics | Role::Semantics) {
            words.push(MemorySemantics::from_bits_retain(number as u32));
        } else if formal.role == Role::Scope && number == Scope::QueueFamily as i64 {
            env.requirements.vulkan_memory_model = true;
        }
    }
    env.requirements.vulkan_memory_model |= words.iter().any(|word| word.intersects(ONLY_IN_VULKAN_MODEL));
    if call.function.formals(call.arguments.len()).filter(|it| it.role == Role::Semantics).count() * 2 != words.len() {
        return;
    }
    let fault = match words[..] {
        [storage, semantics] => semantics_fault(call.op(), storage, semantics),
        [storage, semantics, unequal_storage, unequal] => semantics_fault(call.op(), storage, semantics)
            .or(semantics_fault(Some(Op::AtomicLoad), unequal_storage, unequal))
            .or(unequal_fault(storage | semantics, unequal_storage | unequal)),
        _ => None,
    };
    if let Some(rule) = fault {
        bad_call(env, call, Code::BadSemantics, rule);
    }
}

/// The rule of the Vulkan memory model that one pair of semantics arguments breaks.
fn semantics_fault(op: Option<Op>, storage: MemorySemantics, semantics: MemorySemantics) -> Option<&'static str> {
    use MemorySemantics as S;
    let is_barrier = matches!(
        op,
        Some(Op::MemoryBarrier | Op::ControlBarrier | Op::ControlBarrierArriveINTEL | Op::ControlBarrierWaitINTEL)
    );
    let (order, known) = (semantics & ORDERS, ORDERS | S::MAKE_AVAILABLE | S::MAKE_VISIBLE | S::VOLATILE);
    let only_writes = matches!(op, Some(Op::AtomicStore | Op::ControlBarrierArriveINTEL));
    let only_reads = matches!(op, Some(Op::AtomicLoad | Op::ControlBarrierWaitINTEL));
    let rules = [
        (!known.contains(semantics), "takes only `gl_Semantics` flags as its semantics"),
        (!STORAGE.contains(storage), "takes only `gl_StorageSemantics` flags as its storage semantics"),
        (order.bits().count_ones() > 1, "takes only one of acquire, release and acquire-release"),
        (only_writes && order.intersects(ACQUIRES), "cannot acquire"),
        (only_reads && order.intersects(RELEASES), "cannot release where it only reads"),
        (op == Some(Op::MemoryBarrier) && order.is_empty(), "must acquire or release"),
        (!order.is_empty() && storage.is_empty(), "needs storage semantics to acquire or release"),
        (order.is_empty() && !storage.is_empty(), "must acquire or release if it has storage semantics"),
        (semantics.contains(S::MAKE_AVAILABLE) && !order.intersects(RELEASES), "must release to make writes available"),
        (semantics.contains(S::MAKE_VISIBLE) && !order.intersects(ACQUIRES), "must acquire to make writes visible"),
        (is_barrier && semantics.contains(S::VOLATILE), "cannot be volatile"),
    ];
    rules.into_iter().find(|&(broken, _)| broken).map(|(_, rule)| rule)
}

/// A comparison that fails may not ask for more than one that succeeds.
fn unequal_fault(equal: MemorySemantics, unequal: MemorySemantics) -> Option<&'static str> {
    if (equal ^ unequal).contains(MemorySemantics::VOLATILE) {
        return Some("must be volatile for both outcomes or for neither");
    }
    let acquires_more = unequal.intersects(ACQUIRES) && !equal.intersects(ACQUIRES);
    (acquires_more || !equal.contains(unequal.difference(ORDERS)))
        .then_some("cannot have stronger semantics for unequal values than for equal ones")
}
