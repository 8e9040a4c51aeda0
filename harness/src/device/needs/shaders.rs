//! The features that one stage's capabilities, instructions and variables need.

use ash::vk::PipelineShaderStageCreateFlags as Flags;
use spirv::{Capability, Decoration, ExecutionMode as Mode, ImageOperands, Op, Scope, StorageClass};

use super::{Needs, Verdict};
use crate::Problem;
use crate::device::registry::REGISTRY;
use crate::module::{Instruction, Module, Program, Type, Variable};
use crate::test::{Code, PipelineStage, Stage};

/// Values of `VkShaderFloatControlsIndependence`.
const INDEPENDENT_32_BITS: i64 = 0;
const INDEPENDENT_NONE: i64 = 2;

/// No capability says that a module's blocks are packed more tightly than the standard layouts allow.
fn asks_for_scalar_layout(code: &Code) -> bool {
    let Code::Source(source) = code else { return false };
    let flags = ["-fvk-use-scalar-layout", "-fvk-use-dx-layout"];
    source.text.contains("GL_EXT_scalar_block_layout") || source.flags.iter().any(|flag| flags.contains(&&**flag))
}

impl Needs<'_> {
    pub(super) fn shader(&mut self, stage: &PipelineStage, program: &Program) -> Verdict {
        self.module(program.module)?;
        self.require_if(&[
            (matches!(stage.stage, Stage::TessControl | Stage::TessEvaluation), "tessellationShader"),
            (stage.stage == Stage::Geometry, "geometryShader"),
            (stage.stage == Stage::Task, "taskShader"),
            (stage.stage == Stage::Mesh, "meshShader"),
            (stage.subgroup_size.is_some(), "subgroupSizeControl"),
            (stage.flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE), "subgroupSizeControl"),
            (stage.flags.contains(Flags::REQUIRE_FULL_SUBGROUPS), "computeFullSubgroups"),
            (asks_for_scalar_layout(&self.test[stage.shader].code), "scalarBlockLayout"),
        ])?;
        self.modes(program)?;
        program.variables.iter().try_for_each(|variable| self.variable(program, stage.stage, variable))?;
        program.code.iter().try_for_each(|instruction| self.instruction(program, stage.stage, instruction))
    }

    fn module(&mut self, module: &Module) -> Verdict {
        match (module.minor(), self.device.vulkan[1]) {
            (0..=3, _) | (4 | 5, 2..) | (6, 3..) => {}
            (4, _) => self.require("VK_KHR_spirv_1_4")?,
            (spirv, vulkan) => {
                let reason = format!("the device has Vulkan 1.{vulkan}, which does not take SPIR-V 1.{spirv}");
                return Err(Problem::skip(reason));
            }
        }
        for &number in &module.capabilities {
            match REGISTRY.capabilities.get(&number) {
                Some(&(name, choices)) => self.require_any(choices, format_args!("the capability {name}"))?,
                // A test that lists extensions vouches for what is newer than the registry.
                None if !self.test.requirements.extensions.is_empty() => {}
                None => {
                    let name = Capability::from_u32(number).map_or(number.to_string(), |known| format!("{known:?}"));
                    return Err(Problem::skip(format!("no known Vulkan feature enables the capability {name}")));
                }
            }
        }
        for name in &module.extensions {
            let Some(choices) = REGISTRY.spirv_extensions.get(&**name) else { continue };
            self.require_any(choices, format_args!("{name}"))?;
        }
        let interpolates = module.has_capability(Capability::InterpolationFunction);
        self.require_portable(&[(interpolates, "shaderSampleRateInterpolationFunctions")])
    }

    fn modes(&mut self, program: &Program) -> Verdict {
        let modes: Vec<_> = program.modes().map(|(mode, operands)| (mode, operands.first().copied())).collect();
        for &(mode, first) in &modes {
            self.rule(&format!("Mode/{mode:?}"))?;
            first.map_or(Ok(()), |width| self.rule(&format!("Mode/{mode:?}/{width}")))?;
            self.require_portable(&[
                (mode == Mode::Isolines, "tessellationIsolines"),
                (mode == Mode::PointMode, "tessellationPointMode"),
            ])?;
        }
        let rivals = [
            ("denormBehaviorIndependence", [Mode::DenormPreserve, Mode::DenormFlushToZero]),
            ("roundingModeIndependence", [Mode::RoundingModeRTE, Mode::RoundingModeRTZ]),
        ];
        for (property, pair) in rivals {
            let independence = self.number(property)?;
            let is_tied =
                |width| independence == INDEPENDENT_NONE || independence == INDEPENDENT_32_BITS && width != 32;
            if pair
                .iter()
                .all(|&wanted| modes.iter().any(|&(mode, width)| mode == wanted && width.is_some_and(is_tied)))
            {
                let [one, other] = pair;
                return Err(Problem::skip(format!("the device's {property} does not allow {one:?} beside {other:?}")));
            }
        }
        Ok(())
    }

    fn variable(&mut self, program: &Program, stage: Stage, variable: &Variable) -> Verdict {
        let module = program.module;
        let (class, inner) = (variable.class, module.innermost(variable.ty));
        if class != StorageClass::Workgroup || module.has((inner, None), Decoration::Block) {
            let footprint = program.footprints.of(variable.ty);
            for (_, bits) in [(footprint.has_8_bits, 8), (footprint.has_16_bits, 16)].into_iter().filter(|it| it.0) {
                self.rule(&format!("Storage/{class:?}/{bits}"))?;
            }
        }
        let image = module.image(variable.ty);
        let is_input = image.is_some_and(|image| image.dim == spirv::Dim::DimSubpassData);
        let is_read_only = |member| module.has((inner, Some(member)), Decoration::NonWritable);
        let is_writable = match module.ty(inner) {
            _ if module.has((variable.id, None), Decoration::NonWritable) => false,
            Type::Struct(members) => {
                class == StorageClass::StorageBuffer && !(0..members.len() as u32).all(is_read_only)
            }
            _ => image.is_some_and(|image| image.storage) && !is_input,
        };
        let lacks_index = is_input && !module.has((variable.id, None), Decoration::InputAttachmentIndex);
        self.require_if(&[
            (is_writable && stage == Stage::Fragment, "fragmentStoresAndAtomics"),
            (is_writable && stage < Stage::Fragment, "vertexPipelineStoresAndAtomics"),
            (class == StorageClass::Workgroup && variable.is_initialized, "shaderZeroInitializeWorkgroupMemory"),
            (lacks_index, "dynamicRenderingLocalRead"),
        ])
    }

    fn instruction(&mut self, program: &Program, stage: Stage, instruction: &Instruction) -> Verdict {
        let (module, name) = (program.module, instruction.name());
        let result = || module.component(instruction.result_type.unwrap_or(0));
        match instruction.parts() {
            _ if name.starts_with("Atomic") => self.atomic(module, instruction),
            _ if name.starts_with("GroupNonUniform") => self.subgroup_operation(module, stage, instruction),
            _ if name.starts_with("Image") => self.offsets(program, instruction),
            (Op::ReadClockKHR, &[scope]) => {
                let scope = program.constants.unsigned(scope).and_then(|scope| Scope::from_u32(scope as u32));
                scope.map_or(Ok(()), |scope| self.rule(&format!("{name}/{scope:?}")))
            }
            (Op::FmaKHR, _) => match result() {
                Type::Float { bits, .. } => self.rule(&format!("{name}/{bits}")),
                _ => Ok(()),
            },
            (
                Op::BitCount | Op::BitReverse | Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract,
                &[base, ..],
            ) => {
                let is_word = matches!(module.component(module.type_of(base)), Type::Int { bits: 32, .. });
                self.require_if(&[(!is_word, "maintenance9")])
            }
            (Op::TerminateInvocation, _) => self.require("shaderTerminateInvocation"),
            _ => self.rule(name),
        }
    }

    fn atomic(&mut self, module: &Module, instruction: &Instruction) -> Verdict {
        let pointer = instruction.operands.first().map_or(0, |&pointer| module.type_of(pointer));
        let class = match module.ty(pointer) {
            Type::Pointer { class: Some(StorageClass::Image), .. } => "Image",
            Type::Pointer { class: Some(StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT), .. } => {
                "Workgroup"
            }
            _ => "StorageBuffer",
        };
        let stored = || instruction.operands.last().map_or(0, |&value| module.type_of(value));
        let ty = match module.ty(instruction.result_type.unwrap_or_else(stored)) {
            Type::Int { bits, .. } => format!("Int{bits}"),
            Type::Float { bits, .. } => format!("Float{bits}"),
            _ => return Ok(()),
        };
        let operation = match instruction.op() {
            Op::AtomicFAddEXT => "Add",
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "MinMax",
            _ => "",
        };
        self.rule(&format!("Atomic{operation}/{class}/{ty}"))
    }

    fn subgroup_operation(&mut self, module: &Module, stage: Stage, instruction: &Instruction) -> Verdict {
        self.require_stage("supportedStages", stage, "subgroup operations")?;
        let operands = instruction.ids().into_iter().map(|id| module.type_of(id));
        let is_extended =
            |ty| matches!(module.component(ty), Type::Int { bits: 8 | 16 | 64, .. } | Type::Float { bits: 16, .. });
        let is_quad = matches!(instruction.op(), Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap);
        let is_clustered = matches!(instruction.parts(), (Op::GroupNonUniformRotateKHR, [_, _, _, _]));
        self.require_if(&[
            (operands.chain(instruction.result_type).any(is_extended), "shaderSubgroupExtendedTypes"),
            (is_quad && !matches!(stage, Stage::Fragment | Stage::Compute), "quadOperationsInAllStages"),
            (is_clustered, "shaderSubgroupRotateClustered"),
        ])
    }

    fn offsets(&mut self, program: &Program, instruction: &Instruction) -> Verdict {
        let (gathers, constants) = (instruction.name().contains("Gather"), &program.constants);
        self.require_if(&[(!gathers && instruction.image_operand(ImageOperands::OFFSET).is_some(), "maintenance8")])?;
        let kinds = [ImageOperands::CONST_OFFSET, ImageOperands::OFFSET, ImageOperands::CONST_OFFSETS];
        let offsets = kinds.into_iter().filter_map(|kind| instruction.image_operand(kind));
        let with_parts = |id| [&[id], constants.parts(id)].concat();
        let limit = if gathers { "TexelGatherOffset" } else { "TexelOffset" };
        for offset in offsets.flat_map(with_parts).flat_map(with_parts).filter_map(|id| constants.signed(id)) {
            self.limit(&format!("{}{limit}", if offset < 0 { "min" } else { "max" }), offset)?;
        }
        Ok(())
    }
}
