//! The programs of SPIRV-Tools.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::test::TargetEnv;

/// Why a program gave no result.
pub enum ToolError {
    /// It did not start.
    Missing(String),
    /// What it said of its input.
    Refused(String),
}

impl fmt::Display for ToolError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ToolError::Missing(text) | ToolError::Refused(text)) = self;
        out.write_str(text)
    }
}

pub fn assemble(text: &str, target: TargetEnv) -> Result<Vec<u32>, ToolError> {
    let env = format!("spv1.{}", target.spirv_minor());
    let bytes = pipe("spirv-as", &["--target-env", &env, "-o", "-", "-"], text.as_bytes())?;
    crate::formats::words(&bytes).map_err(ToolError::Refused)
}

/// Checks a module by the rules of the oldest Vulkan that takes it, with the layouts that features allow.
pub fn validate(words: &[u32], flags: &[&str]) -> Result<(), ToolError> {
    let env = environment(words);
    let relaxed = ["--scalar-block-layout", "--workgroup-scalar-block-layout", "--allow-localsizeid"];
    let arguments = [&["--target-env", &env][..], &relaxed, flags, &["-"]].concat();
    pipe("spirv-val", &arguments, bytemuck::cast_slice(words)).map(drop)
}

/// Runs `passes`, which are flags of spirv-opt.
pub fn optimize(words: &[u32], passes: &[String]) -> Result<Vec<u32>, ToolError> {
    let env = format!("--target-env={}", environment(words));
    let mut arguments = vec![&*env, "--scalar-block-layout", "--workgroup-scalar-block-layout", "-o", "-", "-"];
    arguments.extend(passes.iter().map(String::as_str));
    crate::formats::words(&pipe("spirv-opt", &arguments, bytemuck::cast_slice(words))?).map_err(ToolError::Refused)
}

/// The oldest Vulkan that takes a module.
fn environment(words: &[u32]) -> String {
    let target = TargetEnv::spirv(words.get(1).map_or(0, |version| (version >> 8) as u8));
    if target.spirv_minor() < 4 { format!("vulkan1.{}", target.vulkan_minor()) } else { target.to_string() }
}

fn pipe(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, ToolError> {
    let advice = "put SPIRV-Tools on PATH, or name their folder in SPIRV_TOOLS";
    let cannot = |error| ToolError::Missing(format!("cannot run {program} ({error}): {advice}"));
    let folder = std::env::var_os("SPIRV_TOOLS").map(PathBuf::from).unwrap_or_default();
    let mut command = Command::new(folder.join(program));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot)?;
    // These programs read all their input before they write. One that leaves early says why in its status.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
    let output = child.wait_with_output().map_err(cannot)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(ToolError::Refused(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned()))
}
