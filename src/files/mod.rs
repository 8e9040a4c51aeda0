//! Reads sources and included files from the file system.

mod include;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

pub use include::{Cache, find_include};

use crate::base::limits;
use crate::source::Identity;

/// Stops just past the limit on source size, since a device may never end.
pub fn read_bounded(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = limits::SOURCE_BYTES as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn read_file(path: &Path) -> io::Result<(Vec<u8>, fs::Metadata)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok((read_bounded(file, metadata.len())?, metadata))
}

/// What is the same for every path that reaches one file.
#[cfg(unix)]
pub fn identity(_: &Path, metadata: &fs::Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Identity::Inode(metadata.dev(), metadata.ino())
}

/// What is the same for every path that reaches one file.
#[cfg(not(unix))]
pub fn identity(path: &Path, _: &fs::Metadata) -> Identity {
    Identity::Name(fs::canonicalize(path).as_deref().unwrap_or(path).to_string_lossy().into())
}
