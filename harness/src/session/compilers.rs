//! glslang, glslc and DXC, as programs that compile a test's shaders in place of shaderproof.

use std::fmt;
use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};

use crate::formats::{decode, read_file, words};
use crate::test::{Dialect, Source};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Whose command line a program has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Kind {
    Glslang,
    Glslc,
    Dxc,
}

const KINDS: [(&str, Kind); 3] = [("glslang", Kind::Glslang), ("glslc", Kind::Glslc), ("dxc", Kind::Dxc)];

/// Another compiler, written `glslang`, `glslc` or `dxc`, with `=PROGRAM` if the program has another name.
#[derive(Clone, Debug)]
pub struct Compiler {
    kind: Kind,
    program: PathBuf,
}

/// Why another compiler gave no module.
pub enum Refusal {
    /// The shader cannot be put to it.
    Unsupported(String),
    /// What it printed, or why it did not run.
    Failed(String),
}

impl FromStr for Compiler {
    type Err = String;

    fn from_str(text: &str) -> Result<Compiler, String> {
        let (name, program) = text.split_once('=').unwrap_or((text, text));
        match KINDS.iter().find(|row| row.0 == name) {
            Some(&(_, kind)) if !program.is_empty() => Ok(Compiler { kind, program: program.into() }),
            _ => Err("expected glslang, glslc or dxc, alone or followed by =PROGRAM".to_owned()),
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(KINDS[self.kind as usize].0)
    }
}

/// What `--compiler` names.
#[derive(Clone)]
pub enum Choice {
    Shaderproof,
    Other(Compiler),
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Choice, String> {
        if text == "shaderproof" { Ok(Choice::Shaderproof) } else { text.parse().map(Choice::Other) }
    }
}

impl Choice {
    pub fn other(&self) -> Option<&Compiler> {
        if let Choice::Other(compiler) = self { Some(compiler) } else { None }
    }

    /// The compilers of the tests, and those of triage's second opinion. An empty list is shaderproof.
    pub fn split(choices: Vec<Choice>) -> (Vec<Compiler>, Option<Vec<Compiler>>) {
        let (mut first, mut second, mut is_closed) = (Vec::<Compiler>::new(), Vec::new(), false);
        for choice in choices {
            match choice {
                Choice::Shaderproof => is_closed = true,
                Choice::Other(it) if is_closed || first.iter().any(|other| other.is_rival_of(&it)) => second.push(it),
                Choice::Other(it) => first.push(it),
            }
        }
        let has_second = !first.is_empty() || !second.is_empty();
        (first, has_second.then_some(second))
    }
}

impl Compiler {
    /// Whether both take the same language.
    fn is_rival_of(&self, other: &Compiler) -> bool {
        (self.kind == Kind::Dxc) == (other.kind == Kind::Dxc)
    }

    /// A program that takes glslang's flags.
    pub fn like_glslang(program: impl Into<PathBuf>) -> Compiler {
        Compiler { kind: Kind::Glslang, program: program.into() }
    }

    /// The one of `compilers` that takes a language.
    pub fn choose(compilers: &[Compiler], dialect: Dialect) -> Result<&Compiler, String> {
        let language = match dialect {
            Dialect::Glsl => "GLSL",
            Dialect::Hlsl => "HLSL with DXC's conventions",
            Dialect::GlslangHlsl => "HLSL with glslang's conventions",
        };
        let found = compilers.iter().find(|compiler| (compiler.kind == Kind::Dxc) == (dialect == Dialect::Hlsl));
        found.ok_or_else(|| format!("no named compiler takes {language}"))
    }

    /// Checks that each program starts and that no two take one language. Gives each one's name and version.
    pub fn describe_all(compilers: &[Compiler]) -> Result<Vec<String>, String> {
        let describe = |(index, compiler): (usize, &Compiler)| {
            if let Some(rival) = compilers[..index].iter().find(|other| other.is_rival_of(compiler)) {
                return Err(format!(
                    "{rival} and {compiler} take the same language: name at most two compilers for it"
                ));
            }
            let output = Command::new(&compiler.program).arg("--version").stdin(Stdio::null()).output();
            let output = output.map_err(|error| compiler.cannot_run(&error))?;
            let text = if output.status.success() { decode(&output.stdout) } else { String::new() };
            Ok(text.lines().next().map_or(compiler.to_string(), |version| format!("{compiler} ({version})")))
        };
        compilers.iter().enumerate().map(describe).collect()
    }

    fn cannot_run(&self, error: &std::io::Error) -> String {
        format!("cannot run {} ({error}): put it on PATH, or name it as {self}=PROGRAM", self.program.display())
    }

    /// Compiles a test's shader in a scratch folder, with the test's own include files beside it.
    pub fn compile_source(&self, source: &Source, flags: &[String], limit: Duration) -> Result<Vec<u32>, Refusal> {
        let failed = |error: std::io::Error| Refusal::Failed(format!("cannot make a scratch file: {error}"));
        let scratch = tempfile::tempdir().map_err(failed)?;
        let suffix = if source.dialect == Dialect::Glsl { source.stage.suffix() } else { "hlsl" };
        let name = format!("shaderproof-shader.{suffix}");
        for (name, text) in source.includes.iter().chain([(&name, &source.text)]) {
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                return Err(Refusal::Unsupported(format!("the file '{name}' would lie outside {self}'s folder")));
            }
            let path = scratch.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(failed)?;
            std::fs::write(path, text).map_err(failed)?;
        }
        let mut command = self.command(flags)?;
        command.current_dir(scratch.path()).arg("-I.");
        if let Some(folder) = &source.folder {
            let mut flag = std::ffi::OsString::from("-I");
            flag.push(std::path::absolute(folder.join(".")).map_err(failed)?);
            command.arg(flag);
        }
        self.finish(command.arg(name), limit).map_err(Refusal::Failed)
    }

    /// Compiles a file where it is.
    pub fn compile_file(&self, path: &Path, flags: &[String], limit: Duration) -> Result<Vec<u32>, Refusal> {
        self.finish(self.command(flags)?.arg(path), limit).map_err(Refusal::Failed)
    }

    /// Its name and the flags that it gets for `flags`, if it takes them.
    pub fn spell(&self, flags: &[String]) -> Option<String> {
        let command = self.command(flags).ok()?;
        Some(format!("{self} {}", super::command_line::join(command.get_args().map(|flag| flag.to_string_lossy()))))
    }

    /// `flags` are DXC's for DXC, and otherwise glslang's as shaderproof takes them.
    fn command(&self, flags: &[String]) -> Result<Command, Refusal> {
        if let Some(flag) = flags.iter().find(|flag| names_a_file(self.kind, flag)) {
            return Err(Refusal::Unsupported(format!("the flag {flag} would have {self} use a file of its own")));
        }
        // A path must still hold in the scratch folder, and a bare name is looked up on PATH.
        let absolute = std::path::absolute(&self.program).ok().filter(|_| self.program.components().count() > 1);
        let mut command = Command::new(absolute.as_ref().unwrap_or(&self.program));
        match self.kind {
            // glslang's only level of optimization is the one for size.
            Kind::Glslang => command.args(flags.iter().map(|flag| if flag == "-O" { "-Os" } else { flag })),
            Kind::Glslc => command.args(glslc_flags(flags).map_err(Refusal::Unsupported)?),
            Kind::Dxc => command.args(flags),
        };
        Ok(command)
    }

    fn finish(&self, command: &mut Command, limit: Duration) -> Result<Vec<u32>, String> {
        let cannot = |error| self.cannot_run(&error);
        let scratch = tempfile::tempdir().map_err(cannot)?;
        let (module, log) = (scratch.path().join("module.spv"), scratch.path().join("log"));
        let printed = File::create(&log).map_err(cannot)?;
        command.arg(if self.kind == Kind::Dxc { "-Fo" } else { "-o" }).arg(&module);
        command.stdin(Stdio::null()).stdout(printed.try_clone().map_err(cannot)?).stderr(printed);
        let (mut child, start) = (command.spawn().map_err(cannot)?, Instant::now());
        let status = loop {
            match child.try_wait().map_err(cannot)? {
                Some(status) => break status,
                None if start.elapsed() < limit => std::thread::sleep(POLL_INTERVAL),
                None => {
                    _ = child.kill().and_then(|()| child.wait());
                    return Err(format!("{self} did not finish in {} s", limit.as_secs_f64()));
                }
            }
        };
        let message = decode(&read_file(&log)?);
        match status.code() {
            Some(0) if module.is_file() => words(&read_file(&module)?),
            Some(1..) if !message.trim().is_empty() => Err(message),
            _ => Err(format!("{self} wrote no module ({status})\n{message}")),
        }
    }
}

/// Whether a flag makes a compiler write a file, or take more flags from one. A script may do neither.
fn names_a_file(kind: Kind, flag: &str) -> bool {
    let name = flag.strip_prefix(['-', '/']).unwrap_or("").trim_start_matches('-');
    let of_dxc = kind == Kind::Dxc && ["F", "MD", "MF", "P"].iter().any(|start| name.starts_with(start));
    of_dxc || flag.starts_with('@') || matches!(name, "o" | "depfile")
}

/// glslang's flags as glslc spells them.
fn glslc_flags(flags: &[String]) -> Result<Vec<String>, String> {
    let (mut translated, mut flags) = (Vec::new(), flags.iter().map(String::as_str));
    while let Some(flag) = flags.next() {
        let mut value = || flags.next().unwrap_or_default();
        translated.push(match flag {
            "-V" => continue,
            "-S" => format!("-fshader-stage={}", value()),
            "-e" | "--entry-point" => format!("-fentry-point={}", value()),
            "--target-env" => match value() {
                spirv if spirv.starts_with("spirv") => format!("--target-spv={}", spirv.replace("spirv", "spv")),
                client => format!("--target-env={client}"),
            },
            "-D" => "-xhlsl".to_owned(),
            "-Od" => "-O0".to_owned(),
            "--amb" | "--auto-map-bindings" => "-fauto-bind-uniforms".to_owned(),
            "--aml" | "--auto-map-locations" => "-fauto-map-locations".to_owned(),
            "--iy" | "--invert-y" => "-finvert-y".to_owned(),
            "--hlsl-enable-16bit-types" => "-fhlsl-16bit-types".to_owned(),
            "--hlsl-iomap" | "--hlsl-offsets" | "--nan-clamp" => flag.replacen("--", "-f", 1),
            "-O" | "-Os" | "-g" | "-w" => flag.to_owned(),
            _ if flag.starts_with("-D") || flag.starts_with("-I") => flag.to_owned(),
            _ => return Err(format!("glslc has no flag for glslang's {flag}")),
        });
    }
    Ok(translated)
}

/// Undoes [`glslc_flags`].
pub fn glslang_flags(flags: &[String]) -> Vec<String> {
    let switches = [
        "-D",
        "-Od",
        "--amb",
        "--aml",
        "--invert-y",
        "--hlsl-enable-16bit-types",
        "--hlsl-iomap",
        "--hlsl-offsets",
        "--nan-clamp",
    ];
    let mut translated = vec!["-V".to_owned()];
    for flag in flags {
        let is_source =
            |switch: &String| glslc_flags(std::slice::from_ref(switch)).is_ok_and(|it| it == [flag.as_str()]);
        match flag.split_once('=') {
            Some(("-fshader-stage", stage)) => translated.extend(["-S", stage].map(str::to_owned)),
            Some(("-fentry-point", name)) => translated.extend(["-e", name].map(str::to_owned)),
            Some(("--target-env" | "--target-spv", name)) => {
                translated.extend(["--target-env".to_owned(), name.replace("spv", "spirv")]);
            }
            _ => translated.push(switches.map(str::to_owned).into_iter().find(is_source).unwrap_or(flag.clone())),
        }
    }
    translated
}
