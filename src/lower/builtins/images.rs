//! Reads image accesses and queries off the arguments of GLSL's functions.

use spirv::{Capability, Decoration, Op};

use super::{Call, Lowerer};
use crate::builtins::{self, Recipe, Role};
use crate::hir::{ImageAccess, ImageAction, ImageQuery, Level, ModeFlags};
use crate::ir::{Operand, Value, Values, ids};
use crate::target::Stage;
use crate::types::{Dim, Image, ImageKind, Scalar, Type};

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
        let image = self.image_type_of(call.value(0));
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

    pub(super) fn has_derivatives(&self) -> bool {
        let groups = ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR;
        self.stage == Stage::Fragment || self.unit.entry_points.iter().any(|entry| entry.modes.flags.intersects(groups))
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

    fn image_access(&mut self, call: &Call) -> ImageAccess<Value> {
        let action = match call.function.recipe() {
            Recipe::Fetch | Recipe::FragmentFetch | Recipe::Read => ImageAction::Load,
            Recipe::Write => ImageAction::Store(call.with_role(Role::Value).last().unwrap_or(Value::VOID)),
            Recipe::Gather => ImageAction::Gather(call.find(Role::Component)),
            _ => ImageAction::Sample {
                projective: call.find(Role::Projective).is_some(),
                derivatives: self.has_derivatives(),
            },
        };
        let (coordinate, reference) = match (action, call.find(Role::Coordinate)) {
            (ImageAction::Sample { .. } | ImageAction::Gather(_), _) => self.coordinate_and_reference(call),
            (_, Some(coordinate)) => (coordinate, None),
            // An attachment is read at the fragment's own position.
            (_, None) => {
                let ty = self.ir.vector_type(Value::I32, 2);
                (self.number(ty, 0), None)
            }
        };
        let level = match [Role::Bias, Role::Lod, Role::Dx, Role::Dy].map(|role| call.find(role)) {
            [Some(bias), ..] => Level::Bias(bias),
            [_, Some(level), ..] => Level::Explicit(level),
            [.., Some(x), Some(y)] => Level::Gradients(x, y),
            _ => Level::Implicit,
        };
        let [sample, offset, offsets, min_level] =
            [Role::Sample, Role::Offset, Role::Offsets, Role::MinLod].map(|role| call.find(role));
        let (image, sparse) = (call.value(0), call.source(Role::Result).is_some());
        ImageAccess { action, image, coordinate, reference, level, sample, offset, offsets, min_level, sparse }
    }

    pub(super) fn image_builtin(&mut self, call: &Call) -> Value {
        let access = self.image_access(call);
        if let [builtins::Operand::Number(mode)] = *call.function.operands() {
            return self.gather_by_mode(call, &access, mode);
        }
        if access.sparse {
            let wanted = self.instruction_type(call);
            let texel = if self.has_widened_image(call) { self.without_halves(wanted) } else { wanted };
            let pair = self.ir.struct_type(&[call.ty, texel]);
            let result = self.access_image(access, pair);
            let texel = self.ir.extract(result, 1);
            let texel = self.convert_value(texel, wanted);
            self.deliver(call, texel);
            return self.ir.extract(result, 0);
        }
        // The shadow functions of GLSL 1.10 give the result four times.
        if access.reference.is_some()
            && call.function.recipe() == Recipe::Sample
            && self.ir.part_count(call.ty).is_some()
        {
            let result = self.access_image(access, Value::F32);
            return self.ir.splat(call.ty, result);
        }
        self.access_image(access, call.ty)
    }

    fn gather_by_mode(&mut self, call: &Call, access: &ImageAccess<Value>, mode: u16) -> Value {
        let component = call.find(Role::Component).unwrap_or_else(|| self.ir.int(0));
        let mut operands = ids(&[access.image, access.coordinate, component, self.ir.int(mode.into())]);
        operands.extend(self.image_operands(access));
        self.ir.require(if mode == 0 {
            Capability::ImageGatherLinearQCOM
        } else {
            Capability::ImageGatherExtendedModesQCOM
        });
        if access.offset.is_some_and(|offset| !self.ir.is_any_constant(offset)) {
            self.ir.require(Capability::ImageGatherExtended);
        }
        self.ir.op(Op::ImageGatherQCOM, call.ty, &operands)
    }

    /// The instruction gives the call's own result, followed by the members of the footprint.
    pub(super) fn footprint(&mut self, call: &Call) -> Value {
        let access = self.image_access(call);
        let mut operands = ids(&[access.image, access.coordinate]);
        operands.extend(call.with_role(Role::Value).skip(1).map(Into::into));
        operands.extend(self.image_operands(&access));
        if access.min_level.is_some() {
            self.ir.require(Capability::MinLod);
        }
        let footprint = self.instruction_type(call);
        let members: Values = [call.ty].into_iter().chain(self.ir.id_operands(footprint)).collect();
        let ty = self.ir.struct_type(&members);
        let result = self.ir.op(Op::ImageSampleFootprintNV, ty, &operands);
        let parts: Values = (1..members.len() as u32).map(|index| self.ir.extract(result, index)).collect();
        let footprint = self.ir.construct(footprint, &parts);
        self.deliver(call, footprint);
        self.ir.extract(result, 0)
    }

    pub(super) fn fragment_fetch(&mut self, call: &Call) -> Value {
        let access = self.image_access(call);
        let mut operands = ids(&[self.without_sampler(access.image), access.coordinate]);
        operands.extend(call.with_role(Role::Value).skip(1).map(Into::into));
        self.ir.op(call.opcode(), call.ty, &operands)
    }

    pub(super) fn query_builtin(&mut self, call: &Call) -> Value {
        let query = match Op::from_u32(call.opcode()) {
            Some(Op::ImageQueryLod) if !self.has_derivatives() => return self.ir.null(call.ty),
            Some(Op::ImageQueryLod) => ImageQuery::LevelOfDetail(call.value(1)),
            Some(Op::ImageQueryLevels) => ImageQuery::Levels,
            Some(Op::ImageQuerySamples) => ImageQuery::Samples,
            _ => ImageQuery::Size(call.with_role(Role::Value).nth(1)),
        };
        self.query_image(query, call.value(0), call.ty)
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
