//! The `layout` command and its parts, on a device.

use std::process::ExitCode;

use super::*;
use crate::test::Scalar;
use crate::{Session, SessionOptions};

fn run(source: &str, name: &str, flags: &[&str]) -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(folder.path().join("light.h"), "struct Light { float range; float tint[2]; };").unwrap();
    std::fs::write(&path, source).unwrap();
    let arguments: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).chain([path.display().to_string()]).collect();
    command(&SessionOptions::default(), &arguments)
}

fn block(second: u64, row_major: bool) -> Block {
    let matrix = Shape::Matrix { scalar: Scalar::F32, columns: 2, rows: 3, stride: 48, row_major };
    let matrices = Shape::Array { element: Box::new(matrix), length: None, stride: 70_000 * 16 };
    let field = |name: &str, offset, shape| Field { name: name.into(), offset, shape };
    let shape = Shape::Struct(vec![field("a", 4, Shape::Scalar(Scalar::U32)), field("m", second, matrices)]);
    Block { name: "B".into(), binding: Binding::Storage, slot: Some((0, 0)), shape }
}

#[test]
fn the_sources_agree_on_blocks_of_both_languages() {
    let glsl = "#version 450
        #extension GL_GOOGLE_include_directive : require
        #include \"light.h\"
        layout(set = 2, binding = 1) uniform Scene { mat3 turn; Light lights[COUNT]; } scenes[2];
        layout(push_constant) uniform Push { layout(offset = 8) vec2 shift; };
        void main() { gl_Position.xy = shift * scenes[1].lights[0].range; }";
    assert_eq!(run(glsl, "scene.vert", &["-DCOUNT=3"]), ExitCode::SUCCESS);
    let hlsl = "#include \"light.h\"
        cbuffer Scene { Light light; float after; float2x3 turn; };
        float4 main() : SV_Target { return after; }";
    assert_eq!(run(hlsl, "scene.hlsl", &["-T", "ps_6_0", "-fvk-use-gl-layout"]), ExitCode::SUCCESS);
}

#[test]
fn a_shader_that_does_not_compile_is_no_disagreement() {
    assert_eq!(run("#version 450\nvoid main() { oops; }", "bad.vert", &[]), ExitCode::from(2));
}

#[test]
fn the_probe_finds_offsets_strides_and_orders_past_two_bytes() {
    let mut session = Session::new(&SessionOptions::default()).unwrap();
    for row_major in [false, true] {
        let measures = probe::measure(&mut session, &block(320, row_major)).unwrap();
        assert_eq!(measures[&vec![0]].offset, Some(4));
        assert_eq!(measures[&vec![1]], Measure { offset: Some(320), stride: Some(1_120_000), row_major: None });
        assert_eq!(measures[&vec![1, 0]], Measure { offset: Some(320), stride: Some(48), row_major: Some(row_major) });
    }
}

#[test]
fn a_table_marks_each_line_on_which_sources_differ() {
    let sources = |other: Measures| vec![("one", Ok(block(16, false).shape.measures())), ("other", Ok(other))];
    let differing = |other: Measures| Table::new(&block(16, false), sources(other)).disagreements();
    assert_eq!(differing(block(16, false).shape.measures()), 0);
    assert_eq!(differing(block(16, true).shape.measures()), 1);
    assert_eq!(differing(block(32, false).shape.measures()), 2);
    assert_eq!(differing(Measures::new()), 3);
}
