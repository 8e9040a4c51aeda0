//! Calls of the shader's own functions and of built-in ones.

use crate::glsl::check::decl::Contents;
use std::rc::Rc;

use super::overloads::{ArgumentTypes, Choice, Slot, Slots};
use super::{Arguments, Symbol};
use crate::base::{List, Name};
use crate::builtins::{Overload, function_names};
use crate::diag::Code;
use crate::glsl::check::Checker;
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
        let (tree, symbol) = (self.tree, self.scopes.get(name).copied());
        let arguments: Arguments = tree[arguments].iter().map(|&argument| self.argument(argument, symbol)).collect();
        match symbol {
            Some(Symbol::Type(ty)) => return self.constructor(ty, &arguments, span),
            Some(Symbol::Error) => return self.cx.error_expr(TypeId::ERROR, span),
            Some(Symbol::Variable(_) | Symbol::Member { .. }) if self.separates_functions() => {}
            Some(Symbol::Variable(variable)) if !self.body.undeclared.contains(&variable) => {
                return self.not_callable(name, span);
            }
            Some(Symbol::Member { .. }) => return self.not_callable(name, span),
            _ if self.any_untyped(&arguments) => return self.cx.error_expr(TypeId::ERROR, span),
            _ => {}
        }
        let declared = symbol == Some(Symbol::Functions) || (self.separates_functions() && symbol.is_some());
        match self.resolve(name, declared, &arguments, span) {
            Some(Callee::User(function)) => self.user_call(function, arguments, span),
            Some(Callee::Builtin(overload)) => self.builtin_call(&overload, arguments, span),
            None => self.stand_in(span),
        }
    }

    /// A built-in function may take the name of a function, which is kept as a call without arguments or result.
    fn argument(&mut self, id: ast::ExprId, callee: Option<Symbol>) -> ExprId {
        if let ast::Expr { kind: ast::ExprKind::Name(name), span } = self.tree[id]
            && callee.is_none()
            && self.scopes.get(name) == Some(&Symbol::Functions)
            && let &[function] = self.overloads.named(name)
        {
            return self.cx.expr(ExprKind::Call { function, arguments: List::EMPTY }, TypeId::VOID, span);
        }
        self.expression(id)
    }

    fn not_callable(&mut self, name: Name, span: Span) -> ExprId {
        let message = format!("`{}` is a variable here, not a function", self.text(name));
        self.error(span, Code::NotCallable, message);
        self.stand_in(span)
    }

    /// An exact match comes first; after that, the shader's own functions come before the built-in ones.
    fn resolve(&mut self, name: Name, declared: bool, arguments: &[ExprId], span: Span) -> Option<Callee> {
        let types: ArgumentTypes =
            arguments.iter().map(|&argument| self.completed_type(self.cx.ty(argument))).collect();
        if declared && let Some(function) = self.find_overload(name, &types) {
            return Some(Callee::User(function));
        }
        let key = (name, types);
        if let Some(known) = self.body.exact_builtins.get(&key) {
            return Some(Callee::Builtin(known.clone()));
        }
        let (_, types) = key;
        let mut builtins = self.builtin_candidates(name, &types);
        let is_exact = |overload: &Overload| overload.parameters.iter().map(|slot| slot.ty).eq(types.iter().copied());
        if let Some(at) = builtins.iter().position(is_exact) {
            let overload = Rc::new(builtins.swap_remove(at));
            self.body.exact_builtins.insert((name, types), overload.clone());
            return Some(Callee::Builtin(overload));
        }
        let functions = if declared { self.similar_overloads(name, &types) } else { Vec::new() };
        let slots: Vec<_> = functions.iter().map(|&function| self.slots(function)).collect();
        if let Some(at) = self.pick(name, arguments, &types, &slots, span) {
            return Some(Callee::User(functions[at]));
        }
        let slots: Vec<_> = builtins.iter().map(builtin_slots).collect();
        // Extensions add overloads for other widths, which must not make a plain call ambiguous.
        if let Choice::Ambiguous(..) = self.choose(&types, &slots, false)
            && let Choice::One(at) = self.choose(&types, &slots, true)
        {
            return Some(Callee::Builtin(builtins.swap_remove(at).into()));
        }
        if let Some(at) = self.pick(name, arguments, &types, &slots, span) {
            return Some(Callee::Builtin(builtins.swap_remove(at).into()));
        }
        self.no_overload(name, declared, arguments, &types, span);
        None
    }

    fn pick(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        types: &[TypeId],
        slots: &[Slots],
        span: Span,
    ) -> Option<usize> {
        match self.choose(types, slots, false) {
            Choice::None => None,
            Choice::One(best) => Some(best),
            Choice::Ambiguous(best, rival) => {
                let message = format!("the call {} is ambiguous", self.call_text(name, types));
                let [first, second] = [best, rival].map(|at| self.overload_text(name, &slots[at]));
                self.fault(arguments, span, Code::AmbiguousCall, message)
                    .note(format!("{first} and {second} fit equally well"))
                    .help("convert the arguments with constructors");
                Some(best)
            }
        }
    }

    fn no_overload(&mut self, name: Name, declared: bool, arguments: &[ExprId], types: &[TypeId], span: Span) {
        if !declared && !self.is_builtin_function(name) {
            let message = format!("no function `{}` is declared", self.text(name));
            let help =
                self.suggestion(name, |symbol| matches!(symbol, Symbol::Functions | Symbol::Type(_)), function_names);
            self.error(span, Code::UndeclaredName, message).help = help;
            return;
        }
        let message = format!("no overload matches the call {}", self.call_text(name, types));
        let note = self.gives_hints().then(|| self.closest_overloads(name, types)).flatten();
        self.fault(arguments, span, Code::NoMatchingOverload, message).notes.extend(note);
    }

    fn closest_overloads(&mut self, name: Name, types: &[TypeId]) -> Option<String> {
        let own = self.overloads.named(name).iter().take(LISTED_CANDIDATES * 8);
        let mut candidates: Vec<_> = own.map(|&function| self.slots(function)).collect();
        candidates.extend(self.builtin_overloads(name).iter().map(builtin_slots));
        candidates.sort_by_cached_key(|slots| {
            let misses = slots.iter().zip(types).filter(|&(slot, &ty)| slot.ty != ty).count();
            misses + 2 * slots.len().abs_diff(types.len())
        });
        let listed = candidates.iter().take(LISTED_CANDIDATES).map(|slots| self.overload_text(name, slots));
        let listed = listed.collect::<Vec<_>>().join("\n");
        match candidates.len() {
            0 => None,
            1 => Some(format!("the function is {listed}")),
            _ => Some(format!("the closest overloads are:\n{listed}")),
        }
    }

    fn call_text(&self, name: Name, types: &[TypeId]) -> String {
        let slots: Slots = types.iter().map(|&ty| Slot { ty, storage: Storage::ParamIn, exact: true }).collect();
        self.overload_text(name, &slots)
    }

    fn overload_text(&self, name: Name, slots: &[Slot]) -> String {
        let parameter = |slot: &Slot| match slot.storage {
            Storage::ParamOut => format!("out {}", self.type_name(slot.ty)),
            Storage::ParamInOut => format!("inout {}", self.type_name(slot.ty)),
            _ => self.type_name(slot.ty),
        };
        format!("`{}({})`", self.text(name), slots.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }

    /// Converts the arguments that are read, and checks those that are written.
    fn pass_arguments(&mut self, slots: &[Slot], arguments: &mut [ExprId], span: Span) {
        for (slot, argument) in slots.iter().zip(arguments) {
            if !matches!(slot.storage, Storage::ParamOut | Storage::ParamInOut) {
                *argument = self.convert_implicitly(*argument, slot.ty).unwrap_or(*argument);
            } else if !self.cx.type_of(*argument).is_opaque() || sema::place_root(self.cx, *argument).is_none() {
                self.check_write(*argument, span);
            }
        }
    }

    fn builtin_call(&mut self, overload: &Overload, mut arguments: Arguments, span: Span) -> ExprId {
        let slots = builtin_slots(overload);
        self.pass_arguments(&slots, &mut arguments, span);
        let write_backs = self.redirect_outputs(&slots, &mut arguments, span);
        let call = self.finish_builtin_call(overload, &arguments, span);
        self.call_then(call, write_backs, span)
    }

    fn user_call(&mut self, function: FunctionId, mut arguments: Arguments, span: Span) -> ExprId {
        let slots = self.slots(function);
        self.pass_arguments(&slots, &mut arguments, span);
        for (at, &argument) in arguments.iter().enumerate().take(slots.len()) {
            self.check_resource_argument(self.cx.functions[function].parameters[at], argument, span);
        }
        if let Some(instruction) = self.spirv_instruction_call(function, &arguments, span) {
            return instruction;
        }
        if self.body.function.is_none() {
            self.require_on_es(span, "a call outside any function", 0, &[]);
        }
        let write_backs = self.redirect_outputs(&slots, &mut arguments, span);
        let (result, precision) = (self.cx.functions[function].result, self.cx.functions[function].result_precision);
        let kind = ExprKind::Call { function, arguments: self.cx.expr_lists.add(arguments) };
        let call = self.cx.add_expr(Expr { precision, ..Expr::new(kind, result, span) });
        self.call_then(call, write_backs, span)
    }

    /// Puts a temporary in place of each `out` argument of another type, and gives the assignments from them.
    fn redirect_outputs(&mut self, slots: &[Slot], arguments: &mut [ExprId], span: Span) -> Vec<ExprId> {
        let mut write_backs = Vec::new();
        for (slot, argument) in slots.iter().zip(arguments) {
            let ty = self.cx.ty(*argument);
            if slot.storage == Storage::ParamOut && !self.same_type(slot.ty, ty) {
                let [written, read] = self.temporary_uses("tempArg", slot.ty, span);
                let value = self.convert_implicitly(read, ty).unwrap_or(read);
                let mut place = *argument;
                *argument = written;
                if can_move(self.cx, place) {
                    // The place is found among the arguments, in their order, and not after the call.
                    place = self.cx.once_place(place);
                    *argument = self.cx.sequence(&[place, written], span);
                }
                write_backs.push(self.cx.assign(place, value, span));
            }
        }
        write_backs
    }

    /// The call, then `steps`, with the call's result.
    fn call_then(&mut self, call: ExprId, mut steps: Vec<ExprId>, span: Span) -> ExprId {
        if steps.is_empty() {
            return call;
        }
        if self.cx.ty(call) == TypeId::VOID {
            steps.insert(0, call);
        } else {
            let [written, read] = self.temporary_uses("tempReturn", self.cx.ty(call), span);
            steps.insert(0, self.cx.assign(written, call, span));
            steps.push(read);
        }
        let kind = ExprKind::Sequence(self.cx.expr_lists.add(steps));
        self.cx.add_expr(Expr { kind, ..self.cx.exprs[call] })
    }

    fn temporary_uses(&mut self, name: &str, ty: TypeId, span: Span) -> [ExprId; 2] {
        let name = self.cx.names.intern(name);
        let variable = self.cx.temporary(name, ty, span);
        [(); 2].map(|()| self.cx.variable_expr(variable, span))
    }

    /// A parameter must promise all that an image's or a reference's own qualifiers do.
    fn check_resource_argument(&mut self, parameter: VariableId, argument: ExprId, span: Span) {
        let ty = self.cx.types[self.cx.types.innermost(self.cx.ty(argument))];
        let is_opaque = ty.is_opaque() || self.contents(self.cx.ty(argument)).contains(Contents::TENSOR);
        if !is_opaque && !matches!(ty, Type::Reference(_)) {
            return;
        }
        self.forbid_sampler_constructor(argument, span);
        let Some(Root::Variable(variable)) = sema::place_root(self.cx, argument) else { return };
        let (given, wanted) = (&self.cx.variables[variable].qualifiers, &self.cx.variables[parameter].qualifiers);
        if !is_opaque && !matches!(self.cx.exprs[argument].kind, ExprKind::Variable(_)) {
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
            (format!("{} cannot be passed: {reason}", self.place_name(argument)), self.cx.variables[parameter].span);
        self.fault(&[argument], span, Code::QualifierMismatch, message).label(declaration, "the parameter");
    }
}

/// Whether the expression may name another place when it is evaluated again.
fn can_move(cx: &Context, place: ExprId) -> bool {
    sema::access_path(cx, place).any(|step| match cx.exprs[step].kind {
        ExprKind::Index { index, .. } => !cx.is_constant_expression(index),
        kind => matches!(kind, ExprKind::Deref(_)),
    })
}

fn builtin_slots(overload: &Overload) -> Slots {
    overload.parameters.iter().map(|it| Slot { ty: it.ty, storage: it.storage, exact: it.exact }).collect()
}
