//! Links the release program statically on GNU/Linux, where loading and relocating cost a third of a compile.
//!
//! `crt-static` would do this too, but only for a whole workspace, and the harness must load Vulkan at run time.
//! Users of the library are not affected.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::code_order;

const OPT_OUT: &str = "SHADERPROOF_LINK_DYNAMIC";

/// rustc asks for these shared libraries by name. Linker scripts of the same names lead to the archives.
const STAND_INS: [(&str, &str); 3] = [
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libc.so", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
];

/// Lets the kernel map the code in large pages.
const LARGE_PAGES: &str = "-Wl,-z,max-page-size=0x200000,-z,separate-code";
/// A large page must lie wholly inside a segment, so the constants and the code each fill their last one.
const WHOLE_PAGES: &str = "SECTIONS { .rodata.end : { BYTE(0) . = ALIGN(0x200000); } } INSERT BEFORE .init;
SECTIONS { .text.end : { *(__libc_freeres_fn) . = ALIGN(0x200000); } } INSERT AFTER .text;";
/// A file written through a mapping stays in the page cache as small pages. Despite its name, with this flag lld 22
/// avoids the mapping.
const WRITE_WITHOUT_MAPPING: &str = "-Wl,--mmap-output-file";

pub fn configure(out: &Path) -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let is_native_gnu = setting("TARGET") == setting("HOST") && setting("TARGET").ends_with("linux-gnu");
    if !is_native_gnu || setting("PROFILE") != "release" || env::var_os(OPT_OUT).is_some() {
        return Ok(());
    }
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    STAND_INS.iter().try_for_each(|(name, script)| fs::write(folder.join(name), script))?;
    let search = format!("-L{}", folder.display());
    let mut arguments = vec![search.as_str(), "-static", "-no-pie"];
    if !links_and_runs(&folder, &arguments)? {
        return Ok(());
    }
    let order = script_argument(&folder.join("order.ld"), &code_order::linker_script())?;
    let padding = script_argument(&folder.join("padding.ld"), WHOLE_PAGES)?;
    for refinement in [LARGE_PAGES, WRITE_WITHOUT_MAPPING, order.as_str(), padding.as_str()] {
        arguments.push(refinement);
        if !links_and_runs(&folder, &arguments)? {
            arguments.pop();
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

fn script_argument(path: &Path, script: &str) -> std::io::Result<String> {
    fs::write(path, script).map(|()| format!("-T{}", path.display()))
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Only a trial shows whether this system has the archives, and a linker that takes these arguments.
fn links_and_runs(folder: &Path, arguments: &[&str]) -> std::io::Result<bool> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}

fn succeeds(command: &mut Command) -> bool {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}
