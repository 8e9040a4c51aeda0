//! From a chosen overload to a node of the tree: its checks, precision and folding.

use super::arguments::{check_arguments, resolve_location};
use super::atomics::{check_atomic, check_semantics};
use super::cooperative::check_cooperative_call;
use super::folding::fold_call;
use super::tensors::created_type;
use super::{Call, bad_call, require_argument, require_gate};
use crate::base::Name;
use crate::builtins::{self, Check, Overload, Recipe, Role, Traits};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::Arguments;
use crate::glsl::check::expr::precision::propagate_precision;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::flow::Flow;
use crate::glsl::check::state::modes::StageModes;
use crate::hir::{Expr, ExprId, ExprKind, ModeFlags};
use crate::source::Span;
use crate::target::{Extension, SpirvVersion, Stage};
use crate::types::{Precision, Scalar, TypeId};

impl Checker<'_> {
    /// Takes arguments that are converted to the overload's parameters.
    pub fn finish_builtin_call(&mut self, overload: &Overload, arguments: &[ExprId], span: Span) -> ExprId {
        let function = overload.function;
        let call = Call { function, arguments, span };
        require_gate(self.env, function.gate(), function.name(), span);
        check_arguments(self.env, call, overload);
        check_family(self.env, &mut self.modes, &mut self.flow, call);
        let ty = if function.recipe() == Recipe::Create {
            created_type(self.env, &mut self.extents, call)
        } else {
            overload.result
        };
        let precision = call_precision(self.env, call, overload);
        if (self.flow.function().is_none() || function.has(Traits::FOLD))
            && let Some(constant) = fold_call(self.env.cx, function, arguments, ty, span)
        {
            self.env.cx.exprs[constant].precision = precision;
            return constant;
        }
        let formals = function.formals(arguments.len());
        let passed = formals
            .zip(arguments)
            .map(|(formal, &argument)| resolve_location(self.env, &mut self.globals, call, formal.role, argument));
        let passed: Arguments = passed.collect();
        let kind = ExprKind::Builtin { function, arguments: self.env.cx.expr_lists.add(passed) };
        self.env.cx.add_expr(Expr { precision, ..Expr::new(kind, ty, span) })
    }
}

pub fn is_builtin_function(env: &Env, name: Name) -> bool {
    builtins::is_function(env.text(name), &env.environment())
}

pub fn builtin_candidates(env: &mut Env, name: Name, arguments: &[TypeId]) -> Vec<Overload> {
    builtins::candidates(&env.cx.names[name], arguments, &env.environment(), &mut env.cx.types)
}

pub fn builtin_overloads(env: &mut Env, name: Name) -> Vec<Overload> {
    builtins::overloads(&env.cx.names[name], &env.environment(), &mut env.cx.types)
}

fn check_family(env: &mut Env, modes: &mut StageModes, flow: &mut Flow, call: Call) {
    match (call.function.recipe(), call.function.check()) {
        (Recipe::Subgroup, _) | (_, Check::Subgroup) => check_subgroup_call(env, call),
        (Recipe::Derivative, _) if env.stage != Stage::Fragment => check_derivative_group(env, modes, call),
        (Recipe::Atomic, _) => check_atomic(env, call),
        (_, Check::Barrier) if env.stage == Stage::TessControl => flow.require_top_of_main(env, call),
        (_, Check::BeginInterlock) => flow.check_interlock(env, modes, call, 0),
        (_, Check::EndInterlock) => flow.check_interlock(env, modes, call, 1),
        (_, Check::MeshOutputs) => check_mesh_outputs(env, modes, call),
        (_, Check::None | Check::Barrier) => {}
        _ => check_cooperative_call(env, call),
    }
    if call.argument(Role::Scope).is_some() {
        check_semantics(env, call);
    }
}

fn check_subgroup_call(env: &mut Env, call: Call) {
    let name = call.function.name();
    if env.is_spirv() && env.settings.spirv < SpirvVersion::V1_3 && call.function.recipe() != Recipe::Barrier {
        env.error(call.span, Code::NeedsSpirvVersion, format!("`{name}` needs SPIR-V 1.3 or later"))
            .help("compile with `--target-env vulkan1.1`");
    }
    let extension = match call.arguments.first().and_then(|&value| env.cx.scalar_of(value)) {
        Some(Scalar::I8 | Scalar::U8) => Extension::GL_EXT_shader_subgroup_extended_types_int8,
        Some(Scalar::I16 | Scalar::U16) => Extension::GL_EXT_shader_subgroup_extended_types_int16,
        Some(Scalar::I64 | Scalar::U64) => Extension::GL_EXT_shader_subgroup_extended_types_int64,
        Some(Scalar::F16) => Extension::GL_EXT_shader_subgroup_extended_types_float16,
        _ => return,
    };
    let ty = type_name(env.cx, env.cx.ty(call.arguments[0]));
    env.require_extension(call.span, format_args!("`{name}` on `{ty}`"), &[extension]);
}

/// The NV extension lets a shader choose no groups, and then its derivatives are zero.
fn check_derivative_group(env: &mut Env, modes: &StageModes, call: Call) {
    let grouped =
        modes.declared().flags.intersects(ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR);
    if !grouped
        && env.has(Extension::GL_KHR_compute_shader_derivatives)
        && !env.has(Extension::GL_NV_compute_shader_derivatives)
    {
        let rule =
            "needs `layout(derivative_group_quadsKHR) in;` or `layout(derivative_group_linearKHR) in;` before it";
        bad_call(env, call, Code::MissingLayout, rule);
    }
}

fn check_mesh_outputs(env: &mut Env, modes: &StageModes, call: Call) {
    let limits = [("max_vertices", modes.declared().vertices), ("max_primitives", modes.declared().primitives)];
    for (&count, (name, limit)) in call.arguments.iter().zip(limits) {
        if let (Some(count), Some(limit)) = (env.cx.constant_integer(count), limit) {
            require_argument(
                env,
                call,
                count <= limit.into(),
                format_args!("is given {count}, but `{name}` is {limit}"),
            );
        }
    }
}

/// The operation has the highest precision of its arguments and parameters, and passes it to arguments that
/// have none. What is read from an image has the image's precision.
fn call_precision(env: &mut Env, call: Call, overload: &Overload) -> Precision {
    let Call { function, arguments, .. } = call;
    if !env.obeys_precision() || function.recipe() == Recipe::DebugPrintf {
        return Precision::None;
    }
    let operation = function.operation_precision(arguments.iter().map(|&it| env.cx.exprs[it].precision));
    let scalar = env.cx.types.scalar_of(overload.result);
    let result = match function.recipe() {
        _ if scalar == Some(Scalar::Bool) => Precision::None,
        Recipe::Sample | Recipe::Gather | Recipe::Fetch | Recipe::Read | Recipe::Write => {
            env.cx.exprs[arguments[0]].precision
        }
        _ if overload.result_precision != Precision::None => overload.result_precision,
        _ => operation,
    };
    if matches!(scalar, Some(Scalar::I32 | Scalar::U32 | Scalar::F32)) {
        arguments.iter().for_each(|&argument| propagate_precision(env.cx, argument, operation));
    }
    result
}
