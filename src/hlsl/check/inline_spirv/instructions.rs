//! Functions that stand for one instruction: `vk::ext_instruction` and `vk::ext_type_def`.

use super::InlineSpirv;
use crate::hir::{Opcode, Operand};
use crate::hlsl::check::{Checked, FunctionRef, Value, ast};
use crate::sema::{self, Root};
use crate::source::Span;

impl<'a> InlineSpirv<'_, 'a> {
    /// The call of such a function, whose body counts for nothing; `None` for any other function.
    pub fn call_declared_instruction(
        &mut self,
        function: FunctionRef,
        arguments: &[Value],
        span: Span,
    ) -> Option<Checked<Value>> {
        let (attributes, scope) =
            (self.checker.functions[function].result.attributes, self.checker.functions[function].scope);
        // The attributes may name the parameters of a template.
        self.checker.within(scope, |checker| match checker.tree.attribute(attributes, "vk", "ext_type_def") {
            Some(attribute) => Some(checker.inline_spirv().call_type_definition(function, attribute, arguments, span)),
            None => {
                let attribute = checker.tree.attribute(attributes, "vk", "ext_instruction")?;
                Some(checker.inline_spirv().declared_instruction(function, attribute, arguments, span))
            }
        })
    }

    fn declared_instruction(
        &mut self,
        function: FunctionRef,
        attribute: &'a ast::Attribute,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let result = self.checker.functions[function].result;
        self.require_from_attributes(result.attributes)?;
        self.require_for_type(result.ty);
        self.checker.tree.unit.requirements.inline_spirv = true;
        let number = self.checker.argument_number(attribute, 0)?;
        let set = (attribute.arguments.len() > 1).then(|| self.checker.attribute_string(attribute, 1)).transpose()?;
        let opcode = match set {
            Some(set) if self.checker.tree.text(set) == "GLSL.std.450" => Opcode::Glsl(number),
            Some(set) if !self.checker.tree.text(set).is_empty() => Opcode::Extended { set, number },
            _ => Opcode::Core(self.opcode(number.into(), attribute.span)?),
        };
        let operands = self.spelled_operands(function, arguments)?;
        for operand in &operands {
            if let &Operand::Pointer(place) = operand
                && let Some(Root::Variable(variable)) = sema::place_root(self.checker.tree.cx, place)
            {
                self.checker.intrinsics.needs_address(variable);
            }
        }
        Ok(self.checker.tree.instruction(opcode, operands, self.checker.tree.plain(result.ty), span))
    }

    /// The arguments of a call, each as the attributes of its parameter ask.
    pub(super) fn spelled_operands(&mut self, function: FunctionRef, arguments: &[Value]) -> Checked<Vec<Operand>> {
        let mut operands = Vec::with_capacity(arguments.len());
        let first = usize::from(self.checker.functions[function].this.is_some());
        for (at, &argument) in arguments.iter().skip(first).enumerate() {
            let attributes = self.checker.functions[function].parameters[at].declaration.attributes;
            if self.checker.tree.attribute(attributes, "vk", "ext_literal").is_some() {
                operands.extend(self.literal_words(argument)?.into_iter().map(Operand::Literal));
            } else if self.checker.tree.attribute(attributes, "vk", "ext_reference").is_some() {
                operands.push(Operand::Pointer(argument.expr));
            } else {
                operands.push(Operand::Value(argument.expr));
            }
        }
        Ok(operands)
    }
}
