//! Reads a saved failure, and puts its sources back in the place of its modules.

use std::collections::HashMap;
use std::path::Path;

use crate::formats::{ScriptFormat, Surroundings, decode, preprocessed_name, read_file};
use crate::session::command_line;
use crate::session::compilers::glslang_flags;
use crate::test::{Code, Dialect, PipelineStage, Shader, ShaderId, Source, TargetEnv, Test};

pub const SCRIPT: &str = "test.amber";

/// What the comments of a saved script say. Those of the first release only have commands.
pub struct Notes {
    comments: Vec<String>,
}

/// A saved failure.
pub struct Saved {
    /// With the modules that ran, as far as there are any.
    pub as_saved: Test,
    /// For each shader, the source that its module was compiled from.
    pub sources: Vec<Option<Shader>>,
}

impl Notes {
    pub fn read(folder: &Path) -> Result<Notes, String> {
        let text = decode(&read_file(&folder.join(SCRIPT))?);
        Ok(Notes { comments: text.lines().filter_map(|line| Some(line.strip_prefix("# ")?.to_owned())).collect() })
    }

    /// Empty if the script lacks it.
    pub fn field(&self, name: &str) -> &str {
        self.comments.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// The words of each command that runs one of `programs`.
    fn commands(&self, programs: &[&str]) -> impl Iterator<Item = Vec<String>> {
        let is_command = |line: &&String| line.split_once(" -").is_some_and(|(start, _)| programs.contains(&start));
        self.comments.iter().filter(is_command).map(|line| command_line::split(line))
    }

    /// The names of the other compilers that made the modules.
    pub fn compilers(&self) -> impl Iterator<Item = &'static str> {
        ["glslang", "glslc", "dxc"].into_iter().filter(|name| self.commands(&[name]).next().is_some())
    }

    /// By the name of the shader: the words before its file, and the file.
    fn by_shader(&self, programs: &[&str]) -> HashMap<String, (Vec<String>, String)> {
        let entry = |mut words: Vec<String>| {
            let file = words.pop().filter(|file| !file.contains(['/', '\\']))?;
            Some((file.split_once('.')?.0.to_owned(), (words, file)))
        };
        self.commands(programs).filter_map(entry).collect()
    }
}

impl Saved {
    pub fn read(folder: &Path, notes: &Notes) -> Result<Saved, String> {
        let mut as_saved = read_script(folder)?;
        let commands = notes.by_shader(&["shaderproof", "shaderproof dxc", "glslang", "glslc", "dxc"]);
        let (passes, mut sources) = (notes.by_shader(&["spirv-opt"]), Vec::new());
        for id in (0..as_saved.shaders.len()).map(ShaderId) {
            let name = as_saved[id].name.clone();
            let stage = as_saved.pipelines.iter().flat_map(|it| &it.stages).find(|stage| stage.shader == id);
            let source = commands.get(&name).zip(stage).and_then(|((words, file), stage)| {
                let text =
                    [preprocessed_name(file), file.clone()].iter().find_map(|it| read_file(&folder.join(it)).ok())?;
                let mut shader = restored(words, stage, decode(&text), notes.field("API") == "wgpu")?;
                shader.passes = passes.get(&name).map_or(as_saved[id].passes.clone(), |(words, _)| words[1..].to_vec());
                Some(Shader { name: without_number(&name).to_owned(), ..shader })
            });
            match (&as_saved[id].code, &source) {
                (Code::Assembly(text), None) if text.is_empty() => {
                    return Err(format!("the shader '{name}' has neither a module nor a source"));
                }
                (Code::Source(_) | Code::Assembly(_), Some(source)) => as_saved[id] = source.clone(),
                _ => as_saved[id].name = without_number(&name).to_owned(),
            }
            sources.push(source);
        }
        as_saved.resources.iter_mut().for_each(|it| it.name = without_number(&it.name).to_owned());
        Ok(Saved { as_saved, sources })
    }
}

/// A script that the harness has written, with the names that it had before.
pub fn read_written(folder: &Path) -> Result<Test, String> {
    let mut test = read_script(folder)?;
    let names = test.shaders.iter_mut().map(|it| &mut it.name).chain(test.resources.iter_mut().map(|it| &mut it.name));
    names.for_each(|name| name.truncate(without_number(name).len()));
    Ok(test)
}

/// The first release names a module even for a shader that did not compile. That becomes empty assembly.
fn read_script(folder: &Path) -> Result<Test, String> {
    let (path, mut text) = (folder.join(SCRIPT), String::new());
    for line in decode(&read_file(&path)?).lines() {
        text += &match line.split_once(" SPIRV-BIN FILE ") {
            Some((head, file)) if !folder.join(file.trim()).exists() => format!("{head} SPIRV-ASM\nEND\n"),
            _ => format!("{line}\n"),
        };
    }
    let script = ScriptFormat::Amber.parse(&text, Surroundings { folder: Some(folder), ..Surroundings::default() });
    script.map(|script| script.test).map_err(|error| format!("{}:{}: {}", path.display(), error.line, error.message))
}

/// Saving adds one to each name.
fn without_number(name: &str) -> &str {
    name.rsplit_once('_').filter(|(_, number)| number.parse::<usize>().is_ok()).map_or(name, |(start, _)| start)
}

/// The shader for which the harness would give this command. wgpu gets vertex shaders that are mirrored once more.
fn restored(command: &[String], stage: &PipelineStage, text: String, is_mirrored: bool) -> Option<Shader> {
    let (dialects, flags): (&[_], _) = match command {
        [program, flags @ ..] if program == "glslc" => (&[Dialect::GlslangHlsl, Dialect::Glsl], glslang_flags(flags)),
        [program, flags @ ..] | [_, program, flags @ ..] if program == "dxc" => (&[Dialect::Hlsl], flags.to_vec()),
        _ => (&[Dialect::GlslangHlsl, Dialect::Glsl], command.get(1..)?.to_vec()),
    };
    let targets = (0..=4).map(TargetEnv::vulkan).chain((0..=6).map(TargetEnv::spirv));
    dialects.iter().flat_map(|&dialect| targets.clone().map(move |target| (dialect, target))).find_map(
        |(dialect, target)| {
            let mut shader = Shader::source(dialect, stage.stage, text.clone()).with_target(target);
            let Code::Source(source) = &mut shader.code else { return None };
            source.entry.clone_from(&stage.entry);
            source.flags = own_flags(source, target, &flags)?;
            if is_mirrored {
                source.mirror_y();
            }
            Some(shader)
        },
    )
}

/// Those of `flags` that the harness does not add itself, if they suit the target.
fn own_flags(source: &Source, target: TargetEnv, flags: &[String]) -> Option<Vec<String>> {
    // DXC's flags take the place of the harness's, so a script may have had any of them.
    let fits =
        |start: &usize| Source { flags: flags[*start..].to_vec(), ..source.clone() }.command_line(target) == flags;
    (0..=flags.len()).rfind(fits).map(|start| flags[start..].to_vec())
}
