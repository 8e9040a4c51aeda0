//! Reading attributes, and the bindings that they and `register` give.

use super::ObjectKind;
use crate::base::Name;
use crate::diag::Code;
use crate::hir::ExprKind;
use crate::hlsl::check::{Checked, Checker, Declaration, Ty, Value};
use crate::hlsl::syntax::ast::{self, Modifiers};
use crate::target::Stage;
use crate::types::{Flags, Qualifiers, Register};

impl<'a> Checker<'a> {
    pub fn vulkan_attributes(&self, among: &'a [ast::Attribute], name: &str) -> Vec<&'a ast::Attribute> {
        among.iter().filter(|&one| self.attribute(std::slice::from_ref(one), "vk", name).is_some()).collect()
    }

    /// `[[vk::name]]`, or the entry `name` of glslang's `layout(...)`.
    pub fn layout_attribute(&self, declaration: &Declaration<'a>, name: &str) -> Option<&'a ast::Attribute> {
        self.attribute(declaration.attributes, "vk", name)
            .or_else(|| self.attribute(declaration.attributes, "layout", name))
            .or_else(|| self.attribute(&declaration.annotations.layout, "layout", name))
    }

    /// The number that [`Checker::layout_attribute`] holds.
    pub fn layout_number(&mut self, declaration: &Declaration<'a>, name: &str) -> Checked<Option<u32>> {
        self.layout_attribute(declaration, name).map(|attribute| self.argument_number(attribute, 0)).transpose()
    }

    pub fn attribute_argument(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<&'a ast::Expr> {
        match attribute.arguments.get(at) {
            Some(argument) => Ok(argument),
            None => {
                let message = format!("the attribute `{}` lacks an argument", self.text(attribute.name));
                self.fail(attribute.span, Code::BadAttribute, message)
            }
        }
    }

    pub fn argument_number(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<u32> {
        let argument = self.attribute_argument(attribute, at)?;
        self.constant_u32(argument)
    }

    pub fn attribute_string(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<Name> {
        let argument = self.attribute_argument(attribute, at)?;
        let value = self.expr(argument)?;
        match self.cx.exprs[value.expr].kind {
            ExprKind::String(text) => Ok(text),
            _ => self.fail(argument.span, Code::BadAttribute, "this argument must be a string"),
        }
    }

    pub fn literal_operands(&mut self, arguments: &'a [ast::Expr]) -> Checked<Vec<u32>> {
        arguments.iter().map(|argument| self.expr(argument).and_then(|value| self.literal_operand(value))).collect()
    }

    /// A constant or a specialization expression.
    pub fn constant_argument(&mut self, argument: &'a ast::Expr) -> Checked<Value> {
        let value = self.expr(argument)?;
        let value = self.concrete(value);
        if !self.cx.is_constant_expression(value.expr) || value.ty == Ty::STRING {
            return self.fail(argument.span, Code::NotConstant, "this argument must be a constant");
        }
        Ok(value)
    }

    /// The `register` that applies to this stage, preferably one with `letter`.
    pub(super) fn register_for(&self, declaration: &Declaration<'a>, letter: char) -> Option<ast::Register> {
        let profile = match self.stage {
            Some(Stage::Vertex) => "vs",
            Some(Stage::TessControl) => "hs",
            Some(Stage::TessEvaluation) => "ds",
            Some(Stage::Geometry) => "gs",
            Some(Stage::Fragment) => "ps",
            _ => "cs",
        };
        let rank = |register: &ast::Register| {
            let for_stage = register.profile.map(|named| self.text(named.name).starts_with(profile));
            (register.slot.is_some_and(|(own, _)| own == letter), for_stage != Some(false), for_stage.is_some())
        };
        let is_binding =
            |register: &ast::Register| register.slot.is_none_or(|(own, _)| (own == 'c') == (letter == 'c'));
        declaration.annotations.registers.iter().copied().filter(is_binding).max_by_key(rank)
    }

    /// Fills in the binding and the memory qualifiers of a resource.
    pub fn bind(
        &mut self,
        declaration: &Declaration<'a>,
        kind: ObjectKind,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        let letter = kind.register_letter();
        let written = self.register_for(declaration, letter);
        let (mut letter, index) =
            written.and_then(|register| register.slot).map_or((letter, None), |(own, index)| (own, Some(index)));
        // The sampler of a combined descriptor follows its texture through the binding shifts.
        if self.attribute(declaration.attributes, "vk", "combinedimagesampler").is_some() {
            letter = 't';
        }
        let mut set = self.layout_number(declaration, "set")?;
        if let Some(attribute) = self.attribute(declaration.attributes, "vk", "binding") {
            let implied = self.is_dxc().then(|| self.settings.bindings.default_sets.last().map_or(0, |set| set.1));
            set = if attribute.arguments.len() > 1 { Some(self.argument_number(attribute, 1)?) } else { implied };
        }
        let layout = qualifiers.layout_mut();
        layout.register = Some(Register { kind: letter, index, space: written.and_then(|register| register.space) });
        (layout.set, layout.binding) = (set, self.layout_number(declaration, "binding")?);
        layout.input_attachment_index = self.layout_number(declaration, "input_attachment_index")?;
        layout.format = self.declared_format(declaration)?;

        let has = |name| self.attribute(declaration.attributes, "spv", name).is_some();
        let flags = &mut qualifiers.flags;
        // A member of a global structure has the qualifier in its type.
        if declaration.modifiers.contains(Modifiers::GLOBALLYCOHERENT) || self.type_qualifiers(declaration.ty).coherent
        {
            *flags |= Flags::COHERENT;
        }
        flags.set(Flags::READONLY, flags.contains(Flags::READONLY) || has("nonwritable"));
        flags.set(Flags::WRITEONLY, has("nonreadable"));
        self.spelled_decorations(declaration.attributes, qualifiers)
    }
}
