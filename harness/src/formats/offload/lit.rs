//! What LLVM's `lit` and `split-file` read in a test: directives, substitutions and parts.

use std::collections::BTreeMap;

use super::conditions::Features;
use crate::formats::{Result, ScriptError, suggestion};

const KEYWORDS: [&str; 6] = ["RUN", "DEFINE", "REDEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"];

/// These stay in a command, where they stand for programs and folders.
const SUBSTITUTIONS: [&str; 10] =
    ["%s", "%S", "%p", "%t", "%T", "%basename_t", "%dxc_target", "%dxc_target_lib", "%offloader", "%goldenimage_dir"];

/// The most bytes in a command, whose definitions could otherwise double it at each step.
const MAX_COMMAND_BYTES: usize = 1 << 16;

/// A line for lit, with the lines that continue it.
pub struct Directive {
    pub line: usize,
    pub keyword: &'static str,
    pub text: String,
}

/// One of the files that a test is split into.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub text: &'a str,
    pub first_line: usize,
}

pub fn directives(text: &str) -> Vec<Directive> {
    let mut all: Vec<Directive> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let comment = text.trim_start().trim_start_matches(['#', '/', ';']).trim_start();
        let found = KEYWORDS
            .into_iter()
            .find_map(|keyword| Some((keyword, comment.strip_prefix(keyword)?.strip_prefix(':')?.trim())));
        match (found, all.last_mut()) {
            (Some((keyword, rest)), Some(last)) if last.keyword == keyword && last.text.ends_with('\\') => {
                last.text.pop();
                last.text += &format!(" {rest}");
            }
            (Some((keyword, rest)), _) => all.push(Directive { line, keyword, text: rest.to_owned() }),
            (None, _) => {}
        }
    }
    all
}

/// The line and text of each `RUN` command, with definitions and conditionals replaced.
pub fn commands(directives: &[Directive], features: &Features) -> Result<Vec<(usize, String)>> {
    let (mut commands, mut definitions) = (Vec::new(), Vec::<(&str, &str)>::new());
    for &Directive { line, keyword, ref text } in directives {
        let here = |message| ScriptError { line, message };
        match (keyword, text.split_once('=').map(|(name, value)| (name.trim(), value.trim()))) {
            ("RUN", _) => commands.push((line, expand(text, &definitions, features).map_err(here)?)),
            ("DEFINE" | "REDEFINE", Some((name, value))) if name.starts_with("%{") && name.ends_with('}') => {
                match definitions.iter_mut().find(|known| known.0 == name) {
                    Some(known) => known.1 = value,
                    None => definitions.push((name, value)),
                }
            }
            ("DEFINE" | "REDEFINE", _) => return Err(here("a definition is written %{name} = value".to_owned())),
            _ => {}
        }
    }
    Ok(commands)
}

/// A definition may use those before it.
fn expand(command: &str, definitions: &[(&str, &str)], features: &Features) -> Result<String, String> {
    let mut command = command.to_owned();
    for (name, value) in definitions.iter().rev() {
        if command.len() + command.matches(name).count() * value.len() > MAX_COMMAND_BYTES {
            return Err(format!("the command grows past the limit of {MAX_COMMAND_BYTES} bytes"));
        }
        command = command.replace(name, value);
    }
    let command = features.substitute(&command)?;
    for after in command.split("%%").flat_map(|text| text.split('%').skip(1)) {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_{}".contains(letter);
        let name = format!("%{}", &after[..after.find(|letter| !is_in_name(letter)).unwrap_or(after.len())]);
        // Names of scratch files begin with `%t`.
        if !SUBSTITUTIONS.contains(&&*name) && !name.starts_with("%t") {
            let known = SUBSTITUTIONS.into_iter().chain(definitions.iter().map(|definition| definition.0));
            return Err(format!("unknown substitution '{name}'{}", suggestion(&name, known)));
        }
    }
    Ok(command.replace("%%", "%"))
}

/// The parts that `split-file` makes: each follows a line `#--- name` or `//--- name`.
pub fn split(text: &str) -> Result<BTreeMap<&str, Part<'_>>> {
    let (mut parts, mut current, mut offset) = (BTreeMap::new(), None, 0);
    for (line, whole) in (1..).zip(text.split_inclusive('\n')) {
        offset += whole.len();
        if let Some(name) = whole.strip_prefix("#--- ").or_else(|| whole.strip_prefix("//--- ")).map(str::trim) {
            if parts.contains_key(name) {
                return Err(ScriptError { line, message: format!("there is already a part called '{name}'") });
            }
            current = Some((name, offset, line + 1));
        }
        if let Some((name, start, first_line)) = current {
            parts.insert(name, Part { text: &text[start..offset], first_line });
        }
    }
    Ok(parts)
}
