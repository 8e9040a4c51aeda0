//! Reflection as data and as JSON, and the numbers that the stages of a program share.

use serde_json::{Value, json};
use shaderproof::reflect::{Reflection, ResourceKind};
use shaderproof::{Options, Source, Stage};

crate::tests!(
    json_has_every_kind_of_item,
    stages_share_automatic_bindings_and_locations,
    units_share_the_constant_of_a_workgroup_size,
    hlsl_matrices_are_described_as_in_the_module,
    structures_that_double_at_each_level_stay_small,
);

fn reflect(files: &[(&str, &str)]) -> Reflection {
    let sources = files.iter().map(|&(name, text)| Source::new(name, text)).collect();
    let mut options = Options::new();
    options.set_auto_bind_uniforms(true).set_auto_map_locations(true);
    shaderproof::compile_program(sources, &options).unwrap().reflection().clone()
}

fn json_has_every_kind_of_item() {
    let source = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x_id = 1, local_size_y = 4) in;
        layout(constant_id = 7) const int bias = -3;
        layout(buffer_reference) buffer Node { int value; Node next; };
        layout(push_constant) uniform Push { Node head; layout(row_major) mat2x3 turn; };
        layout(set = 1, binding = 2) uniform usampler2DArray unused[3];
        void main() { head.next.value = bias; }";
    let document: Value = serde_json::from_str(&reflect(&[("a.comp", source)]).to_json()).unwrap();
    let image = json!({
        "kind": "image", "dimension": "d2", "scalar": "u32", "arrayed": true, "multisampled": false, "depth": false
    });
    let matrix = json!({"kind": "matrix", "scalar": "f32", "columns": 2, "rows": 3, "stride": 8, "row_major": true});
    let expected = json!({
        "version": 1,
        "entry_points": [{"name": "main", "stage": "compute", "workgroup_size": [1, 4, 1], "inputs": [], "outputs": []}],
        "resources": [
            {
                "name": "Push", "kind": "push_constants", "stages": ["compute"], "visibility": ["compute"],
                "access": "read", "type": {"kind": "struct", "index": 0}
            },
            {
                "name": "unused", "kind": "combined_image_sampler", "set": 1, "binding": 2, "stages": [],
                "visibility": [], "access": "read", "sampled": false, "comparison": false,
                "type": {"kind": "array", "length": 3, "element": image}
            },
        ],
        "specialization_constants": [
            {"id": 1, "name": "local_size_x", "scalar": "u32", "default": 1},
            {"id": 7, "name": "bias", "scalar": "i32", "default": -3},
        ],
        "structs": [
            {"name": "Push", "size": 32, "members": [
                {"name": "head", "offset": 0, "type": {"kind": "address", "index": 1}},
                {"name": "turn", "offset": 8, "type": matrix},
            ]},
            {"name": "Node", "size": 16, "members": [
                {"name": "value", "offset": 0, "type": {"kind": "scalar", "scalar": "i32"}},
                {"name": "next", "offset": 8, "type": {"kind": "address", "index": 1}},
            ]},
        ],
        "pipeline_layout": {"sets": [], "push_constant_ranges": [{"offset": 0, "size": 32, "stages": ["compute"]}]},
    });
    assert_eq!(document, expected);
}

fn stages_share_automatic_bindings_and_locations() {
    let vertex = "#version 450
        uniform Camera { mat4 view; }; uniform Frame { float time; };
        out vec4 first; out vec2 second;
        void main() { first = gl_Position = view[0]; second = vec2(time); }";
    let fragment = "#version 450
        uniform sampler2D image; uniform Frame { float time; };
        in vec2 second; in vec4 first; out vec4 color;
        void main() { color = first * time * texture(image, second); }";
    let reflection = reflect(&[("a.frag", fragment), ("a.vert", vertex)]);
    let resources: Vec<_> = reflection.resources.iter().map(|it| (&*it.name, it.binding, &it.stages[..])).collect();
    let (vertex, fragment) = (Stage::Vertex, Stage::Fragment);
    let expected =
        [("Camera", Some(0), &[vertex][..]), ("Frame", Some(1), &[vertex, fragment]), ("image", Some(2), &[fragment])];
    assert_eq!(resources, expected);
    let inputs: Vec<_> = reflection.entry_points[1].inputs.iter().map(|it| (&*it.name, it.location)).collect();
    assert_eq!(inputs, [("second", Some(1)), ("first", Some(0))]);
}

fn units_share_the_constant_of_a_workgroup_size() {
    let head = "#version 450\nlayout(local_size_x_id = 2) in;\n";
    let main =
        Source::new("a.comp", format!("{head}shared uint a; void f(); void main() {{ a = gl_WorkGroupSize.x; f(); }}"));
    let other = Source::new("b.comp", format!("{head}shared int b[gl_WorkGroupSize.x]; void f() {{ b[0] = 1; }}"));
    let artifact = shaderproof::compile_program(vec![main, other], &Options::new()).unwrap();
    assert_eq!(shaderproof::disassemble(artifact.words()).unwrap().matches("SpecId 2").count(), 1);
}

fn hlsl_matrices_are_described_as_in_the_module() {
    let source =
        "cbuffer C : register(b3, space1) { float a; float2x3 m; }; float4 main() : SV_Target { return m[0][0]; }";
    let reflection = reflect(&[("a.frag.hlsl", source)]);
    let resource = &reflection.resources[0];
    assert_eq!((resource.kind, resource.set, resource.binding), (ResourceKind::UniformBuffer, Some(1), Some(3)));
    let document: Value = serde_json::from_str(&reflection.to_json()).unwrap();
    let matrix = json!({"kind": "matrix", "scalar": "f32", "columns": 2, "rows": 3, "stride": 16, "row_major": true});
    assert_eq!(document["structs"][0]["members"][1], json!({"name": "m", "offset": 16, "type": matrix}));
}

fn structures_that_double_at_each_level_stay_small() {
    let levels: String = (1..=20).map(|level| format!("struct S{level} {{ S{0} a; S{0} b; }};\n", level - 1)).collect();
    let source = format!(
        "#version 450\nstruct S0 {{ int x; }};\n{levels}layout(binding = 0) buffer B {{ S20 s; }};\nvoid main() {{}}"
    );
    let reflection = reflect(&[("a.comp", &source)]);
    assert_eq!((reflection.structs.len(), reflection.structs[0].size), (22, Some(4 << 20)));
}
