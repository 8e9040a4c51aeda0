//! From a chosen overload to a node of the tree: its checks, precision and folding.

use smallvec::SmallVec;

use super::Call;
use super::folding::fold_call;
use crate::base::Name;
use crate::builtins::{self, Check, Overload, Recipe, Role, Traits};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{Expr, ExprId, ExprKind, ModeFlags};
use crate::source::Span;
use crate::target::{Extension, SpirvVersion, Stage};
use crate::types::{Precision, Scalar, TypeId};

type Arguments = SmallVec<[ExprId; 4]>;

impl Checker<'_> {
    pub fn is_builtin_function(&self, name: Name) -> bool {
        builtins::is_function(self.text(name), &self.environment())
    }

    pub fn builtin_candidates(&mut self, name: Name, arguments: &[TypeId]) -> Vec<Overload> {
        builtins::candidates(&self.cx.names[name], arguments, &self.environment(), &mut self.cx.types)
    }

    pub fn builtin_overloads(&mut self, name: Name) -> Vec<Overload> {
        builtins::overloads(&self.cx.names[name], &self.environment(), &mut self.cx.types)
    }

    /// Takes arguments that are converted to the overload's parameters.
    pub fn finish_builtin_call(&mut self, overload: &Overload, arguments: &[ExprId], span: Span) -> ExprId {
        let function = overload.function;
        let call = Call { function, arguments, span };
        self.require_gate(function.gate(), function.name(), span);
        self.check_arguments(call, overload);
        self.check_family(call);
        let ty = if function.recipe() == Recipe::Create { self.created_type(call) } else { overload.result };
        let precision = self.call_precision(call, overload);
        if (self.body.function.is_none() || function.has(Traits::FOLD))
            && let Some(constant) = fold_call(self.cx, function, arguments, ty, span)
        {
            self.cx.exprs[constant].precision = precision;
            return constant;
        }
        let formals = function.formals(arguments.len());
        let passed = formals.zip(arguments).map(|(formal, &argument)| self.located(call, formal.role, argument));
        let passed: Arguments = passed.collect();
        let kind = ExprKind::Builtin { function, arguments: self.cx.expr_lists.add(passed) };
        self.cx.add_expr(Expr { precision, ..Expr::new(kind, ty, span) })
    }

    fn check_family(&mut self, call: Call) {
        match (call.function.recipe(), call.function.check()) {
            (Recipe::Subgroup, _) | (_, Check::Subgroup) => self.check_subgroup_call(call),
            (Recipe::Derivative, _) if self.stage != Stage::Fragment => self.check_derivative_group(call),
            (Recipe::Atomic, _) => self.check_atomic(call),
            (_, Check::Barrier) if self.stage == Stage::TessControl => self.require_top_of_main(call),
            (_, Check::BeginInterlock) => self.check_interlock(call, 0),
            (_, Check::EndInterlock) => self.check_interlock(call, 1),
            (_, Check::MeshOutputs) => self.check_mesh_outputs(call),
            (_, Check::None | Check::Barrier) => {}
            _ => self.check_cooperative_call(call),
        }
        if call.argument(Role::Scope).is_some() {
            self.check_semantics(call);
        }
    }

    fn check_subgroup_call(&mut self, call: Call) {
        let name = call.function.name();
        if self.is_spirv() && self.settings.spirv < SpirvVersion::V1_3 && call.function.recipe() != Recipe::Barrier {
            self.error(call.span, Code::NeedsSpirvVersion, format!("`{name}` needs SPIR-V 1.3 or later"))
                .help("compile with `--target-env vulkan1.1`");
        }
        let extension = match call.arguments.first().and_then(|&value| self.cx.scalar_of(value)) {
            Some(Scalar::I8 | Scalar::U8) => Extension::GL_EXT_shader_subgroup_extended_types_int8,
            Some(Scalar::I16 | Scalar::U16) => Extension::GL_EXT_shader_subgroup_extended_types_int16,
            Some(Scalar::I64 | Scalar::U64) => Extension::GL_EXT_shader_subgroup_extended_types_int64,
            Some(Scalar::F16) => Extension::GL_EXT_shader_subgroup_extended_types_float16,
            _ => return,
        };
        let ty = self.type_name(self.cx.ty(call.arguments[0]));
        self.require_extension(call.span, format_args!("`{name}` on `{ty}`"), &[extension]);
    }

    /// The NV extension lets a shader choose no groups, and then its derivatives are zero.
    fn check_derivative_group(&mut self, call: Call) {
        let grouped =
            self.modes.flags.intersects(ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR);
        if !grouped
            && self.has(Extension::GL_KHR_compute_shader_derivatives)
            && !self.has(Extension::GL_NV_compute_shader_derivatives)
        {
            let rule =
                "needs `layout(derivative_group_quadsKHR) in;` or `layout(derivative_group_linearKHR) in;` before it";
            self.bad_call(call, Code::MissingLayout, rule);
        }
    }

    /// For a call that every invocation must make exactly once.
    fn require_top_of_main(&mut self, call: Call) {
        let entry = self.settings.source_entry_point.as_deref().unwrap_or("main");
        let rule = if self.body.nesting > 0 {
            "cannot be called in a branch, loop or switch"
        } else if self.body.function.is_none_or(|function| self.text(self.cx.functions[function].name) != entry) {
            "can be called only from the entry point"
        } else if self.body.returned {
            "cannot be called after a `return`"
        } else {
            return;
        };
        self.bad_call(call, Code::MisplacedCall, rule);
    }

    /// `end` is 0 for the call that begins the critical section, and 1 for the one that ends it.
    fn check_interlock(&mut self, call: Call, end: usize) {
        self.require_top_of_main(call);
        self.modes.flags |= ModeFlags::INTERLOCKED;
        if std::mem::replace(&mut self.builtins.interlock[end], true) {
            self.bad_call(call, Code::MisplacedCall, "can be called only once");
        } else if self.builtins.interlock == [false, true] {
            self.bad_call(call, Code::MisplacedCall, "must come after `beginInvocationInterlockARB`");
        }
    }

    fn check_mesh_outputs(&mut self, call: Call) {
        let limits = [("max_vertices", self.modes.vertices), ("max_primitives", self.modes.primitives)];
        for (&count, (name, limit)) in call.arguments.iter().zip(limits) {
            if let (Some(count), Some(limit)) = (self.cx.constant_integer(count), limit) {
                self.require_argument(
                    call,
                    count <= limit.into(),
                    format_args!("is given {count}, but `{name}` is {limit}"),
                );
            }
        }
    }

    /// The operation has the highest precision of its arguments and parameters, and passes it to arguments that
    /// have none. What is read from an image has the image's precision.
    fn call_precision(&mut self, call: Call, overload: &Overload) -> Precision {
        let Call { function, arguments, .. } = call;
        if !self.obeys_precision() || function.recipe() == Recipe::DebugPrintf {
            return Precision::None;
        }
        let operation = function.operation_precision(arguments.iter().map(|&it| self.cx.exprs[it].precision));
        let scalar = self.cx.types.scalar_of(overload.result);
        let result = match function.recipe() {
            _ if scalar == Some(Scalar::Bool) => Precision::None,
            Recipe::Sample | Recipe::Gather | Recipe::Fetch | Recipe::Read | Recipe::Write => {
                self.cx.exprs[arguments[0]].precision
            }
            _ if overload.result_precision != Precision::None => overload.result_precision,
            _ => operation,
        };
        if matches!(scalar, Some(Scalar::I32 | Scalar::U32 | Scalar::F32)) {
            arguments.iter().for_each(|&argument| self.propagate_precision(argument, operation));
        }
        result
    }
}
