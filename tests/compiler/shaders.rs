//! Makes tests of the files under `shaders/` that have a `// run:` line.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::debug_info;
use crate::support::{self, Output, matches, root};

/// With this variable set, goldens are written and not compared.
const UPDATE: &str = "UPDATE_EXPECTED";

#[derive(Clone)]
struct Shader {
    /// Under `shaders/`.
    path: PathBuf,
    text: String,
}

/// One `// run:` line, with the lines that follow it.
#[derive(Clone, Default)]
struct Run {
    line: String,
    validator_flags: Vec<String>,
    /// Text that the disassembly must hold (true) or lack (false).
    checks: Vec<(bool, String)>,
}

#[derive(Clone, Copy)]
enum Variant {
    Optimized,
    Debug,
}

pub fn tests() -> Vec<Trial> {
    let folder = root().join("shaders");
    let mut tests = Vec::new();
    for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let shader = Shader { path: path.strip_prefix(&folder).unwrap().into(), text };
        let name = format!("shaders/{}", shader.path.display()).replace('\\', "/");
        if shader.runs().iter().any(Run::makes_module) && shader.markers("error").is_empty() {
            for (variant, label) in [(Variant::Optimized, "optimized"), (Variant::Debug, "debug")] {
                let shader = shader.clone();
                tests.push(Trial::test(format!("{name}::{label}"), move || Ok(shader.test_variant(variant)?)));
            }
        }
        if !shader.runs().is_empty() {
            tests.push(Trial::test(name, move || Ok(shader.test()?)));
        }
    }
    tests
}

impl Run {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.line.split_whitespace()
    }

    fn program(&self) -> &str {
        self.words().next().filter(|word| ["dxc", "glslc"].contains(word)).unwrap_or("glslang")
    }

    fn makes_module(&self) -> bool {
        let has = |flags: &[&str]| self.words().any(|word| flags.contains(&word));
        match self.program() {
            "dxc" => !has(&["-P", "-M"]),
            "glslc" => !has(&["-E", "-M"]),
            _ => has(&["-V", "-G", "-H", "--target-env"]) && !has(&["-E"]),
        }
    }

    fn validate(&self, module: &[u8]) -> Result<(), String> {
        let vulkan = self.line.find("vulkan1.").map_or("vulkan1.0", |at| &self.line[at..at + 9]);
        let environment = match vulkan {
            _ if self.line.contains("opengl") || self.words().any(|word| word == "-G") => "opengl4.5",
            "vulkan1.1" if self.line.contains("spirv1.4") => "vulkan1.1spv1.4",
            _ => vulkan,
        };
        let mut flags: Vec<&str> = self.validator_flags.iter().map(String::as_str).collect();
        if !flags.contains(&"--target-env") {
            flags.extend(["--target-env", environment]);
        }
        support::validate(module, &flags)
    }

    fn check(&self, module: &[u8]) -> Result<(), String> {
        let text = shaderproof::disassemble(&support::words(module)).map_err(|error| error.to_string())?;
        let fails = |(wanted, pattern): &&(bool, String)| text.lines().any(|line| matches(line, pattern)) != *wanted;
        match self.checks.iter().find(fails) {
            Some((wanted, pattern)) => {
                Err(format!("{text}\nthe module {} `{pattern}`", if *wanted { "lacks" } else { "has" }))
            }
            None => Ok(()),
        }
    }
}

impl Shader {
    fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (key, value) in self.text.lines().filter_map(|line| line.trim().strip_prefix("// ")?.split_once(':')) {
            match (key, runs.last_mut()) {
                ("run", _) => runs.push(Run { line: value.trim().into(), ..Run::default() }),
                ("val", Some(run)) => run.validator_flags.extend(value.split_whitespace().map(String::from)),
                ("check" | "check-not", Some(run)) => run.checks.push((key == "check", value.trim().into())),
                _ => {}
            }
        }
        runs
    }

    /// The lines marked `// error` or `// error: text`, or likewise with `warning`.
    fn markers(&self, severity: &str) -> Vec<(i64, &str)> {
        let marker = format!("// {severity}");
        let marked =
            (1..).zip(self.text.lines()).filter_map(|(number, line)| Some((number, line.split_once(&marker)?.1)));
        marked
            .filter_map(|(number, rest)| {
                Some((number, rest.strip_prefix(':').or(rest.trim().is_empty().then_some(""))?.trim()))
            })
            .collect()
    }

    /// Returns the module too, if one was written.
    fn execute(&self, run: &Run, extra: &[&str]) -> (Output, Option<Vec<u8>>) {
        let scratch = tempfile::tempdir().unwrap();
        let (module, path) = (scratch.path().join("module.spv"), root().join("shaders").join(&self.path));
        let name = path.file_name().unwrap().to_str().unwrap();
        let mut command = Command::new(support::PROGRAM);
        command.current_dir(path.parent().unwrap()).args(run.words()).args(extra);
        command.args(run.words().all(|word| word != name).then_some(name));
        command.args((run.program() == "glslang").then_some("--quiet"));
        if run.makes_module() {
            command.args(if run.program() == "dxc" { &["-spirv", "-Fo"][..] } else { &["-o"] }).arg(&module);
        }
        (support::run(&mut command, b""), fs::read(module).ok())
    }

    fn test(&self) -> Result<(), String> {
        let has_errors = !self.markers("error").is_empty();
        let has_markers = has_errors || !self.markers("warning").is_empty();
        let mut transcript = String::new();
        for run in self.runs() {
            let (output, module) = self.execute(&run, if has_markers { &["--diagnostics=json"] } else { &[] });
            let mut text = output.stdout + &output.stderr;
            if !(0..=3).contains(&output.status) {
                return Err(format!("`{}` crashed with status {}:\n{text}", run.line, output.status));
            }
            if has_markers {
                text = self.match_markers(&text).map_err(|fault| format!("`{}`:\n{fault}", run.line))?;
            }
            if (output.status != 0) != has_errors {
                text += &format!("[exit status {}]\n", output.status);
            }
            if !text.is_empty() {
                transcript += &format!("$ {}\n{text}", run.line);
            }
            match module {
                Some(module) => run.validate(&module).and_then(|()| run.check(&module))?,
                None if run.checks.is_empty() && (output.status != 0 || !run.makes_module()) => {}
                None => return Err(format!("`{}` wrote no module:\n{text}", run.line)),
            }
        }
        compare(&root().join("expected").join(&self.path).with_added_extension("txt"), &transcript)
    }

    /// Compares the JSON diagnostics in `output` with the markers, and returns the rest of the output.
    fn match_markers(&self, output: &str) -> Result<String, String> {
        let (records, rest): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| line.starts_with("{\"version\""));
        let records: Vec<serde_json::Value> = records.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut faults = BTreeSet::new();
        for severity in ["error", "warning"] {
            let markers = self.markers(severity);
            // A record without a place counts for the line of the first marker that names its text.
            let meets = |record: &serde_json::Value, &(line, text): &(i64, &str)| {
                let at_line = record["location"]["line"].as_i64().map_or(!text.is_empty(), |found| found == line);
                at_line
                    && [&record["message"], &record["help"], &record["code"]]
                        .iter()
                        .any(|field| matches(field.as_str().unwrap_or(""), text))
            };
            let records: Vec<_> = records.iter().filter(|record| record["severity"] == severity).collect();
            for marker in markers.iter().filter(|marker| !records.iter().any(|record| meets(record, marker))) {
                faults.insert((marker.0, format!("missing {severity} {}", marker.1)));
            }
            for record in records.iter().filter(|_| severity == "error" || !markers.is_empty()) {
                let line = record["location"]["line"].as_i64().unwrap_or(0);
                let expected = markers.iter().any(|marker| marker.0 == line || meets(record, marker));
                if !expected || faults.iter().any(|fault| fault.0 == line && fault.1.starts_with("missing")) {
                    faults.insert((line, format!("unexpected {severity} {}", record["message"])));
                }
            }
        }
        if faults.is_empty() {
            return Ok(rest.iter().map(|line| format!("{line}\n")).collect());
        }
        Err(faults.iter().map(|(line, fault)| format!("line {line}: {fault}\n")).collect::<String>() + &rest.join("\n"))
    }

    /// Whatever compiles must also give a valid module with more flags, and debug information must not change its code.
    fn test_variant(&self, variant: Variant) -> Result<(), String> {
        for run in self.runs().iter().filter(|run| run.makes_module()) {
            let (optimize, debug) =
                if run.program() == "dxc" { ("-O3", "-fspv-debug=vulkan-with-source") } else { ("-O", "-gVS") };
            let flags = match variant {
                Variant::Optimized => vec![optimize],
                Variant::Debug => Vec::new(),
            };
            let Some(plain) = self.module_with(run, &flags)? else { continue };
            let Some(described) = self.module_with(run, &[&flags[..], &[debug]].concat())? else { continue };
            if !flags.is_empty() {
                run.validate(&plain)?;
            }
            run.validate(&described)?;
            let [plain, described] = [plain, described].map(|module| debug_info::executable_code(&module));
            if let Some((old, new)) = plain.iter().zip(&described).find(|(old, new)| old != new) {
                return Err(format!("`{}` with {flags:?} has `{old}`, but with {debug} `{new}`", run.line));
            }
        }
        Ok(())
    }

    /// `None` if the run fails without these flags too.
    fn module_with(&self, run: &Run, flags: &[&str]) -> Result<Option<Vec<u8>>, String> {
        match self.execute(run, flags) {
            (_, Some(module)) => Ok(Some(module)),
            (output, None) if output.status != 0 && output.status == self.execute(run, &[]).0.status => Ok(None),
            (output, None) => Err(format!("`{}` with {flags:?} wrote no module:\n{}", run.line, output.stderr)),
        }
    }
}

/// A run that prints nothing has no golden.
fn compare(golden: &Path, found: &str) -> Result<(), String> {
    let expected = fs::read_to_string(golden).unwrap_or_default().replace("\r\n", "\n");
    if expected == found {
        return Ok(());
    }
    if std::env::var_os(UPDATE).is_some() {
        fs::create_dir_all(golden.parent().unwrap()).unwrap();
        return if found.is_empty() { fs::remove_file(golden) } else { fs::write(golden, found) }
            .map_err(|error| error.to_string());
    }
    let same = expected.lines().zip(found.lines()).take_while(|(a, b)| a == b).count();
    let excerpt = |text: &str| text.lines().skip(same).take(12).collect::<Vec<_>>().join("\n");
    let (line, expected, found) = (same + 1, excerpt(&expected), excerpt(found));
    Err(format!(
        "{}:{line} differs ({UPDATE}=1 rewrites it)\n--- expected\n{expected}\n--- found\n{found}",
        golden.display()
    ))
}
