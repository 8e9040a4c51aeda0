//! Sampling, fetching, reading, writing and querying images.

use spirv::{Capability, Decoration, ImageOperands, Op};

use super::{Call, Lowerer};
use crate::builtins::{self, Recipe, Role};
use crate::hir::ModeFlags;
use crate::ir::{Operand, Operands, Value, ids};
use crate::target::{SpirvVersion, Stage};
use crate::types::{Dim, Flags, Image, ImageKind, Scalar, Type};

// From SPV_QCOM_image_processing3, which the `spirv` crate lacks.
const IMAGE_GATHER_QCOM: u32 = 4545;
const IMAGE_GATHER_LINEAR_QCOM: u32 = 4543;
const IMAGE_GATHER_EXTENDED_MODES_QCOM: u32 = 4544;

/// Image operands with their parameters, in any order.
type Options = smallvec::SmallVec<[(ImageOperands, Option<Value>); 4]>;

impl Lowerer<'_> {
    fn image_of(&self, call: &Call) -> Image {
        match self.cx.type_of(call.sources[0]) {
            Type::Image(image) => image,
            _ => Image::new(ImageKind::Combined, Dim::D2, Scalar::F32),
        }
    }

    /// Vulkan has no images of 16-bit floats, so there an `f16sampler` is one of 32-bit floats.
    pub(super) fn has_widened_image(&self, call: &Call) -> bool {
        if call.scalar != Some(Scalar::F16) || call.function.recipe() == Recipe::Atomic {
            return false;
        }
        let ty = self.ir.type_of(call.value(0));
        let image = if self.ir.op_of(ty) == Op::TypeSampledImage { self.ir.part_type(ty, 0) } else { ty };
        self.ir.op_of(image) == Op::TypeImage && self.ir.part_type(image, 0) == Value::F32
    }

    pub(super) fn widen_arguments(&mut self, call: &mut Call) {
        for argument in &mut call.arguments[1..] {
            if let Some(Operand::Id(value)) = &mut argument.operand {
                let ty = self.without_halves(self.ir.type_of(*value));
                *value = self.convert_value(*value, ty);
            }
        }
    }

    pub(super) fn without_halves(&mut self, ty: Value) -> Value {
        if self.ir.scalar_of(ty) == Some(Scalar::F16) { self.ir.with_component(ty, Value::F32) } else { ty }
    }

    /// The first argument without its sampler.
    fn bare_image(&mut self, call: &Call) -> Value {
        let value = call.value(0);
        if self.ir.op_of(self.ir.type_of(value)) == Op::TypeSampledImage {
            self.ir.unary(Op::Image, Value::VOID, value)
        } else {
            value
        }
    }

    pub(super) fn has_derivatives(&self) -> bool {
        let groups = ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR;
        self.stage == Stage::Fragment || self.unit.entry_points.iter().any(|entry| entry.modes.flags.intersects(groups))
    }

    /// The image operands that the arguments give.
    fn image_options(&self, call: &Call) -> Options {
        let option = |argument: &super::Argument| {
            let value = argument.operand?.id()?;
            let flag = match (argument.role, self.ir.is_any_constant(value)) {
                (Role::Bias, _) => ImageOperands::BIAS,
                (Role::Lod, _) => ImageOperands::LOD,
                (Role::Dx | Role::Dy, _) => ImageOperands::GRAD,
                (Role::Offset, true) => ImageOperands::CONST_OFFSET,
                (Role::Offset, false) => ImageOperands::OFFSET,
                (Role::Offsets, true) => ImageOperands::CONST_OFFSETS,
                (Role::Offsets, false) => ImageOperands::OFFSETS,
                (Role::Sample, _) => ImageOperands::SAMPLE,
                (Role::MinLod, _) => ImageOperands::MIN_LOD,
                _ => return None,
            };
            Some((flag, Some(value)))
        };
        let mut options: Options = call.arguments.iter().filter_map(option).collect();
        if let Some(scalar) = call.scalar.filter(|it| it.is_integer() && self.spirv_at_least(SpirvVersion::V1_4)) {
            let extend =
                if scalar.is_signed_integer() { ImageOperands::SIGN_EXTEND } else { ImageOperands::ZERO_EXTEND };
            options.push((extend, None));
        }
        if self.spirv_at_least(SpirvVersion::V1_6) && self.target_flags(call).contains(Flags::NONTEMPORAL) {
            options.push((ImageOperands::NONTEMPORAL, None));
        }
        options
    }

    /// Adds the instruction. Where the call has a `Result` argument, the instruction gives a status before it.
    fn image_instruction(
        &mut self,
        call: &Call,
        opcode: u32,
        ty: Value,
        mut operands: Operands,
        mut options: Options,
    ) -> Value {
        options.sort_by_key(|(flag, _)| flag.bits());
        if !options.is_empty() {
            operands.push(options.iter().fold(0, |mask, (flag, _)| mask | flag.bits()).into());
            operands.extend(options.iter().filter_map(|(_, parameter)| parameter.map(Into::into)));
        }
        let Some(mut place) = call.place(Role::Result) else {
            return self.ir.add(opcode.into(), (ty != Value::VOID).then_some(ty), &operands);
        };
        let wanted = self.instruction_type(call);
        let texel = if self.has_widened_image(call) { self.without_halves(wanted) } else { wanted };
        // A footprint's members follow the status directly.
        let is_flat = call.function.recipe() == Recipe::Footprint;
        let mut members = vec![call.ty];
        members.extend(if is_flat { self.ir.id_operands(texel).collect() } else { vec![texel] });
        let pair = self.ir.struct_type(&members);
        let result = self.ir.op(opcode, pair, &operands);
        let parts: Vec<_> = (1..members.len() as u32).map(|index| self.ir.extract(result, index)).collect();
        let value = self.ir.construct(texel, &parts);
        let value = self.convert_value(value, wanted);
        self.store(&mut place, value);
        self.ir.extract(result, 0)
    }

    /// The coordinate as SPIR-V takes it, and the depth reference.
    fn coordinate_and_reference(&mut self, call: &Call) -> (Value, Option<Value>) {
        let (image, given) = (self.image_of(call), call.value(1));
        let last = self.ir.part_count(self.ir.type_of(given)).map_or(0, |count| count - 1);
        let projective = call.find(Role::Projective).is_some();
        let reference = image.shadow.then(|| {
            call.find(Role::Compare).unwrap_or_else(|| self.ir.extract(given, if projective { 2 } else { last }))
        });
        let dimensions = image.dim.coordinates();
        if !projective || last == u32::from(dimensions) {
            return (given, reference);
        }
        let components: Vec<u8> = (0..dimensions).chain([last as u8]).collect();
        (self.ir.shuffle(given, &components), reference)
    }

    pub(super) fn sample_image(&mut self, call: &Call) -> Value {
        let (coordinate, reference) = self.coordinate_and_reference(call);
        let (mut operands, mut options) = (ids(&[call.value(0), coordinate]), self.image_options(call));
        operands.extend(reference.map(Into::into));
        let opcode = match call.function.recipe() {
            Recipe::Gather => self.gather_opcode(call, &mut operands),
            Recipe::Footprint => {
                operands.extend(call.with_role(Role::Value).skip(1).map(Into::into));
                if call.find(Role::MinLod).is_some() {
                    self.ir.require(Capability::MinLod);
                }
                Op::ImageSampleFootprintNV as u32
            }
            _ => self.sample_opcode(call, reference.is_some(), &mut options),
        };
        // The shadow functions of GLSL 1.10 give the result four times.
        let repeats =
            reference.is_some() && call.function.recipe() == Recipe::Sample && self.ir.part_count(call.ty).is_some();
        let ty = if repeats { Value::F32 } else { call.ty };
        let result = self.image_instruction(call, opcode, ty, operands, options);
        self.ir.splat(call.ty, result)
    }

    fn sample_opcode(&mut self, call: &Call, compares: bool, options: &mut Options) -> u32 {
        let mut explicit = call.find(Role::Lod).or(call.find(Role::Dx)).is_some();
        if self.image_of(call).dim == Dim::Rect {
            // It has one level, which SPIR-V lets no operand name.
            options.retain(|(flag, _)| *flag != ImageOperands::MIN_LOD);
            if !explicit && !self.has_derivatives() {
                let ty = self.ir.vector_type(Value::F32, 2);
                options.extend([(ImageOperands::GRAD, Some(self.number(ty, 0))); 2]);
                explicit = true;
            }
        } else if !explicit && !self.has_derivatives() {
            // Without derivatives the level is the base one, which a bias or a least level may raise.
            let [bias, least] = [Role::Bias, Role::MinLod].map(|role| call.find(role));
            let level = match (bias, least) {
                (Some(bias), Some(least)) => {
                    self.ir.glsl(spirv::GlslStd450Op::FMax, self.ir.type_of(bias), &[bias, least])
                }
                _ => bias.or(least).unwrap_or_else(|| self.ir.float(0.0)),
            };
            options.retain(|(flag, _)| !flag.intersects(ImageOperands::BIAS | ImageOperands::MIN_LOD));
            options.push((ImageOperands::LOD, Some(level)));
            explicit = true;
        }
        let first = if call.source(Role::Result).is_some() {
            Op::ImageSparseSampleImplicitLod
        } else {
            Op::ImageSampleImplicitLod
        };
        // Each family's eight opcodes are numbered by these three choices.
        first as u32
            + u32::from(explicit)
            + 2 * u32::from(compares)
            + 4 * u32::from(call.find(Role::Projective).is_some())
    }

    fn gather_opcode(&mut self, call: &Call, operands: &mut Operands) -> u32 {
        let (shadow, sparse) = (self.image_of(call).shadow, call.source(Role::Result).is_some());
        if !shadow {
            operands.push(call.find(Role::Component).unwrap_or_else(|| self.ir.int(0)).into());
        }
        if let [builtins::Operand::Number(mode)] = *call.function.operands() {
            operands.push(self.ir.int(mode.into()).into());
            self.ir.capabilities.insert(if mode == 0 {
                IMAGE_GATHER_LINEAR_QCOM
            } else {
                IMAGE_GATHER_EXTENDED_MODES_QCOM
            });
            self.ir.require_extension("SPV_QCOM_image_processing3");
            if call.find(Role::Offset).is_some_and(|offset| !self.ir.is_any_constant(offset)) {
                self.ir.require(Capability::ImageGatherExtended);
            }
            return IMAGE_GATHER_QCOM;
        }
        (if sparse { Op::ImageSparseGather } else { Op::ImageGather }) as u32 + u32::from(shadow)
    }

    pub(super) fn access_texel(&mut self, call: &Call) -> Value {
        let coordinate = call.find(Role::Coordinate).unwrap_or_else(|| {
            let ty = self.ir.vector_type(Value::I32, 2);
            self.number(ty, 0)
        });
        let mut operands = ids(&[self.bare_image(call), coordinate]);
        operands.extend(call.with_role(Role::Value).skip(1).map(Into::into));
        let (mut options, sparse) = (self.image_options(call), call.source(Role::Result).is_some());
        let op = match call.function.recipe() {
            Recipe::FragmentFetch => return self.ir.op(call.opcode(), call.ty, &operands),
            Recipe::Fetch if sparse => Op::ImageSparseFetch,
            Recipe::Fetch => Op::ImageFetch,
            Recipe::Read if sparse => Op::ImageSparseRead,
            Recipe::Read => Op::ImageRead,
            _ => Op::ImageWrite,
        };
        if self.ir.vulkan_memory_model && self.image_of(call).kind == ImageKind::Storage {
            self.add_coherence(self.target_flags(call), op == Op::ImageWrite, &mut options);
        }
        self.image_instruction(call, op as u32, call.ty, operands, options)
    }

    fn add_coherence(&mut self, flags: Flags, writes: bool, options: &mut Options) {
        if let Some(scope) = self.coherence_scope(flags) {
            let flag = if writes { ImageOperands::MAKE_TEXEL_AVAILABLE } else { ImageOperands::MAKE_TEXEL_VISIBLE };
            options.push((flag, Some(self.ir.uint(scope as u32))));
        }
        if flags.intersects(Flags::ANY_COHERENT | Flags::VOLATILE | Flags::NONPRIVATE) {
            options.push((ImageOperands::NON_PRIVATE_TEXEL, None));
        }
        if flags.contains(Flags::VOLATILE) {
            options.push((ImageOperands::VOLATILE_TEXEL, None));
        }
    }

    pub(super) fn query_image(&mut self, call: &Call) -> Value {
        let mut operands = self.listed_operands(call);
        if call.opcode() != Op::ImageQueryLod as u32 {
            operands[0] = self.bare_image(call).into();
        } else if !self.has_derivatives() {
            return self.ir.null(call.ty);
        }
        self.ir.op(call.opcode(), call.ty, &operands)
    }

    /// Marks the variables behind a sampler that Qualcomm's image processing uses in a special way.
    pub(super) fn decorate_for_image_processing(&mut self, combined: Value, role: Role) -> Value {
        let is_joined = self.ir.op_of(combined) == Op::SampledImage;
        let [texture, sampler] = [0, 1].map(|at| self.ir.id_at(combined, at).filter(|_| is_joined).unwrap_or(combined));
        let on_texture =
            if role == Role::Weights { Decoration::WeightTextureQCOM } else { Decoration::BlockMatchTextureQCOM };
        let on_sampler = (role == Role::Window).then_some((sampler, Decoration::BlockMatchSamplerQCOM));
        for (load, decoration) in [(texture, on_texture)].into_iter().chain(on_sampler) {
            let pointer = self.ir.id_at(load, 0).unwrap_or(load);
            let variable = self.ir.root(pointer);
            if self.ir.op_of(variable) != Op::Variable {
                self.unsupported("this function needs a uniform texture itself, not a parameter");
            }
            for target in [variable, pointer] {
                if !self.ir.is_decorated(target, decoration) {
                    self.ir.decorate(target, decoration, &[]);
                }
            }
        }
        combined
    }
}
