//! Declares each built-in variable, block, constant and structure when the shader first names it.

use std::rc::Rc;

use spirv::BuiltIn;

use super::symbols::Symbol;
use crate::base::{HashMap, Name};
use crate::builtins::{Entry, Overload};
use crate::glsl::check::builtins::variables::{builtin_entry, is_adapted, is_dormant};
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::overloads::ArgumentTypes;
use crate::hir::{Variable, VariableId};
use crate::source::Span;
use crate::types::{Member, Scalar, Storage, Struct, Type, TypeId};

#[derive(Default)]
pub struct Builtins {
    variables: HashMap<Entry, VariableId>,
    structures: HashMap<Entry, TypeId>,
    /// A module may hold each built-in once, whatever names GLSL has for it.
    interface: HashMap<(BuiltIn, Storage), VariableId>,
    exact_matches: HashMap<(Name, ArgumentTypes), Rc<Overload>>,
}

impl Builtins {
    /// The built-in function that an earlier call with this name and these argument types matched exactly.
    pub fn exact_match(&self, call: &(Name, ArgumentTypes)) -> Option<&Rc<Overload>> {
        self.exact_matches.get(call)
    }

    pub fn remember_match(&mut self, call: (Name, ArgumentTypes), overload: Rc<Overload>) {
        self.exact_matches.insert(call, overload);
    }

    /// What an identifier means where no scope declares it. A redeclaration edits the variable in place.
    pub fn builtin_symbol(&mut self, env: &mut Env, name: Name) -> Option<Symbol> {
        let entry = builtin_entry(env, name)?;
        let variable = self.builtin_variable(env, entry.owner());
        if !entry.is_member() {
            return Some(Symbol::Variable(variable));
        }
        let block = env.cx.types.innermost_struct(env.cx.variables[variable].ty)?;
        let index = env.cx.types[block].members.iter().position(|member| member.name == name)?;
        Some(Symbol::Member { variable, index: index as u32 })
    }

    pub fn builtin_block(&mut self, env: &mut Env, block: Name, storage: Storage) -> Option<VariableId> {
        let entry = Entry::block(env.text(block), storage, &env.environment())?;
        Some(self.builtin_variable(env, entry))
    }

    pub fn builtin_type(&mut self, env: &mut Env, name: Name) -> Option<TypeId> {
        let entry = Entry::structure(env.text(name), &env.environment())?;
        Some(self.builtin_structure(env, entry))
    }

    fn builtin_variable(&mut self, env: &mut Env, entry: Entry) -> VariableId {
        if let Some(&known) = self.variables.get(&entry) {
            return known;
        }
        let qualifiers = entry.qualifiers(&env.environment());
        let identity = qualifiers.builtin.filter(|_| env.is_spirv()).map(|builtin| (builtin, qualifiers.storage));
        if let Some(&alias) = identity.and_then(|identity| self.interface.get(&identity)) {
            return alias;
        }
        let mut ty = self.builtin_variable_type(env, entry);
        if is_adapted(env, entry) {
            ty = match env.cx.types[ty] {
                Type::Matrix { scalar, columns, rows } => env.cx.types.matrix(scalar, rows, columns),
                _ => env.cx.types.vector(Scalar::U32, 4),
            };
        }
        let initializer = (qualifiers.storage == Storage::Const).then(|| {
            let value = env.cx.constant_expr(entry.values(&env.settings.limits), ty, Span::NONE);
            env.cx.exprs[value].precision = qualifiers.precision;
            value
        });
        let name = env.cx.names.intern(entry.name());
        let variable = env.cx.variables.push(Variable { name, span: Span::NONE, ty, qualifiers, initializer });
        self.variables.insert(entry, variable);
        self.interface.extend(identity.map(|identity| (identity, variable)));
        variable
    }

    pub fn builtin_variable_type(&mut self, env: &mut Env, entry: Entry) -> TypeId {
        let definition =
            if entry.is_block() { Some(entry) } else { Entry::structure(entry.type_name(), &env.environment()) };
        let structure = definition.map(|definition| self.builtin_structure(env, definition));
        entry.ty(structure, &env.settings.limits, &mut env.cx.types)
    }

    fn builtin_structure(&mut self, env: &mut Env, entry: Entry) -> TypeId {
        if let Some(&known) = self.structures.get(&entry) {
            return known;
        }
        let (environment, span) = (env.environment(), Span::NONE);
        let mut members = entry.members(&environment);
        members.retain(|&member| !is_dormant(env, member));
        let member = |member: Entry| Member {
            name: env.cx.names.intern(member.name()),
            span,
            ty: member.ty(None, &env.settings.limits, &mut env.cx.types),
            qualifiers: member.qualifiers(&environment),
        };
        let members = members.into_iter().map(member).collect();
        let (name, block) =
            (env.cx.names.intern(entry.type_name()), entry.is_block().then(|| entry.qualifiers(&environment)));
        let (_, ty) = env.cx.types.add_struct(Struct { name, span, members, block });
        self.structures.insert(entry, ty);
        ty
    }
}
