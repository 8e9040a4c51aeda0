use spirv::Op;

use super::{Settings, Side, Verdict, compare};
use crate::module::{Editor, Instruction, Module};
use crate::suite::faults::{self, Fault};
use crate::test::{Shader, Stage, TargetEnv};
use crate::{Session, SessionOptions};

fn verdict(stage: Stage, sources: [&str; 2], fault: Option<Fault>) -> Verdict {
    let options = SessionOptions { validate: true, target: TargetEnv::vulkan(2), ..SessionOptions::default() };
    let mut sessions = [Session::new(&options).unwrap()];
    let [first, mut second] =
        sources.map(|text| sessions[0].compile(&Shader::glsl(stage, format!("#version 450\n{text}"))).unwrap().words);
    if let Some(fault) = fault {
        let mut module = Editor::new(&Module::read(&second).unwrap());
        assert!(fault(&mut module), "the fault could not be planted");
        second = module.words();
    }
    let sides = [("A", &first), ("B", &second)].map(|(name, words)| Side { name, words, lined: None, session: 0 });
    compare(&mut sessions, sides, Settings::for_session(&options))
}

/// Gives the evidence. The validation layer has passed the pipelines that the device ran.
#[track_caller]
fn assert_equal(stage: Stage, sources: [&str; 2]) -> String {
    match verdict(stage, sources, None) {
        Verdict::Equal(text) if text.contains("the device agrees") => text,
        other => panic!("{other}\n{}", sources[1]),
    }
}

/// `source` has a choice between two texts, written `«one|other»`.
fn versions(source: &str) -> [String; 2] {
    let (before, rest) = source.split_once('«').unwrap();
    let (choice, after) = rest.split_once('»').unwrap();
    let (one, other) = choice.split_once('|').unwrap();
    [one, other].map(|text| format!("{before}{text}{after}"))
}

#[track_caller]
fn assert_different(stage: Stage, source: &str, named: &str) {
    let [one, other] = versions(source);
    let found = verdict(stage, [&one, &other], None);
    let is_found = matches!(&found, Verdict::Different(text) if text.contains(named) && !text.contains("reference"));
    assert!(is_found, "{found}\n{source}");
}

#[track_caller]
fn assert_same(stage: Stage, source: &str) -> String {
    let [one, other] = versions(source);
    assert_equal(stage, [&one, &other])
}

fn compute(body: &str) -> String {
    format!(
        "layout(binding = 0) buffer Data {{ int mode; uint key; float x, y; ivec3 cell; float table[4]; float result; }};
        void main() {{ result = x; {body} }}"
    )
}

fn fragment(declarations: &str, color: &str) -> String {
    format!(
        "layout(location = 0) in vec3 at; layout(location = 0) out vec4 color; {declarations}
        void main() {{ color = vec4({color}); }}"
    )
}

fn assert_caught(stage: Stage, source: &str, fault: Fault, named: &str) {
    assert_equal(stage, [source; 2]);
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
    assert_equal(Stage::Compute, sources);
}

#[test]
fn a_shader_that_writes_nothing_is_inconclusive() {
    let source = "layout(location = 0) out vec4 color; void main() { color = vec4(1); discard; }";
    assert_eq!(
        verdict(Stage::Fragment, [source; 2], None),
        Verdict::Inconclusive("neither shader wrote anything".to_owned())
    );
}

#[test]
fn rare_conditions_are_reached() {
    for condition in [
        "key == 0xfeedfaceu",
        "mode * 3 + 7 == 12007",
        "mode == -77 && key == 4242u && x > 900",
        "all(equal(cell, ivec3(11, 222, 3333)))",
        "(key >> 12 & 0xffu) == 0x5bu",
        "(key & 0x80400u) == 0x80400u",
        "x * y + 3 < -1e5",
        "x > 1234.5 && x < 1234.6",
        "uintBitsToFloat(key) == 77.25",
        "isinf(x)",
        "gl_WorkGroupID.y == 37",
    ] {
        let body = format!("if ({condition}) table[1] = «1|2»;");
        assert_different(Stage::Compute, &compute(&body), "table[1]: ");
    }
}

#[test]
fn edges_tables_and_late_iterations_are_reached() {
    for body in [
        "result = x «<|<=» 0.3 ? 1 : 2;",
        "result = mode > «1000|1001» ? 1 : 2;",
        "result = min(x, «1e4|2e4»);",
        "const float[20] weights = float[](0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,«7|8»,8,9); result = weights[mode];",
        "for (int i = 0; i < mode; ++i) if (i == 50) result += «1|2»;",
        "switch (mode - 5) { case 400: result = «1|2»; break; case 7: result = 3; }",
        "result = float(«key >> 4|uint(int(key) >> 4)»);",
    ] {
        assert_different(Stage::Compute, &compute(body), "result: ");
    }
}

#[test]
fn a_difference_names_the_inputs_that_show_it() {
    assert_different(Stage::Compute, &compute("if (mode == 4711) result = «1|2»;"), "mode = 4711");
}

#[test]
fn the_tolerance_follows_the_values_and_rounding_is_no_difference() {
    assert_different(Stage::Compute, &compute("result = x * «1e-20|-1e-20»;"), "result: ");
    assert_different(Stage::Compute, &compute("result = x * «1e-9|1.001e-9»;"), "result: ");
    for body in [
        "result = «(x * 1000.1 + y * 0.001) - x * 1000.1|y * 0.001»;",
        "float level = key & 15; result = «1 - level / 15|fma(-level, 1.0 / 15, 1)»;",
        "result = floor(«x / 10|x * 0.1» * 80);",
        "result = 0; for (int i = 0; i < 100; ++i) result += «1 - exp(-x / 3000)|1 - exp(-x / 6000) * exp(-x / 6000)»;",
        "result = «sqrt(x * x + y * y) > 0.7|x * x + y * y > 0.7 * 0.7» ? 1 : 2;",
    ] {
        assert_same(Stage::Compute, &compute(body));
    }
}

#[test]
fn inputs_with_undefined_behaviour_are_left_out() {
    for body in [
        "result = table[«mode|clamp(mode, 0, 3)»];",
        "result = «pow(x, 2)|x * x»;",
        "key = «key << mode|mode < 0 ? 9u : key << (mode & 31)»;",
    ] {
        let evidence = assert_same(Stage::Compute, &compute(body));
        assert!(evidence.contains("only A has undefined behaviour on"), "{evidence}");
    }
    let source = compute("float unset; result = unset;");
    let found = verdict(Stage::Compute, [&source; 2], None);
    assert!(matches!(&found, Verdict::Inconclusive(text) if text.contains("`unset`")), "{found}");
}

#[test]
fn an_output_that_is_never_defined_is_not_called_equal() {
    let unset = "float unset() { float value; return value; }";
    for (stage, source, named) in [
        (Stage::Fragment, fragment("", "at.xy, smoothstep(1.0, 0.0, at.z * «1|2»), 1"), "color.z at"),
        (Stage::Fragment, fragment(unset, "at, «1|unset()»"), "color.w at (0, 0) defined in B"),
        (Stage::Compute, compute("table[key % 4] = pow(-1 - abs(y), «2|3»);"), "table["),
    ] {
        let [one, other] = versions(&source);
        let found = verdict(stage, [&one, &other], None);
        assert!(matches!(&found, Verdict::Inconclusive(text) if text.contains(named)), "{found}\n{source}");
    }
    assert!(matches!(verdict(Stage::Fragment, [&fragment(unset, "at, unset()"); 2], None), Verdict::Equal(_)));
}

#[test]
fn a_size_is_found_at_which_every_invocation_reaches_a_barrier() {
    let body = "if (gl_LocalInvocationIndex >= key) return; barrier(); if (gl_LocalInvocationIndex == 0) y = «1|2»;";
    let source = format!("layout(local_size_x = 128) in; {}", compute(body).replace("result = x;", ""));
    assert_different(Stage::Compute, &source, "y: ");
}

#[test]
fn a_nan_on_one_side_is_a_difference() {
    assert_different(Stage::Compute, &compute("result = sqrt(«x|max(x, 0)»);"), "NaN from A");
}

#[test]
fn specialization_is_varied_and_stays_valid() {
    let source = |body| format!("layout(constant_id = 4) const int taps = 2; {}", compute(body));
    assert_different(Stage::Compute, &source("if (taps * 2 == 150) result = «1|2»;"), "taps = 75");
    assert_same(Stage::Compute, &source("float all[taps]; all[taps - 1] = y; result = «all[taps - 1]|y»;"));
}

#[test]
fn addresses_lead_to_seeded_buffers() {
    let source = |members: &str, body: &str| {
        format!(
            "#extension GL_EXT_buffer_reference2 : require
            #extension GL_EXT_buffer_reference_uvec2 : require
            #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
            layout(buffer_reference) buffer Node;
            layout(buffer_reference, buffer_reference_align = 8) buffer Node {{ Node next; float weight, sum; }};
            layout(push_constant) uniform Roots {{ {members} }};
            void main() {{ {body} }}"
        )
    };
    let chain = source("Node root;", "root.sum = root.next.next.next.weight * «2|3»;");
    assert_different(Stage::Compute, &chain, "root.sum: ");
    for members in ["uint64_t root;", "uvec2 root;"] {
        assert_different(Stage::Compute, &source(members, "Node(root).sum = Node(root)[«1|2»].weight;"), ".sum: ");
    }
    assert_same(Stage::Compute, &source("Node root;", "root.next.sum = «root.weight * 2|2 * root.weight»;"));
}

#[test]
fn every_kind_of_image_shows_its_changes() {
    for (declarations, color) in [
        ("layout(binding = 0) uniform sampler2D map;", "textureLod(map, at.xy, «10|11»)"),
        ("layout(binding = 0) uniform samplerCubeArray map;", "texture(map, vec4(at, «1|2»))"),
        ("layout(binding = 0) uniform sampler2DShadow map;", "texture(map, at * vec3(1, 1, «1|0.9»))"),
        ("layout(binding = 0) uniform sampler2D maps[2];", "textureSize(maps[«0|1»], 0), 0, 0"),
        ("layout(binding = 0) uniform usampler2D map;", "texture(map, at.xy).x == 999u ? «1|2» : 0"),
        ("layout(binding = 0, input_attachment_index = 1) uniform subpassInput last;", "subpassLoad(last).«x|y»"),
    ] {
        assert_different(Stage::Fragment, &fragment(declarations, color), "color.");
        assert_equal(Stage::Fragment, [&versions(&fragment(declarations, color))[0]; 2].map(String::as_str));
    }
}

#[test]
fn each_sample_has_a_value_of_its_own() {
    for (declarations, color) in [
        ("layout(binding = 0) uniform sampler2DMS map;", "texelFetch(map, ivec2(1), «1|2»)"),
        ("layout(binding = 0, input_attachment_index = 0) uniform subpassInputMS last;", "subpassLoad(last, «0|3»)"),
    ] {
        assert_different(Stage::Fragment, &fragment(declarations, color), "color.");
    }
}

#[test]
fn built_in_inputs_and_interpolation_are_varied() {
    for color in ["gl_FragCoord.x > 1000 ? «1|2» : 0", "gl_FrontFacing ? 0 : «1|2»", "gl_FragCoord.«z|w»"] {
        assert_different(Stage::Fragment, &fragment("", color), "color.");
    }
    assert_different(
        Stage::Fragment,
        &fragment("layout(location = 1) «smooth|noperspective» in float t;", "t"),
        "color.",
    );
    let vertex = "void main() { gl_Position = vec4(gl_VertexIndex == 5000 && gl_InstanceIndex == 70 ? «1|2» : 0); }";
    assert_different(Stage::Vertex, vertex, "gl_Position.");
    let cutout = "layout(location = 0) in float alpha; void main() { if (alpha < «0.5|0.4») discard; }";
    assert_different(Stage::Fragment, cutout, "the depth at");
}

#[test]
fn inputs_of_any_type_get_a_valid_pipeline() {
    let declarations = "struct Light { vec2 place[2]; float power; }; layout(location = 1) in Light light;
        layout(location = 4) in Block { mat2x3 turn; flat ivec2 cell; } block; layout(location = 7) flat in dvec3 wide;
        layout(location = 9, component = 2) in vec2 unused; layout(location = 0, index = 1) out vec4 second;";
    let color = "light.place[1].y + block.turn[1][2] * block.cell.y, wide.z, second.xy = at.«xy|yx»";
    let [source, _] = versions(&fragment(declarations, color));
    assert_equal(Stage::Fragment, [&source; 2]);
    assert_different(Stage::Fragment, &fragment(declarations, "at, (second.x = at.«x|y», 0)"), "second.x");
}
