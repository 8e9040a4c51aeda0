//! Installs the library that cargo has just built, and runs real clients against it.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use shaderproof::{Options, Source};
use tempfile::{TempDir, tempdir};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const WARNINGS: &str = "-Wall -Wextra -Werror";

/// The build of the crates remembers this folder, so it is the same in every run.
static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(SCRATCH).join("c prefix");
    _ = fs::remove_dir_all(&prefix);
    succeed(&mut install(&prefix));
    prefix
});

fn install(prefix: &Path) -> Command {
    let mut command = Command::new(format!("{PACKAGE}/../scripts/install-c"));
    command.arg("--from").arg(std::env::current_exe().unwrap().parent().unwrap()).arg(prefix);
    command
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{stderr}\n{stdout}", output.status);
    output.stdout
}

/// A folder in which a user types commands, with the variables that the manual gives.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        Self(tempdir().unwrap())
    }

    fn run(&self, script: &str) -> Vec<u8> {
        let mut command = Command::new("bash");
        command.args(["-euo", "pipefail", "-c", script]).current_dir(&self.0);
        command.env("PREFIX", &*PREFIX).env("CLIENTS", format!("{PACKAGE}/tests/clients"));
        succeed(command.env("PKG_CONFIG_PATH", PREFIX.join("lib/pkgconfig")).env("LD_LIBRARY_PATH", PREFIX.join("lib")))
    }

    fn text(&self, script: &str) -> String {
        String::from_utf8(self.run(script)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// The client must pass its own checks, and give the module that the Rust library gives.
    fn check_client(&self, command: &str, name: &str, text: &str, options: &Options) {
        self.write(name, text);
        let expected = shaderproof::compile(Source::new(name, text), options).unwrap().to_bytes();
        assert!(self.run(&format!("{command} < {name}")) == expected, "{command} gave another module");
    }

    fn check_shaderc_client(&self, command: &str) {
        let text =
            format!("#version 450\nlayout(location = 0) out vec4 c; void main() {{ c = {}; }}", deep("gl_FragCoord"));
        self.check_client(command, "a.frag", &text, &Options::from_glslc_flags(&["-O"]).unwrap());
    }

    fn check_dxc_client(&self, command: &str) {
        let text = format!("float4 main(float4 p : SV_Position) : SV_Target {{ return {}; }}", deep("p"));
        self.check_client(command, "hlsl.hlsl", &text, &Options::from_dxc_flags(&["-Tps_6_0"]).unwrap());
    }
}

/// Too deep for a small stack, so that the library starts a thread of its own.
fn deep(value: &str) -> String {
    format!("{}{value}{}", "sin(".repeat(60), ")".repeat(60))
}

/// Finds stray accesses and leaks. Optimized Rust branches on an enumeration's unused bytes, which is harmless but looks
/// undefined, and its runtime keeps a few blocks for the main thread, which look possibly lost.
const VALGRIND: &str = "valgrind -q --error-exitcode=9 --undef-value-errors=no \
    --leak-check=full --errors-for-leak-kinds=definite,indirect --show-possibly-lost=no";

#[test]
fn a_program_built_for_libshaderc_runs_unchanged() {
    let shell = Shell::new();
    shell.run(&format!("c++ -std=c++11 {WARNINGS} -c \"$CLIENTS/shaderc.cpp\""));
    // Debian's libshaderc.so lacks some of its own dependencies, which does not matter here.
    shell.run("c++ shaderc.o -pthread -Wl,--allow-shlib-undefined -lshaderc -o swapped || c++ shaderc.o -pthread -lshaderc_shared -o swapped");
    assert!(!shell.text("readelf -d swapped").contains("shaderproof"));
    shell.check_shaderc_client(&format!("{VALGRIND} ./swapped"));

    shell.run("eval c++ shaderc.o $(pkg-config --libs shaderc_combined) -o static");
    shell.check_shaderc_client("LD_LIBRARY_PATH= ./static");
}

#[test]
fn the_same_program_builds_on_our_headers() {
    let shell = Shell::new();
    let flags = "$(pkg-config --cflags --libs 'shaderc >= 2023.1')";
    shell.run(&format!(
        "eval c++ -std=c++11 {WARNINGS} -DRECENT_HEADERS -MD -pthread '\"$CLIENTS/shaderc.cpp\"' {flags} -o client"
    ));
    assert!(!shell.text("cat *.d").contains("/usr/include/shaderc"));
    shell.check_shaderc_client("./client");
}

/// The names in some C text that begin with `shaderc_`, each with the text that follows it.
fn names(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices("shaderc_").map(|(at, _)| {
        let rest = &text[at..];
        let (name, after) = rest.split_at(rest.find(|c: char| c != '_' && !c.is_alphanumeric()).unwrap());
        (name, after.trim_start())
    })
}

#[test]
fn our_header_agrees_with_the_distributions() {
    let shell = Shell::new();
    let preprocess = |flags| shell.text(&format!("echo '#include <shaderc/shaderc.h>' | cc -E -P {flags} -"));
    let (theirs, ours) = (preprocess(""), preprocess("-I \"$PREFIX/include\""));
    let mut program = String::from("#include <shaderc/shaderc.h>\n#include <cstdio>\nint main() {\n");
    let enumerations = theirs.split("enum").skip(1).filter_map(|text| text.split_inclusive('}').next());
    for (name, _) in enumerations.flat_map(|text| names(&text[text.find('{').unwrap()..])) {
        program += &format!("std::printf(\"{name} %d\\n\", {name});\n");
    }
    shell.write("values.cpp", &(program + "}"));
    let values = |flags| shell.text(&format!("c++ -w {flags} values.cpp -o values && ./values"));
    let expected = values("");
    assert!(expected.lines().count() > 150);
    assert_eq!(values("-I \"$PREFIX/include\""), expected);

    let functions = |text| -> BTreeSet<&str> {
        names(text)
            .filter(|(_, after)| after.starts_with('(') && !after.starts_with("(*"))
            .map(|(name, _)| name)
            .collect()
    };
    let symbols = shell.text("nm -D --defined-only \"$PREFIX/lib/libshaderproof_c.so\"");
    let exported: BTreeSet<&str> = names(&symbols).map(|(name, _)| name).collect();
    assert_eq!(functions(&ours), exported);
    assert!(functions(&theirs).len() > 40 && functions(&theirs).is_subset(&exported));
}

#[test]
fn a_client_of_dxc_is_clean_under_valgrind() {
    let shell = Shell::new();
    shell.run(&format!(
        "cc {WARNINGS} -pthread \"$CLIENTS/dxc.c\" -I \"$PREFIX/include\" -L \"$PREFIX/lib\" -ldxcompiler"
    ));
    shell.check_dxc_client(&format!("{VALGRIND} ./a.out"));
}

#[test]
fn cmake_finds_both_libraries() {
    let shell = Shell::new();
    shell.run("cmake -S \"$CLIENTS\" -B . -DCMAKE_PREFIX_PATH=\"$PREFIX\" && cmake --build .");
    shell.check_dxc_client("LD_LIBRARY_PATH= ./shared");
    assert!(!shell.text("readelf -d static").contains("shaderproof_c"));
    shell.check_dxc_client("./static");
}

#[test]
fn the_shaderc_and_hassle_crates_work() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--locked", "--target-dir"]).arg(Path::new(SCRATCH).join("c-crates"));
    cargo.env("SHADERC_LIB_DIR", PREFIX.join("lib")).env("LD_LIBRARY_PATH", PREFIX.join("lib"));
    let output = succeed(cargo.current_dir(format!("{PACKAGE}/tests/crates")));
    assert!(String::from_utf8_lossy(&output).contains("ok. 5 passed"));
}

#[test]
fn installing_replaces_only_our_own_files() {
    let prefix = tempdir().unwrap();
    let header = prefix.path().join("include/shaderc/shaderc.h");
    fs::create_dir_all(header.parent().unwrap()).unwrap();
    fs::write(&header, "another library's").unwrap();
    let refusal = install(prefix.path()).output().unwrap();
    assert!(
        !refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("shaderc.h belongs to another")
    );
    assert_eq!(fs::read_to_string(&header).unwrap(), "another library's");
    assert!(!prefix.path().join("lib").exists());

    fs::remove_file(&header).unwrap();
    succeed(&mut install(prefix.path()));
    succeed(&mut install(prefix.path()));
}
