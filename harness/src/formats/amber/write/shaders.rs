//! `SHADER`, and the attachment of one to a pipeline.

use std::collections::BTreeMap;

use ash::vk::PipelineShaderStageCreateFlags as Flags;

use super::{Verdict, Writer, name_in, preprocessed_name};
use crate::formats::amber::shaders::STAGES;
use crate::test::{Code, Dialect, PipelineStage, ShaderId, Source, Stage, TargetEnv};

impl Writer<'_> {
    pub(super) fn shaders(
        &mut self,
        commands: &[Option<String>],
        preprocessed: &[Option<String>],
        target: TargetEnv,
    ) -> Verdict {
        let mut included = BTreeMap::new();
        for shader in self.test.shaders.iter().skip(self.modules.len()) {
            if let Code::Source(source) = &shader.code {
                included.extend(source.includes.iter().filter(|_| source.text.contains("include")));
            }
        }
        included.into_iter().for_each(|(name, text)| line!(self, "VIRTUAL_FILE {name}\n{}\nEND", text.trim_end()));
        (0..self.test.shaders.len()).try_for_each(|index| {
            let [command, preprocessed] = [commands, preprocessed].map(|all| all.get(index)?.as_deref());
            self.shader(ShaderId(index), command, preprocessed, target)
        })
    }

    /// A shader that did not become a module is given as it was written.
    fn shader(
        &mut self,
        id: ShaderId,
        command: Option<&str>,
        preprocessed: Option<&str>,
        target: TargetEnv,
    ) -> Verdict {
        let (shader, name) = (&self.test[id], self.shader_name(id));
        let (target, mut module) = (shader.target.unwrap_or(target), self.modules.get(id.0));
        line!(self, "");
        let (form, file) = match &shader.code {
            Code::Source(source) => self.source(&name, source, command)?,
            Code::Assembly(text) => {
                let file = format!("{name}.spvasm");
                self.file(&file, text.as_bytes()).map(|()| ("SPIRV-ASM", file))?
            }
            Code::Words(words) => {
                module = module.or(Some(words));
                Default::default()
            }
        };
        preprocessed.map(|text| self.file(&preprocessed_name(&file), text.as_bytes())).transpose()?;
        let stage = name_in(&STAGES, self.only_stage(id));
        let Some(words) = module else {
            line!(self, "SHADER {stage} {name} {form} TARGET_ENV {target} FILE {file}");
            return Ok(());
        };
        if !shader.passes.is_empty() && id.0 < self.modules.len() {
            self.comment(&format!("spirv-opt {} {name}.spv", shader.passes.join(" ")));
        }
        line!(self, "SHADER {stage} {name} SPIRV-BIN FILE {name}.spv");
        self.file(&format!("{name}.spv"), bytemuck::cast_slice(words))
    }

    /// Stores a source, under the command that compiles it. Returns its shader format and its file.
    fn source(&mut self, name: &str, source: &Source, command: Option<&str>) -> Result<(&'static str, String), String> {
        let (form, suffix) = match source.dialect {
            Dialect::Glsl => ("GLSL", source.stage.suffix()),
            Dialect::GlslangHlsl => ("GLSLANG-HLSL", "hlsl"),
            Dialect::Hlsl => ("HLSL", "hlsl"),
        };
        let file = format!("{name}.{suffix}");
        command.into_iter().for_each(|command| self.comment(&format!("{command} {file}")));
        self.file(&file, source.text.as_bytes()).map(|()| (form, file))
    }

    /// `None` for a module that serves as several stages.
    fn only_stage(&self, id: ShaderId) -> Option<Stage> {
        if let Code::Source(source) = &self.test[id].code {
            return Some(source.stage);
        }
        let mut uses = self.test.pipelines.iter().flat_map(|pipeline| &pipeline.stages).filter(|one| one.shader == id);
        uses.next().map(|first| first.stage).filter(|&first| uses.all(|other| other.stage == first))
    }

    pub(super) fn typed_shader(&self, stage: &PipelineStage) -> String {
        let name = self.shader_name(stage.shader);
        match self.only_stage(stage.shader) {
            Some(only) if only == stage.stage => name,
            _ => format!("{name} TYPE {}", name_in(&STAGES, Some(stage.stage))),
        }
    }

    /// A ray-tracing shader is attached by its group, and needs this only for what a group cannot say.
    pub(super) fn stage(&mut self, stage: &PipelineStage, is_in_group: bool) {
        let constant = |(id, bytes): &(u32, Vec<u8>)| {
            let bits = bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
            format!(" SPECIALIZE {id} AS uint{} {bits}", 8 * bytes.len())
        };
        let subgroup = [
            stage.flags.contains(Flags::REQUIRE_FULL_SUBGROUPS).then(|| "FULLY_POPULATED on".to_owned()),
            stage.flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE).then(|| "VARYING_SIZE on".to_owned()),
            stage.subgroup_size.map(|size| format!("REQUIRED_SIZE {size}")),
        ];
        let (shader, is_compiled) = (&self.test[stage.shader], stage.shader.0 < self.modules.len());
        let flags = if let Code::Source(source) = &shader.code { &source.flags[..] } else { &[] };
        let blocks = [
            ("SUBGROUP", subgroup.into_iter().flatten().collect()),
            (
                "COMPILE_OPTIONS",
                if is_compiled { Vec::new() } else { flags.iter().map(|flag| format!("\"{flag}\"")).collect() },
            ),
            ("SHADER_OPTIMIZATION", if is_compiled { Vec::new() } else { shader.passes.clone() }),
        ];
        if !(is_in_group && is_compiled && *stage == PipelineStage::new(stage.shader, stage.stage)) {
            let constants: String = stage.specialization.iter().map(constant).collect();
            line!(self, "  ATTACH {} ENTRY_POINT {}{constants}", self.typed_shader(stage), stage.entry);
        }
        for (keyword, lines) in blocks {
            self.block(&format!("{keyword} {}", self.shader_name(stage.shader)), lines);
        }
    }
}
