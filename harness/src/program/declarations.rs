//! The variables of a pipeline that most programs need. A binding is in set 0.

use super::ordering::{SCOPES, Scope};
use super::{Declaration, Expr, Printer, Type, Variable};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    /// Writes are visible to other workgroups.
    Coherent,
    /// Coherent within a scope. Only GLSL has this and the next two.
    Scoped(Scope),
    /// Barriers order its accesses, and must also make them available and visible.
    NonPrivate,
    Volatile,
}

impl Access {
    /// With a space after it, unless it is empty.
    pub(super) fn qualifier(self, printer: &mut Printer) -> String {
        if matches!(self, Access::Scoped(_) | Access::NonPrivate) {
            printer.extension(SCOPES);
        }
        match self {
            Access::Read => printer.pick("readonly ", "").to_owned(),
            Access::Write => printer.pick("writeonly ", "").to_owned(),
            Access::ReadWrite => String::new(),
            Access::Coherent => printer.pick("coherent ", "globallycoherent ").to_owned(),
            Access::Scoped(scope) => format!("{scope:?}coherent ").to_lowercase(),
            Access::NonPrivate | Access::Volatile => format!("{self:?} ").to_lowercase(),
        }
    }
}

/// A storage buffer. The variable is a run-time array.
pub struct Buffer {
    pub binding: u32,
    pub access: Access,
}

/// A uniform buffer that holds only the variable.
pub struct Uniform {
    pub binding: u32,
}

/// Memory of the workgroup.
pub struct Shared;

/// A specialization constant.
pub struct Specialization {
    pub id: u32,
    pub default: Expr,
}

/// A built-in input. In HLSL it is a parameter of `main`, so other functions must be handed its value.
#[derive(Clone, Copy)]
pub struct StageBuiltin {
    pub glsl: &'static str,
    pub semantic: &'static str,
}

impl Declaration for Buffer {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (Buffer { binding, access }, name) = (self, &variable.name);
        let qualifier = access.qualifier(printer);
        let text = if printer.is_glsl() {
            let member = printer.declarator(&variable.ty, name);
            format!("layout(binding = {binding}) {qualifier}buffer {} {{ {member}; }};", block_name(name))
        } else {
            let (prefix, register) = if *access == Access::Read { ("", 't') } else { ("RW", 'u') };
            let element = printer.type_name(&variable.ty.part(0));
            format!("{qualifier}{prefix}StructuredBuffer<{element}> {name} : register({register}{binding});")
        };
        printer.global(text);
    }
}

impl Declaration for Uniform {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (binding, block) = (self.binding, block_name(&variable.name));
        let member = printer.declarator(&variable.ty, &variable.name);
        printer.global(printer.pick(
            format!("layout(binding = {binding}) uniform {block} {{ {member}; }};"),
            format!("cbuffer {block} : register(b{binding}) {{ {member}; }};"),
        ));
    }
}

impl Declaration for Shared {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let declarator = printer.declarator(&variable.ty, &variable.name);
        printer.global(format!("{} {declarator};", printer.pick("shared", "groupshared")));
    }
}

impl Declaration for Specialization {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (id, default) = (self.id, printer.expr(&self.default));
        let declarator = printer.declarator(&variable.ty, &variable.name);
        let layout = printer.pick(format!("layout(constant_id = {id})"), format!("[[vk::constant_id({id})]]"));
        printer.global(format!("{layout} const {declarator} = {default};"));
    }
}

impl Declaration for StageBuiltin {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        if !printer.is_glsl() {
            let declarator = printer.declarator(&variable.ty, &variable.name);
            printer.parameter(format!("{declarator} : {}", self.semantic));
        }
    }

    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        printer.pick(self.glsl, &variable.name).to_owned()
    }
}

/// The name of the block around a variable.
pub(super) fn block_name(variable: &str) -> String {
    let (first, rest) = variable.split_at(1);
    format!("{}{rest}Block", first.to_uppercase())
}

impl Expr {
    pub fn buffer(name: &str, element: &Type, binding: u32, access: Access) -> Expr {
        Expr::declared(name, element.runtime_array(), Buffer { binding, access })
    }

    /// The invocation's index in its workgroup.
    pub fn local_index() -> Expr {
        let builtin = StageBuiltin { glsl: "gl_LocalInvocationIndex", semantic: "SV_GroupIndex" };
        Expr::declared("local_index", Type::UINT, builtin)
    }
}
