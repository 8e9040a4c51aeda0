//! Reading attributes and their arguments.

use super::{Checked, Checker, Declaration, Ty, Value, ast};
use crate::base::Name;
use crate::diag::Code;
use crate::hir::ExprKind;

impl<'a> Checker<'a> {
    /// What the string in an attribute stands for. Its case does not matter, unless `choose` knows only its own.
    pub(super) fn attribute_choice<T>(
        &mut self,
        attribute: &'a ast::Attribute,
        choose: fn(&str) -> Option<T>,
    ) -> Checked<T> {
        let name = self.attribute_string(attribute, 0)?;
        let text = self.tree.text(name);
        match choose(text).or_else(|| choose(&text.to_ascii_lowercase())) {
            Some(choice) => Ok(choice),
            None => {
                let message = format!("Vulkan has no `{text}` for the attribute `{}`", self.tree.text(attribute.name));
                self.tree.fail(attribute.span, Code::BadAttribute, message)
            }
        }
    }

    /// The one argument of an attribute such as `[[vk::offset(16)]]`, if the attribute is there.
    pub(super) fn attribute_number(&mut self, attribute: Option<&'a ast::Attribute>) -> Checked<Option<u32>> {
        match attribute.map(|attribute| (attribute.arguments.as_slice(), attribute.span)) {
            None => Ok(None),
            Some(([argument], _)) => self.constant_u32(argument).map(Some),
            Some((_, span)) => self.tree.fail(span, Code::BadAttribute, "this attribute takes one number"),
        }
    }

    pub(super) fn vulkan_attributes(&self, among: &'a [ast::Attribute], name: &str) -> Vec<&'a ast::Attribute> {
        among.iter().filter(|&one| self.tree.attribute(std::slice::from_ref(one), "vk", name).is_some()).collect()
    }

    /// `[[vk::name]]`, or the entry `name` of glslang's `layout(...)`.
    pub(super) fn layout_attribute(&self, declaration: &Declaration<'a>, name: &str) -> Option<&'a ast::Attribute> {
        self.tree
            .attribute(declaration.attributes, "vk", name)
            .or_else(|| self.tree.attribute(declaration.attributes, "layout", name))
            .or_else(|| self.tree.attribute(&declaration.annotations.layout, "layout", name))
    }

    /// The number that [`Checker::layout_attribute`] holds.
    pub(super) fn layout_number(&mut self, declaration: &Declaration<'a>, name: &str) -> Checked<Option<u32>> {
        self.layout_attribute(declaration, name).map(|attribute| self.argument_number(attribute, 0)).transpose()
    }

    fn attribute_argument(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<&'a ast::Expr> {
        match attribute.arguments.get(at) {
            Some(argument) => Ok(argument),
            None => {
                let message = format!("the attribute `{}` lacks an argument", self.tree.text(attribute.name));
                self.tree.fail(attribute.span, Code::BadAttribute, message)
            }
        }
    }

    pub(super) fn argument_number(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<u32> {
        let argument = self.attribute_argument(attribute, at)?;
        self.constant_u32(argument)
    }

    pub(super) fn attribute_string(&mut self, attribute: &'a ast::Attribute, at: usize) -> Checked<Name> {
        let argument = self.attribute_argument(attribute, at)?;
        let value = self.expr(argument)?;
        match self.tree.cx.exprs[value.expr].kind {
            ExprKind::String(text) => Ok(text),
            _ => self.tree.fail(argument.span, Code::BadAttribute, "this argument must be a string"),
        }
    }

    pub(super) fn literal_operands(&mut self, arguments: &'a [ast::Expr]) -> Checked<Vec<u32>> {
        arguments
            .iter()
            .map(|argument| self.expr(argument).and_then(|value| self.tree.literal_operand(value)))
            .collect()
    }

    /// A constant or a specialization expression.
    pub(super) fn constant_argument(&mut self, argument: &'a ast::Expr) -> Checked<Value> {
        let value = self.expr(argument)?;
        let value = self.tree.concrete(value);
        if !self.tree.cx.is_constant_expression(value.expr) || value.ty == Ty::STRING {
            return self.tree.fail(argument.span, Code::NotConstant, "this argument must be a constant");
        }
        Ok(value)
    }
}
