//! Declares each built-in variable, block, constant and structure when the shader first names it.

use spirv::{BuiltIn, Capability, Op};

use crate::base::{HashMap, Name};
use crate::builtins::{Entry, Words};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{ExprId, Opcode, Operand, Primitive, Swizzle, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::{Member, Scalar, Storage, Struct, Type, TypeId};

#[derive(Default)]
pub struct Builtins {
    variables: HashMap<Entry, VariableId>,
    structures: HashMap<Entry, TypeId>,
    /// A module may hold each built-in once, whatever names GLSL has for it.
    interface: HashMap<(BuiltIn, Storage), VariableId>,
    /// The first `globals_seen` globals, by storage and location.
    located: HashMap<(Storage, u32), VariableId>,
    globals_seen: usize,
    /// Whether `beginInvocationInterlockARB` and `endInvocationInterlockARB` have been called.
    pub(super) interlock: [bool; 2],
}

#[derive(Clone, Copy)]
pub struct BuiltinSymbol {
    pub variable: VariableId,
    /// For a member of a block that has no instance name.
    pub member: Option<u32>,
}

impl Checker<'_> {
    /// What an identifier means where no scope declares it. A redeclaration edits the variable in place.
    pub fn builtin_symbol(&mut self, name: Name) -> Option<BuiltinSymbol> {
        let entry = self.builtin_entry(name)?;
        let variable = self.builtin_variable(entry.owner());
        if !entry.is_member() {
            return Some(BuiltinSymbol { variable, member: None });
        }
        let block = self.cx.types.innermost_struct(self.cx.variables[variable].ty)?;
        let index = self.cx.types[block].members.iter().position(|member| member.name == name)?;
        Some(BuiltinSymbol { variable, member: Some(index as u32) })
    }

    pub fn builtin_block(&mut self, block: Name, storage: Storage) -> Option<VariableId> {
        let entry = Entry::block(self.text(block), storage, &self.environment())?;
        Some(self.builtin_variable(entry))
    }

    pub fn builtin_type(&mut self, name: Name) -> Option<TypeId> {
        let entry = Entry::structure(self.text(name), &self.environment())?;
        Some(self.builtin_structure(entry))
    }

    /// Asks for the extension that a built-in variable or member needs.
    pub fn check_builtin_use(&mut self, name: Name, span: Span) {
        let entry = Entry::all(self.text(name), &self.environment()).next();
        if let Some(entry) = entry {
            self.require_gate(entry.gate(), entry.name(), span);
            self.check_mesh_indices(entry, span);
            if self.stage == Stage::TessControl
                && matches!(entry.builtin(), Some(BuiltIn::Layer | BuiltIn::ViewportIndex))
            {
                self.forbid_in_vulkan(span, format_args!("`{}` in a tessellation control shader", entry.name()));
            }
            // A ray flag is a plain number in the module, so nothing later could tell that it needs a capability.
            if entry.gate().extensions() == [Extension::GL_EXT_opacity_micromap] {
                self.requirements.capabilities.push(Capability::RayTracingOpacityMicromapEXT as u32);
            }
        }
    }

    fn check_mesh_indices(&mut self, entry: Entry, span: Span) {
        let (primitive, word) = match entry.builtin() {
            Some(BuiltIn::PrimitivePointIndicesEXT) => (Primitive::Points, "points"),
            Some(BuiltIn::PrimitiveLineIndicesEXT) => (Primitive::Lines, "lines"),
            Some(BuiltIn::PrimitiveTriangleIndicesEXT) => (Primitive::Triangles, "triangles"),
            _ => return,
        };
        if self.is_spirv() && self.modes.output_primitive.is_some_and(|declared| declared != primitive) {
            self.error(span, Code::MissingLayout, format!("`{}` needs `layout({word}) out;`", entry.name()));
        }
    }

    /// The value that `name` has in GLSL, given that of its variable, whose type in SPIR-V may be another.
    pub fn adapt_builtin(&mut self, name: Name, value: ExprId, span: Span) -> ExprId {
        let Some(entry) = self.builtin_entry(name).filter(|entry| self.is_adapted(*entry)) else { return value };
        let ty = entry.ty(None, &self.settings.limits, &mut self.cx.types);
        let (op, operand) = if entry.is(Words::TRANSPOSED) {
            (Op::Transpose, value)
        } else {
            (Op::Bitcast, sema::swizzle(self.cx, value, Swizzle::new([0, 1]), span))
        };
        self.cx.instruction(Opcode::Core(op as u32), vec![Operand::Value(operand)], ty, span)
    }

    /// Whether `name` is a member that its built-in block is made without. A redeclaration may still list it.
    pub fn is_dormant_member(&self, name: Name) -> bool {
        Entry::all(self.text(name), &self.environment()).any(|entry| entry.is_member() && self.is_dormant(entry))
    }

    /// Merely decorating a member as an extension's built-in would take that extension's capability.
    fn is_dormant(&self, member: Entry) -> bool {
        let (extensions, (core, _)) = (member.gate().extensions(), member.gate().core_versions());
        self.is_spirv() && !extensions.is_empty() && core == 0 && !self.has_any(extensions)
    }

    /// The global with this storage and location.
    pub(super) fn global_at(&mut self, storage: Storage, location: i64) -> Option<VariableId> {
        let unseen = std::mem::replace(&mut self.builtins.globals_seen, self.globals.len());
        for &variable in self.globals.iter().skip(unseen) {
            let qualifiers = &self.cx.variables[variable].qualifiers;
            self.builtins.located.extend(qualifiers.layout().location.map(|at| ((qualifiers.storage, at), variable)));
        }
        self.builtins.located.get(&(storage, location.try_into().ok()?)).copied()
    }

    fn is_adapted(&self, entry: Entry) -> bool {
        self.is_spirv() && entry.is(Words::TRANSPOSED | Words::MASK)
    }

    fn builtin_entry(&self, name: Name) -> Option<Entry> {
        let text = Some(self.text(name)).filter(|text| text.starts_with("gl_"))?;
        Entry::identifier(text, &self.environment())
    }

    fn builtin_variable(&mut self, entry: Entry) -> VariableId {
        if let Some(&known) = self.builtins.variables.get(&entry) {
            return known;
        }
        let qualifiers = entry.qualifiers(&self.environment());
        let identity = qualifiers.builtin.filter(|_| self.is_spirv()).map(|builtin| (builtin, qualifiers.storage));
        if let Some(&alias) = identity.and_then(|identity| self.builtins.interface.get(&identity)) {
            return alias;
        }
        let mut ty = self.builtin_variable_type(entry);
        if self.is_adapted(entry) {
            ty = match self.cx.types[ty] {
                Type::Matrix { scalar, columns, rows } => self.cx.types.matrix(scalar, rows, columns),
                _ => self.cx.types.vector(Scalar::U32, 4),
            };
        }
        let initializer = (qualifiers.storage == Storage::Const).then(|| {
            let value = self.cx.constant_expr(entry.values(&self.settings.limits), ty, Span::NONE);
            self.cx.exprs[value].precision = qualifiers.precision;
            value
        });
        let name = self.cx.names.intern(entry.name());
        let variable = self.cx.variables.push(Variable { name, span: Span::NONE, ty, qualifiers, initializer });
        self.builtins.variables.insert(entry, variable);
        self.builtins.interface.extend(identity.map(|identity| (identity, variable)));
        variable
    }

    pub(super) fn builtin_variable_type(&mut self, entry: Entry) -> TypeId {
        let definition =
            if entry.is_block() { Some(entry) } else { Entry::structure(entry.type_name(), &self.environment()) };
        let structure = definition.map(|definition| self.builtin_structure(definition));
        entry.ty(structure, &self.settings.limits, &mut self.cx.types)
    }

    fn builtin_structure(&mut self, entry: Entry) -> TypeId {
        if let Some(&known) = self.builtins.structures.get(&entry) {
            return known;
        }
        let (environment, span) = (self.environment(), Span::NONE);
        let mut members = entry.members(&environment);
        members.retain(|&member| !self.is_dormant(member));
        let member = |member: Entry| Member {
            name: self.cx.names.intern(member.name()),
            span,
            ty: member.ty(None, &self.settings.limits, &mut self.cx.types),
            qualifiers: member.qualifiers(&environment),
        };
        let members = members.into_iter().map(member).collect();
        let (name, block) =
            (self.cx.names.intern(entry.type_name()), entry.is_block().then(|| entry.qualifiers(&environment)));
        let (_, ty) = self.cx.types.add_struct(Struct { name, span, members, block });
        self.builtins.structures.insert(entry, ty);
        ty
    }
}
