//! Builds the program of docs/macros.md with cargo, from the packages as they would be published.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use shaderproof::{Options, Source};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Standard output, and the messages.
fn finish(command: &mut Command) -> (Option<String>, String) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.success().then(|| text(&output.stdout)), text(&output.stderr))
}

fn succeed(command: &mut Command) -> String {
    let (printed, messages) = finish(command);
    printed.unwrap_or_else(|| panic!("{messages}"))
}

/// A workspace whose program is in `app`, so that the compiler does not run in the package's folder.
struct Project(PathBuf);

impl Project {
    /// Its place is fixed, so that other crates are built only once.
    fn new() -> Project {
        let project = Project(Path::new(env!("CARGO_TARGET_TMPDIR")).join("macros"));
        for stale in ["app", "packages"].map(|name| project.0.join(name)).iter().filter(|path| path.exists()) {
            fs::remove_dir_all(stale).unwrap();
        }
        fs::create_dir_all(project.0.join("packages")).unwrap();
        succeed(project.cargo("package").args(["--workspace", "--no-verify", "--allow-dirty"]).current_dir(ROOT));
        let mut workspace = "[workspace]\nmembers = ['app']\nresolver = '3'\n[profile.dev]\ndebug = false\n".to_owned();
        workspace += "incremental = false\n[patch.crates-io]\n";
        for name in ["shaderproof-spirv", "shaderproof", "shaderproof-macros"] {
            let archive = project.0.join(format!("target/package/{name}-{VERSION}.crate"));
            // Without `-m` the files have a fixed date, and cargo would keep an old build.
            succeed(Command::new("tar").arg("-xmzf").arg(archive).current_dir(project.0.join("packages")));
            workspace += &format!("{name}.path = 'packages/{name}-{VERSION}'\n");
        }
        fs::write(project.0.join("Cargo.toml"), workspace).unwrap();
        fs::copy(Path::new(ROOT).join("Cargo.lock"), project.0.join("Cargo.lock")).unwrap();
        let manifest = format!(
            "[package]\nname = 'app'\nedition = '2024'\n[dependencies]\nshaderproof-macros = '{VERSION}'\n\
             bytemuck = {{ version = '1', features = ['derive', 'min_const_generics'] }}"
        );
        project.write("Cargo.toml", &manifest);
        let manual = fs::read_to_string(Path::new(ROOT).join("docs/macros.md")).unwrap().replace("\r\n", "\n");
        for block in manual.split("```").filter_map(|block| block.split_once("\n// ")) {
            let (name, text) = block.1.split_once('\n').unwrap();
            project.write(name, text);
        }
        project
    }

    fn cargo(&self, action: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([action, "--offline", "--quiet", "--color=never", "--target-dir"]).arg(self.0.join("target"));
        cargo.current_dir(&self.0);
        cargo
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join("app").join(name)
    }

    fn write(&self, name: &str, content: &(impl AsRef<[u8]> + ?Sized)) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn run(&self) -> (Option<String>, String) {
        finish(self.cargo("run").args(["--package", "app"]))
    }

    /// The words that the library gives, as the program prints them.
    fn module(&self, name: &str, mut options: Options) -> String {
        let source = Source::new(self.path(name).to_str().unwrap(), fs::read(self.path(name)).unwrap());
        let artifact = shaderproof::compile(source, options.set_include_folders(&[self.path("headers")]));
        format!("{:?}", artifact.unwrap().words())
    }

    /// Runs the manual's program, and gives the build's messages.
    fn expect_current_modules(&self, block_size: usize) -> String {
        let sky = self.module("shaders/sky.frag", Options::from_glslc_flags(&["-O", "-DGAIN=2.0"]).unwrap());
        let fill = self.module("shaders/fill.hlsl", Options::from_dxc_flags(&["-Tcs_6_0", "-EFill"]).unwrap());
        let (printed, messages) = self.run();
        assert_eq!(printed, Some(format!("{sky}\n{fill}\n{block_size} bytes\n")), "{messages}");
        messages
    }

    fn expect_failure(&self, parts: &[&str]) {
        let (printed, messages) = self.run();
        assert_eq!(printed, None);
        assert_holds(&messages, parts);
    }
}

fn assert_holds(messages: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(messages.contains(part), "`{part}` is not in:\n{messages}"));
}

fn included_files_are_watched(project: &Project) {
    assert_eq!(project.expect_current_modules(32), "");
    project.write("headers/scene.h", "#include \"odd name/deeper.h\"\n");
    project.write("headers/odd name/deeper.h", "#define FILLING 78\n");
    project.expect_current_modules(32);
    let utf16 = "\u{feff}#define FILLING 79\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("headers/odd name/deeper.h", &Vec::from_iter(utf16));
    project.expect_current_modules(32);
    project.write("shaders/scene.h", "layout(binding = 0) uniform Scene { mat4 first; vec4 tint; float time; };");
    project.expect_current_modules(84);
}

fn diagnostics_are_shown_with_their_lines(project: &Project) {
    let header = "layout(binding = 0) uniform Scene { float time; vec4 tint; };\n";
    project.write("shaders/scene.h", &format!("{header}float speed() {{ return tine; }} // \"{{}}\" \\n\n"));
    let place = "shaders/scene.h:2:24";
    project.expect_failure(&["undeclared-name", place, r#"return tine; } // "{}" \n"#, "^^^^", "app/src/main.rs:6"]);
    project.write("shaders/scene.h", &format!("#extension GL_NO_such : warn\n{header}"));
    assert_holds(&project.expect_current_modules(32), &["`shaders/sky.frag` has warnings", "#extension GL_NO_such"]);
}

fn debug_information_has_no_path_of_the_package(project: &Project) {
    let main = r#"fn main() {
        let words = shaderproof_macros::include_spirv!("shaders/sky.frag", "-g", "-w", "-DGAIN=gain()",);
        print!("{}", String::from_utf8_lossy(bytemuck::cast_slice(words)));
    }"#;
    project.write("src/main.rs", main);
    project.write("shaders/scene.h", "#extension GL_NO_such : enable\nvec4 tint, time;\nfloat gain() { return 2.0; }");
    let (printed, messages) = project.run();
    assert_eq!(messages, "");
    let printed = printed.unwrap().replace('\\', "/");
    assert!(printed.contains("shaders/scene.h") && !printed.contains("app/shaders"), "{printed}");
}

fn wrong_arguments_are_refused(project: &Project) {
    let cases = [
        ("", "the path of a shader is needed"),
        ("sky", "expected string literal"),
        (r#""shaders/none.frag""#, "cannot read"),
        (r#""shaders/sky.frag", "-Q""#, "`-Q` is not a known flag"),
        (r#""shaders/sky.frag", "-E""#, "`-E` has no use in a macro"),
        (r#""shaders/sky.frag", "-oa.spv""#, "`-o` has no use in a macro"),
        (r#""shaders/sky.frag", "b.frag""#, "`b.frag` has no use in a macro"),
        (r#""shaders/sky.frag", "--c-structs=a.h""#, "`--c-structs` has no use in a macro"),
        (r#""shaders/fill.hlsl", "-Tcs_6_0", "-Fh", "a.h""#, "`-Fh` has no use in a macro"),
        (r#""shaders/sky.frag", "-DGAIN=1", "-Werror""#, "`shaders/sky.frag` does not compile"),
    ];
    let calls = cases.map(|(arguments, _)| format!("shaderproof_macros::include_spirv!({arguments});\n")).concat();
    project.write("src/main.rs", &format!("fn main() {{\n{calls}}}"));
    project.expect_failure(&cases.map(|(_, message)| message));
}

/// One test, because the steps share a build of the compiler.
#[test]
fn a_program_builds_with_the_packaged_macros() {
    let project = Project::new();
    included_files_are_watched(&project);
    diagnostics_are_shown_with_their_lines(&project);
    debug_information_has_no_path_of_the_package(&project);
    wrong_arguments_are_refused(&project);
}
