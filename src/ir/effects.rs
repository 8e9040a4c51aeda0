//! What an instruction does beside giving a result.

use spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use super::{Effect, InstFlags, Module, Value};
use crate::base::HashSet;
use crate::spv::opcodes;
use crate::types::Flags;

impl Module {
    #[inline]
    pub fn effect(&self, value: Value) -> Effect {
        match self.op_of(value) {
            Op::Load => self.load_effect(value),
            Op::ExtInst => match self.glsl_op(value) {
                None | Some(GlslStd450Op::Modf | GlslStd450Op::Frexp) => Effect::Changes,
                Some(op) if Self::is_interpolation(op) => Effect::Observes,
                Some(_) => Effect::Pure,
            },
            op => opcodes::row(op).effect,
        }
    }

    pub fn is_interpolation(op: GlslStd450Op) -> bool {
        use GlslStd450Op::*;
        matches!(op, InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset)
    }

    /// Whether a value is a variable that no other invocation sees.
    #[inline]
    pub fn is_own_variable(&self, value: Value) -> bool {
        self.op_of(value) == Op::Variable
            && matches!(self.storage_class(value), Some(StorageClass::Function | StorageClass::Private))
    }

    /// Whether a variable is a storage buffer that the shader cannot write, and that it does not expect others to.
    pub fn is_read_only_buffer(&self, variable: Value) -> bool {
        let block = self.innermost(self.pointee(variable));
        if self.op_of(variable) != Op::Variable || !self.has(block, InstFlags::BLOCK) {
            return false;
        }
        let marks =
            |target| self.decorations_of(target).iter().filter(|it| it.number == Decoration::NonWritable as u32);
        let is_shared = |target, member| self.is_qualified(target, member, Flags::ANY_COHERENT | Flags::VOLATILE);
        let (members, marked) =
            (self.part_count(block).unwrap_or(0), HashSet::from_iter(marks(block).filter_map(|it| it.member)));
        (marks(variable).next().is_some() || marked.len() == members as usize)
            && !is_shared(variable, None)
            && !(0..members).any(|member| is_shared(block, Some(member)))
    }

    fn load_effect(&self, load: Value) -> Effect {
        let Some(pointer) = self.id_at(load, 0).filter(|_| !self.has(load, InstFlags::VOLATILE)) else {
            return Effect::Changes;
        };
        let constant = self.storage_class(pointer) == Some(StorageClass::UniformConstant)
            || self.has(self.root(pointer), InstFlags::READ_ONLY);
        if constant { Effect::Pure } else { Effect::Observes }
    }
}
