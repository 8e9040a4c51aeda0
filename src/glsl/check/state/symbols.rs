//! The names in scope, and the rules for declaring one.

use super::builtins::Builtins;
use super::globals::Globals;
use crate::base::{HashMap, HashSet, Name};
use crate::builtins::{Environment, variable_names};
use crate::diag::Code;
use crate::glsl::check::builtins::calls::is_builtin_function;
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::symbols::{did_you_mean, gives_hints};
use crate::glsl::check::spelling::storage_name;
use crate::glsl::syntax as ast;
use crate::hir::{Context, ExprFlags, ExprId, VariableId};
use crate::sema::{self, Scopes};
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{Qualifiers, Storage, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Symbol {
    Variable(VariableId),
    /// A member of a block without an instance name.
    Member {
        variable: VariableId,
        index: u32,
    },
    Type(TypeId),
    /// One or more overloads, and where the first was declared.
    Functions(Span),
    BlockName,
    /// Its declaration had an error, so a use is no further one.
    Error,
}

/// How many of the latest names are searched for a suggestion.
const SEARCHED_NAMES: usize = 2000;

/// The names that the shader has declared.
#[derive(Default)]
pub struct Symbols {
    scopes: Scopes<Symbol>,
    block_names: HashMap<(Name, Storage), Span>,
    /// Variables that stand in for undeclared names.
    stand_ins: HashSet<VariableId>,
}

impl Symbols {
    pub fn push(&mut self) {
        self.scopes.push();
    }

    pub fn pop(&mut self) {
        self.scopes.pop();
    }

    pub fn is_global(&self) -> bool {
        self.scopes.is_global()
    }

    pub fn get(&self, name: Name) -> Option<&Symbol> {
        self.scopes.get(name)
    }

    /// The binding that the innermost scope itself made.
    pub fn get_here(&self, name: Name) -> Option<&Symbol> {
        self.scopes.get_here(name)
    }

    /// As [`Self::declare`], but hides an earlier binding of this scope without an error.
    pub fn bind(&mut self, name: Name, symbol: Symbol) {
        self.scopes.declare(name, symbol);
    }

    pub fn is_stand_in(&self, variable: VariableId) -> bool {
        self.stand_ins.contains(&variable)
    }

    /// From ESSL 300 on, no global name may be that of a built-in function.
    pub fn clashes_with_builtin_function(&self, env: &mut Env, name: Name) -> bool {
        self.is_global() && env.version.at_least(0, 300) && is_builtin_function(env, name)
    }

    /// Binds a name in the current scope, unless it is taken.
    pub fn declare(&mut self, env: &mut Env, name: ast::Ident, symbol: Symbol) -> bool {
        match self.get_here(name.name).copied() {
            None | Some(Symbol::Error) if self.clashes_with_builtin_function(env, name.name) => {
                env.error(
                    name.span,
                    Code::Redefinition,
                    format!("`{}` is the name of a built-in function", env.text(name.name)),
                )
                .help("choose another name");
                return false;
            }
            None | Some(Symbol::Error) => {}
            Some(Symbol::Functions(_)) if env.separates_functions() => {}
            Some(earlier) => {
                report_redefinition(env, name, earlier);
                return false;
            }
        }
        self.bind(name.name, symbol);
        true
    }

    /// Blocks of different storage may share a name, but nothing else may have it.
    pub fn declare_block_name(&mut self, env: &mut Env, name: ast::Ident, storage: Storage, span: Span) {
        if let Some(earlier) = self.block_names.insert((name.name, storage), name.span) {
            let message = format!("there is already a {} block named `{}`", storage_name(storage), env.text(name.name));
            env.error(span, Code::Redefinition, message).label(earlier, "first declared here");
        } else if self.get(name.name) != Some(&Symbol::BlockName) {
            self.declare(env, name, Symbol::BlockName);
        }
    }

    pub fn suggest_type(&self, env: &Env, word: &str) -> Option<String> {
        ast::how_to_enable(word, env.version, env.stage, env.is_vulkan()).or_else(|| {
            let own =
                self.scopes.visible().take(SEARCHED_NAMES).filter(|(_, symbol)| matches!(symbol, Symbol::Type(_)));
            let common =
                "float int uint bool void vec2 vec3 vec4 ivec2 uvec2 mat3 mat4 sampler2D uniform const".split(' ');
            let similar = sema::nearest(word, common.chain(own.map(|(name, _)| env.text(name))))?;
            Some(format!("did you mean `{similar}`?"))
        })
    }

    #[inline]
    pub fn use_variable(&self, cx: &mut Context, variable: VariableId, span: Span) -> ExprId {
        let value = sema::variable(cx, variable, span);
        if self.is_stand_in(variable) {
            cx.exprs[value].flags |= ExprFlags::POISONED;
        }
        value
    }

    /// Reports the name once, and declares it as a `float`.
    pub fn report_undeclared(&mut self, env: &mut Env, name: Name, span: Span) -> ExprId {
        let text = env.text(name);
        let message = format!("`{text}` is not declared");
        let help = match text {
            "gl_VertexID" if env.is_vulkan() => Some("Vulkan has `gl_VertexIndex` in its place".into()),
            "gl_InstanceID" if env.is_vulkan() => Some("Vulkan has `gl_InstanceIndex` in its place".into()),
            "gl_FragColor" | "gl_FragData" => Some("declare an output: `layout(location = 0) out vec4 color;`".into()),
            _ => self.suggestion(
                env,
                name,
                |symbol| matches!(symbol, Symbol::Variable(_) | Symbol::Member { .. }),
                variable_names,
            ),
        };
        env.error(span, Code::UndeclaredName, message).help = help;
        let variable = env.cx.temporary(name, TypeId::F32, span);
        self.stand_ins.insert(variable);
        self.bind(name, Symbol::Variable(variable));
        self.use_variable(env.cx, variable, span)
    }

    /// Names the nearest symbol in scope that is `wanted`, or the nearest of the built-in names.
    pub fn suggestion(
        &self,
        env: &Env,
        wrong: Name,
        wanted: fn(Symbol) -> bool,
        builtin_names: fn(&Environment) -> Vec<&'static str>,
    ) -> Option<String> {
        if !gives_hints(env.cx) {
            return None;
        }
        let is_real = |symbol| !matches!(symbol, Symbol::Variable(id) if self.is_stand_in(id));
        let symbols = self.scopes.visible().filter(|&(_, &symbol)| wanted(symbol) && is_real(symbol));
        let mut candidates: Vec<&str> = builtin_names(&Environment::new(env.version, env.stage, env.settings));
        candidates.splice(..0, symbols.map(|(name, _)| env.text(name)));
        did_you_mean(env.cx, wrong, candidates.into_iter())
    }
}

/// What a name means here, without counting as a use.
pub fn lookup(env: &mut Env, symbols: &Symbols, builtins: &mut Builtins, name: Name) -> Option<Symbol> {
    symbols.get(name).copied().or_else(|| builtins.builtin_symbol(env, name))
}

#[inline]
pub fn is_builtin_name(cx: &Context, name: Name) -> bool {
    cx.names.bytes(name).starts_with(b"gl_")
}

/// Whether `variable` is, or holds, the built-in `name`, and not the shader's own variable of that name.
pub fn is_builtin_variable(
    env: &mut Env,
    builtins: &mut Builtins,
    globals: &Globals,
    name: Name,
    variable: VariableId,
) -> bool {
    globals.lists_builtin(variable)
        || matches!(builtins.builtin_symbol(env, name), Some(Symbol::Variable(found) | Symbol::Member { variable: found, .. }) if found == variable)
}

pub fn report_redefinition(env: &mut Env, name: ast::Ident, earlier: Symbol) {
    let (kind, place) = match earlier {
        Symbol::Variable(variable) => ("a variable", env.cx.variables[variable].span),
        Symbol::Member { variable, index } => {
            let block = env.cx.types.innermost_struct(env.cx.variables[variable].ty);
            ("a member of a block", block.map_or(Span::NONE, |id| env.cx.types[id].members[index as usize].span))
        }
        Symbol::Type(ty) => match env.cx.types[ty] {
            Type::Struct(id) | Type::Reference(id) => ("a type", env.cx.types[id].span),
            _ => ("a type", Span::NONE),
        },
        Symbol::Functions(first) => ("a function", first),
        Symbol::BlockName | Symbol::Error => ("a block", Span::NONE),
    };
    let message = format!("`{}` is already the name of {kind} in this scope", env.text(name.name));
    let diagnostic = env.error(name.span, Code::Redefinition, message);
    if !place.is_none() {
        diagnostic.label(place, "first declared here");
    }
}

pub fn check_reserved_name(env: &mut Env, name: ast::Ident) {
    let text = env.text(name.name);
    let (is_builtin, has_underscores) =
        (text.starts_with("gl_"), text.as_bytes().array_windows().any(|pair| pair == b"__"));
    if !is_builtin && !has_underscores || env.has(GL_EXT_spirv_intrinsics) {
        return;
    }
    if is_builtin {
        env.error(name.span, Code::ReservedName, "names that begin with `gl_` belong to the language")
            .note("only some built-in variables can be redeclared, and only in some versions");
    } else if env.is_es() && env.version.number < 300 {
        env.error(name.span, Code::ReservedName, "ESSL 100 reserves names that contain `__`");
    } else {
        env.warning(name.span, Code::ReservedName, "names that contain `__` are reserved for the implementation");
    }
}

/// The type and qualifiers of a variable, or of a member of a block without an instance name.
pub fn parts_mut(cx: &mut Context, symbol: Symbol) -> Option<(&mut TypeId, &mut Qualifiers)> {
    match symbol {
        Symbol::Variable(variable) => {
            let variable = &mut cx.variables[variable];
            Some((&mut variable.ty, &mut variable.qualifiers))
        }
        Symbol::Member { variable, index } => {
            let block = cx.types.innermost_struct(cx.variables[variable].ty)?;
            let member = cx.types[block].members.get_mut(index as usize)?;
            Some((&mut member.ty, &mut member.qualifiers))
        }
        _ => None,
    }
}
