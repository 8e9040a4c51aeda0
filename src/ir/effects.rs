//! What an instruction does beside giving a result.

use spirv::{GlslStd450Op, Op, StorageClass};

use super::{InstFlags, Module, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// The result follows from the operands alone.
    Pure,
    /// The result depends on memory or on other invocations: it may be dropped, but never moved or merged.
    Observes,
    Changes,
}

impl Module {
    pub fn effect(&self, value: Value) -> Effect {
        let op = self.op_of(value);
        let between = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
        match op {
            Op::Load => self.load_effect(value),
            Op::ExtInst => match self.glsl_op(value) {
                None | Some(GlslStd450Op::Modf | GlslStd450Op::Frexp) => Effect::Changes,
                Some(op) if Self::is_interpolation(op) => Effect::Observes,
                Some(_) => Effect::Pure,
            },
            Op::ImageWrite => Effect::Changes,
            _ if is_pure(op) => Effect::Pure,
            Op::Phi | Op::ImageTexelPointer | Op::ImageSparseRead => Effect::Observes,
            _ if between(Op::ImageSampleImplicitLod, Op::ImageQuerySamples)
                || between(Op::ImageSparseSampleImplicitLod, Op::ImageSparseTexelsResident)
                || between(Op::DPdx, Op::FwidthCoarse)
                || between(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap) =>
            {
                Effect::Observes
            }
            _ => Effect::Changes,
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

/// Whether an opcode is pure whatever its operands are.
pub fn is_pure(op: Op) -> bool {
    let between = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    between(Op::VectorExtractDynamic, Op::SampledImage)
        || between(Op::ConvertFToU, Op::BitCount)
        || between(Op::SDot, Op::SUDotAccSat)
        || matches!(
            op,
            Op::AccessChain
                | Op::UntypedAccessChainKHR
                | Op::BufferPointerEXT
                | Op::ArrayLength
                | Op::Image
                | Op::CopyLogical
                | Op::CompositeConstructReplicateEXT
                | Op::ConvertUToAccelerationStructureKHR
        )
}

/// Whether an opcode ends its block.
pub fn is_terminator(opcode: Opcode) -> bool {
    use Op::*;
    /// `OpAbortKHR`, which is newer than the `spirv` crate.
    const ABORT: u32 = 5121;
    opcode.number() == ABORT
        || matches!(
            opcode.known,
            Return
                | ReturnValue
                | Kill
                | TerminateInvocation
                | TerminateRayKHR
                | IgnoreIntersectionKHR
                | EmitMeshTasksEXT
        )
}
