//! The programs of SPIRV-Tools.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::test::TargetEnv;

/// Lets `spirv-val` take the offsets that `maintenance8` allows.
pub const FREE_OFFSETS: &str = "--allow-offset-texture-operand";

/// Its flags for `maintenance8` and `maintenance9`.
const FEATURE_FLAGS: [&str; 2] = [FREE_OFFSETS, "--allow-vulkan-32-bit-bitwise"];

/// How `spirv-val` answers a flag, an opcode or an enumerant that is newer than it is.
static UNKNOWN_TO_IT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"USAGE: |^error: line \d+: Invalid (opcode|[\w -]+ operand): \d+").expect("the pattern is valid")
});

/// Why a program gave no result.
pub enum ToolError {
    /// It did not start, or is too old for its input.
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

pub fn has_validator() -> bool {
    pipe("spirv-val", &["--version"], &[]).is_ok()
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
    pipe("spirv-val", &arguments, bytemuck::cast_slice(words)).map(drop).map_err(|error| match error {
        ToolError::Refused(cause) if UNKNOWN_TO_IT.is_match(&cause) => ToolError::Missing(format!(
            "spirv-val is too old for this module ({}): name a newer one's folder in SPIRV_TOOLS",
            cause.lines().next().unwrap_or_default()
        )),
        error => error,
    })
}

/// As [`validate`], for a device with every feature. Whether a device has them is checked later.
pub fn validate_for_any_device(words: &[u32]) -> Result<(), ToolError> {
    // A flag is given only when the program asks for it, since an older one would stop at it.
    let mut flags = Vec::new();
    loop {
        let outcome = validate(words, &flags);
        let Err(ToolError::Refused(cause)) = &outcome else { return outcome };
        let Some(flag) = FEATURE_FLAGS.iter().find(|flag| cause.contains(**flag) && !flags.contains(*flag)) else {
            return outcome;
        };
        flags.push(flag);
    }
}

/// Why a module is invalid on every device, if there is a `spirv-val` that can tell.
pub fn objection(words: &[u32]) -> Option<String> {
    let Err(ToolError::Refused(cause)) = validate_for_any_device(words) else { return None };
    Some(cause)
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
