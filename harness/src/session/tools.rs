//! The programs of SPIRV-Tools.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::test::TargetEnv;

pub fn assemble(text: &str, target: TargetEnv) -> Result<Vec<u32>, String> {
    let env = format!("spv1.{}", target.spirv_minor());
    let bytes = pipe("spirv-as", &["--target-env", &env, "-o", "-", "-"], text.as_bytes())?;
    crate::formats::words(&bytes)
}

/// Checks a module by the rules of the oldest Vulkan that takes it, with the layouts that features allow.
pub fn validate(words: &[u32], flags: &[&str]) -> Result<(), String> {
    let target = TargetEnv::spirv(words.get(1).map_or(0, |version| (version >> 8) as u8));
    let env = if target.spirv_minor() < 4 { format!("vulkan1.{}", target.vulkan_minor()) } else { target.to_string() };
    let relaxed = ["--scalar-block-layout", "--workgroup-scalar-block-layout", "--allow-localsizeid"];
    let arguments = [&["--target-env", &env][..], &relaxed, flags, &["-"]].concat();
    pipe("spirv-val", &arguments, bytemuck::cast_slice(words)).map(drop)
}

fn pipe(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let cannot =
        |error| format!("cannot run {program} ({error}): put SPIRV-Tools on PATH, or name their folder in SPIRV_TOOLS");
    let folder = std::env::var_os("SPIRV_TOOLS").map(PathBuf::from).unwrap_or_default();
    let mut command = Command::new(folder.join(program));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot)?;
    // Both programs read all their input before they write. One that leaves early says why in its status.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
    let output = child.wait_with_output().map_err(cannot)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned())
}
