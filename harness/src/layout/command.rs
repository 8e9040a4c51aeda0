//! The `layout` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{eprintln, println};
use shaderproof::{Include, IncludeRequest, Options, Source};
use spirv::{Op, SourceLanguage};

use super::{Binding, Block, Table, module_blocks, opengl, probe, reflected_blocks};
use crate::module::{Instruction, Module};
use crate::{Problem, Session, SessionOptions};

/// Prints a table for each block of the shader that `arguments` end with, after glslang's flags or DXC's, or of a module.
///
/// The status is 1 if any sources disagree, and otherwise 2 if the shader or the device could not be used.
pub fn command(device: &SessionOptions, arguments: &[String]) -> ExitCode {
    let parts = arguments.split_last().ok_or_else(|| "name a shader".to_owned());
    match parts.and_then(|(shader, flags)| report(Session::new(device), Path::new(shader), flags)) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(1),
        Err(message) => {
            eprintln!("error: {}", message.trim_end());
            ExitCode::from(2)
        }
    }
}

/// What is known of a shader without a device.
struct Subject {
    /// `None` for a module, which comes without reflection.
    reflected: Option<Vec<Block>>,
    in_module: Vec<Block>,
    /// The GLSL for OpenGL, or why there is none.
    text: Result<String, String>,
}

impl Subject {
    fn read(path: &Path, flags: &[String]) -> Result<Subject, String> {
        let content = crate::formats::read_file(path)?;
        let magic = [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()];
        let has_suffix = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("spv"));
        if !has_suffix && !magic.iter().any(|start| content.starts_with(start)) {
            return Subject::compile(Source::new(path.to_string_lossy(), content), flags);
        } else if let Some(flag) = flags.first() {
            return Err(format!("{} is already compiled, so `{flag}` cannot act on it", path.display()));
        }
        let blocks = crate::formats::words(&content).and_then(|words| module_blocks(&words));
        let in_module = blocks.map_err(|cause| format!("cannot read the module {}: {cause}", path.display()))?;
        Ok(Subject { reflected: None, in_module, text: Err("it needs the GLSL source".to_owned()) })
    }

    fn compile(source: Source, flags: &[String]) -> Result<Subject, String> {
        let options = options(flags).map_err(|error| error.to_string())?;
        let artifact = shaderproof::compile(source.clone(), &options).map_err(|error| error.to_string())?;
        let text = match is_glsl(artifact.words()) {
            true => shaderproof::preprocess(source, &options).map_err(|error| error.to_string()),
            false => Err("it takes only GLSL".to_owned()),
        };
        let reflected = Some(reflected_blocks(artifact.reflection())?);
        Ok(Subject { reflected, in_module: module_blocks(artifact.words())?, text })
    }
}

/// Gives the number of disagreements.
fn report(mut session: Result<Session, String>, path: &Path, flags: &[String]) -> Result<usize, String> {
    let Subject { reflected, in_module, text } = Subject::read(path, flags)?;
    let blocks = reflected.as_ref().unwrap_or(&in_module);
    let (mut disagreements, mut device_fault) = (0, session.as_ref().err().cloned());
    for block in blocks {
        let mut sources = Vec::from_iter(reflected.is_some().then(|| ("reflection", Ok(block.shape.measures()))));
        match if reflected.is_some() { block.counterpart(&in_module) } else { Some(block) } {
            Some(compiled) => {
                let probed = match session.as_mut().map(|session| probe::measure(session, compiled)) {
                    Ok(Ok(measures)) => Ok(measures),
                    Ok(Err(Problem::Skip(reason))) => Err(reason),
                    Ok(Err(problem)) => Err(device_fault.insert(problem.to_string()).clone()),
                    Err(_) => Err("there is none".to_owned()),
                };
                sources.extend([("module", Ok(compiled.shape.measures())), ("device", probed)]);
            }
            None => sources.push(("module or device", Err("the block is unused, and the module lacks it".to_owned()))),
        }
        sources.push(("OpenGL", text.clone().and_then(|text| opengl::measure(&text, block))));
        let table = Table::new(block, sources);
        println!("{}\n{table}", heading(block));
        disagreements += table.disagreements();
    }
    let device = session.as_ref().map_or(String::new(), |session| format!(" on {}", session.device().name));
    println!("blocks: {}, disagreements: {disagreements}{device}", blocks.len());
    device_fault.filter(|_| disagreements == 0).map_or(Ok(disagreements), Err)
}

pub fn options(flags: &[String]) -> Result<Options, shaderproof::Error> {
    let with = |flag: &str| [&[flag.to_owned()], flags].concat();
    let mut options = match flags.iter().any(|flag| flag.starts_with("-T")) {
        true => Options::from_dxc_flags(&with("-spirv"))?,
        false => Options::from_glslang_flags(&with("-V"))?,
    };
    let mut folders = Vec::new();
    for (index, flag) in flags.iter().enumerate() {
        folders.extend(match flag.strip_prefix("-I") {
            Some("") => flags.get(index + 1).map(PathBuf::from),
            attached => attached.map(PathBuf::from),
        });
    }
    options.set_include_callback(move |request: &IncludeRequest| {
        let beside = request.includers.iter().rev().map(|file| Path::new(file).with_file_name(request.name));
        let mut paths = beside.chain(folders.iter().map(|folder| folder.join(request.name)));
        let found =
            paths.find_map(|path| Some(Include::new(path.to_string_lossy(), crate::formats::read_file(&path).ok()?)));
        found.ok_or_else(|| "it is neither beside the shader nor in a folder given with -I".to_owned())
    });
    Ok(options)
}

fn is_glsl(words: &[u32]) -> bool {
    let is_hlsl = |it: &Instruction| matches!(it.parts(), (Op::Source, &[language, ..]) if language == SourceLanguage::HLSL as u32);
    Module::read(words).is_ok_and(|module| !module.declarations().any(is_hlsl))
}

fn heading(block: &Block) -> String {
    let kind = match block.binding {
        Binding::Uniform => "uniform buffer",
        Binding::Storage => "storage buffer",
        Binding::PushConstants => "push constants",
    };
    let slot = block.slot.map_or(String::new(), |(set, binding)| format!(", set {set}, binding {binding}"));
    let open = if block.shape.size(0) == block.shape.size(1) { "" } else { " and a run-time array" };
    let name = if block.name.is_empty() { "(no name)" } else { &block.name };
    format!("{name}: {kind}{slot}, {} bytes{open}", block.shape.size(0))
}
