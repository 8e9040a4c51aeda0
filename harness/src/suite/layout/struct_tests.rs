//! The compiler's Rust and C declarations: programs fill them by name, and the device reads what they wrote.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use ash::vk;
use shaderproof::reflect::{self, Reflection};

use super::generate::{Declaration, Member, Type, Widths};
use super::{KINDS, Kind, Packing, RUNTIME_LENGTH};
use crate::layout::Binding;
use crate::suite::random::Random;
use crate::test::{Dialect, Pipeline, Resource, Scalar, Shader, Stage, TargetEnv, Test};
use crate::{Session, SessionOptions};

/// The blocks for each kind and set of widths.
const SEEDS: u32 = 5;

/// A random block, and a shader that copies every number of it to `results`.
struct Sample {
    kind: Kind,
    text: String,
    /// The steps to each number, its type, and what it is set to.
    numbers: Vec<(Vec<u32>, Scalar, u32)>,
}

impl Sample {
    fn new(kind: Kind, widths: Widths, seed: u32) -> Sample {
        let mut random = Random::new(&format!("structs.{}.{}.{seed}", kind.name, widths as u8));
        let declaration = Declaration::random(kind, widths, &mut random);
        let (shape, mut numbers, mut body) = (declaration.shape(kind), Vec::new(), String::new());
        let is_cbuffer = kind.dialect == Dialect::Hlsl && kind.binding == Binding::Uniform;
        let root = if is_cbuffer || kind.is_structured() { "" } else { "block." };
        for (index, (steps, _, scalar)) in shape.scalars(RUNTIME_LENGTH).into_iter().enumerate() {
            writeln!(body, "    results[{index}] = uint({root}{});", shape.path(&steps)).unwrap();
            let value = if declaration.is_boolean(kind, &steps) { random.below(2) } else { 2 + random.below(126) };
            numbers.push((steps, scalar, value));
        }
        Sample { kind, text: format!("{}void main() {{\n{body}}}\n", interface(&declaration, kind)), numbers }
    }

    fn shader(&self) -> Shader {
        let flags = [self.kind.selector, "-enable-16bit-types"];
        let flags = flags.into_iter().filter(|flag| self.kind.dialect == Dialect::Hlsl && !flag.is_empty());
        Shader::source(self.kind.dialect, Stage::Compute, &self.text)
            .with_flags(flags)
            .with_target(TargetEnv::vulkan(1))
    }

    fn read_on_device(&self, session: &mut Session, bytes: &[u8]) -> Vec<u32> {
        let mut test = Test::default();
        if matches!(self.kind.packing, Packing::Scalar | Packing::Registers | Packing::C) {
            test.requirements.features.push("scalarBlockLayout".into());
        }
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let block = test.add_resource(Resource::buffer("block", &bytes));
        let results = test.add_resource(Resource::buffer("results", &vec![0u32; self.numbers.len()]));
        let pipeline = Pipeline::compute(test.add_shader(self.shader()));
        let pipeline = pipeline.bind(0, 1, vk::DescriptorType::STORAGE_BUFFER, results);
        test.dispatch(self.kind.binding.attach(pipeline, block), [1; 3]);
        let read_backs = session.play_and_read(&test).unwrap_or_else(|problem| panic!("{problem}\n{}", self.text));
        bytemuck::pod_collect_to_vec(&read_backs[results])
    }
}

/// All that comes before `main`.
fn interface(declaration: &Declaration, kind: Kind) -> String {
    let members = |members: &[Member]| -> String {
        members.iter().enumerate().map(|(index, it)| format!("    {};\n", member(it, index, kind))).collect()
    };
    let structs = declaration.structs.iter().enumerate();
    let structs: String = structs.map(|(index, it)| format!("struct S{index} {{\n{}}};\n", members(it))).collect();
    let block = format!("Block {{\n{}}}", members(&declaration.members));
    if kind.dialect == Dialect::Hlsl {
        let block = match kind.binding {
            Binding::Uniform => format!("[[vk::binding(0)]] cbuffer {block};"),
            Binding::Storage => format!("struct {block};\nStructuredBuffer<Block> block : register(t0);"),
            Binding::PushConstants => format!("struct {block};\n[[vk::push_constant]] Block block;"),
        };
        return format!("{structs}{block}\nRWStructuredBuffer<uint> results : register(u1);\n[numthreads(1, 1, 1)]\n");
    }
    let order = if declaration.row_major { "row_major" } else { "column_major" };
    let storage = ["binding = 0) uniform", "binding = 0) buffer", "std430) uniform"][kind.binding as usize];
    format!(
        "#version 450\n#extension GL_EXT_scalar_block_layout : require\n\
         #extension GL_EXT_shader_explicit_arithmetic_types : require\n\
         {structs}layout({}, {order}, {storage} {block} block;\n\
         layout(binding = 1) buffer Results {{ uint results[]; }};\n",
        kind.selector
    )
}

fn member(member: &Member, index: usize, kind: Kind) -> String {
    let is_glsl = kind.dialect == Dialect::Glsl;
    let (mut text, mut ty) = (format!("{} m{index}", type_name(member.ty.innermost(), is_glsl)), &member.ty);
    while let Type::Array(element, length) = ty {
        (text, ty) = (format!("{text}[{}]", length.map_or(String::new(), |it| it.to_string())), element);
    }
    if let Some(row_major) = member.row_major {
        let order = if row_major == is_glsl { "row_major" } else { "column_major" };
        text = if is_glsl { format!("layout({order}) {text}") } else { format!("{order} {text}") };
    }
    match (member.offset, member.align) {
        (Some(offset), _) if is_glsl => format!("layout(offset = {offset}) {text}"),
        (Some(at), _) if kind.binding == Binding::Uniform => {
            format!("{text} : packoffset(c{}{})", at / 16, ["", ".y", ".z", ".w"][at as usize % 16 / 4])
        }
        (Some(offset), _) => format!("[[vk::offset({offset})]] {text}"),
        (_, Some(align)) => format!("layout(align = {align}) {text}"),
        _ => text,
    }
}

fn type_name(ty: &Type, is_glsl: bool) -> String {
    let (scalar, family, size) = match *ty {
        Type::Numbers { scalar, count: 1, boolean } => ((!boolean).then_some(scalar), "", String::new()),
        Type::Numbers { scalar, count, boolean } => ((!boolean).then_some(scalar), "vec", count.to_string()),
        Type::Matrix { scalar, columns, rows } => (Some(scalar), "mat", format!("{columns}x{rows}")),
        Type::Struct(index) => return format!("S{index}"),
        Type::Array(..) => unreachable!("dimensions follow the member's name"),
    };
    let short = scalar.map_or("b".into(), |scalar| format!("{scalar:?}").to_lowercase());
    match short.split_at(1) {
        _ if is_glsl && !family.is_empty() => format!("{short}{family}{size}"),
        ("f", bits) => format!("float{bits}_t{size}"),
        ("i", bits) => format!("int{bits}_t{size}"),
        ("u", bits) => format!("uint{bits}_t{size}"),
        _ => format!("bool{size}"),
    }
}

/// The text that selects a number, by the rules in docs/structs.md. `room` is the bytes up to the next value.
fn selector(reflection: &Reflection, ty: &reflect::Type, steps: &[u32], room: u64) -> String {
    use reflect::Type::{Array, Matrix, Struct};
    let is_last = |index: u32, length: u32, stride: u64| index + 1 == length && u64::from(length) * stride > room;
    match (ty, steps) {
        (&Struct(index), &[step, ref rest @ ..]) => {
            let members = &reflection.structs[index].members;
            let (member, next) = (&members[step as usize], members.get(step as usize + 1));
            let room = next.and_then(|it| it.offset).unwrap_or(room) - member.offset.unwrap();
            format!(".{}{}", member.name, selector(reflection, &member.ty, rest, room))
        }
        (&Array { ref element, length: Some(length), stride: Some(stride), .. }, &[index, ref rest @ ..]) => {
            match is_last(index, length, stride) {
                true => format!("_last{}", selector(reflection, element, rest, room - u64::from(index) * stride)),
                false => format!("[{index}]{}", element_selector(reflection, element, rest, stride)),
            }
        }
        (&Matrix { columns, rows, stride: Some(stride), row_major, .. }, &[column, row]) => {
            let (count, vector, lane) = if row_major { (rows, row, column) } else { (columns, column, row) };
            if is_last(vector, count, stride) { format!("_last[{lane}]") } else { format!("[{vector}][{lane}]") }
        }
        _ => steps.iter().map(|step| format!("[{step}]")).collect(),
    }
}

fn element_selector(reflection: &Reflection, ty: &reflect::Type, steps: &[u32], stride: u64) -> String {
    use reflect::Type::{Array, Matrix, Scalar, Vector};
    let size = match *ty {
        Scalar(scalar) => u64::from(scalar.bits() / 8),
        Vector(scalar, count) => u64::from(scalar.bits() / 8 * count),
        Matrix { columns, rows, stride, row_major, .. } => {
            stride.unwrap() * u64::from(if row_major { rows } else { columns })
        }
        Array { length, stride, .. } => stride.unwrap() * u64::from(length.unwrap()),
        _ => stride,
    };
    format!("{}{}", if size == stride { "" } else { ".value" }, selector(reflection, ty, steps, stride))
}

/// Programs that print each block as a line of bytes.
#[derive(Default)]
struct Programs {
    rust: String,
    rust_calls: String,
    c: String,
    c_calls: String,
}

impl Programs {
    fn add(&mut self, prefix: &str, sample: &Sample, reflection: &Reflection) -> std::fmt::Result {
        let (block, member) =
            if sample.kind.is_structured() { ("StructuredBuffer_Block", "data") } else { ("Block", "") };
        let ty = reflection.resources[0].element_type();
        let reflect::Type::Struct(index) = *ty else { panic!("the first resource is no block") };
        let (members, name) = (&reflection.structs[index].members, format!("{prefix}{block}"));
        let last = members.last().unwrap();
        let tail = match last.ty {
            reflect::Type::Array { ref element, length: None, stride, .. } => Some((element, stride.unwrap())),
            _ => None,
        };
        let alias = format!("{name}_{}", if member.is_empty() { &last.name } else { member });
        let variables = [
            (!sample.kind.is_structured()).then(|| ("head", name.clone(), 1)),
            tail.map(|_| ("tail", alias, RUNTIME_LENGTH)),
        ];
        let (mut rust, mut c) = (String::new(), String::new());
        for (variable, ty, count) in variables.iter().flatten() {
            writeln!(rust, "let mut {variable} = [filled::<{ty}>(); {count}];")?;
            writeln!(c, "{ty} {variable}[{count}]; memset({variable}, 0xcd, sizeof {variable});")?;
        }
        for (steps, scalar, value) in &sample.numbers {
            let place = match (tail, &steps[..]) {
                (Some((element, stride)), [first, index, rest @ ..]) if *first as usize + 1 == members.len() => {
                    format!("tail[{index}]{}", element_selector(reflection, element, rest, stride))
                }
                _ => format!("head[0]{}", selector(reflection, ty, steps, u64::MAX)),
            };
            let bits =
                if *scalar == Scalar::F16 { half::f16::from_f32(*value as f32).to_bits().into() } else { *value };
            writeln!(rust, "{place} = {bits}u16 as _;")?;
            writeln!(c, "{place} = {bits};")?;
        }
        for (variable, ..) in variables.iter().flatten() {
            writeln!(rust, "show(bytemuck::bytes_of(&{variable}));")?;
            writeln!(c, "show({variable}, sizeof {variable});")?;
        }
        writeln!(self.rust, "{}fn {prefix}() {{\n{rust}}}", reflection.to_rust_structs(prefix).unwrap())?;
        let header = reflection.to_c_structs(prefix).unwrap().replace("#pragma once", "");
        writeln!(self.c, "{header}static void {prefix}(void) {{\n{c}}}")?;
        writeln!(self.rust_calls, "{prefix}(); println!();")?;
        writeln!(self.c_calls, "{prefix}(); puts(\"\");")
    }

    /// What the Rust program prints. The C program must print the same, and be C++ too.
    fn run(&self) -> String {
        let Programs { rust, rust_calls, c, c_calls } = self;
        let rust = format!(
            "#![forbid(unsafe_code)]\n{rust}\n\
             fn filled<T: bytemuck::Pod>() -> T {{ bytemuck::pod_read_unaligned(&vec![0xcd; size_of::<T>()]) }}\n\
             fn show(bytes: &[u8]) {{ bytes.iter().for_each(|byte| print!(\"{{byte}} \")) }}\n\
             fn main() {{\n{rust_calls}}}"
        );
        let c = format!(
            "#include <stdio.h>\n#include <string.h>\n\
             static void show(const void *data, size_t size) {{\n\
             for (size_t at = 0; at < size; at++) printf(\"%d \", ((const unsigned char *)data)[at]);\n}}\n\
             {c}int main(void) {{\n{c_calls}}}"
        );
        let printed = run_rust(&rust);
        assert!(printed == run_c(&c), "Rust and C wrote different bytes");
        printed
    }
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// Compiles with the bytemuck that cargo built for this test. Other builds may have left some with fewer features.
fn run_rust(program: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let dependencies = std::env::current_exe().unwrap().with_file_name("");
    let compile = |text: &str, library: &Path| {
        std::fs::write(folder.path().join("main.rs"), text).unwrap();
        let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc.args(["main.rs", "--edition=2024", "-Dwarnings", "-L"]).arg(&dependencies);
        output_of(rustc.arg(format!("--extern=bytemuck={}", library.display())).current_dir(&folder))
    };
    let probe =
        "#[repr(C)] #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)] pub struct A([u8; 99]); fn main() {}";
    let is_library = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("libbytemuck-") && path.extension().unwrap() == "rlib"
    };
    let mut libraries = std::fs::read_dir(&dependencies).unwrap().map(|entry| entry.unwrap().path()).filter(is_library);
    let library = libraries.find(|library| compile(probe, library).is_ok()).expect("bytemuck should have been built");
    compile(program, &library).unwrap_or_else(|messages| panic!("{messages}"));
    output_of(&mut Command::new(folder.path().join("main"))).unwrap()
}

fn run_c(program: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.c"), program).unwrap();
    for (compiler, flags) in [("c++", ["-xc++", "-std=c++20", "-fsyntax-only"]), ("cc", ["-std=c11", "-o", "main"])] {
        let mut command = Command::new(compiler);
        command
            .args(flags)
            .args(["-Wall", "-Wextra", "-Wpadded", "-pedantic", "-Werror", "main.c"])
            .current_dir(&folder);
        output_of(&mut command).unwrap_or_else(|messages| panic!("{messages}"));
    }
    output_of(&mut Command::new(folder.path().join("main"))).unwrap()
}

#[test]
fn the_device_reads_what_rust_and_c_wrote_to_random_blocks() {
    let mut session = Session::new(&SessionOptions::default()).unwrap();
    let (mut samples, mut programs) = (Vec::new(), Programs::default());
    for kind in KINDS {
        for widths in [Widths::Plain, Widths::Wide, Widths::Small] {
            samples.extend((0..SEEDS).map(|seed| Sample::new(kind, widths, seed)));
        }
    }
    for (index, sample) in samples.iter().enumerate() {
        let compiled = session.compile(&sample.shader()).unwrap_or_else(|problem| panic!("{problem}\n{}", sample.text));
        programs.add(&format!("b{index}_"), sample, compiled.artifact.unwrap().reflection()).unwrap();
    }
    for form in ["_last", "_last_last", "_short", "_element", "packed(", "_OFFSET", "`[j][i]`", "`F16`", "is true"] {
        assert!(programs.rust.contains(form), "no block has `{form}`");
    }
    let printed = programs.run();
    assert_eq!(printed.lines().count(), samples.len());
    for (sample, line) in samples.iter().zip(printed.lines()) {
        let bytes: Vec<u8> = line.split_whitespace().map(|byte| byte.parse().unwrap()).collect();
        let expected = Vec::from_iter(sample.numbers.iter().map(|number| number.2));
        assert_eq!(sample.read_on_device(&mut session, &bytes), expected, "{}", sample.text);
    }
}

#[test]
fn names_that_the_languages_keep_or_that_clash_still_compile() {
    let text = "#version 450
        #extension GL_EXT_buffer_reference : require
        struct u32 { float self, type, type_, _padding12; };
        struct Self { u32 u32; uint uint32_t, NULL, INT32_MAX, delete, _; };
        struct Scene_weights_element { float x; };
        layout(buffer_reference) buffer Node { Node next; float weights[]; };
        layout(binding = 0) uniform Scene { float weights[2]; Self Self_; Scene_weights_element linux; Node match; };
        layout(binding = 1) buffer Node_weights { Scene_weights_element TypeWithoutPadding[2]; bool and; };
        void main() {}";
    let artifact = shaderproof::compile(shaderproof::Source::new("a.comp", text), &Default::default()).unwrap();
    let (rust, c) =
        (artifact.reflection().to_rust_structs("").unwrap(), artifact.reflection().to_c_structs("").unwrap());
    let rust = format!(
        "{rust} fn main() {{
            use std::mem::offset_of;
            let offsets = [offset_of!(Scene, Self_.u32.type_), offset_of!(Scene, match_), Node_weights_2_OFFSET];
            print!(\"{{offsets:?}} {{}}\", size_of::<Node_weights>());
        }}"
    );
    assert_eq!(run_rust(&rust), "[40, 96, 8] 12");
    let c = format!(
        "#include <stdio.h>\n{}int main(void) {{
            printf(\"%zu %zu\", offsetof(Scene, Self_.u32.type), offsetof(Scene, Self_.delete_));
        }}",
        c.replace("#pragma once", "")
    );
    assert_eq!(run_c(&c), "36 60");
}
