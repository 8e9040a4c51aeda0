use spirv::Op;

use super::{Settings, Side, Verdict, compare};
use crate::module::{Editor, Instruction, Module};
use crate::suite::faults::{self, Fault};
use crate::test::{Shader, Stage};
use crate::{Session, SessionOptions};

fn verdict(stage: Stage, sources: [&str; 2], fault: Option<Fault>) -> Verdict {
    let mut sessions = [Session::new(&SessionOptions::default()).unwrap()];
    let [first, mut second] =
        sources.map(|text| sessions[0].compile(&Shader::glsl(stage, format!("#version 450\n{text}"))).unwrap().words);
    if let Some(fault) = fault {
        let mut module = Editor::new(&Module::read(&second).unwrap());
        assert!(fault(&mut module), "the fault could not be planted");
        second = module.words();
    }
    let sides = [Side { name: "A", words: &first, session: 0 }, Side { name: "B", words: &second, session: 0 }];
    compare(&mut sessions, sides, Settings { seed: 0, tolerance: 1e-4, groups: 1 })
}

fn assert_caught(stage: Stage, source: &str, fault: Fault, named: &str) {
    assert!(matches!(verdict(stage, [source; 2], None), Verdict::Equal(1..)));
    let found = verdict(stage, [source; 2], Some(fault));
    assert!(matches!(&found, Verdict::Different(text) if text.contains(named)), "{found}");
}

const GATHER: &str =
    "layout(binding = 3) uniform sampler2D map; layout(location = 2) in vec2 uv; layout(location = 0) out vec4 color;
    void main() { color = textureGatherOffset(map, uv, ivec2(1, -2), 1); }";
const TRANSFORM: &str = "layout(set = 1, binding = 0) uniform Camera { float scale; vec4 shift; mat4 view; };
    layout(location = 0) in vec4 corner; void main() { gl_Position = view * corner * scale + shift; }";

#[test]
fn a_wrong_gather_component_is_caught() {
    assert_caught(Stage::Fragment, GATHER, faults::next_gather_component, "color.x at (0, 0)");
}

#[test]
fn an_offset_of_the_wrong_sign_is_caught() {
    assert_caught(Stage::Fragment, GATHER, faults::opposite_offset, "color.");
}

#[test]
fn a_shifted_member_is_caught() {
    assert_caught(Stage::Vertex, TRANSFORM, faults::shifted_member, "gl_Position.");
}

#[test]
fn a_wrong_matrix_order_is_caught() {
    assert_caught(Stage::Vertex, TRANSFORM, faults::transposed_matrices, "gl_Position.");
}

fn signed_for_unsigned(module: &mut Editor) -> bool {
    let mut found = false;
    for instruction in &mut module.code {
        let signed = match instruction.op() {
            Op::ShiftRightLogical => Op::ShiftRightArithmetic,
            Op::UGreaterThan => Op::SGreaterThan,
            _ => continue,
        };
        *instruction = Instruction::new(signed, instruction.result_type, instruction.result, &instruction.operands);
        found = true;
    }
    found
}

#[test]
fn signed_for_unsigned_is_caught_here_and_by_the_suite() {
    let source = "layout(binding = 0) buffer Data { uint values[8]; uint halves[8]; } data;
        void main() { for (int i = 0; i < 8; ++i) data.halves[i] = (data.values[i] - 2u) >> 1; }";
    assert_caught(Stage::Compute, source, signed_for_unsigned, "data.halves[");
    faults::assert_caught(signed_for_unsigned, &["language.operation.shift_right.u32"]);
    faults::assert_caught(signed_for_unsigned, &["language.operation.greater.u32"]);
}

#[test]
fn other_code_with_the_same_results_is_equal() {
    let sources = [
        "layout(binding = 0, r32f) uniform image2D sums; layout(push_constant) uniform Terms { float a, b; };
        void main() { imageStore(sums, ivec2(1), vec4((a + b) * 3.0)); }",
        "layout(binding = 0, r32f) uniform image2D out_image; layout(push_constant) uniform Pair { vec2 v; };
        void main() { imageStore(out_image, ivec2(1), vec4(dot(v, vec2(3)))); }",
    ];
    assert_eq!(verdict(Stage::Compute, sources, None), Verdict::Equal(3));
}

#[test]
fn a_shader_that_writes_nothing_is_inconclusive() {
    let source = "layout(location = 0) out vec4 color; void main() { color = vec4(1); discard; }";
    assert_eq!(
        verdict(Stage::Fragment, [source; 2], None),
        Verdict::Inconclusive("neither shader wrote anything".to_owned())
    );
}
