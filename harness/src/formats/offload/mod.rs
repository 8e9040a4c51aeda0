//! The files of LLVM's offload test suite, read as its runner does for Vulkan with DXC. `RUN` lines are parsed, and
//! never given to a shell.

mod conditions;
mod pipeline;
mod rays;
mod results;
mod yaml;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::budget::Budget;
use super::{Result, Script, ScriptError, Surroundings};
use crate::test::{Code, Shader, Stage, TargetEnv};
use conditions::Features;

/// One of the files that a test is split into.
#[derive(Clone, Copy)]
struct Part<'a> {
    text: &'a str,
    first_line: usize,
}

/// What the `RUN` lines say.
#[derive(Default)]
struct Steps {
    /// By the name of the module that each makes.
    compiled: BTreeMap<String, Shader>,
    /// The part with the pipeline, and its modules.
    run: Option<(String, Vec<Shader>)>,
    /// The text of each part, for `#include`.
    includes: Arc<BTreeMap<String, String>>,
    budget: Budget,
}

pub fn read(text: &str, surroundings: Surroundings) -> Result<Script> {
    let (features, directives) = (Features(surroundings.device), directives(text));
    let mut script = Script::default();
    for (line, keyword, condition) in directives.iter().filter(|directive| directive.1 != "RUN") {
        let holds = |one: &str| features.hold(one).map_err(|message| ScriptError { line: *line, message });
        for one in condition.split(',').map(str::trim).filter(|one| !one.is_empty()) {
            match (*keyword, holds(one)?) {
                ("REQUIRES", false) => {
                    script.unsupported = Some(format!("the test requires {}", conditions::explain(one)))
                }
                ("UNSUPPORTED", true) => script.unsupported = Some(format!("the test says UNSUPPORTED: {one}")),
                ("XFAIL", true) => script.expected_failure = Some(format!("the test says XFAIL: {one}")),
                _ => {}
            }
        }
    }
    if script.unsupported.is_some() {
        return Ok(script);
    }
    let parts = split(text);
    let includes = Arc::new(parts.iter().map(|(&name, part)| (name.to_owned(), part.text.to_owned())).collect());
    let mut steps = Steps { includes, ..Steps::default() };
    for (line, _, command) in directives.iter().filter(|directive| directive.1 == "RUN") {
        let step = features.substitute(command).and_then(|command| steps.step(&command, &parts, surroundings));
        if let Some(program) = step.map_err(|message| ScriptError { line: *line, message })? {
            script.unsupported = Some(format!("line {line} needs the program {program}, and RUN lines go to no shell"));
            return Ok(script);
        }
    }
    let missing = || ScriptError { line: 1, message: "there is no RUN line with %offloader".to_owned() };
    let (name, shaders) = steps.run.ok_or_else(missing)?;
    match pipeline::read(parts[&*name], shaders) {
        Ok(test) => script.test = test,
        Err(pipeline::Refusal::Unsupported(reason)) => script.unsupported = Some(reason),
        Err(pipeline::Refusal::Mistake(error)) => return Err(error),
    }
    Ok(script)
}

/// The line, keyword and text of each directive, with continued lines joined.
fn directives(text: &str) -> Vec<(usize, &'static str, String)> {
    let mut all: Vec<(usize, &str, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let comment = line.trim_start().trim_start_matches(['#', '/', ';']).trim_start();
        let found = ["RUN", "REQUIRES", "UNSUPPORTED", "XFAIL"]
            .into_iter()
            .find_map(|keyword| Some((keyword, comment.strip_prefix(keyword)?.strip_prefix(':')?.trim())));
        match (found, all.last_mut()) {
            (Some((keyword, rest)), Some((_, last, text))) if *last == keyword && text.ends_with('\\') => {
                text.pop();
                *text += &format!(" {rest}");
            }
            (Some((keyword, rest)), _) => all.push((number, keyword, rest.to_owned())),
            (None, _) => {}
        }
    }
    all
}

/// The parts that `split-file` makes: each follows a line `#--- name` or `//--- name`.
fn split(text: &str) -> BTreeMap<&str, Part<'_>> {
    let (mut parts, mut current, mut offset) = (BTreeMap::new(), None, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        offset += line.len();
        if let Some(name) = line.strip_prefix("#--- ").or_else(|| line.strip_prefix("//--- ")) {
            current = Some((name.trim(), offset, number + 1));
        }
        if let Some((name, start, first_line)) = current {
            parts.insert(name, Part { text: &text[start..offset], first_line });
        }
    }
    parts
}

impl Steps {
    /// Follows one command. Returns the name of a program that would have to be run for it.
    fn step(
        &mut self,
        command: &str,
        parts: &BTreeMap<&str, Part>,
        surroundings: Surroundings,
    ) -> Result<Option<String>, String> {
        let words: Vec<_> = command.split_whitespace().collect();
        let part = |word: &str| word.strip_prefix("%t/").and_then(|name| parts.get_key_value(name));
        if let Some(pipe) = words.iter().position(|word| ["|", "||", "&&", ";"].contains(word)) {
            return Ok(Some((*words.get(pipe + 1).unwrap_or(&"sh")).to_owned()));
        }
        let file =
            || words.iter().find_map(|word| part(word)).ok_or("the command names no part of this file, as %t/NAME");
        match words[..] {
            [] | ["split-file", ..] => {}
            ["%dxc_target" | "%dxc_target_lib", ..] => {
                let (name, source) = file()?;
                let at = words.iter().position(|&word| word == "-Fo").filter(|at| at + 1 < words.len());
                let at = at.ok_or("the compiler needs -Fo and the name of the module")?;
                let flags = words[1..at].iter().chain(&words[at + 2..]).filter(|word| part(word).is_none());
                let mut shader =
                    Shader::hlsl(Stage::Compute, source.text).with_flags(flags.map(|flag| flag.replace("%t", ".")));
                (shader.name, shader.first_line) = ((*name).to_owned(), Some(source.first_line));
                if let Code::Source(source) = &mut shader.code {
                    self.budget.items::<u8>(source.text.len())?;
                    source.includes = self.includes.clone();
                    source.folder = surroundings.folder.map(Into::into);
                }
                self.compiled.insert(words[at + 1].to_owned(), shader.with_target(TargetEnv::vulkan(3)));
            }
            ["%offloader", ..] if self.run.is_some() => return Ok(Some("%offloader a second time".to_owned())),
            ["%offloader", ..] => {
                let shaders = words.iter().filter_map(|&word| self.compiled.remove(word)).collect();
                self.run = Some(((*file()?.0).to_owned(), shaders));
            }
            [program, ..] => return Ok(Some(program.to_owned())),
        }
        Ok(None)
    }
}
