//! `SHADER` and `VIRTUAL_FILE`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reader;
use super::pipelines::Attached;
use crate::formats::{Result, decode, hex_words, words};
use crate::test::{Code, Dialect, Shader, ShaderId, Stage, TargetEnv};

pub const STAGES: [(&str, Option<Stage>); 15] = [
    ("vertex", Some(Stage::Vertex)),
    ("tessellation_control", Some(Stage::TessControl)),
    ("tessellation_evaluation", Some(Stage::TessEvaluation)),
    ("geometry", Some(Stage::Geometry)),
    ("fragment", Some(Stage::Fragment)),
    ("compute", Some(Stage::Compute)),
    ("ray_generation", Some(Stage::RayGeneration)),
    ("intersection", Some(Stage::Intersection)),
    ("any_hit", Some(Stage::AnyHit)),
    ("closest_hit", Some(Stage::ClosestHit)),
    ("miss", Some(Stage::Miss)),
    ("callable", Some(Stage::Callable)),
    ("task", Some(Stage::Task)),
    ("mesh", Some(Stage::Mesh)),
    ("multi", None),
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Passthrough,
    Source(Dialect),
    Assembly,
    Hex,
    Binary,
}

const FORMS: [(&str, Form); 7] = [
    ("PASSTHROUGH", Form::Passthrough),
    ("GLSL", Form::Source(Dialect::Glsl)),
    ("HLSL", Form::Source(Dialect::Hlsl)),
    ("GLSLANG-HLSL", Form::Source(Dialect::GlslangHlsl)),
    ("SPIRV-ASM", Form::Assembly),
    ("SPIRV-HEX", Form::Hex),
    ("SPIRV-BIN", Form::Binary),
];

/// A shader that becomes part of the test when a pipeline attaches it.
pub struct Declared {
    /// `None` for a module with several stages.
    pub stage: Option<Stage>,
    shader: Shader,
}

impl<'a> Reader<'a> {
    pub(super) fn virtual_file(&mut self) -> Result<()> {
        let name = self.tokens.word("a file name")?.trim_start_matches("./");
        let (text, _) = self.tokens.text_block()?;
        if Arc::strong_count(&self.files) > 1 {
            // Shaders hold the files so far, so these are copied.
            let size = self.files.iter().map(|(name, text)| name.len() + text.len() + size_of::<[String; 2]>()).sum();
            self.tokens.here(self.budget.items::<u8>(size))?;
        }
        match Arc::make_mut(&mut self.files).insert(name.to_owned(), text.to_owned()) {
            Some(_) => Err(self.tokens.error(format!("there is already a virtual file called '{name}'"))),
            None => Ok(()),
        }
    }

    pub(super) fn shader(&mut self) -> Result<()> {
        let stage = self.tokens.choice("stage", &STAGES)?;
        let name = self.shaders.fresh(&mut self.tokens)?;
        let form = self.tokens.choice("shader format", &FORMS)?;
        let target = self.tokens.eat("TARGET_ENV").then(|| self.tokens.word("a target environment")).transpose()?;
        let target = self.tokens.here(target.map(str::parse).transpose())?;
        let mut shader = match (form, stage) {
            (Form::Passthrough, Some(Stage::Vertex)) => Shader::passthrough(),
            (Form::Passthrough, _) => return Err(self.tokens.error("only a vertex shader can be PASSTHROUGH")),
            _ => self.shader_body(form, stage)?,
        };
        // Assembly does not say which stage it is for.
        let oldest = stage
            .map(|stage| TargetEnv::default().for_stage(stage))
            .filter(|&oldest| form == Form::Assembly && oldest != TargetEnv::default());
        (shader.name, shader.target) = (name.to_owned(), target.or(oldest));
        self.shaders.items.insert(name, Declared { stage, shader });
        Ok(())
    }

    fn shader_body(&mut self, form: Form, stage: Option<Stage>) -> Result<Shader> {
        let (bytes, first_line) = if self.tokens.eat("FILE") {
            let name = self.tokens.word("a file name")?;
            (self.tokens.here(self.surroundings.file(name))?, None)
        } else if self.tokens.eat("VIRTUAL_FILE") {
            let name = self.tokens.word("a file name")?;
            let text = self.files.get(name.trim_start_matches("./"));
            let unknown = || self.tokens.unknown("virtual file", name, self.files.keys().map(String::as_str));
            (text.ok_or_else(unknown)?.clone().into_bytes(), None)
        } else if form == Form::Binary {
            return Err(self.tokens.error("SPIRV-BIN needs FILE and the name of the module"));
        } else {
            let (text, line) = self.tokens.text_block()?;
            (text.as_bytes().to_vec(), Some(line))
        };
        self.tokens.here(self.budget.items::<u8>(bytes.len()))?;
        let shader = match (form, stage) {
            (Form::Source(dialect), Some(stage)) => Shader::source(dialect, stage, decode(&bytes)),
            (Form::Source(_), None) => return Err(self.tokens.error("only SPIR-V can be a multi shader")),
            (Form::Assembly, _) => Shader::new("", Code::Assembly(decode(&bytes))),
            (Form::Hex, _) => Shader::new("", Code::Words(self.tokens.here(hex_words(&decode(&bytes)))?)),
            _ => Shader::new("", Code::Words(self.tokens.here(words(&bytes))?)),
        };
        Ok(Shader { first_line, ..shader })
    }

    /// The module for a shader as a pipeline has attached it.
    pub(super) fn module(&mut self, attached: &Attached<'a>) -> Result<ShaderId> {
        let declared = &self.shaders.items[attached.name].shader;
        let key = match declared.code {
            Code::Source(_) => (
                attached.name,
                attached.stage.entry.clone(),
                [&attached.flags[..], &attached.passes].join(&String::new()),
            ),
            _ => (attached.name, String::new(), attached.passes.clone()),
        };
        if let Some(&known) = self.modules.get(&key) {
            return Ok(known);
        }
        let mut shader = self.with_files(declared.clone())?.with_flags(&attached.flags);
        shader.passes.clone_from(&attached.passes);
        if let Code::Source(source) = &mut shader.code {
            source.entry = attached.stage.entry.clone();
        }
        Ok(*self.modules.entry(key).or_insert(self.test.add_shader(shader)))
    }

    /// Lets a source include the script's files.
    fn with_files(&mut self, mut shader: Shader) -> Result<Shader> {
        if let Code::Source(source) = &mut shader.code {
            self.tokens.here(self.budget.items::<u8>(source.text.len()))?;
            source.includes = self.files.clone();
            source.folder = self.surroundings.folder.map(Into::into);
        }
        Ok(shader)
    }

    /// The shaders that no pipeline has attached, in the order of their names.
    pub(super) fn unused_shaders(&mut self) -> Result<Vec<Shader>> {
        let mut unused: BTreeMap<_, _> = self.shaders.items.drain().collect();
        self.modules.keys().for_each(|key| _ = unused.remove(key.0));
        unused.into_values().map(|declared| self.with_files(declared.shader)).collect()
    }
}
