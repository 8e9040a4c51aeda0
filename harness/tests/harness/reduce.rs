//! `reduce`: what it keeps of each kind of failure, and what it leaves alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::{Folder, failing, script};

/// Every file under a folder.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file());
    entries.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
}

/// The tokens of a reduced source, with one space between its lines.
fn reduced(folder: &Folder, file: &str) -> String {
    folder.read(&format!("saved-reduced/a.amber/{file}")).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A compiler that is shaderproof, but for changing each `from` in a source to `to`.
#[cfg(unix)]
fn write_faulty_compiler(folder: &Folder, prefix: &str, from: &str, to: &str) {
    let real = Path::new(env!("CARGO_BIN_EXE_shaderproof-harness")).with_file_name("shaderproof");
    let edit =
        format!("for file in shaderproof-shader.*; do sed 's/{from}/{to}/g' $file > edited; mv edited $file; done");
    folder.write_program("faulty", &format!("{edit}\nexec '{}' {prefix} \"$@\"", real.display()));
}

const INCLUDING: &str = "#!amber
VIRTUAL_FILE mix.glsl
int twice(int x) { return x + x; }
#define LIMIT 3
END
SHADER compute shader GLSL
#version 450
#extension GL_GOOGLE_include_directive : require
#include \"mix.glsl\"
layout(binding = 0) buffer Data { int data[]; };
layout(binding = 1) buffer Other { int other[]; };
void main() {
    int sum = OFFSET;
    for (int i = 0; i < 2; ++i) { if (data[i] > LIMIT) sum += twice(data[i] >> 1); else sum -= 1; }
    other[0] = 3;
    data[2] = sum;
}
END
BUFFER data DATA_TYPE int32 DATA 1 20 0 0 END
BUFFER other DATA_TYPE int32 SIZE 4 FILL 0
PIPELINE compute pipeline
  ATTACH shader
  COMPILE_OPTIONS shader
    \"-DOFFSET=2 + 3\"
  END
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER other AS storage DESCRIPTOR_SET 0 BINDING 1
END
REPEAT 2
  RUN pipeline 1 1 1
  EXPECT other IDX 0 EQ 3
  EXPECT data IDX 0 EQ 1 20 24 0
END
";

#[cfg(unix)]
#[test]
fn a_compilers_fault_keeps_its_operation_and_gets_the_right_expected_value() {
    let folder = Folder::with(&[("a.amber", INCLUDING.to_owned())]);
    write_faulty_compiler(&folder, "", ">>", "<<");
    folder.run("run a.amber --compiler glslang=./faulty --save-failures saved").expect(false, &["values differ"]);
    let before = files(&folder.path("saved"));
    folder.run("reduce saved --compiler glslang=./faulty").expect(true, &["and 2 commands", "the compiler's fault"]);
    assert_eq!(files(&folder.path("saved")), before);
    let (source, script) = (reduced(&folder, "shader_0.comp"), folder.read("saved-reduced/a.amber/test.amber"));
    assert!(source.contains(">>") && source.len() < 110 && !script.contains("other"), "{source}\n{script}");
    folder.run("run saved-reduced").expect(false, &["1 of 1 values differ"]);
    // The right compiler passes the result, without undefined behaviour.
    folder.write(
        "saved-reduced/a.amber/test.amber",
        &script.replace("SPIRV-BIN FILE shader_0.spv", "GLSL FILE shader_0.comp"),
    );
    folder.run("run saved-reduced --device reference").expect(true, &["1 passed"]);
}

#[cfg(unix)]
#[test]
fn a_wrong_pixel_from_hlsl_is_reduced() {
    let script = "#!amber
SHADER vertex vertex PASSTHROUGH
SHADER fragment paint HLSL
struct In { float4 place : SV_Position; };
float4 main(In pixel) : SV_Target { float grey = pixel.place.x * 0; return float4(grey, max(0.25, 0.75), 0, 1); }
END
IMAGE frame FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2
PIPELINE graphics pipeline
  ATTACH vertex
  ATTACH paint
  FRAMEBUFFER_SIZE 2 2
  BIND BUFFER frame AS color LOCATION 0
END
RUN pipeline DRAW_RECT POS 0 0 SIZE 2 2
EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGBA 0 191 0 255
";
    let (folder, flags) = (Folder::with(&[("a.amber", script.to_owned())]), "--compiler dxc=./faulty");
    write_faulty_compiler(&folder, "dxc", "max", "min");
    folder.run(&format!("run a.amber --device reference {flags} --save-failures saved")).expect(false, &[]);
    folder.run(&format!("reduce saved {flags}")).expect(true, &["1 of 1 pixels differ", "the compiler's fault"]);
    let source = reduced(&folder, "paint_1.hlsl");
    assert!(folder.read("saved-reduced/a.amber/test.amber").contains("SIZE 1 1 EQ_RGBA"));
    assert!(source.contains("return max(") && !source.contains("grey") && !source.contains("struct"), "{source}");
}

#[test]
fn a_wrong_expectation_keeps_the_actual_value_and_its_initialization() {
    let body = "int a = 7, b[2]; b[0] = 1; b[1] = a; data[1] = b[0]; data[0] = b[data[3] + 1];";
    let folder = Folder::with(&[("a.amber", script(body, 8))]);
    folder.run("run a.amber --save-failures saved").expect(false, &[]);
    folder.run("reduce saved").expect(true, &["byte 0  8         7", "where the actual value comes from"]);
    assert!(!reduced(&folder, "shader_0.comp").contains("data[1]"));
    folder.run("run saved-reduced --device reference").expect(false, &["byte 0  8         7"]);
}

#[test]
fn undefined_behaviour_stays_the_same_undefined_behaviour() {
    let body = "int set = 4, unset; data[1] = set; if (data[2] == 0) data[0] = set + unset * 2;";
    let folder = Folder::with(&[("a.amber", script(body, -1))]);
    folder.run("run a.amber -O --save-failures saved").expect(false, &[]);
    folder.run("reduce saved").expect(true, &["`unset`", "the shader's fault"]);
    assert!(reduced(&folder, "shader_0.comp").ends_with("int unset; data[0] = unset; }"));
    folder.run("run saved-reduced --device reference").expect(false, &["undefined behaviour"]);
}

#[test]
fn a_compile_error_stays_the_same_error() {
    let folder = Folder::with(&[("a.amber", script("int a = 1; data[0] = a + eight; data[1] = nine;", 8))]);
    folder.run("run a.amber --save-failures saved").expect(false, &[]);
    folder.run("reduce saved").expect(true, &["`eight`"]);
    let source = reduced(&folder, "shader_0.comp");
    assert!(source.len() < 50 && !source.contains("nine"), "{source}");
}

#[test]
fn a_module_without_its_source_is_reduced_as_spirv() {
    let folder = Folder::with(&[("a.amber", script("for (int i = 1; i < 4; ++i) data[i] = i; data[0] = 7;", 8))]);
    folder.run("run a.amber --device reference --save-failures saved").expect(false, &[]);
    std::fs::remove_file(folder.path("saved/a.amber/shader_0.comp")).unwrap();
    folder.run("reduce saved").expect(true, &["byte 0  8         7"]);
    let listing = reduced(&folder, "shader_0.spvasm");
    assert!(listing.matches("OpStore").count() == 1 && !listing.contains("OpLoopMerge"), "{listing}");
}

#[test]
fn what_the_reference_device_cannot_run_keeps_its_shaders() {
    let text = script("data[1] = 2; data[0] = 7;", 8) + "DEVICE_FEATURE geometryShader\n";
    let folder = Folder::with(&[("a.amber", text)]);
    folder.run("run a.amber --save-failures saved").expect(false, &["1 failed"]);
    folder.run("reduce saved").expect(true, &["the shaders stay whole", "geometryShader"]);
    assert!(reduced(&folder, "shader_0.comp").contains("data[1] = 2;"));
}

#[test]
fn a_failure_of_the_first_release_is_reduced_from_its_source() {
    let folder = Folder::with(&[]);
    for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1/saved-failure")) {
        std::fs::create_dir_all(folder.path("old")).unwrap();
        std::fs::write(folder.path("old").join(path.file_name().unwrap()), bytes).unwrap();
    }
    folder.run("reduce old").expect(true, &["byte 4  10        9", "and 2 commands"]);
    assert!(folder.read("old-reduced/square_0.comp").contains("*= numbers["));
    assert!(folder.read("old-reduced/test.amber").contains("RUN pipeline0 2 1 1"));
    // It names a module for a shader that did not compile, too.
    std::fs::remove_file(folder.path("old/square_0.spv")).unwrap();
    folder.write("old/square_0.comp", "#version 450\nvoid main() { int a = 1; a += missing; }\n");
    folder.run("reduce old").expect(true, &["`missing`", "saved as old-reduced-2/test.amber"]);
}

#[test]
fn nothing_is_overwritten_and_a_pass_is_not_reduced() {
    let folder = Folder::with(&[("a.amber", failing()), ("mine/notes.txt", "Mine.".to_owned())]);
    folder.run("run a.amber --device reference --save-failures saved").expect(false, &[]);
    let passing = folder.read("saved/a.amber/test.amber").replace("IDX 0 EQ 8", "IDX 0 EQ 7");
    folder.write("saved/a.amber/test.amber", &passing);
    let before = files(&folder.path(""));
    for output in ["mine", "saved/a.amber", "a.amber", ".", "new/../mine"] {
        folder.run(&format!("reduce saved -o {output}")).expect(false, &["nothing is overwritten"]);
    }
    folder.run("reduce mine").expect(false, &["holds no test.amber"]);
    folder.run("reduce saved").expect(false, &["it is a pass on Reference device"]);
    assert_eq!(files(&folder.path("")), before);
}
