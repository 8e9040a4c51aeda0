//! The shader's own functions.

use super::symbols::{Symbol, Symbols, report_redefinition};
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::glsl::check::builtins::calls::builtin_overloads;
use crate::glsl::check::decl::intrinsics::Instruction;
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::overloads::{ArgumentTypes, parameters_of};
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::hir::{Context, Function, FunctionId, VariableId};
use crate::source::Span;
use crate::types::{Flags, Precision, Scalar, Storage, Type, TypeId};

#[derive(Default)]
pub struct Functions {
    by_name: HashMap<Name, Vec<FunctionId>>,
    by_types: HashMap<(Name, ArgumentTypes), FunctionId>,
    /// Keyed by parameter types without their scalars, which is all that a conversion changes.
    by_shapes: HashMap<(Name, ArgumentTypes), Vec<FunctionId>>,
    prototyped: HashSet<FunctionId>,
    /// The functions that are a `spirv_instruction`.
    instructions: HashMap<FunctionId, Instruction>,
    entry_point: Option<FunctionId>,
}

impl Functions {
    pub fn named(&self, name: Name) -> &[FunctionId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn instruction(&self, function: FunctionId) -> Option<&Instruction> {
        self.instructions.get(&function)
    }

    pub fn set_instruction(&mut self, function: FunctionId, instruction: Instruction) {
        self.instructions.insert(function, instruction);
    }

    pub fn entry_point(&self) -> Option<FunctionId> {
        self.entry_point
    }

    /// The first one stays.
    pub fn set_entry_point(&mut self, function: FunctionId) {
        self.entry_point.get_or_insert(function);
    }

    /// The function that a prototype or definition speaks of, which is added if it is new.
    pub fn declare_function(
        &mut self,
        env: &mut Env,
        symbols: &mut Symbols,
        function: Function,
        types: &[TypeId],
        syntax: &ast::Function,
    ) -> FunctionId {
        let (name, span) = (ast::Ident { span: syntax.end, ..syntax.name }, syntax.end);
        match symbols.get_here(name.name).copied() {
            _ if redefines_builtin(env, symbols, name.name, types) => {
                env.error(
                    span,
                    Code::Redefinition,
                    format!("ESSL does not let a shader redefine the built-in function `{}`", env.text(name.name)),
                )
                .help("choose another name");
            }
            // No call could match it, and that needs no further errors.
            None | Some(Symbol::Functions(_) | Symbol::Error) if types.contains(&TypeId::ERROR) => {
                symbols.bind(name.name, Symbol::Error)
            }
            None | Some(Symbol::Error) => symbols.bind(name.name, Symbol::Functions(function.span)),
            Some(Symbol::Functions(_)) => {}
            Some(_) if env.separates_functions() => {}
            Some(earlier) => report_redefinition(env, name, earlier),
        }
        let id = match self.find_overload(name.name, types) {
            Some(earlier) => {
                check_same_signature(env, earlier, &function, span);
                env.cx.functions[earlier].control |= function.control;
                env.cx.functions[earlier].result_flags |= function.result_flags;
                earlier
            }
            None => {
                let id = env.cx.functions.push(function);
                self.add_overload(env.cx, id);
                id
            }
        };
        if syntax.body.is_none() && !self.prototyped.insert(id) {
            env.require_on_es(span, "a second prototype of a function", 300, &[]);
        }
        id
    }

    /// Call it once for each distinct list of parameter types.
    fn add_overload(&mut self, cx: &mut Context, function: FunctionId) {
        let name = cx.functions[function].name;
        let types: ArgumentTypes = parameters_of(cx, function).iter().map(|parameter| parameter.ty).collect();
        let shapes = shapes_of(cx, &types);
        self.by_name.entry(name).or_default().push(function);
        self.by_shapes.entry((name, shapes)).or_default().push(function);
        self.by_types.insert((name, types), function);
    }

    /// The overload with exactly these parameter types.
    pub fn find_overload(&self, name: Name, types: &[TypeId]) -> Option<FunctionId> {
        self.by_types.get(&(name, types.into())).copied()
    }

    /// The overloads that may take these arguments.
    pub fn similar_overloads(&self, cx: &mut Context, name: Name, types: &[TypeId]) -> Vec<FunctionId> {
        let shapes = shapes_of(cx, types);
        self.by_shapes.get(&(name, shapes)).cloned().unwrap_or_default()
    }
}

fn redefines_builtin(env: &mut Env, symbols: &Symbols, name: Name, types: &[TypeId]) -> bool {
    symbols.clashes_with_builtin_function(env, name)
        || env.is_es()
            && builtin_overloads(env, name)
                .iter()
                .any(|overload| overload.parameters.iter().map(|parameter| parameter.ty).eq(types.iter().copied()))
}

fn check_same_signature(env: &mut Env, earlier: FunctionId, function: &Function, span: Span) {
    let old = &env.cx.functions[earlier];
    let qualifiers = |&parameter: &VariableId| -> (Storage, Precision, bool) {
        let qualifiers = &env.cx.variables[parameter].qualifiers;
        (qualifiers.storage, qualifiers.precision, qualifiers.flags.contains(Flags::CONST))
    };
    let differing = old
        .parameters
        .iter()
        .map(qualifiers)
        .zip(function.parameters.iter().map(qualifiers))
        .position(|(old, new)| old != new);
    let message = match differing {
        _ if old.result != function.result => {
            format!(
                "this function was declared to return `{}`; overloads must differ in their parameters",
                type_name(env.cx, old.result)
            )
        }
        Some(index) => format!("parameter {} has other qualifiers than in the earlier declaration", index + 1),
        None => return,
    };
    let place = old.span;
    env.error(span, Code::BadRedeclaration, message).label(place, "first declared here");
}

fn shapes_of(cx: &mut Context, types: &[TypeId]) -> ArgumentTypes {
    let all = &mut cx.types;
    let shape =
        |&ty: &TypeId| if matches!(all[ty], Type::Array { .. }) { ty } else { all.with_scalar(ty, Scalar::F32) };
    types.iter().map(shape).collect()
}
