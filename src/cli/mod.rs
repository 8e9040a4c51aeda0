//! The three command lines. Only this module writes files or uses the terminal.

mod arguments;
mod atomic;
mod batch;
mod depfile;
mod dxc;
pub mod embedded;
mod files;
mod format;
mod glslang;
mod glslc;
mod help;
mod json;
mod limits;
mod links;
mod outputs;
pub mod package;
mod reflection;
mod render;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

pub use self::atomic::{destination, write_whole};

use self::arguments::{Arguments, Common};
use self::outputs::Outputs;
use crate::driver::stack::{self, Stack};
use crate::driver::{Error, Options};

/// A fault in the command line, or in reading or writing a file, as a whole message.
type Result<T> = std::result::Result<T, String>;

/// What a command has to say, kept until it is that command's turn to speak.
#[derive(Default)]
struct Transcript {
    stdout: Vec<u8>,
    stderr: String,
    files: Outputs,
    status: u8,
}

impl Transcript {
    fn say(&mut self, text: &str) {
        self.stdout.extend_from_slice(text.as_bytes());
    }

    /// A file is written when the job has succeeded. `-` is standard output.
    fn write(&mut self, path: &str, bytes: &[u8]) {
        if path == files::STANDARD_STREAM { self.stdout.extend_from_slice(bytes) } else { self.files.add(path, bytes) }
    }

    fn saying(text: &str) -> Transcript {
        Transcript { stdout: text.into(), ..Transcript::default() }
    }

    fn fail(&mut self, message: &str) {
        self.stderr.push_str(&format!("shaderproof: error: {message}\n"));
        self.status = self.status.max(1);
    }

    /// Returns the exit status. A reader that has gone away, as `head` does, is no failure.
    fn print(self) -> u8 {
        let _ = std::io::stderr().write_all(self.stderr.as_bytes());
        if self.stdout.is_empty() {
            return self.status;
        }
        let mut stdout = std::io::stdout().lock();
        match stdout.write_all(&self.stdout).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                let mut failure = Transcript { status: self.status, ..Transcript::default() };
                failure.fail(&format!("cannot write to standard output: {error}"));
                failure.print()
            }
            _ => self.status,
        }
    }
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    let run = || {
        dispatch().unwrap_or_else(|message| {
            let mut transcript = Transcript::default();
            transcript.fail(&message);
            transcript.print()
        })
    };
    let main_stack = if cfg!(unix) && stack::TRUST_CALLER { Stack::Usual } else { Stack::Small };
    ExitCode::from(main_stack.run(Stack::Usual, run))
}

fn dispatch() -> Result<u8> {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let program = Path::new(&program).file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words = words.map(|word| word.into_string().map_err(|word| format!("`{}` is not UTF-8", word.display())));
    let mut arguments = Arguments::new(words.collect::<Result<_>>()?);
    match program.as_str() {
        "glslang" | "glslangvalidator" => glslang::main(arguments, true),
        "glslc" => glslc::main(arguments),
        "dxc" => dxc::main(arguments),
        _ if arguments.take("glslang") => glslang::main(arguments, true),
        _ if arguments.take("glslc") => glslc::main(arguments),
        _ if arguments.take("dxc") => dxc::main(arguments),
        _ if arguments.take("install-links") => links::main(arguments),
        _ => glslang::main(arguments, false),
    }
}

impl Options {
    /// The options that DXC's flags stand for, such as `-T cs_6_2 -E main -enable-16bit-types`.
    /// `-I` lets `#include` read files. File names, and flags that only concern outputs or the terminal, are passed over.
    ///
    /// # Errors
    /// When a flag is unknown or malformed.
    pub fn from_dxc_flags(flags: &[impl AsRef<str>]) -> std::result::Result<Options, Error> {
        dxc::parse(Arguments::from(flags)).map(|command| command.common.into_options()).map_err(Error::usage)
    }

    /// The options that glslc's flags stand for, such as `--target-env=vulkan1.2 -O -fshader-stage=frag`.
    /// `-I` lets `#include` read files. File names, and flags that only concern outputs or the terminal, are passed over.
    ///
    /// # Errors
    /// When a flag is unknown or malformed.
    pub fn from_glslc_flags(flags: &[impl AsRef<str>]) -> std::result::Result<Options, Error> {
        glslc::parse_common(Arguments::from(flags)).map(Common::into_options).map_err(Error::usage)
    }

    /// The options that glslang's flags stand for, such as `--target-env vulkan1.2 -DFAST=1 --amb`. `-V` is implied.
    /// `-I` lets `#include` read files. File names, and flags that only concern outputs or the terminal, are passed over.
    ///
    /// # Errors
    /// When a flag is unknown or malformed.
    pub fn from_glslang_flags(flags: &[impl AsRef<str>]) -> std::result::Result<Options, Error> {
        let mut options = glslang::parse(Arguments::from(flags)).map_err(Error::usage)?.common.into_options();
        if !options.settings.client.is_spirv() {
            options.settings.client = Options::default().settings.client;
        }
        Ok(options)
    }
}
