//! Functions that stand for one instruction: `vk::ext_instruction` and `vk::ext_type_def`.

use crate::hir::{Opcode, Operand};
use crate::hlsl::check::{Checked, Checker, FunctionRef, Value, ast};
use crate::sema::{self, Root};
use crate::source::Span;

impl<'a> Checker<'a> {
    /// The call of such a function, whose body counts for nothing; `None` for any other function.
    pub fn call_declared_instruction(
        &mut self,
        function: FunctionRef,
        arguments: &[Value],
        span: Span,
    ) -> Option<Checked<Value>> {
        let (attributes, scope) = (self.functions[function].result.attributes, self.functions[function].scope);
        // The attributes may name the parameters of a template.
        self.within(scope, |checker| match checker.attribute(attributes, "vk", "ext_type_def") {
            Some(attribute) => Some(checker.call_type_definition(function, attribute, arguments, span)),
            None => {
                let attribute = checker.attribute(attributes, "vk", "ext_instruction")?;
                Some(checker.declared_instruction(function, attribute, arguments, span))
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
        let result = self.functions[function].result;
        self.require_from_attributes(result.attributes)?;
        self.require_for_type(result.ty);
        self.unit.requirements.inline_spirv = true;
        let number = self.argument_number(attribute, 0)?;
        let set = (attribute.arguments.len() > 1).then(|| self.attribute_string(attribute, 1)).transpose()?;
        let opcode = match set {
            Some(set) if self.text(set) == "GLSL.std.450" => Opcode::Glsl(number),
            Some(set) if !self.text(set).is_empty() => Opcode::Extended { set, number },
            _ => Opcode::Core(self.opcode(number.into(), attribute.span)?),
        };
        let operands = self.spelled_operands(function, arguments)?;
        for operand in &operands {
            if let &Operand::Pointer(place) = operand
                && let Some(Root::Variable(variable)) = sema::place_root(self.cx, place)
            {
                self.resources.atomic_parameters.push(variable);
            }
        }
        Ok(self.instruction(opcode, operands, self.plain(result.ty), span))
    }

    /// The arguments of a call, each as the attributes of its parameter ask.
    pub(super) fn spelled_operands(&mut self, function: FunctionRef, arguments: &[Value]) -> Checked<Vec<Operand>> {
        let mut operands = Vec::with_capacity(arguments.len());
        let first = usize::from(self.functions[function].this.is_some());
        for (at, &argument) in arguments.iter().skip(first).enumerate() {
            let attributes = self.functions[function].parameters[at].declaration.attributes;
            if self.attribute(attributes, "vk", "ext_literal").is_some() {
                operands.extend(self.literal_words(argument)?.into_iter().map(Operand::Literal));
            } else if self.attribute(attributes, "vk", "ext_reference").is_some() {
                operands.push(Operand::Pointer(argument.expr));
            } else {
                operands.push(Operand::Value(argument.expr));
            }
        }
        Ok(operands)
    }
}
