//! What an instruction does beside giving a result.

use spirv::{GlslStd450Op, Op, StorageClass};

use super::{Effect, InstFlags, Module, Value};
use crate::spv::opcodes;

impl Module {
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

    fn load_effect(&self, load: Value) -> Effect {
        let Some(pointer) = self.id_at(load, 0).filter(|_| !self.has(load, InstFlags::VOLATILE)) else {
            return Effect::Changes;
        };
        let constant = self.storage_class(pointer) == Some(StorageClass::UniformConstant)
            || self.has(self.root(pointer), InstFlags::READ_ONLY);
        if constant { Effect::Pure } else { Effect::Observes }
    }
}
