//! The Boolean conditions of `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.

use crate::DeviceInfo;
use crate::device::features;
use crate::formats::{GOLDEN_IMAGES_VARIABLE, Surroundings, suggestion, tokens};

/// Deeper parentheses are refused.
const MAX_DEPTH: usize = 64;

/// Names that stand for Vulkan features.
const DEVICE_FEATURES: [(&str, &str); 13] = [
    ("Double", "shaderFloat64"),
    ("Half", "shaderFloat16"),
    ("Int16", "shaderInt16"),
    ("Int64", "shaderInt64"),
    ("Int64Atomics", "shaderBufferInt64Atomics"),
    ("Int64GroupSharedAtomics", "shaderSharedInt64Atomics"),
    ("Int64TypedResourceAtomics", "shaderImageInt64Atomics"),
    ("VulkanInt64BufferAtomics", "shaderBufferInt64Atomics"),
    ("MeshShader", "meshShader"),
    ("acceleration-structure", "accelerationStructure"),
    ("raytracing-pipeline", "rayTracingPipeline"),
    ("RayQuery", "rayQuery"),
    ("multi-viewport", "multiViewport"),
];

/// Names that hold when the device's or the driver's name has this part.
const DEVICE_NAMES: [(&str, &str); 8] = [
    ("AMD", "amd"),
    ("Intel", "intel"),
    ("NV", "nvidia"),
    ("QC", "adreno"),
    ("Lavapipe", "llvmpipe"),
    ("MoltenVK", "moltenvk"),
    ("KosmicKrisp", "kosmickrisp"),
    ("Venus", "venus"),
];

/// Names that hold wherever the harness runs, or by the machine that it was built for.
const FIXED: [(&str, bool); 21] = [
    ("*", true),
    ("true", true),
    ("Vulkan", true),
    ("DXC", true),
    ("false", false),
    ("Clang", false),
    ("DirectX", false),
    ("Metal", false),
    ("WARP", false),
    ("ShaderStencilRef", false),
    ("IntelCPU", false),
    ("AVX2", false),
    ("AVX512", false),
    ("x64", cfg!(target_arch = "x86_64")),
    ("x86", cfg!(target_arch = "x86")),
    ("arm64", cfg!(target_arch = "aarch64")),
    ("host-x64", cfg!(target_arch = "x86_64")),
    ("host-arm64", cfg!(target_arch = "aarch64")),
    ("Darwin", cfg!(target_os = "macos")),
    ("Linux", cfg!(target_os = "linux")),
    ("Windows", cfg!(windows)),
];

/// The names that [`Features::has`] answers one by one.
const COMPUTED: [&str; 3] = ["goldenimage", "Intel-Gen-10", "Intel-Gen-Current"];

/// The high bytes of the device IDs of Intel's GPUs from Ivy Bridge to Ice Lake.
const OLDER_INTEL_FAMILIES: [u32; 15] =
    [0x01, 0x04, 0x0a, 0x0d, 0x0f, 0x16, 0x19, 0x22, 0x31, 0x3e, 0x59, 0x5a, 0x87, 0x8a, 0x9b];

/// The newest minor version of Shader Model 6 that the compiler takes.
const NEWEST_SHADER_MODEL: u32 = 6;

/// What holds on a device. Without one, every feature exists.
pub struct Features<'a>(pub Surroundings<'a>);

/// The value of a condition.
#[derive(Clone, Copy)]
struct Truth<'a> {
    /// As lit has it, where a name that it does not know is false.
    holds: bool,
    /// An unknown name on which the value depends.
    doubt: Option<&'a str>,
}

impl<'a> Truth<'a> {
    fn not(self) -> Truth<'a> {
        Truth { holds: !self.holds, ..self }
    }

    fn and(self, other: Truth<'a>) -> Truth<'a> {
        let is_settled = |truth: Truth| !truth.holds && truth.doubt.is_none();
        let doubt = self.doubt.or(other.doubt).filter(|_| !is_settled(self) && !is_settled(other));
        Truth { holds: self.holds && other.holds, doubt }
    }
}

/// A required condition, with what it stands for.
pub fn explain(condition: &str) -> String {
    match DEVICE_FEATURES.iter().find(|row| row.0 == condition) {
        Some((_, feature)) => format!("{condition}, and the device lacks the feature {feature}"),
        None if condition == "goldenimage" => format!("golden images: name their folder in {GOLDEN_IMAGES_VARIABLE}"),
        None => condition.to_owned(),
    }
}

/// The end of a message about an unknown name.
fn advice(name: &str) -> String {
    let tables = DEVICE_FEATURES.iter().chain(&DEVICE_NAMES).map(|row| row.0);
    suggestion(name, tables.chain(FIXED.map(|row| row.0)).chain(COMPUTED).chain(features::meant_extension(name)))
}

fn is_called(device: &DeviceInfo, part: &str) -> bool {
    device.name.to_lowercase().contains(part) || device.driver.contains(part)
}

impl Features<'_> {
    /// `None` for an unknown name.
    fn has(&self, name: &str) -> Option<bool> {
        let device = self.0.device;
        let feature = DEVICE_FEATURES.iter().find(|row| row.0 == name).map(|row| row.1);
        if let Some(feature) = feature.or_else(|| features::find(name)) {
            return Some(device.is_none_or(|device| device.has_feature(feature)));
        }
        if let Some((_, part)) = DEVICE_NAMES.iter().find(|row| row.0 == name) {
            return Some(device.is_some_and(|device| is_called(device, part)));
        }
        let number = |prefix| name.strip_prefix(prefix)?.parse::<u32>().ok();
        if let Some(size) = number("WaveSize_") {
            let sizes = device.map(|device| device.subgroup_size_range);
            return Some(sizes.is_none_or(|[least, greatest]| (least..=greatest).contains(&size)));
        }
        let intel = device.filter(|device| is_called(device, "intel"));
        let is_older_intel = intel.map(|device| OLDER_INTEL_FAMILIES.contains(&(device.device_id >> 8)));
        match name {
            "goldenimage" => Some(self.0.golden_images.is_some()),
            "Intel-Gen-10" => Some(is_older_intel == Some(true)),
            "Intel-Gen-Current" => Some(is_older_intel == Some(false)),
            _ if name.starts_with("VK_") => {
                self.0.check_extension(name).ok().map(|()| device.is_none_or(|device| device.has_extension(name)))
            }
            _ => (number("SM_6_").map(|minor| minor <= NEWEST_SHADER_MODEL))
                .or(number("AppleM").map(|_| false))
                .or(FIXED.iter().find(|row| row.0 == name).map(|row| row.1)),
        }
    }

    /// For `REQUIRES`, where an unknown name would skip the test on every device.
    pub fn meet(&self, condition: &str) -> Result<bool, String> {
        self.evaluate(condition, |_, _| true)
    }

    /// An unknown name is false, as for another platform's fault, unless it is misspelt or makes the condition hold.
    pub fn hold(&self, condition: &str) -> Result<bool, String> {
        self.evaluate(condition, |holds, name| holds || !advice(name).is_empty())
    }

    fn evaluate(&self, condition: &str, is_mistake: fn(bool, &str) -> bool) -> Result<bool, String> {
        let mut rest = condition;
        let value = self.any(&mut rest, 0).filter(|_| rest.trim().is_empty());
        match value.ok_or_else(|| format!("'{condition}' is no condition of names, !, &&, || and parentheses"))? {
            Truth { holds, doubt: Some(name) } if is_mistake(holds, name) => {
                Err(format!("unknown name {} in a condition{}", tokens::quote(name), advice(name)))
            }
            Truth { holds, .. } => Ok(holds),
        }
    }

    fn any<'c>(&self, rest: &mut &'c str, depth: usize) -> Option<Truth<'c>> {
        let mut value = self.all(rest, depth)?;
        while eat(rest, "||") {
            value = value.not().and(self.all(rest, depth)?.not()).not();
        }
        Some(value)
    }

    fn all<'c>(&self, rest: &mut &'c str, depth: usize) -> Option<Truth<'c>> {
        let mut value = self.one(rest, depth)?;
        while eat(rest, "&&") {
            value = value.and(self.one(rest, depth)?);
        }
        Some(value)
    }

    fn one<'c>(&self, rest: &mut &'c str, depth: usize) -> Option<Truth<'c>> {
        if depth > MAX_DEPTH {
            None
        } else if eat(rest, "!") {
            self.one(rest, depth + 1).map(Truth::not)
        } else if eat(rest, "(") {
            self.any(rest, depth + 1).filter(|_| eat(rest, ")"))
        } else {
            let end =
                rest.find(|letter: char| letter.is_whitespace() || "()&|!".contains(letter)).unwrap_or(rest.len());
            let name;
            (name, *rest) = rest.split_at(end);
            let known = self.has(name);
            (!name.is_empty()).then(|| Truth { holds: known == Some(true), doubt: known.is_none().then_some(name) })
        }
    }

    /// Replaces each `%if CONDITION %{ … %} [%else %{ … %}]` by the branch that applies.
    pub fn substitute(&self, command: &str) -> Result<String, String> {
        let (mut text, mut rest) = (String::new(), command);
        let malformed = || "%if needs a condition, then %{ and %}".to_owned();
        while let Some((before, after)) = rest.split_once("%if ") {
            let (condition, after) = after.split_once("%{").ok_or_else(malformed)?;
            let (then, mut otherwise);
            ((then, rest), otherwise) = (after.split_once("%}").ok_or_else(malformed)?, "");
            if eat(&mut rest, "%else") && eat(&mut rest, "%{") {
                (otherwise, rest) = rest.split_once("%}").ok_or_else(malformed)?;
            }
            text += &format!("{before}{} ", if self.hold(condition)? { then } else { otherwise });
        }
        Ok(text + rest)
    }
}

fn eat(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_those_of_vulkan_with_dxc() {
        let hold = |condition| Features(Surroundings::default()).hold(condition);
        assert_eq!(hold("Vulkan && DXC"), Ok(true));
        assert_eq!(hold("Clang && Vulkan || Metal"), Ok(false));
        assert_eq!(hold("DXC || Clang && Metal"), Ok(true));
        assert_eq!(hold("!(DirectX || Metal) && !Clang"), Ok(true));
        assert!(hold("Vulkan &&").is_err());
    }

    #[test]
    fn a_conditional_leaves_one_branch() {
        let text = Features(Surroundings::default())
            .substitute("a %if Clang %{ b %} %else %{ c %} %if Vulkan %{ d %} e")
            .unwrap();
        assert_eq!(text.split_whitespace().collect::<String>(), "acde");
    }
}
