//! The files that describe a shader to an application.

use super::{Result, Transcript};
use crate::reflect::{LayoutError, Reflection};

#[derive(Default)]
pub struct ReflectionFiles {
    pub json: Option<String>,
    pub rust: Option<String>,
    pub c: Option<String>,
    /// For the names in `rust` and `c`.
    pub prefix: Option<String>,
}

impl ReflectionFiles {
    /// One of the flags that were given, if any was.
    pub fn flag(&self) -> Option<&'static str> {
        let flags = [
            (&self.json, "--reflect-json"),
            (&self.rust, "--rust-structs"),
            (&self.c, "--c-structs"),
            (&self.prefix, "--struct-prefix"),
        ];
        flags.into_iter().find(|(value, _)| value.is_some()).map(|(_, flag)| flag)
    }

    pub fn write(&self, reflection: &Reflection, transcript: &mut Transcript) -> Result<()> {
        if self.prefix.is_some() && self.rust.is_none() && self.c.is_none() {
            return Err("`--struct-prefix` needs `--rust-structs` or `--c-structs`".into());
        }
        if let Some(path) = &self.json {
            transcript.write(path, reflection.to_json().as_bytes());
        }
        let (prefix, failure) = (self.prefix.as_deref().unwrap_or(""), |error: LayoutError| error.to_string());
        if let Some(path) = &self.rust {
            transcript.write(path, reflection.to_rust_structs(prefix).map_err(failure)?.as_bytes());
        }
        if let Some(path) = &self.c {
            transcript.write(path, reflection.to_c_structs(prefix).map_err(failure)?.as_bytes());
        }
        Ok(())
    }
}
