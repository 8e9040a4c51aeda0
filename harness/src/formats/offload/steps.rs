//! Follows the `RUN` commands of an offload test. They are parsed, and never given to a shell.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lit::{self, Part};
use super::pipeline::Reader;
use super::{conditions, golden, listing, yaml};
use crate::formats::budget::Budget;
use crate::formats::{Refusal, ScriptError, Surroundings, decode, filecheck, read_file, suggestion};
use crate::test::text::{Directive, TextExpectation};
use crate::test::{Code, Command, ResourceId, Shader, Stage, TargetEnv, Test};

const PROGRAMS: [&str; 3] = ["split-file", "FileCheck", "imgdiff"];

/// Flags of the suite's runner that change no result.
const INERT_FLAGS: [&str; 3] = ["validation-layer", "debug-layer", "quiet"];

type Result<T = (), E = Refusal> = std::result::Result<T, E>;

struct Steps<'a> {
    text: &'a str,
    parts: BTreeMap<&'a str, Part<'a>>,
    /// The text of each part, for `#include`.
    includes: Arc<BTreeMap<String, String>>,
    surroundings: Surroundings<'a>,
    /// The line of the current command.
    line: usize,
    /// By the name of the module that each makes, and whether a pipeline has used it.
    compiled: BTreeMap<&'a str, (Shader, bool)>,
    /// The images that have been written, by the names of their files.
    pictures: BTreeMap<&'a str, ResourceId>,
    test: Test,
    budget: Budget,
}

/// A command line: the flags with their values, and the other words.
#[derive(Default)]
struct Arguments<'a> {
    flags: Vec<(&'a str, &'a str)>,
    files: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Flags have one dash or two. Those in `valued` take a value, after `=` or as the next word.
    fn parse(words: &[&'a str], valued: &[&str]) -> Arguments<'a> {
        let (mut arguments, mut words) = (Arguments::default(), words.iter().copied());
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            match flag.split_once('=') {
                _ if flag == word => arguments.files.push(word),
                Some(pair) => arguments.flags.push(pair),
                None if valued.contains(&flag) => arguments.flags.push((flag, words.next().unwrap_or(""))),
                None => arguments.flags.push((flag, "")),
            }
        }
        arguments
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.flags.iter().find(|flag| flag.0 == name).map(|flag| flag.1)
    }
}

pub fn follow(text: &str, commands: &[(usize, String)], surroundings: Surroundings) -> Result<Test> {
    let parts = lit::split(text)?;
    let includes = Arc::new(parts.iter().map(|(&name, part)| (name.to_owned(), part.text.to_owned())).collect());
    let (compiled, pictures, test, budget) = Default::default();
    let mut steps = Steps { text, parts, includes, surroundings, line: 1, compiled, pictures, test, budget };
    for (line, command) in commands {
        steps.line = *line;
        steps.step(&command.split_whitespace().filter(|&word| word != "2>&1").collect::<Vec<_>>())?;
    }
    if steps.test.pipelines.is_empty() {
        return Err(ScriptError { line: 1, message: "there is no RUN line with %offloader".to_owned() }.into());
    }
    steps.here(steps.test.check())?;
    steps.test.unused_shaders.extend(steps.compiled.into_values().filter(|entry| !entry.1).map(|entry| entry.0));
    Ok(steps.test)
}

impl<'a> Steps<'a> {
    fn error(&self, message: impl Into<String>) -> Refusal {
        ScriptError { line: self.line, message: message.into() }.into()
    }

    fn here<T>(&self, result: Result<T, String>) -> Result<T> {
        result.map_err(|message| self.error(message))
    }

    /// A mistake if `word` is nearly one of `known`, and otherwise a skip.
    fn refuse(&self, what: &str, word: &str, known: &[&str]) -> Refusal {
        match suggestion(word, known.iter().copied()) {
            advice if advice.is_empty() || known.contains(&word) => Refusal::Unsupported(format!(
                "line {} needs the {what} {word}, and RUN lines go to no shell",
                self.line
            )),
            advice => self.error(format!("unknown {what} '{word}'{advice}")),
        }
    }

    fn allow_flags(&self, arguments: &Arguments, known: &[&str]) -> Result {
        let other = arguments.flags.iter().find(|flag| !known.contains(&flag.0));
        other.map_or(Ok(()), |flag| Err(self.refuse("flag", flag.0, known)))
    }

    fn step(&mut self, words: &[&'a str]) -> Result {
        let is_shell = |word: &&&str| ["||", "&&", ";"].contains(word) || word.starts_with(['<', '>']);
        if words.iter().any(|word| is_shell(&word)) {
            return Err(self.refuse("program", "sh", &[]));
        }
        match words.split(|&word| word == "|").collect::<Vec<_>>()[..] {
            [[] | ["split-file", ..]] => Ok(()),
            [["%dxc_target" | "%dxc_target_lib", words @ ..]] => self.compile(words),
            [["%offloader", words @ ..]] => self.run(words, Vec::new()),
            [["%offloader", words @ ..], ["FileCheck", flags @ ..]] => self.run(words, self.directives(flags)?),
            [["imgdiff", words @ ..]] => self.compare_images(words),
            [[first, ..], .., [last, ..]] if first.starts_with('%') => Err(self.refuse("program", last, &PROGRAMS)),
            _ => Err(self.refuse("program", words[0], &PROGRAMS)),
        }
    }

    /// The part that a word names, as `%t/NAME`.
    fn part(&self, word: &str) -> Result<Part<'a>> {
        let name = word.strip_prefix("%t/");
        let name = name.ok_or_else(|| self.error(format!("'{word}' is no part of this file, written %t/NAME")))?;
        let unknown = || self.error(format!("unknown part '{name}'{}", suggestion(name, self.parts.keys().copied())));
        self.parts.get(name).copied().ok_or_else(unknown)
    }

    /// The bytes of a file beside the test, or among the golden images.
    fn file(&self, word: &str) -> Result<Vec<u8>> {
        match (word.split_once('/'), self.surroundings.golden_images) {
            (Some(("%S" | "%p", name)), _) => self.here(self.surroundings.file(name)),
            (Some(("%goldenimage_dir", name)), Some(folder)) => self.here(read_file(&folder.join(name))),
            (Some(("%goldenimage_dir", _)), None) => {
                Err(Refusal::Unsupported(format!("the test requires {}", conditions::explain("goldenimage"))))
            }
            _ => Err(self.error(format!("'{word}' is neither %S/NAME nor %goldenimage_dir/NAME"))),
        }
    }

    fn compile(&mut self, words: &[&'a str]) -> Result {
        let at = words.iter().position(|&word| word == "-Fo").filter(|at| at + 1 < words.len());
        let at = at.ok_or_else(|| self.error("the compiler needs -Fo and the name of the module"))?;
        let mut flags = [&words[..at], &words[at + 2..]].concat();
        let is_source = |index: &usize| flags[*index].starts_with('%') && (*index == 0 || flags[index - 1] != "-I");
        let source = (0..flags.len()).find(is_source).map(|index| flags.remove(index));
        let source = source.ok_or_else(|| self.error("the command names no source, such as %t/NAME"))?;
        let (text, first_line) = if source.starts_with("%t") {
            self.part(source).map(|part| (part.text.to_owned(), Some(part.first_line)))?
        } else {
            (decode(&self.file(source)?), None)
        };
        let spent = self.budget.items::<u8>(text.len());
        self.here(spent)?;
        // The pipeline says which stage it is.
        let flags = flags.iter().map(|flag| flag.replace("%t", ".").replace("%S", "."));
        let mut shader = Shader::hlsl(Stage::Compute, text).with_flags(flags).with_target(TargetEnv::vulkan(3));
        (shader.name, shader.first_line) = (source.split_once('/').unwrap_or_default().1.to_owned(), first_line);
        if let Code::Source(source) = &mut shader.code {
            source.includes = self.includes.clone();
            source.folder = self.surroundings.folder.map(Into::into);
        }
        let replaced = self.compiled.insert(words[at + 1], (shader, false));
        self.test.unused_shaders.extend(replaced.filter(|entry| !entry.1).map(|entry| entry.0));
        Ok(())
    }

    /// The directives that a FileCheck command takes from the test.
    fn directives(&self, words: &[&'a str]) -> Result<Vec<Directive>> {
        let known = ["check-prefix", "check-prefixes", "dump-input"];
        let arguments = Arguments::parse(words, &known);
        self.allow_flags(&arguments, &known)?;
        let part = match arguments.files[..] {
            ["%s"] => Part { text: self.text, first_line: 1 },
            [word] => self.part(word)?,
            _ => return Err(self.error("FileCheck takes one file, such as %s")),
        };
        let named = arguments.flags.iter().filter(|flag| flag.0.starts_with("check-prefix"));
        let mut prefixes: Vec<_> = named.flat_map(|flag| flag.1.split(',')).collect();
        prefixes.extend(prefixes.is_empty().then_some("CHECK"));
        let lines = || (part.first_line..).zip(part.text.lines());
        for prefix in &prefixes {
            if prefix.is_empty() || filecheck::read(lines(), &[prefix])?.is_empty() {
                return Err(self.error(format!("no line has the prefix '{prefix}:'")));
            }
        }
        filecheck::read(lines(), &prefixes)
    }

    /// Runs a pipeline. What the suite's runner would print must satisfy `directives`.
    fn run(&mut self, words: &[&'a str], directives: Vec<Directive>) -> Result {
        let arguments = Arguments::parse(words, &["r", "o"]);
        self.allow_flags(&arguments, &[&["r", "o"], &INERT_FLAGS[..]].concat())?;
        let [pipeline, modules @ ..] = &arguments.files[..] else {
            return Err(self.error("%offloader needs the pipeline and its modules"));
        };
        let part = self.part(pipeline)?;
        let spent = self.budget.items::<[u8; 16]>(part.text.len());
        self.here(spent)?;
        let root = yaml::parse(part)?;
        let shaders = modules.iter().map(|name| self.module(name)).collect::<Result<_>>()?;
        let mut reader = Reader::new(&mut self.test, &mut self.budget);
        reader.pipeline(&root, shaders)?;
        let mistake = |message| ScriptError { line: self.line, message };
        if let Some((name, file)) = arguments.get("r").zip(arguments.get("o")) {
            self.pictures.insert(file, golden::picture(&mut reader, name).map_err(mistake)?);
        }
        if !directives.is_empty() {
            let lines = listing::lines(&mut reader, &root)?;
            reader.budget.items::<u8>(self.text.len()).map_err(mistake)?;
            self.test.commands.push(Command::ExpectText(TextExpectation { lines, directives }));
        }
        Ok(())
    }

    fn module(&mut self, name: &str) -> Result<Shader> {
        let Some((shader, used)) = self.compiled.get_mut(name) else {
            return Err(
                self.error(format!("unknown module '{name}'{}", suggestion(name, self.compiled.keys().copied())))
            );
        };
        *used = true;
        Ok(shader.clone())
    }

    fn compare_images(&mut self, words: &[&'a str]) -> Result {
        let arguments = Arguments::parse(words, &["rules", "o"]);
        self.allow_flags(&arguments, &["rules", "o"])?;
        let (actual, file) = match arguments.files[..] {
            [one, other] | [other, one] if self.pictures.contains_key(one) => (self.pictures[one], other),
            _ => return Err(self.error("imgdiff takes a golden image, and one that %offloader wrote with -r and -o")),
        };
        let rules = arguments.get("rules").map(|word| self.part(word)).transpose()?;
        let limits = golden::limits(rules.map(yaml::parse).transpose()?.as_ref())?;
        let expected = self.here(golden::read(&self.test[actual], file, &self.file(file)?))?;
        let spent = self.budget.data(expected.size());
        self.here(spent)?;
        golden::expect(&mut self.test, actual, expected, limits, self.line);
        Ok(())
    }
}
