use shaderproof::{Options, Source};
use spirv::{Op, StorageClass};

use super::*;

fn compile(flags: &str, text: &str) -> Module {
    let flags: Vec<_> = flags.split(' ').chain(["-V", "-S", "comp"]).collect();
    let (options, text) = (Options::from_glslang_flags(&flags).unwrap(), format!("#version 460\n{text}"));
    Module::read(shaderproof::compile(Source::new("test", text.as_str()), &options).unwrap().words()).unwrap()
}

const SPECIALIZED: &str = "layout(local_size_x_id = 0, local_size_y = 2) in; layout(constant_id = 1) const int n = 3;
    struct S { bool b; vec3 v; }; shared S near[n > 4 ? n * 2 - 1 : gl_WorkGroupSize.y];
    void main() { near[0].b = true; }";

#[test]
fn sizes_follow_specialization_in_both_forms_of_a_workgroup_size() {
    for target in ["vulkan1.0", "vulkan1.3"] {
        let module = compile(&format!("--target-env {target}"), SPECIALIZED);
        let sizes = |given: &[(u32, Vec<u8>)]| {
            let program = Program::new(&module, &module.entry_points[0], given);
            let shared = program.variables.iter().find(|it| it.class == StorageClass::Workgroup).unwrap();
            (program.workgroup_size(), program.footprints.of(shared.ty).size)
        };
        assert_eq!(sizes(&[]), (Some([1, 2, 1]), 32 + 28));
        assert_eq!(sizes(&[(0, vec![0, 1, 0, 0]), (1, vec![5, 0, 0, 0])]), (Some([256, 2, 1]), 8 * 32 + 28));
    }
}

#[test]
fn images_are_traced_through_calls_and_unused_variables_are_left_out() {
    let module = compile(
        "-Od",
        "layout(binding = 1) uniform texture2D maps[4]; layout(binding = 2) uniform sampler lookup;
        layout(binding = 3) uniform texture2D idle; layout(binding = 0) buffer B { vec4 v; };
        vec4 get(texture2D map) { return textureLod(sampler2D(map, lookup), v.xy, 0); }
        void main() { v = get(maps[2]); }",
    );
    let program = Program::new(&module, &module.entry_points[0], &[]);
    let mut bindings: Vec<_> = program.variables.iter().filter_map(|it| Some(module.slot(it.id)?.1)).collect();
    bindings.sort();
    assert_eq!(bindings, [0, 1, 2]);
    let [ImageAccess { access: Access::Sample, images, samplers, .. }] = &program.image_accesses()[..] else {
        panic!("there is one access")
    };
    let places = |all: &[Origin]| all.iter().map(|it| (module.slot(it.variable.id), it.element)).collect::<Vec<_>>();
    assert_eq!(places(images), [(Some((0, 1)), Some(2))]);
    assert_eq!(places(samplers), [(Some((0, 2)), Some(0))]);
}

#[test]
fn what_is_newer_than_the_grammar_is_kept_word_for_word() {
    let mut words = compile("--target-env vulkan1.3", SPECIALIZED).words().to_vec();
    words.splice(HEADER_WORDS..HEADER_WORDS, [2 << 16 | Op::Capability as u32, 60_000, 3 << 16 | 60_001, 7, 8]);
    let module = Module::read(&words).unwrap();
    assert_eq!(module.capabilities[0], 60_000);
    assert_eq!(Editor::new(&module).words(), words);
}

#[test]
fn broken_modules_are_refused() {
    let refusal = |body: &[u32]| Module::read(&[&[spirv::MAGIC_NUMBER, 0x1_0000, 0, 9, 0], body].concat()).err();
    let array = 3 << 16 | Op::TypeRuntimeArray as u32;
    assert_eq!(refusal(&[array, 2, 1]), None);
    assert!(refusal(&[array, 1, 1]).unwrap().contains("%1"));
    assert!(refusal(&[array, 1, 2, array, 2, 1]).unwrap().contains("%2"));
    for cut in [&[0][..], &[array, 1], &[1 << 16 | Op::TypeVoid as u32]] {
        assert!(refusal(cut).unwrap().contains("word 5 has a wrong length"));
    }
    assert!(Module::read(&[1, 2, 3, 4, 5]).is_err());
}
