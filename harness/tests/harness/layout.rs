//! The `layout` command on modules that another compiler made.

use std::process::Command;

use crate::support::{Folder, finish, tool};

/// As a compiler might write it that packs in its own way and keeps few names.
const ASSEMBLY: &str = r#"OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpMemberName %block 0 "turn"
    OpDecorate %block BufferBlock
    OpMemberDecorate %block 0 Offset 32
    OpMemberDecorate %block 0 RowMajor
    OpMemberDecorate %block 0 MatrixStride 48
    OpMemberDecorate %block 1 Offset 200
    OpDecorate %list ArrayStride 12
    OpDecorate %variable DescriptorSet 3
    OpDecorate %variable Binding 7
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pair = OpTypeVector %float 2
    %matrix = OpTypeMatrix %pair 2
    %list = OpTypeRuntimeArray %float
    %block = OpTypeStruct %matrix %list
    %pointer = OpTypePointer Uniform %block
    %variable = OpVariable %pointer Uniform
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpReturn
    OpFunctionEnd"#;

fn assembled(text: &str) -> Folder {
    let folder = Folder::with(&[("a.spvasm", text.to_owned())]);
    let mut assembler = Command::new(tool("spirv-as"));
    assembler.args(["--target-env", "vulkan1.0", "-o"]).args([folder.path("a.spv"), folder.path("a.spvasm")]);
    finish(&mut assembler).expect(true, &[]);
    folder
}

#[test]
fn a_module_is_measured_on_the_device_whatever_its_name_and_byte_order() {
    let folder = assembled(ASSEMBLY);
    let mut bytes = std::fs::read(folder.path("a.spv")).unwrap();
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    std::fs::write(folder.path("swapped.frag"), bytes).unwrap();
    let table = "(no name): storage buffer, set 3, binding 7, 200 bytes and a run-time array
  member  size      padding  module      device
  turn    56        112      32 +48 row  32 +48 row
  _1      run-time           200 +12     200 +12
";
    for name in ["a.spv", "swapped.frag"] {
        folder.run(&format!("layout {name}")).expect(true, &[table, "blocks: 1, disagreements: 0"]);
    }
}

#[test]
fn a_module_that_cannot_be_measured_gets_one_message() {
    let folder = assembled(&ASSEMBLY.replace("OpMemberDecorate %block 1 Offset 200", ""));
    folder.run("layout a.spv").expect(false, &["cannot read the module a.spv", "lacks a decoration Offset"]);
    folder.run("layout -DA=1 a.spv").expect(false, &["`-DA=1` cannot act"]);
    let cut = assembled(ASSEMBLY.split("%variable = ").next().unwrap());
    cut.run("layout a.spv").expect(false, &["cut short"]);
    folder.write("text.spv", "void main() {}\n\n");
    folder.run("layout text.spv").expect(false, &["does not begin with a SPIR-V header"]);
}
