//! The `[require]` section.

use std::time::Duration;

use super::Reader;
use crate::device::features;
use crate::formats::Result;
use crate::formats::tokens::Tokens;
use crate::test::TargetEnv;

const KEYWORDS: [&str; 7] =
    ["framebuffer", "depthstencil", "fbsize", "fence_timeout", "vulkan", "subgroup_size", "cooperative_matrix"];

const MATRIX_PROPERTIES: [&str; 9] = ["m", "n", "k", "a", "b", "c", "result", "saturating_accumulation", "scope"];

impl Reader<'_> {
    pub(super) fn requirement(&mut self, tokens: &mut Tokens) -> Result<()> {
        let needs = &mut self.test.requirements;
        match tokens.word("a requirement")? {
            "framebuffer" => self.formats.0 = tokens.format()?,
            "depthstencil" => self.formats.1 = Some(tokens.format()?),
            "fbsize" => self.graphics.size = tokens.several(Tokens::count)?,
            "fence_timeout" => self.test.timeout = Some(Duration::from_millis(tokens.count()?.into())),
            "vulkan" => self.version(tokens)?,
            "subgroup_size" => self.subgroup_size = Some(tokens.count()?),
            "cooperative_matrix" => {
                // The shapes that count are those of the module, which the device is asked for in any case.
                while let Some(word) = tokens.next() {
                    if !word.split_once('=').is_some_and(|(name, _)| MATRIX_PROPERTIES.contains(&name)) {
                        return Err(tokens.unknown("property of a matrix", word, []));
                    }
                }
                needs.features.push("cooperativeMatrix".to_owned());
            }
            name if name.starts_with("VK_") => {
                tokens.here(self.surroundings.check_extension(name))?;
                needs.extensions.push(name.to_owned());
            }
            name => {
                let feature = features::find(name)
                    .ok_or_else(|| tokens.unknown("feature", name, features::all().chain(KEYWORDS)))?;
                needs.features.push(feature.to_owned());
            }
        }
        Ok(())
    }

    /// The device must have this version, and the shaders are compiled for it.
    fn version(&mut self, tokens: &mut Tokens) -> Result<()> {
        let word = tokens.word("a version")?;
        let wanted = match word.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major]) => [major, 0, 0],
            Ok(&[major, minor]) => [major, minor, 0],
            Ok(&[major, minor, patch]) => [major, minor, patch],
            _ => return Err(tokens.error(format!("'{word}' is no version of Vulkan, such as 1.2 or 1.3.250"))),
        };
        self.target = Some(TargetEnv::vulkan(wanted[1].min(u8::MAX.into()) as u8));
        if let Some([major, minor, patch]) =
            self.surroundings.device.map(|device| device.vulkan).filter(|&has| has < wanted)
        {
            self.unsupported =
                Some(format!("the device has Vulkan {major}.{minor}.{patch}, and the test needs {word}"));
        }
        Ok(())
    }
}
