use super::Prepared;
use crate::device::{interface, views};

fn mistake(source: &str, resources: &str, bind: &str) -> Option<String> {
    let bind = if bind.is_empty() { String::new() } else { format!("\nBIND {bind} DESCRIPTOR_SET 0 BINDING 1") };
    let Prepared { test, modules } = Prepared::compute(source, resources, &bind);
    interface::check(&test, &modules).err().map(|(_, cause)| cause)
}

fn fetch(ty: &str, arguments: &str) -> String {
    format!("layout(binding = 1) uniform {ty} t; void main() {{ v = vec4(texelFetch(t, {arguments})); }}")
}

const IMAGES: &str = "IMAGE floats FORMAT R32_SFLOAT DIM_2D WIDTH 2 HEIGHT 2 FILL 0
    IMAGE words FORMAT R32_UINT DIM_2D WIDTH 2 HEIGHT 2 FILL 0\nSAMPLER s";
const FLOATS: &str = "BUFFER floats AS combined_image_sampler SAMPLER s";

#[test]
fn a_descriptor_must_be_of_the_variables_kind() {
    let sampled = fetch("sampler2D", "ivec2(0), 0");
    assert_eq!(mistake(&sampled, IMAGES, FLOATS), None);
    let wrong = |source: &str, bind| mistake(source, IMAGES, bind).unwrap();
    assert_eq!(
        wrong(&sampled, "BUFFER data AS uniform"),
        "has a combined image sampler at set 0, binding 1, where a uniform buffer is bound"
    );
    assert!(wrong(&sampled, "BUFFER floats AS sampled_image").ends_with("a sampled image is bound"));
    assert!(wrong(&fetch("samplerBuffer", "0"), FLOATS).starts_with("has a uniform texel buffer"));
    let uniform = "layout(binding = 1) uniform U { float g; }; void main() { f = g; }";
    assert!(wrong(uniform, "BUFFER data AS storage").starts_with("has a uniform buffer"));
    assert!(wrong(uniform, "").ends_with("binding 1, where nothing is bound"));
}

#[test]
fn an_image_must_have_the_declared_shape_and_texels() {
    let cases = [
        (fetch("sampler3D", "ivec3(0), 0"), "has a 3D image at set 0, binding 1, but 'floats' is a 2D image"),
        (fetch("sampler2DArray", "ivec3(0), 0"), "has a 2D array image"),
        (fetch("sampler2DMS", "ivec2(0), 0"), "has a multisampled 2D image"),
        (
            fetch("isampler2D", "ivec2(0), 0"),
            "32-bit integers at set 0, binding 1, but 'floats' has the format R32_SFLOAT",
        ),
        (
            "layout(binding = 1) uniform sampler2DShadow t; void main() { f = textureLod(t, v.xyz, 0); }".into(),
            "depths",
        ),
    ];
    for (source, part) in cases {
        let found = mistake(&source, IMAGES, FLOATS).unwrap();
        assert!(found.contains(part), "{found}");
    }
    let store = |format| {
        format!("layout(binding = 1, {format}) uniform image2D t; void main() {{ imageStore(t, ivec2(0), v); }}")
    };
    assert_eq!(mistake(&store("r32f"), IMAGES, "BUFFER floats AS storage_image"), None);
    let found = mistake(&store("rgba32f"), IMAGES, "BUFFER floats AS storage_image").unwrap();
    assert!(found.starts_with("has an image of the format R32G32B32A32_SFLOAT"), "{found}");
}

#[test]
fn an_array_must_be_filled_and_only_its_accessed_elements_must_fit() {
    let source = |length, index| {
        format!(
            "layout(binding = 1) uniform sampler2D t[{length}]; void main() {{ v = texelFetch(t[{index}], ivec2(0), 0); }}"
        )
    };
    let found = |length, index| {
        mistake(&source(length, index), IMAGES, "BUFFER_ARRAY floats words AS combined_image_sampler SAMPLER s")
    };
    assert_eq!([found(2, "0"), found(2, "u")], [None, None]);
    assert!(found(2, "1").unwrap().contains("'words' has the format R32_UINT"));
    assert!(found(3, "0").unwrap().ends_with("3 descriptors at set 0, binding 1, where only 2 are bound"));
}

#[test]
fn push_constants_must_be_given_and_their_range_covers_the_block() {
    let source = "layout(push_constant, row_major) uniform P { float a; mat2x3 m[2]; }; void main() { f = a; }";
    assert_eq!(mistake(source, "", "").unwrap(), "uses push constants, and the pipeline has none");
    let Prepared { test, modules } =
        Prepared::compute(source, "BUFFER one DATA_TYPE float DATA 1 END", "\nBIND BUFFER one AS push_constant");
    assert_eq!(interface::push_constant_size(&test, &test.pipelines[0], &modules), 8 + 2 * 3 * 8);
}

#[test]
fn a_storage_image_takes_the_declared_sign_and_no_other_change() {
    let seen = |format: &str, binds: &str| {
        let source = format!(
            "layout(binding = 1, {format}) uniform iimage2D t; void main() {{ imageStore(t, ivec2(0), ivec4(u)); }}"
        );
        let binds = format!("\nBIND BUFFER words AS storage_image DESCRIPTOR_SET 0 BINDING 1{binds}");
        let Prepared { test, modules } = Prepared::compute(&source, IMAGES, &binds);
        let seen = views::with_declared_signs(&test, &modules);
        let words = seen.resources.iter().find(|resource| resource.name == "words").unwrap();
        (words.format.unwrap().name(), interface::check(&seen, &modules).is_ok())
    };
    assert_eq!(seen("r32i", ""), ("R32_SINT", true));
    assert_eq!(seen("r16i", ""), ("R32_UINT", false));
    assert_eq!(seen("r32i", "\nBIND BUFFER words AS sampled_image DESCRIPTOR_SET 0 BINDING 2"), ("R32_UINT", false));
}
