//! A scratch folder of scripts, and the program run in it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub use crate::samples::{own_scripts, passing, script};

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
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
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

    /// The results in a JSON file, without its header.
    pub fn results(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn statuses(&self, name: &str) -> Vec<String> {
        self.results(name).iter().map(|result| result["status"].as_str().unwrap().to_owned()).collect()
    }
}

pub fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        success: output.status.success(),
        text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}
