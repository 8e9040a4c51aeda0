//! One stage's workgroup, subgroups, shared memory, inputs and outputs, against the device's limits.

use ash::vk::PipelineShaderStageCreateFlags as Flags;
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode, StorageClass};

use super::{Needs, Verdict};
use crate::Problem;
use crate::module::{Id, Program, Target, Type};
use crate::test::{PipelineStage, Stage};

/// An input or output, or one member of a block of them, for a single vertex or primitive.
struct Varying {
    ty: Id,
    /// The first location; `None` for a built-in.
    location: Option<u64>,
    built_in: Option<BuiltIn>,
    is_patch: bool,
    is_per_primitive: bool,
}

impl Needs<'_> {
    pub(super) fn sizes(&self, stage: &PipelineStage, program: &Program) -> Verdict {
        let mode = |mode, limit| program.mode(mode).map_or(Ok(()), |count| self.limit(limit, count));
        let (shared, payload) =
            (memory(program, StorageClass::Workgroup), memory(program, StorageClass::TaskPayloadWorkgroupEXT));
        let [inputs, outputs] =
            [StorageClass::Input, StorageClass::Output].map(|it| varyings(program, stage.stage, it));
        match stage.stage {
            Stage::Compute => self.workgroup("Compute", program, shared)?,
            Stage::Task => {
                self.workgroup("Task", program, shared)?;
                self.limit("maxTaskPayloadSize", payload)?;
                self.limit("maxTaskPayloadAndSharedMemorySize", payload.saturating_add(shared))?;
            }
            Stage::Mesh => {
                self.workgroup("Mesh", program, shared)?;
                mode(Mode::OutputVertices, "maxMeshOutputVertices")?;
                mode(Mode::OutputPrimitivesEXT, "maxMeshOutputPrimitives")?;
                let written = self.mesh_output_size(program, &outputs)?;
                self.limit("maxMeshOutputMemorySize", written)?;
                self.limit("maxMeshPayloadAndSharedMemorySize", payload.saturating_add(shared))?;
                self.limit("maxMeshPayloadAndOutputMemorySize", payload.saturating_add(written))?;
            }
            Stage::TessControl | Stage::TessEvaluation => mode(Mode::OutputVertices, "maxTessellationPatchSize")?,
            Stage::Geometry => {
                mode(Mode::OutputVertices, "maxGeometryOutputVertices")?;
                mode(Mode::Invocations, "maxGeometryShaderInvocations")?;
            }
            _ => {}
        }
        self.subgroups(stage, program)?;
        self.locations(stage.stage, program, [&inputs, &outputs])?;
        [inputs, outputs].iter().try_for_each(|varyings| self.distances(program, varyings))
    }

    fn workgroup(&self, kind: &str, program: &Program, shared: u64) -> Verdict {
        let (each, total) = (format!("max{kind}WorkGroupSize"), format!("max{kind}WorkGroupInvocations"));
        program.workgroup_size().map_or(Ok(()), |size| self.limit_grid(&each, Some(&total), size))?;
        self.limit(&format!("max{kind}SharedMemorySize"), shared)
    }

    /// The size of subgroup that a workgroup's width must be a multiple of, for its subgroups to be full.
    fn full_subgroup(&self, stage: &PipelineStage) -> u32 {
        let may_vary = stage.flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE);
        stage.subgroup_size.unwrap_or(if may_vary {
            self.device.subgroup_size_range[1]
        } else {
            self.device.subgroup_size
        })
    }

    pub(super) fn require_full_subgroups(&self, stage: &PipelineStage, program: &Program) -> Verdict {
        match (program.workgroup_size(), self.full_subgroup(stage)) {
            (Some([width, ..]), size) if !width.is_multiple_of(size.into()) => Err(Problem::skip(format!(
                "the device has subgroups of {size}, which a workgroup of width {width} does not fill"
            ))),
            _ => Ok(()),
        }
    }

    fn subgroups(&self, stage: &PipelineStage, program: &Program) -> Verdict {
        if let Some(size) = stage.subgroup_size {
            let [least, greatest] = self.device.subgroup_size_range;
            if !(least..=greatest).contains(&size) || !size.is_power_of_two() {
                return Err(Problem::skip(format!("the device has subgroups of {least} to {greatest}, not of {size}")));
            }
            self.require_stage("requiredSubgroupSizeStages", stage.stage, "a required subgroup size")?;
            if let (Stage::Compute, Some(sides)) = (stage.stage, program.workgroup_size()) {
                let invocations = sides.into_iter().fold(1, u64::saturating_mul);
                self.limit("maxComputeWorkgroupSubgroups", invocations.div_ceil(size.into()))?;
            }
        }
        if stage.flags.contains(Flags::REQUIRE_FULL_SUBGROUPS) {
            self.require_full_subgroups(stage, program)
        } else {
            Ok(())
        }
    }

    fn locations(&self, stage: Stage, program: &Program, sides: [&[Varying]; 2]) -> Verdict {
        let limits = match stage {
            Stage::Vertex => ["maxVertexInputAttributes", "maxVertexOutputComponents"],
            Stage::TessControl => {
                ["maxTessellationControlPerVertexInputComponents", "maxTessellationControlPerVertexOutputComponents"]
            }
            Stage::TessEvaluation => {
                ["maxTessellationEvaluationInputComponents", "maxTessellationEvaluationOutputComponents"]
            }
            Stage::Geometry => ["maxGeometryInputComponents", "maxGeometryOutputComponents"],
            Stage::Fragment => ["maxFragmentInputComponents", "maxFragmentOutputAttachments"],
            Stage::Mesh => ["maxMeshOutputComponents"; 2],
            _ => return Ok(()),
        };
        for (varyings, limit) in sides.into_iter().zip(limits) {
            let end = |it: &Varying| Some(it.location?.saturating_add(program.footprints.of(it.ty).locations));
            let count = varyings.iter().filter(|it| !it.is_patch).filter_map(end).max().unwrap_or(0);
            self.limit(limit, count.saturating_mul(if limit.ends_with("Components") { 4 } else { 1 }))?;
        }
        Ok(())
    }

    /// Blocks of built-ins declare these arrays even in a module that lacks the capability to use them.
    fn distances(&self, program: &Program, varyings: &[Varying]) -> Verdict {
        let count = |built_in, capability| {
            let arrays = varyings.iter().filter(|it| it.built_in == Some(built_in));
            let lengths = arrays.map(|it| program.footprints.of(it.ty).locations);
            lengths.max().filter(|_| program.module.has_capability(capability)).unwrap_or(0)
        };
        let clip = count(BuiltIn::ClipDistance, spirv::Capability::ClipDistance);
        let cull = count(BuiltIn::CullDistance, spirv::Capability::CullDistance);
        self.limit("maxClipDistances", clip)?;
        self.limit("maxCullDistances", cull)?;
        if clip == 0 || cull == 0 {
            Ok(())
        } else {
            self.limit("maxCombinedClipAndCullDistances", clip.saturating_add(cull))
        }
    }

    /// By the formula of the specification's section "Mesh Shader Output", for one view.
    fn mesh_output_size(&self, program: &Program, outputs: &[Varying]) -> Result<u64, Problem> {
        use BuiltIn::{PrimitiveLineIndicesEXT, PrimitivePointIndicesEXT, PrimitiveTriangleIndicesEXT};
        let size = |per_primitive: bool, mode, granularity| {
            let indices = [PrimitivePointIndicesEXT, PrimitiveLineIndicesEXT, PrimitiveTriangleIndicesEXT].map(Some);
            let counted =
                outputs.iter().filter(|it| it.is_per_primitive == per_primitive && !indices.contains(&it.built_in));
            let bytes = |it: &Varying| match (it.built_in, program.footprints.of(it.ty)) {
                (Some(_), footprint) => footprint.size,
                (None, footprint) => footprint.locations.saturating_mul(16),
            };
            let granularity = self.number(granularity)?.max(1).unsigned_abs();
            let count = program.mode(mode).unwrap_or(0).div_ceil(granularity).saturating_mul(granularity);
            Ok::<_, Problem>(counted.map(bytes).fold(0, u64::saturating_add).saturating_mul(count))
        };
        let vertices = size(false, Mode::OutputVertices, "meshOutputPerVertexGranularity")?;
        Ok(vertices.saturating_add(size(true, Mode::OutputPrimitivesEXT, "meshOutputPerPrimitiveGranularity")?))
    }
}

/// The bytes of the variables of one storage class. Blocks share their bytes, and other variables follow each other.
pub(super) fn memory(program: &Program, class: StorageClass) -> u64 {
    program.variables.iter().filter(|variable| variable.class == class).fold(0, |end, variable| {
        let footprint = program.footprints.of(variable.ty);
        let is_block = program.module.has((variable.ty, None), Decoration::Block);
        if is_block { end.max(footprint.size) } else { footprint.align(end).saturating_add(footprint.size) }
    })
}

fn varyings(program: &Program, stage: Stage, class: StorageClass) -> Vec<Varying> {
    let (module, mut all) = (program.module, Vec::new());
    for variable in program.variables.iter().filter(|variable| variable.class == class) {
        let (own, block) = ((variable.id, None), module.innermost(variable.ty));
        let has = |decoration| module.has(own, decoration) || module.has((block, Some(0)), decoration);
        let is_arrayed = match (stage, class) {
            (Stage::TessControl, _) | (Stage::TessEvaluation, StorageClass::Input) => !has(Decoration::Patch),
            (Stage::Geometry, StorageClass::Input) | (Stage::Mesh, StorageClass::Output) => true,
            _ => has(Decoration::PerVertexKHR),
        };
        let ty = match module.ty(variable.ty) {
            Type::Array { element, .. } if is_arrayed => element,
            _ => variable.ty,
        };
        let mut next = None;
        let mut add = |ty: Id, target: Target| {
            let location = module.decoration(target, Decoration::Location).map(u64::from).or(next);
            let location = location.or(module.decoration(own, Decoration::Location).map(u64::from));
            next = location.map(|first| first.saturating_add(program.footprints.of(ty).locations));
            let built_in = module.decoration(target, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            let (is_patch, is_per_primitive) = (has(Decoration::Patch), has(Decoration::PerPrimitiveEXT));
            all.push(Varying { ty, location, built_in, is_patch, is_per_primitive });
        };
        match module.ty(ty) {
            Type::Struct(members) => members.iter().zip(0..).for_each(|(&member, at)| add(member, (ty, Some(at)))),
            _ => add(ty, own),
        }
    }
    all
}
