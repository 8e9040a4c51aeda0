//! Inline SPIR-V: instructions, types, storage classes and decorations that the source gives by number.

mod declarations;
mod instructions;
mod requirements;
mod types;

pub use types::{SpelledId, is_type_name};

use super::{Checked, Checker, TemplateArgument, Ty, Value};
use crate::base::{Arena, HashMap, Name};
use crate::consts;
use crate::diag::Code;
use crate::hir::{ExprKind, FunctionId};
use crate::source::Span;
use crate::spv::string_words;

#[derive(Debug, Default)]
pub struct State {
    pub types: Arena<SpelledId, types::Spelled>,
    instances: HashMap<(Name, Vec<TemplateArgument>), Ty>,
    origins: HashMap<Ty, types::Origin>,
    /// Those of `vk::ext_type_def`, by their numbers.
    numbered: crate::base::IndexMap<u32, types::Numbered>,
    /// Each with the function whose code has it; `None` for what the module has in any case.
    requirements: Vec<(Option<FunctionId>, requirements::Requirement)>,
    /// What a value of a type brings with it.
    type_requirements: HashMap<Ty, Vec<requirements::Requirement>>,
}

impl Checker<'_> {
    /// Runs once the entry points are known.
    pub(super) fn finish_inline_spirv(&mut self) {
        self.report_undefined_types();
        self.declare_requirements();
    }

    /// The words of a constant number or string, as operands of an instruction.
    fn literal_words(&mut self, value: Value) -> Checked<Vec<u32>> {
        self.unit.requirements.inline_spirv = true;
        let value = self.concrete(value);
        if let ExprKind::String(text) = self.cx.exprs[value.expr].kind {
            return Ok(string_words(self.text(text)).collect());
        }
        let Some((values, numeric)) = self.constant_of(value).zip(self.numeric(value.ty)) else {
            return self.fail(self.span_of(value), Code::NotConstant, "a literal operand must be a constant");
        };
        let scalar = numeric.base.scalar();
        let bits = values.iter().map(|&value| consts::to_bits(value, scalar));
        Ok(bits
            .flat_map(|bits| (0..scalar.bits().div_ceil(32)).map(move |word| (bits >> (word * 32)) as u32))
            .collect())
    }

    fn opcode(&mut self, number: i64, span: Span) -> Checked<u32> {
        self.unit.requirements.inline_spirv = true;
        match u16::try_from(number) {
            Ok(opcode) => Ok(opcode.into()),
            Err(_) => {
                self.fail(span, Code::OutOfRange, format!("an opcode is from 0 to 65535, and cannot be {number}"))
            }
        }
    }
}
