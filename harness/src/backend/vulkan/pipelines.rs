//! Shader stages, and the pipelines made of them.

use std::ffi::CString;

use ash::vk;

use super::descriptors::Bindings;
use super::execution::Run;
use super::graphics::Target;
use crate::Problem;
use crate::device::stage_flag;
use crate::test::{Pipeline, PipelineKind, PipelineStage};

pub struct DevicePipeline {
    pub raw: vk::Pipeline,
    pub bind_point: vk::PipelineBindPoint,
    pub bindings: Bindings,
    pub target: Option<Target>,
}

/// What ash's calls to make pipelines return.
pub type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

/// All that a `VkPipelineShaderStageCreateInfo` points to.
struct StageData {
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u8>,
}

impl StageData {
    fn new(stage: &PipelineStage) -> StageData {
        let (mut constants, mut values) = (Vec::new(), Vec::new());
        for (id, bytes) in &stage.specialization {
            constants.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: values.len() as u32,
                size: bytes.len(),
            });
            values.extend(bytes);
        }
        StageData { entry: CString::new(&*stage.entry).unwrap_or_default(), constants, values }
    }
}

impl Run<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline) -> Result<DevicePipeline, Problem> {
        let bindings = self.bindings(pipeline)?;
        let data: Vec<_> = pipeline.stages.iter().map(StageData::new).collect();
        let specializations: Vec<_> = data
            .iter()
            .map(|data| vk::SpecializationInfo::default().map_entries(&data.constants).data(&data.values))
            .collect();
        let size = |stage: &PipelineStage| {
            stage.subgroup_size.map(|size| {
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(size)
            })
        };
        let mut sizes: Vec<_> = pipeline.stages.iter().map(size).collect();
        let mut stages = Vec::new();
        for (index, (stage, size)) in pipeline.stages.iter().zip(&mut sizes).enumerate() {
            let info = vk::PipelineShaderStageCreateInfo::default()
                .flags(self.stage_flags(stage))
                .stage(stage_flag(stage.stage))
                .module(self.shader_module(stage)?)
                .name(&data[index].entry)
                .specialization_info(&specializations[index]);
            stages.push(size.iter_mut().fold(info, |info, size| info.push_next(size)));
        }

        let (layout, mut target) = (bindings.layout, None);
        let (created, bind_point) = match &pipeline.kind {
            PipelineKind::Compute => {
                let mut info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
                let mut flags = vk::PipelineCreateFlags2CreateInfoKHR::default().flags(super::heaps::PIPELINE_FLAG);
                if bindings.heaps.is_some() {
                    info = info.push_next(&mut flags);
                }
                // SAFETY: `info` borrows all that it points to.
                let created =
                    unsafe { self.device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
                (created, vk::PipelineBindPoint::COMPUTE)
            }
            PipelineKind::Graphics(graphics) => {
                let target = target.insert(self.target(graphics, &pipeline.inputs().collect())?);
                (self.graphics_pipeline(graphics, &stages, layout, target), vk::PipelineBindPoint::GRAPHICS)
            }
            PipelineKind::RayTracing(rays) => {
                (self.ray_pipeline(rays, &stages, layout)?, vk::PipelineBindPoint::RAY_TRACING_KHR)
            }
        };
        let raw =
            self.objects.own(created.map(|all| all[0]).map_err(|(_, error)| error), ash::Device::destroy_pipeline)?;
        Ok(DevicePipeline { raw, bind_point, bindings, target })
    }

    /// Cooperative matrices need full subgroups, which only SPIR-V 1.6 has without asking.
    fn stage_flags(&self, stage: &PipelineStage) -> vk::PipelineShaderStageCreateFlags {
        let module = &self.job.modules[stage.shader.0];
        match module.minor() < 6 && module.has_capability(spirv::Capability::CooperativeMatrixKHR) {
            true => stage.flags | vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS,
            false => stage.flags,
        }
    }

    fn shader_module(&mut self, stage: &PipelineStage) -> Result<vk::ShaderModule, Problem> {
        let index = stage.shader.0;
        if self.shaders[index] == vk::ShaderModule::null() {
            let info = vk::ShaderModuleCreateInfo::default().code(self.job.modules[index].words());
            // SAFETY: only as far as the module is valid, which is why tests run in worker processes.
            let module = unsafe { self.device.raw.create_shader_module(&info, None) };
            self.shaders[index] = self.objects.own(module, ash::Device::destroy_shader_module)?;
        }
        Ok(self.shaders[index])
    }
}
