//! Resource limits as text: glslang's `.conf` files and glslc's `-flimit`.

use super::arguments::Common;
use super::{Result, files};
use crate::driver::Options;
use crate::target::{Resource, ResourceLimits};

pub fn defaults() -> String {
    let limits = ResourceLimits::default();
    Resource::all().map(|(resource, name)| format!("{name} {}\n", limits.get(resource))).collect()
}

/// Reads pairs of a name and a number.
pub fn apply(text: &str, options: &mut Options) -> Result<()> {
    let mut words = text.split_whitespace();
    while let Some(name) = words.next() {
        let value = words.next().and_then(|word| word.parse().ok());
        let value = value.ok_or_else(|| format!("the limit `{name}` must be followed by a number"))?;
        options.set_limit(name, value).map_err(|_| format!("`{name}` is not the name of a limit"))?;
    }
    Ok(())
}

pub fn apply_file(path: &str, common: &mut Common) -> Result<()> {
    common.flag_files.push(path.into());
    apply(&files::read_text(path)?, &mut common.options).map_err(|message| format!("{path}: {message}"))
}
