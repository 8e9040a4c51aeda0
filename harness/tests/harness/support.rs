//! A scratch folder of scripts, and the program run in it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub use crate::samples::{own_scripts, passing, script};

/// The text of one of [`own_scripts`].
pub fn own_script(name: &str) -> String {
    std::fs::read_to_string(own_scripts().iter().find(|path| path.ends_with(name)).unwrap()).unwrap()
}

pub fn failing() -> String {
    script("data[0] = 7;", 8)
}

pub fn skipped() -> String {
    passing() + "DEVICE_EXTENSION VK_NONE_such\n"
}

pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub success: bool,
    /// Standard output, then standard error.
    pub text: String,
}

impl Outcome {
    #[track_caller]
    pub fn expect(&self, success: bool, parts: &[&str]) {
        assert_eq!(self.success, success, "{}", self.text);
        parts.iter().for_each(|part| assert!(self.text.contains(part), "no '{part}' in:\n{}", self.text));
    }
}

impl Folder {
    pub fn with(files: &[(&str, String)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Writes a shell script that stands in for a compiler. `$here` is this folder.
    #[cfg(unix)]
    pub fn write_program(&self, name: &str, body: &str) {
        let here = self.0.path().display();
        let version = "[ \"$1\" = --version ] && echo 'stand-in 1.0' && exit";
        self.write("program.txt", &format!("#!/bin/sh\nhere='{here}'\n{version}\n{body}\n"));
        // A file that this process has written may still be open in another test's child, and then cannot be run.
        let mut install = Command::new("install");
        assert!(install.arg(self.path("program.txt")).arg(self.path(name)).status().unwrap().success());
    }

    /// Keeps the first lines of a file, as a run that was killed would have left it.
    pub fn truncate(&self, name: &str, lines: usize) {
        self.write(name, &self.read(name).split_inclusive('\n').take(lines).collect::<String>());
    }

    /// The first line of a JSON file.
    pub fn header(&self, name: &str) -> Value {
        serde_json::from_str(self.read(name).lines().next().unwrap()).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderproof-harness"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        finish(&mut self.command(arguments))
    }

    /// Runs with the programs of this folder for SPIRV-Tools.
    pub fn run_with_own_tools(&self, arguments: &str) -> Outcome {
        finish(self.command(arguments).env_remove("SHADERPROOF_SPIRV_VAL").env("SPIRV_TOOLS", self.path("")))
    }

    /// The results in a JSON file, without its first and last line.
    pub fn results(&self, name: &str) -> Vec<Value> {
        let lines: Vec<Value> = self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        lines.into_iter().filter(|line| line.get("status").is_some()).collect()
    }

    pub fn statuses(&self, name: &str) -> Vec<String> {
        self.results(name).iter().map(|result| result["status"].as_str().unwrap().to_owned()).collect()
    }
}

/// A line of shell for [`Folder::write_program`], which writes the module of `script(body, _)` to the file that the
/// last argument names.
#[cfg(unix)]
pub fn emit(folder: &Folder, body: &str) -> String {
    let text = script(body, 0);
    let source = text.split_once("GLSL\n").unwrap().1.split_once("END").unwrap().0;
    let options = shaderproof::Options::from_glslang_flags(&["-S", "comp"]).unwrap();
    let module = shaderproof::compile(shaderproof::Source::new("shader", source), &options).unwrap();
    let name: String = body.chars().filter(char::is_ascii_alphanumeric).collect();
    std::fs::write(folder.path(&format!("{name}.spv")), bytemuck::cast_slice(module.words())).unwrap();
    format!("for last; do :; done; cp \"$here/{name}.spv\" \"$last\"")
}

pub fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        success: output.status.success(),
        text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

/// A program of SPIRV-Tools.
pub fn tool(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SPIRV_TOOLS").unwrap_or_default()).join(name)
}
