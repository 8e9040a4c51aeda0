//! The Boolean conditions of `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.

use crate::DeviceInfo;

/// Deeper parentheses are refused.
const MAX_DEPTH: usize = 64;

/// Names that stand for Vulkan features.
const DEVICE_FEATURES: [(&str, &str); 12] = [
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
];

/// Names that hold when the device's or the driver's name has this part.
const DEVICE_NAMES: [(&str, &str); 7] = [
    ("AMD", "amd"),
    ("Intel", "intel"),
    ("NV", "nvidia"),
    ("QC", "adreno"),
    ("Lavapipe", "llvmpipe"),
    ("MoltenVK", "moltenvk"),
    ("KosmicKrisp", "kosmickrisp"),
];

/// What holds on a device. Without one, every feature exists.
pub struct Features<'a>(pub Option<&'a DeviceInfo>);

/// A required condition, with the Vulkan feature that it stands for.
pub fn explain(condition: &str) -> String {
    match DEVICE_FEATURES.iter().find(|row| row.0 == condition) {
        Some((_, feature)) => format!("{condition}, and the device lacks the feature {feature}"),
        None => condition.to_owned(),
    }
}

impl Features<'_> {
    fn has(&self, name: &str) -> bool {
        if let Some((_, feature)) = DEVICE_FEATURES.iter().find(|row| row.0 == name) {
            return self.0.is_none_or(|device| device.has_feature(feature));
        }
        if let Some((_, part)) = DEVICE_NAMES.iter().find(|row| row.0 == name) {
            return self
                .0
                .is_some_and(|device| device.name.to_lowercase().contains(part) || device.driver.contains(part));
        }
        if let Some(size) = name.strip_prefix("WaveSize_").and_then(|size| size.parse().ok()) {
            return self
                .0
                .is_none_or(|device| (device.subgroup_size_range[0]..=device.subgroup_size_range[1]).contains(&size));
        }
        match name {
            "*" | "true" | "Vulkan" | "DXC" => true,
            "x64" => cfg!(target_arch = "x86_64"),
            "Darwin" => cfg!(target_os = "macos"),
            _ if name.starts_with("SM_6_") => name <= "SM_6_6",
            _ => name.starts_with("VK_") && self.0.is_none_or(|device| device.has_extension(name)),
        }
    }

    pub fn hold(&self, condition: &str) -> Result<bool, String> {
        let mut rest = condition;
        let value = self.any(&mut rest, 0).filter(|_| rest.trim().is_empty());
        value.ok_or_else(|| format!("'{condition}' is no condition of names, !, &&, || and parentheses"))
    }

    fn any(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        let mut value = self.all(rest, depth)?;
        while eat(rest, "||") {
            value |= self.all(rest, depth)?;
        }
        Some(value)
    }

    fn all(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        let mut value = self.one(rest, depth)?;
        while eat(rest, "&&") {
            value &= self.one(rest, depth)?;
        }
        Some(value)
    }

    fn one(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        if depth > MAX_DEPTH {
            None
        } else if eat(rest, "!") {
            self.one(rest, depth + 1).map(|value| !value)
        } else if eat(rest, "(") {
            self.any(rest, depth + 1).filter(|_| eat(rest, ")"))
        } else {
            let end =
                rest.find(|letter: char| letter.is_whitespace() || "()&|!".contains(letter)).unwrap_or(rest.len());
            let name;
            (name, *rest) = rest.split_at(end);
            (!name.is_empty()).then(|| self.has(name))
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
        let hold = |condition| Features(None).hold(condition);
        assert_eq!(hold("Vulkan && DXC"), Ok(true));
        assert_eq!(hold("Clang && Vulkan || Metal"), Ok(false));
        assert_eq!(hold("DXC || Clang && Metal"), Ok(true));
        assert_eq!(hold("!(DirectX || Metal) && !Clang"), Ok(true));
        assert!(hold("Vulkan &&").is_err());
    }

    #[test]
    fn a_conditional_leaves_one_branch() {
        let text = Features(None).substitute("a %if Clang %{ b %} %else %{ c %} %if Vulkan %{ d %} e").unwrap();
        assert_eq!(text.split_whitespace().collect::<String>(), "acde");
    }
}
