//! `shaderproof install-links FOLDER`: gives the program the names that builds look for.

use std::path::Path;
use std::{env, fs, io};

use super::{Arguments, Result, Transcript};

const NAMES: [&str; 4] = ["glslang", "glslangValidator", "glslc", "dxc"];

pub fn main(mut arguments: Arguments) -> Result<u8> {
    let (Some(folder), None) = (arguments.next().filter(|word| !word.starts_with('-')), arguments.next()) else {
        return Err(
            "`install-links` takes one folder, in which it links glslang, glslangValidator, glslc and dxc".into()
        );
    };
    let program =
        env::current_exe().and_then(fs::canonicalize).map_err(|error| format!("cannot find this program: {error}"))?;
    fs::create_dir_all(&folder).map_err(|error| format!("cannot make `{folder}`: {error}"))?;
    let paths = NAMES.map(|name| Path::new(&folder).join(format!("{name}{}", env::consts::EXE_SUFFIX)));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok() && !is_ours(path, &program)) {
        return Err(format!("`{}` is another program; move it away or choose another folder", taken.display()));
    }
    let mut transcript = Transcript::default();
    for path in paths {
        let _ = fs::remove_file(&path);
        link(&program, &path).map_err(|error| format!("cannot make `{}`: {error}", path.display()))?;
        transcript.say(&format!("{} -> {}\n", path.display(), program.display()));
    }
    Ok(transcript.print())
}

/// Whether `path` is a link to this program or to another copy of it, which an update may replace.
fn is_ours(path: &Path, program: &Path) -> bool {
    match fs::read_link(path) {
        Ok(target) => target.file_name() == program.file_name(),
        Err(_) => matches!((fs::read(path), fs::read(program)), (Ok(a), Ok(b)) if a == b),
    }
}

#[cfg(unix)]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, path)
}

/// Symbolic links need a privilege on Windows.
#[cfg(not(unix))]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    fs::hard_link(program, path).or_else(|_| fs::copy(program, path).map(drop))
}
