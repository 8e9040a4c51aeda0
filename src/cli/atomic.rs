//! Writes a file so that it is whole or untouched, whenever the program dies.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// As [`fs::write`], but by way of a temporary file that is then renamed.
///
/// # Errors
/// When the file cannot be written. It is then as it was.
pub fn write_whole(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Staged::new(path.as_ref(), bytes.as_ref())?.commit()
}

/// Content that is ready to take its place.
pub enum Staged<'a> {
    File { temporary: TempPath, destination: PathBuf },
    Stream { path: &'a Path, bytes: &'a [u8] },
}

impl<'a> Staged<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> io::Result<Self> {
        let Some(destination) = destination(path)? else { return Ok(Self::Stream { path, bytes }) };
        // A rename would replace even a read-only file, so ask for the right to write.
        let permissions = match fs::OpenOptions::new().write(true).open(&destination) {
            Ok(old) => Some(old.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let create = |path: &Path| fs::File::create_new(path);
        let (mut file, temporary) =
            tempfile::Builder::new().prefix(".shaderproof-").make_in(folder_of(&destination), create)?.into_parts();
        file.write_all(bytes)?;
        if let Some(permissions) = permissions {
            // Some file systems, such as FAT, have none to keep.
            let _ = file.set_permissions(permissions);
        }
        Ok(Self::File { temporary, destination })
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::File { temporary, destination } => Ok(temporary.persist(destination)?),
            Self::Stream { path, bytes } => fs::write(path, bytes),
        }
    }
}

/// The one absolute path of the file that a write to `path` makes or replaces, with symbolic links followed.
/// `None` for what can only be written in place: a pipe, a device, or an open descriptor such as `/dev/stdout`.
///
/// # Errors
/// When `path` is a folder, or its folder does not exist.
pub fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        // This also reports a loop of links, so the one below ends.
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut path = path.to_owned();
    loop {
        let folder = fs::canonicalize(folder_of(&path))?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        let is_folder_name = path.to_string_lossy().ends_with(std::path::is_separator);
        let name = path.file_name().filter(|_| !is_folder_name).ok_or(io::ErrorKind::InvalidFilename)?;
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
