//! The script formats: AmberScript, VkScript, and the files of LLVM's offload test suite.

mod amber;
mod budget;
mod element;
mod filecheck;
mod numbers;
mod offload;
mod pixels;
mod png;
mod state;
#[cfg(test)]
mod tests;
mod tokens;
mod vkscript;

use std::fmt;
use std::io::Read;
use std::path::Path;

pub(crate) use amber::write::{Saved, preprocessed_name, save, write_script};

use crate::DeviceInfo;
use crate::device::features;
use crate::test::{MAX_RESOURCE_BYTES, Test};

/// The environment variable that names the folder of the offload tests' golden images.
const GOLDEN_IMAGES_VARIABLE: &str = "GOLDENIMAGE_DIR";

/// A language for tests.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ScriptFormat {
    Amber,
    /// As Amber reads it.
    VkScript,
    /// VkScript as VkRunner reads it.
    VkRunner,
    Offload,
}

/// A test that was read from a script.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub test: Test,
    /// Why the script says that it does not apply to this device. The test is then empty.
    pub unsupported: Option<String>,
    /// Why the script says that it fails on this device.
    pub expected_failure: Option<String>,
}

/// A mistake in a script.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ScriptError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ScriptError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ScriptError {}

type Result<T, E = ScriptError> = std::result::Result<T, E>;

/// Why a script gives no test.
enum Refusal {
    /// It needs a part of its format that the harness lacks.
    Unsupported(String),
    Mistake(ScriptError),
}

impl From<ScriptError> for Refusal {
    fn from(error: ScriptError) -> Refusal {
        Refusal::Mistake(error)
    }
}

/// What a script may depend on, besides its own text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings<'a> {
    /// Where the files that it names are. Without a folder, no file is read.
    pub folder: Option<&'a Path>,
    /// What `%goldenimage_dir` stands for.
    pub golden_images: Option<&'a Path>,
    pub device: Option<&'a DeviceInfo>,
}

impl Surroundings<'_> {
    /// Refuses a misspelt device extension, which would make the test a skip on every device.
    fn check_extension(&self, name: &str) -> Result<(), String> {
        let meant = features::meant_extension(name).filter(|_| !self.device.is_some_and(|it| it.has_extension(name)));
        meant.map_or(Ok(()), |meant| Err(format!("unknown extension '{name}'; did you mean '{meant}'?")))
    }

    fn file(&self, name: &str) -> Result<Vec<u8>, String> {
        let folder = self.folder.ok_or_else(|| format!("cannot read '{name}': the script has no folder"))?;
        read_file(&folder.join(name.replace('\\', "/")))
    }
}

impl ScriptFormat {
    /// The format that a file's name stands for.
    pub fn of_path(path: &Path) -> Option<ScriptFormat> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let suffixes = [
            (".amber", ScriptFormat::Amber),
            (".vkscript", ScriptFormat::VkScript),
            (".shader_test", ScriptFormat::VkRunner),
            (".vk_shader_test", ScriptFormat::VkRunner),
            (".test", ScriptFormat::Offload),
            (".test.yaml", ScriptFormat::Offload),
        ];
        suffixes.into_iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, format)| format)
    }

    /// The format that a text's own marks show.
    fn of_text(text: &str) -> Option<ScriptFormat> {
        if text.trim_start().starts_with("#!amber") {
            Some(ScriptFormat::Amber)
        } else if text.lines().any(|line| line.trim() == "[test]") {
            Some(ScriptFormat::VkScript)
        } else {
            text.contains("%offloader").then_some(ScriptFormat::Offload)
        }
    }

    /// Reads the text of a script.
    ///
    /// # Errors
    /// The first mistake in it.
    pub fn parse(self, text: &str, surroundings: Surroundings) -> Result<Script> {
        let text = &with_line_feeds(text);
        match self {
            ScriptFormat::Amber => Ok(Script { test: amber::read(text, surroundings)?, ..Script::default() }),
            ScriptFormat::VkScript => vkscript::read(text, surroundings, vkscript::Dialect::Amber),
            ScriptFormat::VkRunner => vkscript::read(text, surroundings, vkscript::Dialect::VkRunner),
            ScriptFormat::Offload => offload::read(text, surroundings),
        }
    }
}

impl Script {
    /// Reads a script of any format from a file.
    ///
    /// # Errors
    /// The file's name, the line and the cause.
    pub fn read(path: &Path, device: Option<&DeviceInfo>) -> Result<Script, String> {
        let text = decode(&read_file(path)?);
        let format = match (ScriptFormat::of_text(&text), ScriptFormat::of_path(path)) {
            // Only the name tells the two dialects apart.
            (Some(ScriptFormat::VkScript), named @ Some(ScriptFormat::VkRunner)) => named,
            (shown, named) => shown.or(named),
        };
        let format = format.ok_or_else(|| {
            format!("{} is not AmberScript, VkScript or an offload test, by its name or its text", path.display())
        })?;
        let golden_images = std::env::var_os(GOLDEN_IMAGES_VARIABLE).filter(|folder| !folder.is_empty());
        let golden_images = golden_images.as_deref().map(Path::new);
        let script = format.parse(&text, Surroundings { folder: path.parent(), golden_images, device });
        script.map_err(|error| format!("{}:{}: {}", path.display(), error.line, error.message))
    }
}

/// Whether a file is one that is left beside another, under nearly its name: macOS's `._NAME`, or an editor's lock.
pub(crate) fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    ["._", ".#", "~$", ".~"].iter().any(|start| name.starts_with(start.as_bytes()))
}

/// For the fuzz target, and no part of the API. Without a folder, a script can read no file.
pub fn read_as_every_format(text: &str) {
    for format in [ScriptFormat::Amber, ScriptFormat::VkScript, ScriptFormat::VkRunner, ScriptFormat::Offload] {
        let _ = format.parse(text, Surroundings::default());
    }
}

/// UTF-8, or what a byte-order mark says, with any line ends. Other encodings only differ in comments.
pub(crate) fn decode(bytes: &[u8]) -> String {
    with_line_feeds(&encoding_rs::UTF_8.decode(bytes).0)
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_RESOURCE_BYTES as u64 + 1).read_to_end(&mut bytes));
    match read {
        Ok(size) if size <= MAX_RESOURCE_BYTES => Ok(bytes),
        Ok(_) => Err(format!("{} is larger than the limit of {} MiB", path.display(), MAX_RESOURCE_BYTES >> 20)),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

/// The words of a module, from bytes in either order.
pub(crate) fn words(bytes: &[u8]) -> Result<Vec<u32>, String> {
    let (words, []) = bytes.as_chunks() else {
        return Err(format!("a SPIR-V module is made of 4-byte words, but this has {} bytes", bytes.len()));
    };
    let big_endian = words.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
    Ok(words.iter().map(|&word| if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }).collect())
}

/// The words of a module that is written as hexadecimal bytes or words.
fn hex_words(text: &str) -> Result<Vec<u32>, String> {
    let items = text.lines().flat_map(|line| line.split('#').next()).flat_map(|line| line.split([' ', '\t', ',']));
    let number = |item: &str| {
        u32::from_str_radix(item.trim_start_matches("0x"), 16).map_err(|_| format!("'{item}' is no hexadecimal number"))
    };
    let numbers = items.filter(|item| !item.is_empty()).map(number).collect::<Result<Vec<_>, _>>()?;
    match numbers.iter().map(|&number| u8::try_from(number)).collect::<Result<Vec<_>, _>>() {
        Ok(bytes) => words(&bytes),
        Err(_) => Ok(numbers),
    }
}

/// The end of a message about a wrong word: the nearest right one, if any is near.
fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored =
        known.into_iter().map(|name| (strsim::osa_distance(&wrong.to_lowercase(), &name.to_lowercase()), name));
    let near = scored.filter(|&(distance, name)| distance <= name.len().div_ceil(4).min(3)).min();
    near.map(|(_, name)| format!("; did you mean '{name}'?")).unwrap_or_default()
}
