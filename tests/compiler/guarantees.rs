//! Non-uniformity, coherence and `precise` reach the instructions that need them by every path, at every level of
//! optimization, and reach no others. No software driver would show a lost one.

use crate::support::{self, Folder};

crate::tests!(
    hlsl_marks_an_access_however_its_index_travels,
    hlsl_marks_the_indices_that_legalization_makes,
    glsl_marks_an_access_however_its_index_travels,
    every_kind_of_resource_gets_its_mark_and_capability,
    uniform_accesses_stay_unmarked,
    hlsl_coherence_holds_by_every_name_in_both_models,
    glsl_coherence_holds_by_every_name_in_both_models,
    other_resources_stay_incoherent,
    shared_memory_and_barriers_follow_the_vulkan_model,
    precise_reaches_what_computes_the_value,
    precise_spares_other_arithmetic,
    a_hull_shader_publishes_its_control_points,
    hlsl_arithmetic_rests_on_nothing_undefined,
    a_saturated_conversion_stays_saturated,
);

/// A valid module, as the words of each line of its disassembly.
struct Module {
    lines: Vec<Vec<String>>,
    /// The flags, the source and the disassembly.
    description: String,
}

impl Module {
    /// The operands of each instruction whose name starts with `op`, after its result and type.
    fn all(&self, op: &str) -> Vec<(&str, &[String])> {
        let instructions = self.lines.iter().filter_map(|line| match &line[..] {
            [result, equals, name, _, operands @ ..] if equals == "=" => Some((name, result.as_str(), operands)),
            [name, operands @ ..] => Some((name, "", operands)),
            [] => None,
        });
        instructions
            .filter(|found| found.0.starts_with(op) && found.0 != "OpExtInstImport")
            .map(|(_, result, operands)| (result, operands))
            .collect()
    }

    fn is_decorated(&self, id: &str, decoration: &str) -> bool {
        self.all("OpDecorate").iter().any(|(_, operands)| operands[0] == id && operands[1] == decoration)
    }

    fn count(&self, word: &str) -> usize {
        self.lines
            .iter()
            .flatten()
            .flat_map(|words| words.split('|'))
            .filter(|found| found.trim_end_matches("KHR") == word)
            .count()
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str) {
        assert!(holds, "expected {what}\n{}", self.description);
    }

    /// There is such an instruction, and the first operand of each is non-uniform.
    #[track_caller]
    fn expect_nonuniform(&self, op: &str, capability: &str) {
        let accesses = self.all(op);
        let is_marked = accesses.iter().all(|(_, operands)| self.is_decorated(&operands[0], "NonUniform"));
        self.expect(!accesses.is_empty() && is_marked, &format!("a non-uniform operand in each {op}"));
        self.expect(self.count(&format!("{capability}ArrayNonUniformIndexing")) == 1, capability);
    }

    /// There is such an instruction, and each is or is not kept from contraction.
    #[track_caller]
    fn expect_precise(&self, op: &str, wanted: bool) {
        let found = self.all(op);
        let agree = found.iter().all(|(result, _)| self.is_decorated(result, "NoContraction") == wanted);
        self.expect(!found.is_empty() && agree, &format!("NoContraction on {op} to be {wanted}"));
    }
}

fn compile(line: &str, levels: &[&str], name: &str, source: &str) -> Vec<Module> {
    let folder = Folder::with(&[(name, source)]);
    let at_level = |level| {
        let line = format!("{line} out.spv {level} {name}");
        let output = folder.run(&line);
        assert_eq!(output.status, 0, "{line}\n{source}\n{}{}", output.stdout, output.stderr);
        let text = folder.assembly("out.spv");
        let description = format!("{line}\n{source}\n{text}");
        if let Err(problem) = support::validate(&folder.read("out.spv"), &["--target-env", "vulkan1.2"]) {
            panic!("{problem}\n{description}");
        }
        Module {
            lines: text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect(),
            description,
        }
    };
    levels.iter().map(at_level).collect()
}

const HLSL_LEVELS: &[&str] = &["", "-Od", "-O3"];

/// A compute shader with `body` in its entry point, where `i` varies.
fn hlsl(flags: &str, declarations: &str, body: &str) -> Vec<Module> {
    let source = format!("{declarations}\n[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}\n");
    let line = format!("dxc -spirv -T cs_6_6 -fspv-target-env=vulkan1.2 {flags} -Fo");
    compile(&line, HLSL_LEVELS, "a.hlsl", &source)
}

fn glsl(declarations: &str, body: &str) -> Vec<Module> {
    let extensions = [
        "EXT_nonuniform_qualifier",
        "EXT_buffer_reference",
        "KHR_memory_scope_semantics",
        "KHR_shader_subgroup_ballot",
    ];
    let extensions = extensions.map(|name| format!("#extension GL_{name} : require\n")).concat();
    let source = format!(
        "#version 460\n{extensions}{declarations}\nvoid main() {{ uint i = gl_LocalInvocationIndex; {body} }}\n"
    );
    compile("glslc --target-env=vulkan1.2 -o", &["", "-O", "-Os"], "a.comp", &source)
}

const HLSL_MAPS: &str = "#define N NonUniformResourceIndex
    Texture2D maps[]; SamplerState smooth; RWStructuredBuffer<float4> result; cbuffer Draw { uint fixed; };
    #define SAMPLE(map) result[i] = map.SampleLevel(smooth, 0.5, 0);\n";

const GLSL_MAPS: &str =
    "layout(binding = 0) uniform sampler2D maps[]; layout(binding = 1) buffer Result { vec4 result[]; };
    layout(push_constant) uniform Draw { uint same; };
    #define SAMPLE(map) result[gl_LocalInvocationIndex] = textureLod(map, vec2(0.5), 0);\n";

fn hlsl_marks_an_access_however_its_index_travels() {
    let paths = [
        ("", "SAMPLE(maps[N(i)])"),
        ("", "SAMPLE(maps[min(N(i), 3) / 2 ^ 1])"),
        ("", "SAMPLE(maps[N(uint2(i, 1)).x])"),
        ("", "SAMPLE(maps[uint(float(N(i)) * 0.5)])"),
        ("", "uint k = 0; if (fixed) k = N(i); SAMPLE(maps[k])"),
        ("", "uint k = 0; for (uint n = 0; n < fixed; n++) { SAMPLE(maps[k]) k = N(i); }"),
        ("", "uint slots[2] = { N(i), 1 }; SAMPLE(maps[slots[fixed]])"),
        ("", "Texture2D map = ResourceDescriptorHeap[N(i)]; SAMPLE(map)"),
        ("void use(uint i, uint k) { SAMPLE(maps[k]) }", "use(i, N(i));"),
        ("[noinline] void use(uint i, uint k) { SAMPLE(maps[k]) }", "use(i, N(i));"),
        ("void use(uint i, Texture2D map) { SAMPLE(map) }", "use(i, maps[N(i)]);"),
        ("uint slot(uint i) { return N(i); }", "SAMPLE(maps[slot(i)])"),
        ("void slot(uint i, out uint k) { k = N(i); }", "uint k; slot(i, k); SAMPLE(maps[k])"),
        ("static uint k; void use(uint i) { SAMPLE(maps[k]) }", "k = N(i); use(i);"),
        ("struct Slot { float pad; uint k; uint get() { return k; } };", "Slot s = { 0, N(i) }; SAMPLE(maps[s.get()])"),
        ("Texture2D grid[4][2];", "SAMPLE(grid[N(i)][fixed])"),
    ];
    for (declarations, body) in paths {
        for module in hlsl("", &format!("{HLSL_MAPS}{declarations}"), body) {
            module.expect_nonuniform("OpImageSample", "SampledImage");
        }
    }
}

fn hlsl_marks_the_indices_that_legalization_makes() {
    let choices = [
        ("", "Texture2D map; if (i & 1) map = maps[1]; else map = maps[0]; SAMPLE(map)"),
        ("", "Texture2D map = maps[0]; if (i & 1) map = maps[N(i)]; SAMPLE(map)"),
        (
            "",
            "Texture2D map = maps[2]; switch (i) { case 0: map = maps[0]; break; case 1: map = maps[fixed]; } SAMPLE(map)",
        ),
        ("", "Texture2D pair[2] = { maps[3], maps[1] }; SAMPLE(pair[i & 1])"),
        ("", "Texture2D pair[2] = { maps[0], maps[1] }; SAMPLE(pair[i & 1])"),
        ("Texture2D pick(uint i) { if (i & 1) return maps[1]; return maps[0]; }", "SAMPLE(pick(i))"),
    ];
    for (declarations, body) in choices {
        for module in hlsl("", &format!("{HLSL_MAPS}{declarations}"), body) {
            module.expect_nonuniform("OpImageSample", "SampledImage");
        }
    }
}

fn glsl_marks_an_access_however_its_index_travels() {
    let paths = [
        ("", "SAMPLE(maps[nonuniformEXT(i) + 1])"),
        ("", "SAMPLE(nonuniformEXT(maps[i]))"),
        ("", "nonuniformEXT uint k = i; SAMPLE(maps[k])"),
        ("", "nonuniformEXT uvec2 k = uvec2(i); SAMPLE(maps[k.y])"),
        ("", "nonuniformEXT bool odd = i % 2 == 1; SAMPLE(maps[odd ? same + 1 : same + 2])"),
        ("nonuniformEXT uint k;", "k = i; SAMPLE(maps[k])"),
        ("nonuniformEXT uint slot(uint i) { return i; }", "SAMPLE(maps[slot(i)])"),
        ("nonuniformEXT uint slot(uint i); uint slot(uint i) { return i; }", "SAMPLE(maps[slot(i)])"),
        ("void slot(uint i, out nonuniformEXT uint k) { k = i; }", "uint k; slot(i, k); SAMPLE(maps[k])"),
        ("void use(nonuniformEXT uint k) { SAMPLE(maps[k]) }", "use(i);"),
        ("void use(sampler2D map) { SAMPLE(map) }", "use(maps[nonuniformEXT(i)]);"),
        ("void use(nonuniformEXT sampler2D map) { SAMPLE(map) }", "use(maps[i]);"),
        ("struct Slot { float pad; uint k; };", "Slot s = Slot(0, nonuniformEXT(i)); SAMPLE(maps[s.k])"),
        (
            "layout(binding = 2) uniform texture2D images[]; layout(binding = 3) uniform sampler s;",
            "SAMPLE(sampler2D(images[nonuniformEXT(i)], s))",
        ),
        (
            "layout(binding = 2) uniform texture2D images[]; layout(binding = 3) uniform sampler s;",
            "SAMPLE(nonuniformEXT(sampler2D(images[i], s)))",
        ),
    ];
    for (declarations, body) in paths {
        for module in glsl(&format!("{GLSL_MAPS}{declarations}"), body) {
            module.expect_nonuniform("OpImageSample", "SampledImage");
        }
    }
}

fn every_kind_of_resource_gets_its_mark_and_capability() {
    let kinds = [
        ("SamplerState r[];", "result[i] = maps[0].SampleLevel(r[slot(i)], 0.5, 0);", "OpImageSample", "SampledImage"),
        ("Buffer<float4> r[];", "result[i] = r[slot(i)][0];", "OpImageFetch", "UniformTexelBuffer"),
        ("RWBuffer<float4> r[];", "r[slot(i)][0] = 1;", "OpImageWrite", "StorageTexelBuffer"),
        ("RWTexture1D<uint> r[];", "InterlockedAdd(r[slot(i)][0], 1);", "OpAtomicIAdd", "StorageImage"),
        ("RWByteAddressBuffer r[];", "r[slot(i)].InterlockedOr(0, 1);", "OpAtomicOr", "StorageBuffer"),
        (
            "RWStructuredBuffer<uint> r[];",
            "result[r[slot(i)].IncrementCounter()] = 1;",
            "OpAtomicIAdd",
            "StorageBuffer",
        ),
        (
            "StructuredBuffer<uint> r[];",
            "uint n, stride; r[slot(i)].GetDimensions(n, stride); result[i] = n;",
            "OpArrayLength",
            "StorageBuffer",
        ),
    ];
    for (declaration, body, op, capability) in kinds {
        for module in hlsl("", &format!("{HLSL_MAPS}{declaration} uint slot(uint i) {{ return N(i); }}"), body) {
            module.expect_nonuniform(op, capability);
        }
    }
}

fn uniform_accesses_stay_unmarked() {
    let uses = [
        ("", "SAMPLE(maps[fixed]) result[N(i)] = 0;"),
        ("", "SAMPLE(maps[WaveReadLaneFirst(N(i))])"),
        (
            "struct Slots { uint own; uint same; };",
            "Slots s = { N(i), fixed }; SAMPLE(maps[s.same]) result[s.own] = 0;",
        ),
        (
            "groupshared uint chosen;",
            "if (i == 0) chosen = N(i); GroupMemoryBarrierWithGroupSync(); SAMPLE(maps[chosen])",
        ),
        ("RWStructuredBuffer<uint> lists[];", "lists[fixed][N(i)] = 1;"),
    ];
    for (declarations, body) in uses {
        for module in hlsl("", &format!("{HLSL_MAPS}{declarations}"), body) {
            let capabilities = module.all("OpCapability");
            let is_spared = !capabilities.iter().any(|(_, name)| name[0].contains("ArrayNonUniformIndexing"));
            module.expect(is_spared, "no non-uniform indexing");
        }
    }
}

const HLSL_MODEL: &str = "-fspv-use-vulkan-memory-model";
const GLSL_MODEL: &str = "#pragma use_vulkan_memory_model\n";

/// Each module reads and writes coherent memory once.
#[track_caller]
fn expect_coherent(old_model: Vec<Module>, vulkan_model: Vec<Module>, kind: &str) {
    old_model.iter().for_each(|module| module.expect(module.count("Coherent") > 0, "Coherent"));
    for module in vulkan_model {
        let counts = [format!("Make{kind}Visible"), format!("Make{kind}Available"), format!("NonPrivate{kind}")];
        module.expect(counts.map(|word| module.count(&word)) == [1, 1, 2], "a coherent read and write");
    }
}

fn hlsl_coherence_holds_by_every_name_in_both_models() {
    let names = [
        ("globallycoherent R r;", "r[i] = r[0];"),
        ("globallycoherent R all[4];", "all[1][i] = all[1][0];"),
        ("typedef globallycoherent R C; C r;", "r[i] = r[0];"),
        ("typedef globallycoherent R C; struct S { C r; }; S s;", "s.r[i] = s.r[0];"),
        ("globallycoherent R r; void copy(R from, uint i) { from[i] = from[0]; }", "copy(r, i);"),
        ("globallycoherent R r; R get() { return r; }", "R same = get(); same[i] = same[0];"),
        ("globallycoherent R r; static R kept = r;", "kept[i] = kept[0];"),
        ("", "globallycoherent R r = ResourceDescriptorHeap[3]; r[i] = r[0];"),
        ("typedef globallycoherent R C;", "C r = ResourceDescriptorHeap[3]; R same = r; same[i] = same[0];"),
        ("static globallycoherent R r = ResourceDescriptorHeap[3];", "r[i] = r[0];"),
        ("globallycoherent R get() { return ResourceDescriptorHeap[3]; }", "R r = get(); r[i] = r[0];"),
        ("void copy(globallycoherent R r, uint i) { r[i] = r[0]; }", "copy(ResourceDescriptorHeap[3], i);"),
        ("void get(out globallycoherent R r) { r = ResourceDescriptorHeap[3]; }", "R r; get(r); r[i] = r[0];"),
        ("struct S { uint pad; globallycoherent R r; };", "S s; s.r = ResourceDescriptorHeap[3]; s.r[i] = s.r[0];"),
        ("typedef globallycoherent R C;", "((C)ResourceDescriptorHeap[3])[i] = ((C)ResourceDescriptorHeap[3])[0];"),
        (
            "typedef globallycoherent R C; template<class T> void copy(uint i) { T r = ResourceDescriptorHeap[3]; r[i] = r[0]; }",
            "copy<C>(i);",
        ),
    ];
    for (resource, kind) in [("RWStructuredBuffer<uint>", "Pointer"), ("RWTexture1D<uint>", "Texel")] {
        for (declarations, body) in names {
            let declarations = format!("#define R {resource}\n{declarations}");
            expect_coherent(hlsl("", &declarations, body), hlsl(HLSL_MODEL, &declarations, body), kind);
        }
    }
    let method = "struct Cell { uint n; void step() { n++; } }; globallycoherent RWStructuredBuffer<Cell> cells;";
    expect_coherent(hlsl("", method, "cells[i].step();"), hlsl(HLSL_MODEL, method, "cells[i].step();"), "Pointer");
}

fn glsl_coherence_holds_by_every_name_in_both_models() {
    let copy = "imageStore(r, 1, imageLoad(r, 0));";
    let names = [
        ("layout(binding = 0) coherent buffer B { uint r[]; };".into(), "r[i] = r[0];", "Pointer"),
        ("layout(binding = 0) buffer B { uint pad; coherent uint r[]; };".into(), "pad = 0; r[i] = r[0];", "Pointer"),
        (
            "layout(buffer_reference) coherent buffer B { uint r[]; }; layout(push_constant) uniform P { B b; };"
                .into(),
            "B c = b; c.r[i] = c.r[0];",
            "Pointer",
        ),
        (
            "layout(buffer_reference) buffer B { uint r[]; }; layout(push_constant) uniform P { B b; };".into(),
            "coherent B c = b; c.r[i] = c.r[0];",
            "Pointer",
        ),
        ("layout(binding = 0, r32f) coherent uniform image1D r;".into(), copy, "Texel"),
        (
            "layout(binding = 0, r32f) coherent uniform image1D r[2];".into(),
            "imageStore(nonuniformEXT(r[i]), 1, imageLoad(r[0], 0));",
            "Texel",
        ),
        (
            format!(
                "#extension GL_EXT_shader_image_load_formatted : require\nlayout(binding = 0) uniform image1D plain; void copy(coherent image1D r) {{ {copy} }}"
            ),
            "copy(plain);",
            "Texel",
        ),
    ];
    for (declarations, body, kind) in names {
        expect_coherent(glsl(&declarations, body), glsl(&format!("{GLSL_MODEL}{declarations}"), body), kind);
    }
}

fn other_resources_stay_incoherent() {
    let declarations = "globallycoherent RWStructuredBuffer<uint> flags; RWStructuredBuffer<uint> plain;
        uint peek(RWStructuredBuffer<uint> from) { return from[0]; }";
    let body = "plain[i] = peek(flags) + peek(plain);";
    for module in hlsl("", declarations, body) {
        module
            .expect(module.count("Coherent") == 1 && module.is_decorated("%flags", "Coherent"), "one coherent buffer");
    }
    for module in hlsl(HLSL_MODEL, declarations, body) {
        module.expect(
            module.count("MakePointerVisible") == 1 && module.count("MakePointerAvailable") == 0,
            "one coherent read",
        );
    }
}

fn shared_memory_and_barriers_follow_the_vulkan_model() {
    let declarations = "struct Cell { uint n; void step() { n++; } }; groupshared Cell cell; RWTexture1D<uint> plain;";
    for module in hlsl(HLSL_MODEL, declarations, "cell.step(); plain[i] = 1; DeviceMemoryBarrierWithGroupSync();") {
        let counts = ["MakePointerVisible", "MakePointerAvailable", "NonPrivateTexel", "VulkanMemoryModelDeviceScope"];
        module.expect(counts.map(|word| module.count(word)) == [1, 1, 1, 0], "ordered accesses, without device scope");
        // Acquire and release, uniform and image memory, make available and visible.
        module
            .expect(module.all("OpControlBarrier")[0].1[2] == format!("%uint_{}", 0x6848), "a barrier that publishes");
    }
}

fn a_hull_shader_publishes_its_control_points() {
    let source = r#"struct Point { float size : SIZE; };
        struct Factors { float edges[2] : SV_TessFactor; };
        Factors factors(OutputPatch<Point, 2> points) { Factors all = { points[0].size, points[1].size }; return all; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)]
        [patchconstantfunc("factors")] Point main(uint at : SV_OutputControlPointID) { Point own = { at }; return own; }"#;
    let line = format!("dxc -spirv -T hs_6_0 -fspv-target-env=vulkan1.2 {HLSL_MODEL} -Fo");
    for module in compile(&line, HLSL_LEVELS, "a.hlsl", source) {
        let semantics = module.all("OpControlBarrier")[0].1[2].trim_start_matches("%uint_").parse::<u32>().unwrap();
        module.expect(semantics & 0x1008 == 0x1008, "a barrier that acquires and releases output memory");
    }
}

fn hlsl_arithmetic_rests_on_nothing_undefined() {
    let declarations = "RWStructuredBuffer<int2> n; RWStructuredBuffer<float> x;";
    let body = "n[0] = n[1] % n[2]; n[3].x %= 3; n[4] = clamp(n[5], n[6], n[7]); x[0] = clamp(x[1], x[2], x[3]);";
    for module in hlsl("", declarations, body) {
        let undefined = ["OpSRem", "OpSMod", "SClamp", "NClamp", "FClamp"].map(|word| module.count(word));
        module.expect(undefined == [0; 5], "no instruction with undefined cases");
        module.expect(module.count("OpSDiv") == 2 && module.count("SMin") == 1, "their replacements");
    }
    for module in hlsl("-Gis", declarations, "x[0] = min(x[1], x[2]) + saturate(x[3]);") {
        module.expect(module.count("SignedZeroInfNanPreserve") == 2, "the capability and the mode that keep a NaN");
        module.expect(module.count("OpIsNan") > 0 && module.count("NMin") == 0, "explicit tests for NaN");
    }
}

fn a_saturated_conversion_stays_saturated() {
    let declarations = "#extension GL_EXT_float_e4m3 : require
        layout(binding = 0) buffer Data { float wide; floate4m3_t saturated, plain; };";
    let body = "float x = wide; floate4m3_t y; saturatedConvertEXT(y, x); saturated = y; plain = floate4m3_t(x);";
    for module in glsl(declarations, body) {
        let conversions = module.all("OpFConvert");
        let is_saturated = |id| module.is_decorated(id, "SaturatedToLargestFloat8NormalConversionEXT");
        module.expect(conversions.iter().map(|found| is_saturated(found.0)).eq([true, false]), "one of each kind");
    }
}

const GLSL_FLOATS: &str = "layout(binding = 0) buffer Data { float a, b, c, r, other; };\n";
const HLSL_FLOATS: &str = "cbuffer Data { float a, b, c; }; RWStructuredBuffer<float> results;\n#define r results[0]\n";

fn precise_reaches_what_computes_the_value() {
    let both = [
        ("", "precise float p = a * b + c; r = p;"),
        ("", "float product = a * b; precise float p; p = product; p += c; r = p;"),
        ("precise float f() { return a * b + c; }", "r = f();"),
        ("precise float f(); float f() { return a * b + c; }", "r = f();"),
        ("float f(float x) { return x + c; }", "precise float p = f(a * b); r = p;"),
        ("float f(precise float x) { return x; }", "r = f(a * b + c);"),
        ("void f(precise out float x) { x = a * b + c; }", "float x; f(x); r = x;"),
        ("void f(out float x) { x = a * b + c; }", "precise float p; f(p); r = p;"),
        ("struct S { float pad; precise float p; };", "S s = { 0, a * b + c }; r = s.p;"),
        ("struct S { precise float p; }; struct T { float pad; S s[2]; };", "T t; t.s[i].p = a * b + c; r = t.s[0].p;"),
        ("struct S { precise float p; }; S make(float x) { S s = { x }; return s; }", "r = make(a * b + c).p;"),
    ];
    let only_glsl = [
        ("struct S { precise float p; };", "r = S(a * b + c).p;"),
        ("", "precise float whole; modf(a * b + c, whole); r = whole;"),
        ("float p; precise p;", "p = a * b + c; r = p;"),
    ];
    let only_hlsl = [
        ("typedef precise float P;", "P p = a * b + c; r = p;"),
        ("static precise float p = a * b + c;", "r = p;"),
        ("", "precise float p = 0; if (a * b + c > 0) p = 1; r = p;"),
        ("struct S { precise float p; }; RWStructuredBuffer<S> all;", "all[i].p = mad(a, b, c);"),
    ];
    let from_glsl =
        both.iter().chain(&only_glsl).flat_map(|(first, body)| glsl(&format!("{GLSL_FLOATS}{first}"), body));
    let from_hlsl =
        both.iter().chain(&only_hlsl).flat_map(|(first, body)| hlsl("", &format!("{HLSL_FLOATS}{first}"), body));
    for module in from_glsl.chain(from_hlsl) {
        module.expect_precise("OpFMul", true);
        module.expect_precise("OpFAdd", true);
    }
    for module in glsl(GLSL_FLOATS, "precise float p = fma(a, b, c); r = p;") {
        module.expect_precise("OpExtInst", true);
    }
}

fn precise_spares_other_arithmetic() {
    let uses = [
        ("", "precise float p = a * b; r = p; other = p + c;"),
        ("struct S { precise float p; float q; };", "S s = S(a * b, a + c); r = s.p; other = s.q;"),
        ("struct S { float p; float q; };", "S s = S(a * b, a + c); precise float p = s.p; r = p; other = s.q;"),
        ("", "precise float p = 0; if (a + c > 0) p = a * b; r = p;"),
    ];
    for module in uses.iter().flat_map(|(declarations, body)| glsl(&format!("{GLSL_FLOATS}{declarations}"), body)) {
        module.expect_precise("OpFMul", true);
        module.expect_precise("OpFAdd", false);
    }
}
