//! What reflection says for a pipeline's layout, and the splitting of combined samplers.

use serde_json::{Value, json};
use shaderproof::reflect::{Access, DescriptorType, Format, PipelineLayout, Reflection, Resource, ResourceKind, Type};
use shaderproof::{Options, Source, Stage};

use crate::support::{self, Folder, assert_holds};

crate::tests!(
    storage_has_its_format_and_access,
    comparisons_are_followed_through_calls_and_structures,
    hlsl_has_its_types_registers_and_semantics,
    lengths_name_their_specialization_constants,
    a_use_that_never_runs_is_still_in_the_layout,
    bindings_merge_over_stages,
    bindings_of_two_types_conflict,
    push_constants_merge_where_they_overlap,
    split_samplers_get_free_or_offset_bindings,
    split_samplers_are_valid_in_every_position,
    split_samplers_take_their_marks_for_block_matching,
    structures_are_written_by_all_command_lines,
);

const EXTENSIONS: &str = "#version 460
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_samplerless_texture_functions : require\n";

fn glsl(name: &str, text: &str) -> Reflection {
    let source = Source::new(name, format!("{EXTENSIONS}{text}"));
    shaderproof::compile(source, &Options::new()).unwrap().reflection().clone()
}

fn hlsl(flags: &str, text: &str) -> Reflection {
    let options = Options::from_dxc_flags(&Vec::from_iter(flags.split(' '))).unwrap();
    shaderproof::compile(Source::new("a.hlsl", text), &options).unwrap().reflection().clone()
}

fn column<'a, T>(reflection: &'a Reflection, field: impl Fn(&'a Resource) -> T) -> Vec<T> {
    reflection.resources.iter().map(field).collect()
}

fn storage_has_its_format_and_access() {
    let reflection = glsl(
        "a.comp",
        "layout(binding = 0, r11f_g11f_b10f) readonly uniform image2D a[2];
        layout(binding = 1) writeonly uniform imageBuffer b;
        layout(binding = 2) buffer C { readonly float c0; readonly float c1; };
        layout(binding = 3) buffer D { readonly float d0; writeonly float d1; };
        layout(binding = 4, rgba8ui) readonly writeonly uniform uimage3D e;
        void main() {}",
    );
    let formats = [Some(Format::R11fG11fB10f), None, None, None, Some(Format::Rgba8ui)];
    assert_eq!(column(&reflection, |it| it.format), formats);
    let access = [Access::Read, Access::Write, Access::Read, Access::ReadWrite, Access::None];
    assert_eq!(column(&reflection, |it| it.access), access);

    let text = r#"RWTexture2D<float2> a; [[vk::image_format("rgba8")]] RWBuffer<float4> b; ByteAddressBuffer c;
        [numthreads(1, 1, 1)] void main() {}"#;
    let reflection = hlsl("-T cs_6_0", text);
    assert_eq!(column(&reflection, |it| it.format), [Some(Format::Rg32f), Some(Format::Rgba8), None]);
    assert_eq!(column(&reflection, |it| it.access), [Access::ReadWrite, Access::ReadWrite, Access::Read]);
    assert_eq!(hlsl("-T cs_6_0 -fspv-use-unknown-image-format", text).resources[0].format, None);
}

fn comparisons_are_followed_through_calls_and_structures() {
    let reflection = glsl(
        "a.frag",
        "layout(binding = 0) uniform texture2D depths[2];
        layout(binding = 1) uniform texture2D colors;
        layout(binding = 2) uniform texture2D table;
        layout(binding = 3) uniform sampler compares;
        layout(binding = 4) uniform samplerShadow filters;
        layout(binding = 5) uniform samplerShadow unused;
        layout(location = 0) out vec4 color;
        float inner(texture2D t, sampler s) { return texture(sampler2DShadow(t, s), vec3(0)); }
        float outer(texture2D t) { return inner(t, compares); }
        void main() { color = outer(depths[1]) * texture(sampler2D(colors, filters), vec2(0)) + texelFetch(table, ivec2(0), 0); }",
    );
    assert_eq!(column(&reflection, |it| it.comparison), [true, false, false, true, false, true]);
    assert_eq!(column(&reflection, |it| it.sampled), [true, true, false, true, true, false]);

    let text = "Texture2D color, depth; SamplerState smooth; SamplerComparisonState nearer;
        struct Maps { Texture2D a, b; };
        float4 shade(Maps maps) { return maps.a.Sample(smooth, 0.5) * maps.b.SampleCmp(nearer, 0.5, 0.5); }
        float4 main() : SV_Target { Maps maps = { color, depth }; return shade(maps); }";
    for flags in ["-T ps_6_0", "-T ps_6_0 -Od"] {
        assert_eq!(column(&hlsl(flags, text), |it| it.comparison), [false, true, false, true]);
    }
}

fn hlsl_has_its_types_registers_and_semantics() {
    let reflection = hlsl(
        "-T vs_6_0 -fvk-u-shift 10 all",
        "struct Particle { float3 at; };
        RWStructuredBuffer<Particle> particles[2] : register(u3, space1);
        cbuffer Frame { float time; }; TextureCube<float3> sky; SamplerComparisonState nearer;
        float4 main(float4 at : POSITION, float2 uv[2] : TexCoord3, out float fog : FOG) : SV_Position { fog = time; return at; }",
    );
    let types = ["RWStructuredBuffer<Particle>", "cbuffer", "TextureCube<float3>", "SamplerComparisonState"];
    assert_eq!(column(&reflection, |it| it.hlsl_type.as_deref()), types.map(Some));
    let document: Value = serde_json::from_str(&reflection.to_json()).unwrap();
    assert_eq!(document["resources"][0]["register"], json!({"letter": "u", "index": 3, "space": 1}));
    assert_eq!(document["resources"][0]["binding"], 13);
    let entry = &reflection.entry_points[0];
    let semantics = Vec::from_iter(entry.inputs.iter().chain(&entry.outputs).map(|it| it.semantic.as_deref()));
    assert_eq!(semantics, ["POSITION", "TexCoord3", "FOG"].map(Some));
}

fn lengths_name_their_specialization_constants() {
    let reflection = glsl(
        "a.comp",
        "layout(local_size_x_id = 1, local_size_y_id = 2) in;
        layout(constant_id = 7) const int count = 3;
        layout(constant_id = 4) const uint extra = 2;
        const uint same = uint(count), sum = same + extra;
        layout(binding = 0) uniform sampler2D a[count];
        layout(binding = 1) uniform sampler2D b[same];
        layout(binding = 2) uniform sampler2D c[sum * 2];
        layout(binding = 3) uniform sampler2D d[gl_WorkGroupSize.y];
        layout(binding = 4) uniform sampler2D e[5];
        void main() {}",
    );
    let lengths = column(&reflection, |it| match it.ty {
        Type::Array { length, length_constant, ref length_depends_on, .. } => {
            (length.unwrap(), length_constant, &length_depends_on[..])
        }
        _ => panic!("{it:?}"),
    });
    assert_eq!(
        lengths,
        [(3, Some(7), &[7][..]), (3, Some(7), &[7]), (10, None, &[4, 7]), (1, Some(2), &[2]), (5, None, &[])]
    );
}

fn a_use_that_never_runs_is_still_in_the_layout() {
    let reflection = glsl(
        "a.comp",
        "layout(binding = 0) buffer A { int a; }; layout(binding = 1) buffer B { int b; };
        void main() { if (false) a = 1; }",
    );
    assert_eq!(column(&reflection, |it| (it.stages.len(), it.visibility.len())), [(0, 1), (0, 0)]);
    assert_eq!(PipelineLayout::new([&reflection]).unwrap().sets[0].bindings.len(), 1);
}

fn bindings_merge_over_stages() {
    let vertex = glsl(
        "a.vert",
        "layout(set = 2, binding = 4) readonly buffer A { vec4 v; } a[2];
        layout(set = 0, binding = 1) uniform texture2D maps[];
        void main() { gl_Position = a[1].v + texelFetch(maps[gl_VertexIndex], ivec2(0), 0); }",
    );
    let pixel = hlsl(
        "-T ps_6_6 -fvk-bind-resource-heap 9 2",
        "RWByteAddressBuffer b[3] : register(u4, space2);
        Texture2D map : register(t0); SamplerState smooth : register(s0); cbuffer Unused : register(b0) { float x; };
        float4 main() : SV_Target {
            Texture2D first = ResourceDescriptorHeap[0];
            StructuredBuffer<float> second = ResourceDescriptorHeap[1];
            b[2].Store(0, 1);
            return map.Sample(smooth, 0.5) + first[uint2(0, 0)] * second[0];
        }",
    );
    let layout = PipelineLayout::new([&vertex, &pixel]).unwrap();
    let summary = |set: usize| {
        Vec::from_iter(
            layout.sets[set].bindings.iter().map(|it| (it.binding, it.descriptor_type, it.count, it.stages.len())),
        )
    };
    assert_eq!(
        summary(0),
        [(0, DescriptorType::CombinedImageSampler, Some(1), 1), (1, DescriptorType::SampledImage, None, 1)]
    );
    assert_eq!(summary(1), []);
    assert_eq!(summary(2), [(4, DescriptorType::StorageBuffer, Some(3), 2), (9, DescriptorType::Mutable, None, 1)]);
    assert_eq!(layout.sets[2].bindings[0].access, Access::ReadWrite);
}

fn bindings_of_two_types_conflict() {
    let vertex = glsl("a.vert", "layout(binding = 3) uniform A { vec4 v; }; void main() { gl_Position = v; }");
    let fragment = glsl("a.frag", "layout(binding = 3) buffer B { int b; }; void main() { b = 1; }");
    assert_eq!(
        PipelineLayout::new([&vertex, &fragment]).unwrap_err().to_string(),
        "binding 3 of set 0 has the type UniformBuffer for `A` (vertex), but StorageBuffer for `B` (fragment)"
    );
    let text = "float4 a; Buffer<float4> b : register(t0); cbuffer C : register(b0) { float4 c; };
        float4 main() : SV_Target { return b[0] + c; }";
    let document: Value = serde_json::from_str(&hlsl("-T ps_6_0", text).to_json()).unwrap();
    assert_holds(document["pipeline_layout_error"].as_str().unwrap(), "binding 0 of set 0");
    assert!(document.get("pipeline_layout").is_none());
}

fn push_constants_merge_where_they_overlap() {
    let stage = |name, members: &str| {
        let text = format!("layout(push_constant) uniform Push {{ {members} }} push; void main() {{ push; }}");
        glsl(name, &text)
    };
    let ranges = |shaders: &[Reflection]| {
        let ranges = PipelineLayout::new(shaders).map_err(|error| error.to_string())?.push_constant_ranges;
        Ok::<_, String>(Vec::from_iter(ranges.into_iter().map(|it| (it.offset, it.size, it.stages))))
    };
    let vertex = || stage("a.vert", "vec3 a; float b;");
    let apart = vec![(0, 16, vec![Stage::Vertex]), (32, 8, vec![Stage::Fragment])];
    assert_eq!(ranges(&[stage("a.frag", "layout(offset = 32) vec2 b;"), vertex()]), Ok(apart));
    let shared = vec![(0, 20, vec![Stage::Vertex, Stage::Fragment])];
    assert_eq!(ranges(&[vertex(), stage("a.frag", "layout(offset = 12) float b; int c;")]), Ok(shared));
    let one_stage = vec![(0, 36, vec![Stage::Vertex])];
    assert_eq!(ranges(&[vertex(), stage("b.vert", "layout(offset = 32) int c;")]), Ok(one_stage));
    assert_holds(&ranges(&[vertex(), stage("a.frag", "float b;")]).unwrap_err(), "`b` is at byte 12 in one and 0");
    assert_holds(&ranges(&[vertex(), stage("a.frag", "ivec3 a;")]).unwrap_err(), "`a` has another type");
}

fn split_samplers_get_free_or_offset_bindings() {
    let vertex = "#version 450
        layout(binding = 1) uniform Scene { vec2 at; }; layout(binding = 2) uniform sampler2D shared_map;
        void main() { gl_Position = textureLod(shared_map, at, 0); }";
    let fragment = "#version 450
        layout(binding = 2) uniform sampler2D shared_map; layout(binding = 0) uniform sampler2DShadow depths[3];
        layout(location = 0) out vec4 color;
        void main() { color = texture(shared_map, vec2(0)) * texture(depths[1], vec3(0)); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    for (placement, [map, depths]) in [("free", [4, 3]), ("8", [10, 8])] {
        let output = folder.succeed(&format!("-V --quiet a.vert a.frag --split-samplers {placement} --reflect-json -"));
        let document: Value = serde_json::from_str(&output.stdout).unwrap();
        let fields = ["name", "kind", "binding", "split_sampler", "comparison", "stages"];
        let rows =
            document["resources"].as_array().unwrap()[1..].iter().map(|it| json!(fields.map(|field| &it[field])));
        let expected = [
            json!(["shared_map", "sampled_image", 2, 2, false, ["vertex", "fragment"]]),
            json!(["shared_map_sampler", "sampler", map, null, false, ["vertex", "fragment"]]),
            json!(["depths", "sampled_image", 0, 4, true, ["fragment"]]),
            json!(["depths_sampler", "sampler", depths, null, true, ["fragment"]]),
        ];
        assert_eq!(Vec::from_iter(rows), expected);
        assert_eq!(document["resources"][4]["type"]["length"], 3);
        for module in ["vert.spv", "frag.spv"] {
            assert_holds(&folder.assembly(module), &format!("OpDecorate %shared_map_sampler Binding {map}"));
        }
    }
    assert_holds(
        &folder.run("glslc a.frag --split-samplers=2").stderr,
        "would take binding 2 of set 0, which `shared_map` has",
    );
    assert_holds(&folder.run("-G a.frag --split-samplers=free").stderr, "needs `-V`");
    assert_holds(&folder.run("dxc a.hlsl --split-samplers=next").stderr, "takes free or an offset");
}

fn split_samplers_are_valid_in_every_position() {
    let glsl = "layout(binding = 0) uniform sampler2D maps[];
        layout(binding = 1) uniform mediump isampler2DMS samples;
        layout(binding = 2) uniform samplerBuffer texels;
        layout(binding = 3) uniform samplerCubeShadow cubes[2];
        layout(binding = 4) uniform sampler3D unused;
        layout(location = 0) flat in int index; layout(location = 0) out vec4 color;
        vec4 all_of(sampler2D map, isampler2DMS s, samplerBuffer t) {
            return textureGather(map, textureQueryLod(map, vec2(0))) + textureSize(map, 0).x + texelFetch(s, ivec2(0), 1) + texelFetch(t, 0);
        }
        float pick(samplerCubeShadow both[2]) { return texture(both[index], vec4(1)); }
        void main() {
            color = all_of(maps[nonuniformEXT(index)], samples, texels) * pick(cubes);
            color += texture(nonuniformEXT(maps[index + 1]), vec2(0));
        }";
    let hlsl = "[[vk::combinedImageSampler]] Texture2D map : register(t0); Texture2D other : register(t1);
        [[vk::combinedImageSampler]] SamplerState smooth : register(s0);
        vk::SampledTexture2D<float4> layers[2] : register(t2);
        float4 at(vk::SampledTexture2D<float4> layer) { return layer.Sample(0.5); }
        float4 main(uint index : INDEX) : SV_Target {
            vk::SampledTexture2D<float4> chosen = layers[0];
            if (index > 0) chosen = layers[1];
            return map.Sample(smooth, 0.5) + other.Sample(smooth, 0.5) + at(chosen);
        }";
    let folder = Folder::with(&[("a.frag", &format!("{EXTENSIONS}{glsl}")), ("a.hlsl", hlsl)]);
    let lines = [
        "-V a.frag -o",
        "-V a.frag -gVS -o",
        "glslc -O -g --target-env=vulkan1.3 a.frag -o",
        "dxc -spirv -T ps_6_0 a.hlsl -Fo",
        "dxc -spirv -T ps_6_0 -Od a.hlsl -Fo",
    ];
    for line in lines {
        folder.succeed(&format!("{line} a.spv --split-samplers 16"));
        support::validate(&folder.read("a.spv"), &["--target-env", "vulkan1.3"]).unwrap();
        let text = folder.assembly("a.spv");
        let results = |op| {
            Vec::from_iter(text.lines().filter(|line| line.contains(op)).flat_map(|it| it.split_whitespace().next()))
        };
        for combined in results("= OpTypeSampledImage") {
            assert!(!text.contains(&format!("OpLoad {combined} ")), "{line}\n{text}");
        }
        let marked = results("= OpSampledImage").into_iter().filter(|id| text.contains(&format!("{id} NonUniform")));
        assert!(marked.count() > 0, "{line}\n{text}");
        assert_holds(&text, if line.starts_with("dxc") { "%smooth Binding 16" } else { "%maps_sampler Binding 16" });
        assert!(!text.contains("samples_sampler") && !text.contains("texels_sampler"));
    }
    let reflection = self::hlsl("-T ps_6_0 --split-samplers 16", hlsl);
    let sampler = &reflection.resources[reflection.resources[0].split_sampler.unwrap()];
    assert_eq!((sampler.kind, sampler.binding, sampler.sampled), (ResourceKind::Sampler, Some(16), true));
}

fn split_samplers_take_their_marks_for_block_matching() {
    let text = "#version 450
        #extension GL_QCOM_image_processing : require
        #extension GL_QCOM_image_processing2 : require
        layout(binding = 0) uniform sampler2D target; layout(binding = 1) uniform sampler2D references[2];
        layout(location = 0) out vec4 color;
        void main() { color = textureBlockMatchWindowSADQCOM(target, uvec2(0), references[1], uvec2(0), uvec2(4)); }";
    let folder = Folder::with(&[("a.frag", text)]);
    folder.succeed("-V --target-env vulkan1.2 a.frag --split-samplers free -o a.spv");
    support::validate(&folder.read("a.spv"), &["--target-env", "vulkan1.2"]).unwrap();
    let assembly = folder.assembly("a.spv");
    for (name, is_sampler) in [("target", false), ("target_sampler", true), ("references_sampler", true)] {
        let has = |mark| assembly.contains(&format!("OpDecorate %{name} BlockMatch{mark}QCOM"));
        assert_eq!([has("Sampler"), has("Texture")], [is_sampler, !is_sampler], "{assembly}");
    }
}

fn structures_are_written_by_all_command_lines() {
    let manual = std::fs::read_to_string(support::root().join("docs/structs.md")).unwrap().replace("\r\n", "\n");
    let example = |language| manual.split("```").find_map(|block| block.strip_prefix(language)).unwrap();
    let hlsl = "float4 tint; float4 main() : SV_Target { return tint; }";
    let folder = Folder::with(&[("scene.comp", example("glsl\n")), ("a.hlsl", hlsl)]);
    for line in ["-V scene.comp", "glslc scene.comp"] {
        folder.succeed(&format!("{line} --rust-structs scene.rs --c-structs scene.h"));
        assert_holds(&folder.text("scene.rs"), example("rust\n"));
        assert_holds(&folder.text("scene.h"), example("c\n"));
    }
    let output = folder.succeed("dxc -spirv -T ps_6_0 a.hlsl -Fo a.spv --c-structs - --struct-prefix Sky");
    assert_holds(&output.stdout, "typedef struct Sky_Globals {\n    float tint[4];\n} Sky_Globals;");
    assert_holds(&folder.run("-V scene.comp --c-structs x.h --struct-prefix 1;").stderr, "cannot begin a name");
    assert_holds(&folder.run("-V scene.comp --struct-prefix A").stderr, "needs `--rust-structs`");
    assert_holds(&folder.run("-E scene.comp --rust-structs x.rs").stderr, "cannot be used with `-E`");
}
