//! Builds the drivers' known failures into the harness, so that an installed program has them.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    // `drivers` is a link to the other folder, which a package holds as a copy. Some checkouts have no links.
    let folders = ["drivers", "../expected/drivers"]
        .map(|name| PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(name));
    let folder = folders.iter().find(|folder| folder.is_dir()).ok_or(std::io::ErrorKind::NotFound)?;
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let row = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default());
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(out.join("drivers.rs"), format!("&[{}]", files.iter().map(row).collect::<String>()))
}
