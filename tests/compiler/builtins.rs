//! Every signature that `--dump-builtin-symbols` lists can be called, and gives a valid module.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::support::{self, Folder, assert_holds};

crate::tests!(every_listed_signature_compiles, the_listing_follows_version_and_stage);

const EXTENSIONS: [&str; 17] = [
    "GL_AMD_gpu_shader_half_float_fetch",
    "GL_EXT_long_vector",
    "GL_EXT_ray_query",
    "GL_EXT_samplerless_texture_functions",
    "GL_EXT_shader_atomic_float",
    "GL_EXT_shader_atomic_float2",
    "GL_EXT_shader_atomic_int64",
    "GL_EXT_shader_explicit_arithmetic_types",
    "GL_EXT_shader_image_int64",
    "GL_EXT_shader_image_load_formatted",
    "GL_EXT_shader_subgroup_extended_types_float16",
    "GL_EXT_shader_subgroup_extended_types_int16",
    "GL_EXT_shader_subgroup_extended_types_int64",
    "GL_EXT_shader_subgroup_extended_types_int8",
    "GL_NV_shader_atomic_fp16_vector",
    "GL_KHR_memory_scope_semantics",
    "GL_EXT_bfloat16",
];

/// Vulkan lacks rectangle textures. The rest need particular arguments or declarations, and have shaders of their own.
const LEFT_OUT: [&str; 9] =
    ["Rect", "memory_scope", "split_barrier", "Interlock", "interpolateAt", "string", "QCOM", "ubpass", "ttachment"];

fn listing(folder: &Folder, version: &str, stage: &str, flags: &str) -> String {
    folder.write(&format!("empty.{stage}"), format!("#version {version}\nvoid main() {{}}\n"));
    let output = folder.succeed(&format!("{flags} --dump-builtin-symbols empty.{stage}"));
    output.stdout + &output.stderr
}

#[derive(Default)]
struct Shader {
    extensions: BTreeSet<String>,
    declarations: BTreeSet<String>,
    calls: String,
}

impl Shader {
    /// The first argument is a variable, so that nothing folds. Others are constants, as some must be.
    fn argument(&mut self, function: &str, position: usize, parameter: &str) -> String {
        let ty = parameter.rsplit(' ').next().unwrap();
        let name = format!("the_{}", ty.replace(|c: char| !c.is_alphanumeric(), ""));
        let format =
            [("i64", "r64i"), ("u64", "r64ui"), ("ii", "r32i"), ("ui", "r32ui"), ("im", "r32f"), ("f16", "r16f")];
        let qualifiers = if ty.contains("image") {
            format!("layout({}) uniform", format.iter().find(|(prefix, _)| ty.starts_with(prefix)).unwrap().1)
        } else if ["sampler", "texture", "acceleration"].iter().any(|word| ty.contains(word)) {
            "uniform".into()
        } else if function.starts_with("atomic") && position == 0 {
            self.declarations.insert(format!("buffer Block_{name} {{ {ty} {name}_in_memory; }};"));
            return name + "_in_memory";
        } else if position == 0 || parameter.starts_with("out ") || ty == "rayQueryEXT" {
            String::new()
        } else if let Some((element, _)) = ty.split_once('[') {
            return format!("{ty}({})", [format!("{element}(1)").as_str(); 4].join(", "));
        } else {
            return format!("{ty}(1)");
        };
        self.declarations.insert(format!("{qualifiers} {ty} {name};"));
        name
    }

    /// `line` is `name: result name(parameters) <extensions>`.
    fn call(&mut self, line: &str) {
        let (function, rest) = line.split_once(':').unwrap();
        let (parameters, extensions) = rest.split_once('(').unwrap().1.split_once(')').unwrap();
        self.extensions.extend(extensions.split(['<', '>', ',']).nth(1).map(str::to_owned));
        let parameters =
            if parameters.starts_with("vector<") { vec![parameters] } else { parameters.split(", ").collect() };
        let parameters = parameters.into_iter().filter(|parameter| !parameter.is_empty()).enumerate();
        let arguments: Vec<_> =
            parameters.map(|(at, it)| self.argument(function, at, &it.replace(", ", ","))).collect();
        writeln!(self.calls, "    {function}({});", arguments.join(", ")).unwrap();
    }

    fn text(&self, preamble: &str) -> String {
        let extensions = self.extensions.iter().map(String::as_str).chain(EXTENSIONS);
        let mut text: String = extensions.map(|name| format!("#extension {name} : require\n")).collect();
        self.declarations.iter().for_each(|declaration| writeln!(text, "{declaration}").unwrap());
        format!("#version 460\n{text}{preamble}\nvoid main() {{\n{}}}\n", self.calls)
    }
}

fn every_listed_signature_compiles() {
    let payloads = "layout(location = 1) rayPayloadEXT vec4 payload;\nlayout(location = 1) callableDataEXT vec4 data;\n\
                    layout(location = 1) hitObjectAttributeEXT vec2 attributes;";
    let (folder, mut seen) = (Folder::with(&[]), BTreeSet::new());
    for (stage, preamble, left_out) in
        [("frag", "", "interpolateAt"), ("comp", "", "compute_shader_derivatives"), ("rgen", payloads, "NV")]
    {
        let mut shader = Shader::default();
        for line in
            listing(&folder, "460", stage, "-V").lines().filter(|line| line.contains('(') && !line.starts_with("gl_"))
        {
            let is_half_atomic = line.starts_with("imageAtomic") && line.contains("f16vec");
            let is_left_out = LEFT_OUT.iter().chain([&left_out]).any(|word| line.contains(word));
            if !is_half_atomic && !is_left_out && seen.insert(line.to_owned()) {
                shader.call(line);
            }
        }
        folder.write(&format!("all.{stage}"), shader.text(preamble));
        folder.succeed(&format!("-V --target-env vulkan1.2 --amb all.{stage} -o all.spv"));
        support::validate(&folder.read("all.spv"), &["--target-env", "vulkan1.2"]).unwrap();
    }
    assert!(seen.len() > 5000, "only {} signatures were called", seen.len());
}

fn the_listing_follows_version_and_stage() {
    let folder = Folder::with(&[]);
    let old = listing(&folder, "100", "frag", "");
    assert_holds(&old, "texture2D: vec4 texture2D(sampler2D, vec2, float)\n");
    assert_holds(&old, "dFdx: vec2 dFdx(vec2) <GL_OES_standard_derivatives>\n");
    assert_holds(&old, "gl_FragData: out vec4[32]\n");
    assert!(!old.contains("texelFetch") && !old.contains("uint"));
    let vertex = listing(&folder, "450", "vert", "-V");
    assert_holds(&vertex, "textureGatherOffsets: vec4 textureGatherOffsets(sampler2DShadow, vec2, float, ivec2[4])\n");
    assert_holds(&vertex, "gl_VertexIndex: in int\n");
    assert!(
        !vertex.contains("dFdx")
            && !vertex.contains("gl_VertexID")
            && !vertex.contains("texture(sampler2D, vec2, float)")
    );
}
