//! What the C library shares with the command lines. It is no part of the public API.

use std::io;
use std::path::Path;

pub use super::dxc::{DxcCall, DxcOutput};
use crate::target::Resource;

/// The names of the limits that libshaderc can set, in the order of `shaderc_limit`.
pub fn shaderc_limits() -> impl Iterator<Item = &'static str> {
    Resource::all().take_while(|&(limit, _)| limit != Resource::nonInductiveForLoops).map(|(_, name)| name)
}

/// Reads a file, unless it passes the limit on source size.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    crate::files::read_file(path).map(|(bytes, _)| bytes)
}
