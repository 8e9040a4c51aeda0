//! The three command lines. Only this module touches files or the terminal.

use crate::driver::{Error, Options};

impl Options {
    /// The options that DXC's flags stand for, such as `-T cs_6_2 -E main -enable-16bit-types`.
    ///
    /// # Errors
    /// When a flag is unknown or malformed.
    pub fn from_dxc_flags(flags: &[impl AsRef<str>]) -> Result<Options, Error> {
        Err(Error::usage(format!("this build cannot read flags yet ({} given)", flags.len())))
    }

    /// The options that glslang's flags stand for, such as `--target-env vulkan1.2 -DFAST=1 --amb`.
    ///
    /// # Errors
    /// When a flag is unknown or malformed.
    pub fn from_glslang_flags(flags: &[impl AsRef<str>]) -> Result<Options, Error> {
        Self::from_dxc_flags(flags)
    }
}
