//! Inline SPIR-V: instructions, types, storage classes and decorations that the source gives by number.

mod declarations;
mod instructions;
mod requirements;
mod types;

pub use types::{Spelled, SpelledId, is_type_name};

use super::{Checked, Checker, TemplateArgument, Ty, Value};
use crate::base::{HashMap, Name};
use crate::consts;
use crate::diag::Code;
use crate::hir::{ExprKind, FunctionId};
use crate::source::Span;
use crate::spv::string_words;

#[derive(Debug, Default)]
pub struct State {
    instances: HashMap<(Name, Vec<TemplateArgument>), Ty>,
    origins: HashMap<Ty, types::Origin>,
    /// Those of `vk::ext_type_def`, by their numbers.
    numbered: crate::base::IndexMap<u32, types::Numbered>,
    /// Each with the function whose code has it; `None` for what the module has in any case.
    requirements: Vec<(Option<FunctionId>, requirements::Requirement)>,
    /// What a value of a type brings with it.
    type_requirements: HashMap<Ty, Vec<requirements::Requirement>>,
}

/// Reads the attributes and types that spell SPIR-V by number.
pub struct InlineSpirv<'c, 'a> {
    checker: &'c mut Checker<'a>,
}

impl<'a> Checker<'a> {
    pub fn inline_spirv(&mut self) -> InlineSpirv<'_, 'a> {
        InlineSpirv { checker: self }
    }
}

impl InlineSpirv<'_, '_> {
    /// Runs once the entry points are known.
    pub fn finish_inline_spirv(&mut self) {
        self.report_undefined_types();
        self.declare_requirements();
    }

    /// The words of a constant number or string, as operands of an instruction.
    fn literal_words(&mut self, value: Value) -> Checked<Vec<u32>> {
        self.checker.tree.unit.requirements.inline_spirv = true;
        let value = self.checker.tree.concrete(value);
        if let ExprKind::String(text) = self.checker.tree.cx.exprs[value.expr].kind {
            return Ok(string_words(self.checker.tree.text(text)).collect());
        }
        let Some((values, numeric)) = self.checker.tree.constant_of(value).zip(self.checker.tree.numeric(value.ty))
        else {
            return self.checker.tree.fail(
                self.checker.tree.span_of(value),
                Code::NotConstant,
                "a literal operand must be a constant",
            );
        };
        let scalar = numeric.base.scalar();
        let bits = values.iter().map(|&value| consts::to_bits(value, scalar));
        Ok(bits
            .flat_map(|bits| (0..scalar.bits().div_ceil(32)).map(move |word| (bits >> (word * 32)) as u32))
            .collect())
    }

    fn opcode(&mut self, number: i64, span: Span) -> Checked<u32> {
        self.checker.tree.unit.requirements.inline_spirv = true;
        match u16::try_from(number) {
            Ok(opcode) => Ok(opcode.into()),
            Err(_) => self.checker.tree.fail(
                span,
                Code::OutOfRange,
                format!("an opcode is from 0 to 65535, and cannot be {number}"),
            ),
        }
    }
}
