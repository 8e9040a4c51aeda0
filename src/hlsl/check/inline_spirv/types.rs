//! `vk::SpirvType` and its relatives.

use spirv::{Op, StorageClass};

use super::InlineSpirv;
use crate::base::{HashSet, Name, define_id};
use crate::consts;
use crate::diag::Code;
use crate::hir::{Node, Operand, StmtKind};
use crate::hlsl::check::scope::{ScopeId, Symbol};
use crate::hlsl::check::{Checked, FunctionRef, Ident, Shape, TemplateArgument, Ty, TyKind, Value, ast};
use crate::source::Span;
use crate::types::layout::Rules;
use crate::types::{SpirvType, SpirvTypeId, Storage, Type, TypeId, TypeOperand};

define_id!(SpelledId);

#[derive(Debug)]
pub struct Spelled {
    pub name: Name,
    pub shared: TypeId,
    /// The types nested in it, itself included.
    pub depth: usize,
}

/// The template and arguments of a type that is made here.
#[derive(Debug)]
pub(super) struct Origin {
    template: Name,
    arguments: Vec<TemplateArgument>,
    role: Role,
}

/// What a type stands for among the operands of another.
#[derive(Clone, Copy, Debug)]
enum Role {
    Type,
    Constant(Value),
    Literal(Value),
}

/// A type of `vk::ext_type_def`. It can be named before the call that gives its operands.
#[derive(Debug)]
pub(super) struct Numbered {
    ty: Ty,
    opcode: u32,
    is_defined: bool,
    first_use: Option<Span>,
}

pub fn is_type_name(name: &str) -> bool {
    let name = name.strip_prefix("vk::").unwrap_or_default();
    matches!(name, "SpirvType" | "SpirvOpaqueType" | "Literal" | "integral_constant" | "ext_type" | "ext_result_id")
}

/// The shared type that the later steps know how to keep and pass, if there is one.
fn known_type(definition: &SpirvType) -> Option<Type> {
    Some(match Op::from_u32(definition.opcode).filter(|_| definition.operands.is_empty())? {
        Op::TypeSampler => Type::Sampler { shadow: false },
        Op::TypeAccelerationStructureKHR => Type::AccelerationStructure,
        Op::TypeRayQueryKHR => Type::RayQuery,
        Op::TypeHitObjectNV => Type::HitObject { nv: true },
        Op::TypeHitObjectEXT => Type::HitObject { nv: false },
        _ => return None,
    })
}

impl<'a> InlineSpirv<'_, 'a> {
    pub fn as_spirv_instance(&self, ty: Ty) -> Option<(Name, Vec<TemplateArgument>)> {
        self.checker
            .inline_spirv
            .origins
            .get(&self.checker.tree.plain(ty))
            .map(|origin| (origin.template, origin.arguments.clone()))
    }

    /// The instance of a template that [`is_type_name`].
    pub fn inline_spirv_type(&mut self, template: Ident, arguments: Vec<TemplateArgument>) -> Checked<Ty> {
        use TemplateArgument::{Integer, Type};
        let (key, span) = ((template.name, arguments), template.span);
        if let Some(&known) = self.checker.inline_spirv.instances.get(&key) {
            return Ok(known);
        }
        let name = self.checker.templates().name_with_arguments(template.name, &key.1);
        let (ty, role) = match (self.checker.tree.text(template.name), &key.1[..]) {
            ("vk::ext_result_id", &[Type(ty)]) => return Ok(ty),
            ("vk::ext_type", &[Integer(number)]) => return self.numbered_type(number, span),
            ("vk::integral_constant", &[Type(ty), Integer(number)])
                if self
                    .checker
                    .tree
                    .numeric(ty)
                    .is_some_and(|numeric| numeric.shape == Shape::Scalar && !numeric.base.is_float()) =>
            {
                let value = self.checker.tree.filled(ty, consts::Value::Int(number), span);
                (self.marker_type(name, Some(value)), Role::Constant(value))
            }
            ("vk::Literal", &[Type(ty)]) if let Role::Constant(value) = self.role_of(ty) => {
                (self.marker_type(name, None), Role::Literal(value))
            }
            ("vk::SpirvOpaqueType", &[Integer(opcode), ref operands @ ..]) => {
                (self.spell_type(Ident { name, span }, opcode, None, operands)?, Role::Type)
            }
            ("vk::SpirvType", &[Integer(opcode), Integer(size), Integer(alignment), ref operands @ ..])
                if let (Ok(size), Ok(alignment)) = (u32::try_from(size), u32::try_from(alignment))
                    && (alignment == 0 || alignment.is_power_of_two()) =>
            {
                let footprint = (size > 0).then_some((size, alignment));
                (self.spell_type(Ident { name, span }, opcode, footprint, operands)?, Role::Type)
            }
            (text, _) => {
                let form = match text {
                    "vk::SpirvType" => "opcode, size, alignment as a power of two, operands...",
                    "vk::SpirvOpaqueType" => "opcode, operands...",
                    "vk::Literal" => "vk::integral_constant<type, value>",
                    "vk::integral_constant" => "integer type, value",
                    "vk::ext_type" => "number",
                    _ => "type",
                };
                return self.checker.tree.fail(span, Code::BadTypeArgument, format!("write {text}<{form}>"));
            }
        };
        self.checker
            .inline_spirv
            .origins
            .insert(ty, Origin { template: template.name, arguments: key.1.clone(), role });
        self.checker.inline_spirv.instances.insert(key, ty);
        Ok(ty)
    }

    fn role_of(&self, ty: Ty) -> Role {
        self.checker.inline_spirv.origins.get(&self.checker.tree.plain(ty)).map_or(Role::Type, |origin| origin.role)
    }

    /// A structure without data, but perhaps with the constant `value`.
    fn marker_type(&mut self, name: Name, value: Option<Value>) -> Ty {
        let (id, ty) =
            self.checker.within(ScopeId::GLOBAL, |checker| checker.new_record(Ident { name, span: Span::NONE }));
        self.checker.tree.records[id].complete = true;
        if let Some(value) = value {
            let (name, span) = (self.checker.tree.cx.names.intern("value"), self.checker.tree.span_of(value));
            self.checker.scopes.bind(self.checker.tree.records[id].scope, name, Symbol::Value(value), span);
        }
        ty
    }

    fn spell_type(
        &mut self,
        ident: Ident,
        opcode: i64,
        size_and_alignment: Option<(u32, u32)>,
        arguments: &[TemplateArgument],
    ) -> Checked<Ty> {
        let (opcode, span) = (self.type_opcode(opcode, ident.span)?, ident.span);
        let (mut operands, mut parts) = (Vec::new(), Vec::new());
        for &argument in arguments {
            match argument {
                TemplateArgument::Integer(number) => {
                    let constant = self.checker.tree.filled(Ty::INT, consts::Value::Int(number), span);
                    operands.push(TypeOperand::Constant(constant.expr));
                }
                TemplateArgument::Type(ty) => match self.role_of(ty) {
                    Role::Constant(value) => operands.push(TypeOperand::Constant(value.expr)),
                    Role::Literal(value) => {
                        operands.extend(self.literal_words(value)?.into_iter().map(TypeOperand::Literal))
                    }
                    Role::Type => {
                        if self.checker.tree.record_of(ty).is_some() {
                            self.checker.require_complete(ty, span)?;
                        }
                        self.checker.tree.require_shallow(self.checker.tree.type_depth(ty), span)?;
                        operands.push(self.type_operand(self.checker.tree.shared(ty), opcode, &operands, span)?);
                        parts.push(ty);
                    }
                },
                TemplateArgument::Template(_) => {
                    return self.checker.tree.fail(
                        span,
                        Code::BadTypeArgument,
                        "an operand of a type cannot be a template",
                    );
                }
            }
        }
        let definition = SpirvType { opcode, operands, size_and_alignment };
        let shared = match known_type(&definition) {
            Some(known) => self.checker.tree.cx.types.intern(known),
            None => self.checker.tree.cx.types.spirv_type(definition),
        };
        let depth = parts.iter().map(|&part| self.checker.tree.type_depth(part)).max().unwrap_or(0) + 1;
        let id = self.checker.tree.spelled.push(Spelled { name: ident.name, shared, depth });
        let ty = self.checker.tree.intern(TyKind::Spelled(id));
        parts.into_iter().for_each(|part| self.inherit_requirements(ty, part));
        Ok(ty)
    }

    /// An opcode that this compiler does not know may be a new type's.
    fn type_opcode(&mut self, number: i64, span: Span) -> Checked<u32> {
        let opcode = self.opcode(number, span)?;
        match Op::from_u32(opcode).map(|op| format!("{op:?}")) {
            Some(name) if !name.starts_with("Type") => {
                self.checker.tree.fail(span, Code::NotAType, format!("Op{name} declares no type"))
            }
            _ => Ok(opcode),
        }
    }

    /// What a pointer points to has the layout of its storage class, which is among the `earlier` operands.
    fn type_operand(&mut self, ty: TypeId, opcode: u32, earlier: &[TypeOperand], span: Span) -> Checked<TypeOperand> {
        use StorageClass::*;
        let types = &self.checker.tree.cx.types;
        let lacks_operands = |id: SpirvTypeId| types[id].opcode == Op::Nop as u32;
        if types.contains(ty, &|part| matches!(part, Type::Spirv(id) if lacks_operands(id))) {
            return self.checker.tree.fail(
                span,
                Code::IncompleteType,
                "a `vk::ext_type` in this operand is not yet defined by a call",
            );
        }
        let (&[TypeOperand::Literal(class)], Some(Op::TypePointer)) = (earlier, Op::from_u32(opcode)) else {
            return Ok(TypeOperand::Type(ty));
        };
        let storage = match StorageClass::from_u32(class) {
            Some(Uniform) => Some(Storage::Uniform),
            Some(StorageBuffer | PhysicalStorageBuffer | PushConstant | ShaderRecordBufferKHR) => Some(Storage::Buffer),
            _ => None,
        };
        Ok(TypeOperand::Pointee(
            ty,
            storage.map(|storage| Rules::of_block(&self.checker.tree.block_qualifiers(storage, false))),
        ))
    }

    /// Lets `vk::ext_type` name the type of a function that has `vk::ext_type_def`.
    pub fn declare_spelled_type(&mut self, function: FunctionRef) -> Checked<()> {
        let attributes = self.checker.functions[function].result.attributes;
        let Some(attribute) = self.checker.tree.attribute(attributes, "vk", "ext_type_def") else { return Ok(()) };
        let (number, opcode, span) =
            (self.checker.argument_number(attribute, 0)?, self.checker.argument_number(attribute, 1)?, attribute.span);
        if self.checker.inline_spirv.numbered.contains_key(&number) {
            return self.checker.tree.fail(
                span,
                Code::Redefinition,
                format!("another `vk::ext_type_def` has the number {number}"),
            );
        }
        let ident = self.checker.tree.made_up(&format!("vk::ext_type<{number}>"), span);
        let is_defined = self.checker.functions[function].parameters.is_empty();
        let ty = if is_defined {
            self.spell_type(ident, opcode.into(), None, &[])?
        } else {
            self.type_opcode(opcode.into(), span)?;
            let blank = SpirvType { opcode: Op::Nop as u32, operands: Vec::new(), size_and_alignment: None };
            let shared = self.checker.tree.cx.types.add_spirv_type(blank);
            let id = self.checker.tree.spelled.push(Spelled { name: ident.name, shared, depth: 1 });
            self.checker.tree.intern(TyKind::Spelled(id))
        };
        self.checker.inline_spirv.numbered.insert(number, Numbered { ty, opcode, is_defined, first_use: None });
        self.attach_requirements(ty, attributes)
    }

    fn numbered_type(&mut self, number: i64, span: Span) -> Checked<Ty> {
        let Some(numbered) =
            u32::try_from(number).ok().and_then(|number| self.checker.inline_spirv.numbered.get_mut(&number))
        else {
            return self.checker.tree.fail(
                span,
                Code::UndeclaredName,
                format!("no `vk::ext_type_def` before this has the number {number}"),
            );
        };
        numbered.first_use.get_or_insert(span);
        Ok(numbered.ty)
    }

    /// The first call gives the type its operands. A reference stands for the type of its variable.
    pub(super) fn call_type_definition(
        &mut self,
        function: FunctionRef,
        attribute: &'a ast::Attribute,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let number = self.checker.argument_number(attribute, 0)?;
        let Some(&Numbered { ty, opcode, is_defined, .. }) = self.checker.inline_spirv.numbered.get(&number) else {
            return self.checker.tree.fail(
                span,
                Code::InvalidTemplate,
                "a function that defines a type cannot be a template",
            );
        };
        self.require_for_type(ty);
        if let (false, TyKind::Spelled(spelled), Type::Spirv(id)) =
            (is_defined, self.checker.tree.kind(ty), self.checker.tree.cx.types[self.checker.tree.shared(ty)])
        {
            let mut operands = Vec::new();
            for operand in self.spelled_operands(function, arguments)? {
                operands.push(match operand {
                    Operand::Literal(word) => TypeOperand::Literal(word),
                    Operand::Pointer(place) => {
                        self.type_operand(self.checker.tree.cx.ty(place), opcode, &operands, span)?
                    }
                    Operand::Value(value) if self.checker.tree.cx.is_constant_expression(value) => {
                        TypeOperand::Constant(value)
                    }
                    _ => {
                        return self.checker.tree.fail(
                            span,
                            Code::NotConstant,
                            "an operand of a type must be a constant or a reference",
                        );
                    }
                });
            }
            let depth = arguments.iter().map(|argument| self.checker.tree.type_depth(argument.ty)).max().unwrap_or(0);
            self.checker.tree.require_shallow(depth, span)?;
            arguments.iter().for_each(|argument| self.inherit_requirements(ty, argument.ty));
            self.checker.tree.cx.types[id] = SpirvType { opcode, operands, size_and_alignment: None };
            (self.checker.tree.spelled[spelled].depth, self.checker.inline_spirv.numbered[&number].is_defined) =
                (depth + 1, true);
            self.require_for_type(ty);
        }
        Ok(self.checker.tree.sequence(&[], span))
    }

    /// Only a type that code uses matters, since a header may declare many.
    pub(super) fn report_undefined_types(&mut self) {
        let undefined = self.checker.inline_spirv.numbered.values().filter(|numbered| !numbered.is_defined);
        let mut undefined: Vec<_> = undefined.filter_map(|numbered| Some((numbered.ty, numbered.first_use?))).collect();
        if undefined.is_empty() {
            return;
        }
        let mut used: HashSet<TypeId> =
            self.checker.tree.unit.globals.iter().map(|&global| self.checker.tree.cx.variables[global].ty).collect();
        for function in self.walk_used_code(&mut |node| match node {
            Node::Expr(expr) => _ = used.insert(self.checker.tree.cx.ty(expr)),
            Node::Stmt(statement)
                if let StmtKind::Declare(declarators) = &self.checker.tree.cx.stmts[statement].kind =>
            {
                used.extend(
                    declarators.iter().map(|declarator| self.checker.tree.cx.variables[declarator.variable].ty),
                );
            }
            Node::Stmt(_) => {}
        }) {
            used.extend(
                self.checker.tree.cx.functions[function]
                    .parameters
                    .iter()
                    .map(|&parameter| self.checker.tree.cx.variables[parameter].ty),
            );
        }
        let types = &self.checker.tree.cx.types;
        undefined.retain(|&(ty, _)| {
            used.iter().any(|&whole| types.contains(whole, &|part| part == types[self.checker.tree.shared(ty)]))
        });
        for (ty, span) in undefined {
            let message = format!(
                "`{}` has no operands, since the function that defines it is never called",
                self.checker.tree.type_name(ty)
            );
            self.checker.tree.error(span, Code::IncompleteType, message);
        }
    }
}
