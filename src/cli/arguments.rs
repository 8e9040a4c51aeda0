//! A cursor over command-line words, and the flags that all three command lines share.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::Result;
use super::reflection::ReflectionFiles;
use super::render::Style;
use crate::driver::Options;
use crate::files::{Cache, find_include};
use crate::target::{BindingShift, FlowWarnings, RegisterBinding, ResourceClass, SamplerBindings, Stage};

pub struct Arguments(VecDeque<String>);

impl<T: AsRef<str>> From<&[T]> for Arguments {
    fn from(words: &[T]) -> Self {
        Self(words.iter().map(|word| word.as_ref().into()).collect())
    }
}

impl Arguments {
    pub fn new(words: Vec<String>) -> Self {
        Self(words.into())
    }

    pub fn next(&mut self) -> Option<String> {
        self.0.pop_front()
    }

    /// Takes the next word if `read` makes something of it.
    pub fn next_if<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(self.0.front()?)?;
        self.0.pop_front();
        Some(value)
    }

    pub fn take(&mut self, word: &str) -> bool {
        self.next_if(|next| (next == word).then_some(())).is_some()
    }

    pub fn value(&mut self, flag: &str) -> Result<String> {
        self.next().ok_or_else(|| format!("`{flag}` needs a value"))
    }

    /// The value of `flag` in `word`, written as `-Ivalue` or `-I value`.
    pub fn attached(&mut self, word: &str, flag: &str) -> Result<String> {
        if word.len() > flag.len() { Ok(word[flag.len()..].into()) } else { self.value(flag) }
    }

    pub fn number<T: FromStr>(&mut self, flag: &str) -> Result<T> {
        number(&self.value(flag)?, flag)
    }

    /// Reads `[stage] N` or `[stage] N SET [N SET]...`.
    pub fn shifts(&mut self, flag: &str, class: ResourceClass, options: &mut Options) -> Result<()> {
        let stage = self.next_if(Stage::from_glslc_name);
        let mut next = Some(self.number(flag)?);
        while let Some(amount) = next {
            let set = self.next_if(|word| word.parse().ok());
            options.settings.bindings.shifts.push(BindingShift { class, stage, set, amount });
            next = self.next_if(|word| word.parse().ok());
        }
        Ok(())
    }

    /// Reads `[stage] SET` or `[stage] REGISTER SET BINDING [REGISTER SET BINDING]...`.
    pub fn resource_sets(&mut self, flag: &str, options: &mut Options) -> Result<()> {
        let (stage, bindings) = (self.next_if(Stage::from_glslc_name), &mut options.settings.bindings);
        let known = bindings.registers.len();
        while let Some((kind, index)) = self.next_if(register) {
            let (set, binding) = (self.number(flag)?, self.number(flag)?);
            bindings.registers.push(RegisterBinding { stage, kind, index, space: None, set, binding });
        }
        if bindings.registers.len() == known {
            bindings.default_sets.push((stage, self.number(flag)?));
        }
        Ok(())
    }
}

pub fn number<T: FromStr>(text: &str, flag: &str) -> Result<T> {
    text.parse().map_err(|_| invalid(flag, text, "a number"))
}

/// Reads a register such as `t3`.
pub fn register(word: &str) -> Option<(char, u32)> {
    let kind = word.chars().next()?.to_ascii_lowercase();
    "bstu".contains(kind).then(|| Some((kind, word[1..].parse().ok()?)))?
}

pub fn invalid(flag: &str, value: &str, wanted: &str) -> String {
    format!("`{flag}` takes {wanted}, not `{value}`")
}

pub fn cannot_act(flag: &str, mode: &str) -> String {
    format!("`{flag}` cannot be used with `{mode}`, which stops after preprocessing")
}

pub fn unknown(flag: &str) -> String {
    format!("`{flag}` is not a known flag (see --help)")
}

/// What every command line gathers.
#[derive(Default)]
pub struct Common {
    pub options: Options,
    pub include_folders: Vec<PathBuf>,
    /// The files from which flags and limits were read.
    pub flag_files: Vec<String>,
    pub output: Option<String>,
    pub style: Option<Style>,
    pub reflection: ReflectionFiles,
    /// Runs `spirv-val` on each module.
    pub validate: bool,
}

impl Common {
    /// Handles the flags that are shaderproof's own. Any other is unknown.
    pub fn own_flag(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
        match flag {
            "--diagnostics" => {
                let name = value()?;
                self.style = Some(Style::from_name(&name).ok_or_else(|| invalid(flag, &name, "rich, short or json"))?);
            }
            "--reflect-json" => self.reflection.json = Some(value()?),
            "--rust-structs" => self.reflection.rust = Some(value()?),
            "--c-structs" => self.reflection.c = Some(value()?),
            "--struct-prefix" => self.reflection.prefix = Some(value()?),
            "--split-samplers" => {
                let bindings = match value()?.as_str() {
                    "free" => SamplerBindings::Free,
                    text => {
                        SamplerBindings::Offset(text.parse().map_err(|_| invalid(flag, text, "free or an offset"))?)
                    }
                };
                self.options.set_split_samplers(bindings);
            }
            "--spirv-val" if attached.is_none() => self.validate = true,
            "--glsl-gather-offsets" if attached.is_none() => self.options.settings.hlsl.glsl_gather_offsets = true,
            _ if let Some(name) = word.strip_prefix("-W") => {
                let (name, wanted) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
                let warnings = match name {
                    "all" => FlowWarnings::all(),
                    "uninitialized" => FlowWarnings::UNINITIALIZED,
                    "return-type" => FlowWarnings::MISSING_RETURN,
                    _ => return Err(unknown(word)),
                };
                self.options.settings.flow_warnings.set(warnings, wanted);
            }
            _ => return Err(unknown(word)),
        }
        Ok(())
    }

    /// One of shaderproof's own flags that has nothing to act on unless the shader is compiled.
    pub fn flag_needing_compilation(&self) -> Option<&'static str> {
        self.reflection.flag().or(self.validate.then_some("--spirv-val"))
    }

    /// Reads `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, text: &str, default: &str) {
        let (name, value) = text.split_once('=').unwrap_or((text, default));
        self.options.add_macro_definition(name, Some(value));
    }

    pub fn undefine(&mut self, name: String) {
        self.options.settings.macros.push((name, None));
    }

    /// The options for a caller of the library, who may keep them while the files change.
    pub fn into_options(mut self) -> Options {
        let folders = self.include_folders;
        if !folders.is_empty() {
            self.options.include = Some(Arc::new(move |request| find_include(request, &folders, None)));
        }
        self.options
    }

    /// Lets `#include` read files.
    pub fn enable_includes(&mut self) {
        let (folders, cache) = (std::mem::take(&mut self.include_folders), Cache::default());
        self.options.include = Some(Arc::new(move |request| find_include(request, &folders, Some(&cache))));
    }
}
