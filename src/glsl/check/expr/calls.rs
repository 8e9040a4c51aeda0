//! Calls of the shader's own functions and of built-in ones.

use std::rc::Rc;

use super::assign::check_write;
use super::constructors::{constructor, forbid_sampler_constructor};
use super::conversions::{completed_type, convert_implicitly, same_type};
use super::overloads::{ArgumentTypes, Choice, Parameter, Parameters, choose, parameters_of};
use super::symbols::{gives_hints, place_name};
use super::{Arguments, any_untyped, stand_in};
use crate::base::{List, Name};
use crate::builtins::{Overload, function_names};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::calls::{builtin_candidates, builtin_overloads, is_builtin_function};
use crate::glsl::check::decl::intrinsics::spirv_instruction_call;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::functions::Functions;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::symbols::{Symbol, Symbols};
use crate::glsl::syntax as ast;
use crate::hir::{Context, Expr, ExprId, ExprKind, FunctionId, VariableId};
use crate::sema::{self, Root};
use crate::source::Span;
use crate::types::{Flags, Storage, Type, TypeId};

const LISTED_CANDIDATES: usize = 8;

enum Callee {
    User(FunctionId),
    Builtin(Rc<Overload>),
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: Name, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        let (tree, symbol) = (self.tree, self.symbols.get(name).copied());
        let arguments: Arguments = tree[arguments].iter().map(|&argument| self.argument(argument, symbol)).collect();
        match symbol {
            Some(Symbol::Type(ty)) => return constructor(self.env, ty, &arguments, span),
            Some(Symbol::Error) => return self.env.cx.error_expr(TypeId::ERROR, span),
            Some(Symbol::Variable(_) | Symbol::Member { .. }) if self.env.separates_functions() => {}
            Some(Symbol::Variable(variable)) if !self.symbols.is_stand_in(variable) => {
                return not_callable(self.env, name, span);
            }
            Some(Symbol::Member { .. }) => return not_callable(self.env, name, span),
            _ if any_untyped(self.env.cx, &arguments) => return self.env.cx.error_expr(TypeId::ERROR, span),
            _ => {}
        }
        let declared =
            matches!(symbol, Some(Symbol::Functions(_))) || (self.env.separates_functions() && symbol.is_some());
        match self.resolve(name, declared, &arguments, span) {
            Some(Callee::User(function)) => self.user_call(function, arguments, span),
            Some(Callee::Builtin(overload)) => self.builtin_call(&overload, arguments, span),
            None => stand_in(self.env.cx, span),
        }
    }

    /// A built-in function may take the name of a function, which is kept as a call without arguments or result.
    fn argument(&mut self, id: ast::ExprId, callee: Option<Symbol>) -> ExprId {
        if let ast::Expr { kind: ast::ExprKind::Name(name), span } = self.tree[id]
            && callee.is_none()
            && matches!(self.symbols.get(name), Some(Symbol::Functions(_)))
            && let &[function] = self.functions.named(name)
        {
            return self.env.cx.expr(ExprKind::Call { function, arguments: List::EMPTY }, TypeId::VOID, span);
        }
        self.expression(id)
    }

    /// An exact match comes first; after that, the shader's own functions come before the built-in ones.
    fn resolve(&mut self, name: Name, declared: bool, arguments: &[ExprId], span: Span) -> Option<Callee> {
        let types: ArgumentTypes =
            arguments.iter().map(|&argument| completed_type(self.env.cx, self.env.cx.ty(argument))).collect();
        if declared && let Some(function) = self.functions.find_overload(name, &types) {
            return Some(Callee::User(function));
        }
        let key = (name, types);
        if let Some(known) = self.builtins.exact_match(&key) {
            return Some(Callee::Builtin(known.clone()));
        }
        let (_, types) = key;
        let mut builtins = builtin_candidates(self.env, name, &types);
        let is_exact =
            |overload: &Overload| overload.parameters.iter().map(|parameter| parameter.ty).eq(types.iter().copied());
        if let Some(at) = builtins.iter().position(is_exact) {
            let overload = Rc::new(builtins.swap_remove(at));
            self.builtins.remember_match((name, types), overload.clone());
            return Some(Callee::Builtin(overload));
        }
        let functions = if declared { self.functions.similar_overloads(self.env.cx, name, &types) } else { Vec::new() };
        let parameters: Vec<_> = functions.iter().map(|&function| parameters_of(self.env.cx, function)).collect();
        if let Some(at) = pick(self.env, name, arguments, &types, &parameters, span) {
            return Some(Callee::User(functions[at]));
        }
        let parameters: Vec<_> = builtins.iter().map(builtin_parameters).collect();
        // Extensions add overloads for other widths, which must not make a plain call ambiguous.
        if let Choice::Ambiguous(..) = choose(self.env, &types, &parameters, false)
            && let Choice::One(at) = choose(self.env, &types, &parameters, true)
        {
            return Some(Callee::Builtin(builtins.swap_remove(at).into()));
        }
        if let Some(at) = pick(self.env, name, arguments, &types, &parameters, span) {
            return Some(Callee::Builtin(builtins.swap_remove(at).into()));
        }
        if declared || is_builtin_function(self.env, name) {
            no_overload(self.env, &self.functions, name, arguments, &types, span);
        } else {
            undeclared_function(self.env, &self.symbols, name, span);
        }
        None
    }

    fn builtin_call(&mut self, overload: &Overload, mut arguments: Arguments, span: Span) -> ExprId {
        let parameters = builtin_parameters(overload);
        pass_arguments(self.env, &self.modes, &parameters, &mut arguments, span);
        let write_backs = redirect_outputs(self.env, &parameters, &mut arguments, span);
        let call = self.finish_builtin_call(overload, &arguments, span);
        call_then(self.env.cx, call, write_backs, span)
    }

    fn user_call(&mut self, function: FunctionId, mut arguments: Arguments, span: Span) -> ExprId {
        let parameters = parameters_of(self.env.cx, function);
        pass_arguments(self.env, &self.modes, &parameters, &mut arguments, span);
        for (at, &argument) in arguments.iter().enumerate().take(parameters.len()) {
            check_resource_argument(self.env, self.env.cx.functions[function].parameters[at], argument, span);
        }
        if let Some(instruction) = spirv_instruction_call(self.env, &self.functions, function, &arguments, span) {
            return instruction;
        }
        if self.flow.function().is_none() {
            self.env.require_on_es(span, "a call outside any function", 0, &[]);
        }
        let write_backs = redirect_outputs(self.env, &parameters, &mut arguments, span);
        let (result, precision) =
            (self.env.cx.functions[function].result, self.env.cx.functions[function].result_precision);
        let kind = ExprKind::Call { function, arguments: self.env.cx.expr_lists.add(arguments) };
        let call = self.env.cx.add_expr(Expr { precision, ..Expr::new(kind, result, span) });
        call_then(self.env.cx, call, write_backs, span)
    }
}

fn not_callable(env: &mut Env, name: Name, span: Span) -> ExprId {
    let message = format!("`{}` is a variable here, not a function", env.text(name));
    env.error(span, Code::NotCallable, message);
    stand_in(env.cx, span)
}

fn pick(
    env: &mut Env,
    name: Name,
    arguments: &[ExprId],
    types: &[TypeId],
    parameters: &[Parameters],
    span: Span,
) -> Option<usize> {
    match choose(env, types, parameters, false) {
        Choice::None => None,
        Choice::One(best) => Some(best),
        Choice::Ambiguous(best, rival) => {
            let message = format!("the call {} is ambiguous", call_text(env.cx, name, types));
            let [first, second] = [best, rival].map(|at| overload_text(env.cx, name, &parameters[at]));
            env.fault(arguments, span, Code::AmbiguousCall, message)
                .note(format!("{first} and {second} fit equally well"))
                .help("convert the arguments with constructors");
            Some(best)
        }
    }
}

fn undeclared_function(env: &mut Env, symbols: &Symbols, name: Name, span: Span) {
    let message = format!("no function `{}` is declared", env.text(name));
    let help = symbols.suggestion(
        env,
        name,
        |symbol| matches!(symbol, Symbol::Functions(_) | Symbol::Type(_)),
        function_names,
    );
    env.error(span, Code::UndeclaredName, message).help = help;
}

fn no_overload(env: &mut Env, functions: &Functions, name: Name, arguments: &[ExprId], types: &[TypeId], span: Span) {
    let message = format!("no overload matches the call {}", call_text(env.cx, name, types));
    let note = gives_hints(env.cx).then(|| closest_overloads(env, functions, name, types)).flatten();
    env.fault(arguments, span, Code::NoMatchingOverload, message).notes.extend(note);
}

fn closest_overloads(env: &mut Env, functions: &Functions, name: Name, types: &[TypeId]) -> Option<String> {
    let own = functions.named(name).iter().take(LISTED_CANDIDATES * 8);
    let mut candidates: Vec<_> = own.map(|&function| parameters_of(env.cx, function)).collect();
    candidates.extend(builtin_overloads(env, name).iter().map(builtin_parameters));
    candidates.sort_by_cached_key(|parameters| {
        let misses = parameters.iter().zip(types).filter(|&(parameter, &ty)| parameter.ty != ty).count();
        misses + 2 * parameters.len().abs_diff(types.len())
    });
    let listed = candidates.iter().take(LISTED_CANDIDATES).map(|parameters| overload_text(env.cx, name, parameters));
    let listed = listed.collect::<Vec<_>>().join("\n");
    match candidates.len() {
        0 => None,
        1 => Some(format!("the function is {listed}")),
        _ => Some(format!("the closest overloads are:\n{listed}")),
    }
}

fn call_text(cx: &Context, name: Name, types: &[TypeId]) -> String {
    let parameters: Parameters =
        types.iter().map(|&ty| Parameter { ty, storage: Storage::ParamIn, exact: true }).collect();
    overload_text(cx, name, &parameters)
}

fn overload_text(cx: &Context, name: Name, parameters: &[Parameter]) -> String {
    let parameter = |parameter: &Parameter| match parameter.storage {
        Storage::ParamOut => format!("out {}", type_name(cx, parameter.ty)),
        Storage::ParamInOut => format!("inout {}", type_name(cx, parameter.ty)),
        _ => type_name(cx, parameter.ty),
    };
    format!("`{}({})`", &cx.names[name], parameters.iter().map(parameter).collect::<Vec<_>>().join(", "))
}

/// Converts the arguments that are read, and checks those that are written.
fn pass_arguments(env: &mut Env, modes: &StageModes, parameters: &[Parameter], arguments: &mut [ExprId], span: Span) {
    for (parameter, argument) in parameters.iter().zip(arguments) {
        if !matches!(parameter.storage, Storage::ParamOut | Storage::ParamInOut) {
            *argument = convert_implicitly(env, *argument, parameter.ty).unwrap_or(*argument);
        } else if !env.cx.type_of(*argument).is_opaque() || sema::place_root(env.cx, *argument).is_none() {
            check_write(env, modes, *argument, span);
        }
    }
}

/// Puts a temporary in place of each `out` argument of another type, and gives the assignments from them.
fn redirect_outputs(env: &mut Env, parameters: &[Parameter], arguments: &mut [ExprId], span: Span) -> Vec<ExprId> {
    let mut write_backs = Vec::new();
    for (parameter, argument) in parameters.iter().zip(arguments) {
        let ty = env.cx.ty(*argument);
        if parameter.storage == Storage::ParamOut && !same_type(env.cx, parameter.ty, ty) {
            let [written, read] = temporary_uses(env.cx, "tempArg", parameter.ty, span);
            let value = convert_implicitly(env, read, ty).unwrap_or(read);
            let mut place = *argument;
            *argument = written;
            if can_move(env.cx, place) {
                // The place is found among the arguments, in their order, and not after the call.
                place = env.cx.once_place(place);
                *argument = env.cx.sequence(&[place, written], span);
            }
            write_backs.push(env.cx.assign(place, value, span));
        }
    }
    write_backs
}

/// The call, then `steps`, with the call's result.
fn call_then(cx: &mut Context, call: ExprId, mut steps: Vec<ExprId>, span: Span) -> ExprId {
    if steps.is_empty() {
        return call;
    }
    if cx.ty(call) == TypeId::VOID {
        steps.insert(0, call);
    } else {
        let [written, read] = temporary_uses(cx, "tempReturn", cx.ty(call), span);
        steps.insert(0, cx.assign(written, call, span));
        steps.push(read);
    }
    let kind = ExprKind::Sequence(cx.expr_lists.add(steps));
    cx.add_expr(Expr { kind, ..cx.exprs[call] })
}

fn temporary_uses(cx: &mut Context, name: &str, ty: TypeId, span: Span) -> [ExprId; 2] {
    let name = cx.names.intern(name);
    let variable = cx.temporary(name, ty, span);
    [(); 2].map(|()| cx.variable_expr(variable, span))
}

/// A parameter must promise all that an image's or a reference's own qualifiers do.
fn check_resource_argument(env: &mut Env, parameter: VariableId, argument: ExprId, span: Span) {
    let ty = env.cx.types[env.cx.types.innermost(env.cx.ty(argument))];
    let is_opaque = ty.is_opaque() || env.contents(env.cx.ty(argument)).contains(Contents::TENSOR);
    if !is_opaque && !matches!(ty, Type::Reference(_)) {
        return;
    }
    forbid_sampler_constructor(env, argument, span);
    let Some(Root::Variable(variable)) = sema::place_root(env.cx, argument) else { return };
    let (given, wanted) = (&env.cx.variables[variable].qualifiers, &env.cx.variables[parameter].qualifiers);
    if !is_opaque && !matches!(env.cx.exprs[argument].kind, ExprKind::Variable(_)) {
        return;
    }
    let mut dropped = given.flags.difference(wanted.flags) & Flags::MEMORY.difference(Flags::RESTRICT);
    if wanted.flags.intersects(Flags::ANY_COHERENT) {
        dropped.remove(Flags::NONPRIVATE);
    }
    let formats = (given.layout().format, wanted.layout().format);
    let any_format = wanted.flags.contains(Flags::WRITEONLY) && (formats.0.is_none() || formats.1.is_none());
    let reason = match dropped.iter_names().next() {
        Some((flag, _)) => format!("the parameter is not `{}`", flag.replace('_', "").to_lowercase()),
        None if formats.0 != formats.1 && !any_format => "the parameter has another format".into(),
        None => return,
    };
    let (message, declaration) =
        (format!("{} cannot be passed: {reason}", place_name(env.cx, argument)), env.cx.variables[parameter].span);
    env.fault(&[argument], span, Code::QualifierMismatch, message).label(declaration, "the parameter");
}

/// Whether the expression may name another place when it is evaluated again.
fn can_move(cx: &Context, place: ExprId) -> bool {
    sema::access_path(cx, place).any(|step| match cx.exprs[step].kind {
        ExprKind::Index { index, .. } => !cx.is_constant_expression(index),
        kind => matches!(kind, ExprKind::Deref(_)),
    })
}

fn builtin_parameters(overload: &Overload) -> Parameters {
    overload.parameters.iter().map(|it| Parameter { ty: it.ty, storage: it.storage, exact: it.exact }).collect()
}
