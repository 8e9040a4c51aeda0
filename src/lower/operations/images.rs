//! Sampling, gathering, loading, storing and querying images.

use spirv::{Dim, GlslStd450Op, ImageOperands, Op};

use crate::hir::{ImageAccess, ImageAction, ImageQuery, Level};
use crate::ir::{Operand, Operands, Value, ids};
use crate::lower::Lowerer;
use crate::target::SpirvVersion;

impl Lowerer<'_> {
    /// `ty` is the type of the result: a texel, a pair for a sparse access, or `void` for a store.
    pub(in crate::lower) fn access_image(&mut self, mut access: ImageAccess<Value>, ty: Value) -> Value {
        let mut argument = access.reference;
        match access.action {
            ImageAction::Sample { derivatives, .. } => self.choose_level(&mut access, derivatives),
            ImageAction::Gather(component) => argument = argument.or(component).or_else(|| Some(self.ir.int(0))),
            ImageAction::Load => access.image = self.without_sampler(access.image),
            ImageAction::Store(texel) => argument = Some(texel),
        }
        let mut operands = ids(&[access.image, access.coordinate]);
        operands.extend(argument.map(Operand::Id));
        operands.extend(self.image_operands(&access));
        let op = self.image_opcode(&access);
        self.ir.add(op.into(), (ty != Value::VOID).then_some(ty), &operands)
    }

    /// Makes the level explicit where no derivatives can choose it.
    fn choose_level(&mut self, access: &mut ImageAccess<Value>, derivatives: bool) {
        let is_rectangle = self.ir.literal_at(self.image_type_of(access.image), 1) == Some(Dim::DimRect as u32);
        if is_rectangle {
            // It has one level, which SPIR-V lets no operand name.
            access.min_level = None;
        }
        let bias = match access.level {
            Level::Implicit if !derivatives => None,
            Level::Bias(bias) if !derivatives => Some(bias),
            _ => return,
        };
        access.level = match (bias, access.min_level.take()) {
            _ if is_rectangle => {
                let ty = self.ir.vector_type(Value::F32, 2);
                let zero = self.number(ty, 0);
                Level::Gradients(zero, zero)
            }
            (Some(bias), Some(least)) => {
                Level::Explicit(self.ir.glsl(GlslStd450Op::FMax, self.ir.type_of(bias), &[bias, least]))
            }
            (bias, least) => Level::Explicit(bias.or(least).unwrap_or_else(|| self.ir.float(0.0))),
        };
    }

    fn image_opcode(&self, access: &ImageAccess<Value>) -> Op {
        use Op::*;
        let (compares, is_explicit) =
            (access.reference.is_some(), matches!(access.level, Level::Explicit(_) | Level::Gradients(..)));
        let is_storage = self.ir.literal_at(self.image_type_of(access.image), 5) == Some(2);
        let (plain, sparse) = match access.action {
            ImageAction::Sample { projective, .. } => match (projective, compares, is_explicit) {
                (false, false, false) => (ImageSampleImplicitLod, ImageSparseSampleImplicitLod),
                (false, false, true) => (ImageSampleExplicitLod, ImageSparseSampleExplicitLod),
                (false, true, false) => (ImageSampleDrefImplicitLod, ImageSparseSampleDrefImplicitLod),
                (false, true, true) => (ImageSampleDrefExplicitLod, ImageSparseSampleDrefExplicitLod),
                (true, false, false) => (ImageSampleProjImplicitLod, ImageSparseSampleProjImplicitLod),
                (true, false, true) => (ImageSampleProjExplicitLod, ImageSparseSampleProjExplicitLod),
                (true, true, false) => (ImageSampleProjDrefImplicitLod, ImageSparseSampleProjDrefImplicitLod),
                (true, true, true) => (ImageSampleProjDrefExplicitLod, ImageSparseSampleProjDrefExplicitLod),
            },
            ImageAction::Gather(_) if compares => (ImageDrefGather, ImageSparseDrefGather),
            ImageAction::Gather(_) => (ImageGather, ImageSparseGather),
            ImageAction::Load if is_storage => (ImageRead, ImageSparseRead),
            ImageAction::Load => (ImageFetch, ImageSparseFetch),
            ImageAction::Store(_) => return ImageWrite,
        };
        if access.sparse { sparse } else { plain }
    }

    /// The mask of optional operands and their parameters, or nothing. The passes add those of the memory qualifiers.
    pub(in crate::lower) fn image_operands(&mut self, access: &ImageAccess<Value>) -> Operands {
        let (mut mask, mut operands) = (ImageOperands::NONE, Operands::new());
        // The parameters follow in the order of their bits.
        let mut add = |flag: ImageOperands, parameter: Option<Value>| {
            mask.set(flag, mask.contains(flag) || parameter.is_some());
            operands.extend(parameter.map(Operand::Id));
        };
        match access.level {
            Level::Implicit => {}
            Level::Bias(bias) => add(ImageOperands::BIAS, Some(bias)),
            Level::Explicit(level) => add(ImageOperands::LOD, Some(level)),
            Level::Gradients(x, y) => [x, y].into_iter().for_each(|along| add(ImageOperands::GRAD, Some(along))),
        }
        let constant =
            |offset: Option<Value>, wanted| offset.filter(|&offset| self.ir.is_any_constant(offset) == wanted);
        add(ImageOperands::CONST_OFFSET, constant(access.offset, true));
        add(ImageOperands::OFFSET, constant(access.offset, false));
        add(ImageOperands::CONST_OFFSETS, constant(access.offsets, true));
        add(ImageOperands::SAMPLE, access.sample);
        add(ImageOperands::MIN_LOD, access.min_level);
        add(ImageOperands::OFFSETS, constant(access.offsets, false));
        let texel = self.ir.scalar_of(self.ir.part_type(self.image_type_of(access.image), 0));
        if let Some(texel) = texel.filter(|texel| texel.is_integer() && self.spirv_at_least(SpirvVersion::V1_4)) {
            mask |= if texel.is_signed_integer() { ImageOperands::SIGN_EXTEND } else { ImageOperands::ZERO_EXTEND };
        }
        // Inlining and unrolling may yet make the offset a constant.
        self.ir.needs_legalizing |= mask.contains(ImageOperands::OFFSET) && self.ir.constant_offsets_only;
        if !mask.is_empty() {
            operands.insert(0, mask.bits().into());
        }
        operands
    }

    pub(in crate::lower) fn query_image(&mut self, query: ImageQuery<Value>, image: Value, ty: Value) -> Value {
        let (op, argument) = match query {
            ImageQuery::LevelOfDetail(coordinate) => return self.ir.binary(Op::ImageQueryLod, ty, image, coordinate),
            ImageQuery::Size(None) => (Op::ImageQuerySize, None),
            ImageQuery::Size(level) => (Op::ImageQuerySizeLod, level),
            ImageQuery::Levels => (Op::ImageQueryLevels, None),
            ImageQuery::Samples => (Op::ImageQuerySamples, None),
        };
        let operands: Operands = [self.without_sampler(image)].into_iter().chain(argument).map(Operand::Id).collect();
        self.ir.op(op, ty, &operands)
    }

    /// The image type of an image, or of one that is combined with a sampler.
    pub(in crate::lower) fn image_type_of(&self, image: Value) -> Value {
        let ty = self.ir.type_of(image);
        if self.ir.op_of(ty) == Op::TypeSampledImage { self.ir.part_type(ty, 0) } else { ty }
    }

    pub(in crate::lower) fn without_sampler(&mut self, image: Value) -> Value {
        let ty = self.image_type_of(image);
        if ty == self.ir.type_of(image) { image } else { self.ir.unary(Op::Image, ty, image) }
    }
}
