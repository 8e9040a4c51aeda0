//! Mistakes in scripts, files as people save them, and damaged input.

#[path = "../../tests/harness/samples.rs"]
mod samples;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use samples::{own_scripts, passing};

use super::{Script, ScriptFormat, Surroundings};
use crate::test::{Code, Command};

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[track_caller]
fn assert_mistakes(format: ScriptFormat, cases: &[(&str, usize, &str)]) {
    for &(text, line, cause) in cases {
        let error = format.parse(text, Surroundings::default()).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
        assert!(error.line == line && error.message.contains(cause), "{error}\nfor:\n{text}");
    }
}

#[test]
fn a_mistake_in_amberscript_gets_its_line_and_cause() {
    let changed = |from, to| passing().replace(from, to);
    assert_mistakes(
        ScriptFormat::Amber,
        &[
            ("#!amber\n\nBUFER b", 3, "did you mean 'BUFFER'?"),
            ("BUFFER b DATA_TYPE vec5<float> SIZE 1 FILL 0", 1, "unknown type 'vec5<float>'"),
            ("BUFFER b FORMAT R8G8B8A8_UNROM", 1, "did you mean 'R8G8B8A8_UNORM'?"),
            ("BUFFER b DATA_TYPE uint8 DATA\n1\n300\nEND", 3, "300 does not fit into 8 bits"),
            ("BUFFER b DATA_TYPE int32 DATA 1 \u{2212}2 END", 1, "not the ASCII minus"),
            ("\u{1b}[1mBUFFER b", 1, "'?[1mBUFFER', which holds a control character (U+001B)"),
            ("BUFFER\u{a0}b", 1, "a no-break space"),
            ("\nSHADER compute s GLSL\nvoid main() {}\n", 2, "has no END"),
            ("DEVICE_FEATURE shaderInt61", 1, "did you mean 'shaderInt16'?"),
            ("IMAGE i FORMAT R8_UNORM WIDTH 2 HEIGHT 2 DATA 1 2 3 END", 1, "has 4 texels, but the data has 3"),
            ("IMAGE i FORMAT BC4_UNORM_BLOCK WIDTH 5 HEIGHT 4 DATA 1 2 END", 1, "has 2 blocks, but the data has 1"),
            (
                "IMAGE i FORMAT BC4_UNORM_BLOCK WIDTH 4 HEIGHT 4\nEXPECT i IDX 0 EQ 0",
                2,
                "only a shader can read its texels",
            ),
            ("IMAGE i FORMAT R8_UNORM WIDTH 2 HEIGHT 2 RESIDENT 1 0 SIZE 2 2", 1, "do not fit into it"),
            ("PIPELINE graphics p\nVIEWPORT INDEX 1 0 0 SIZE 1 1", 2, "the viewport 0 must come before"),
            (&changed("AS storage", "AS input_attachment INDEX 0"), 13, "only a graphics pipeline"),
            (&changed("BINDING 0", "BINDING 0\nBIND BUFFER data AS uniform HEAP_INDEX 0"), 14, "sets or heaps"),
            (&changed("BUFFER data AS", "BUFFER date AS"), 10, "unknown buffer 'date'; did you mean 'data'?"),
            (&changed("BINDING 0", "BINDING 0 DESCRIPTOR_OFFSET 256"), 13, "leaves 'data'"),
            (&changed("1 1 1", "1 1"), 13, "found the end of the line"),
            (&changed("IDX 0 EQ", "IDX 0 \\\n EQUALS"), 15, "expected a comparison (EQ, NE,"),
        ],
    );
}

#[test]
fn a_mistake_in_vkscript_or_an_offload_test_gets_its_line_and_cause() {
    assert_mistakes(
        ScriptFormat::VkScript,
        &[
            ("[test]\nclear\ndepthTestEnabel true", 3, "did you mean 'depthTestEnable'?"),
            ("[test]\nprobe ssbo int 0:4 0 == 1", 2, "no buffer is bound at 0:4"),
            ("\n[fragmnet shader]\n", 2, "did you mean 'fragment shader'?"),
            ("[vertex data]\n0/R32G32_SFLOAT\n1 2\n3\n", 4, "expected a number"),
            ("[test]\n\ncompute 1 1 1", 3, "needs exactly one shader"),
        ],
    );
    assert_mistakes(
        ScriptFormat::Offload,
        &[
            (&offload("{ Name: a, Format: Int32, Dtaa: [1] }"), 6, "did you mean 'Data'?"),
            (&offload("{ Name: a, Format: Int16, Data: [1,\n 1.5] }"), 7, "1.5 is no integer"),
            (&offload("{ Name: a, Format: Int32 }\n\0"), 7, "a zero byte"),
            ("# XFAIL: Vulkan &\n", 1, "is no condition"),
        ],
    );
}

/// An offload test with one buffer, on line 6.
fn offload(buffer: &str) -> String {
    format!(
        "#--- s.hlsl\n\n#--- p.yaml\nShaders: [ {{ Stage: Compute, Entry: main }} ]\nBuffers:\n  - {buffer}\n#--- end\n\
         # RUN: %dxc_target -Fo %t.o %t/s.hlsl\n# RUN: %offloader %t/p.yaml %t.o\n"
    )
}

#[test]
fn absurd_sizes_are_refused_before_they_are_allocated() {
    let drawing = "SHADER vertex v PASSTHROUGH\nPIPELINE graphics p\nATTACH v\n";
    assert_mistakes(
        ScriptFormat::Amber,
        &[
            ("BUFFER b DATA_TYPE mat4x4<double> SIZE 4000000000 FILL 1", 1, "limit"),
            ("IMAGE i FORMAT R8_UNORM DIM_3D WIDTH 4000000000 HEIGHT 4000000000 DEPTH 4000000000", 1, "limit"),
            ("IMAGE i FORMAT R8_UNORM WIDTH 16384 HEIGHT 16384 SAMPLES 64", 1, "limit"),
            (&numbered(5, "BUFFER b# DATA_TYPE uint8 SIZE 500000000\n"), 5, "limit"),
            ("BUFFER b DATA_TYPE float[4000000000] SIZE 1 FILL 1", 1, "limit"),
            (&format!("{drawing}FRAMEBUFFER_SIZE 1000000 1000000\nEND"), 5, "limit"),
            (&format!("{drawing}END\nRUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 4000000000 4000000000"), 5, "limit"),
            (&format!("{drawing}END\nREPEAT 4000000000\nCLEAR p\nEND"), 7, "limit"),
        ],
    );
    assert_mistakes(
        ScriptFormat::VkScript,
        &[
            ("[require]\nfbsize 4000000000 4000000000\n[test]\nclear", 4, "limit"),
            ("[test]\nssbo 0 4000000000", 2, "limit"),
            ("[test]\nuniform int 4000000000 1", 2, "limit"),
        ],
    );
    assert_mistakes(
        ScriptFormat::Offload,
        &[
            (&offload("{ Name: a, Format: Int32, FillSize: 4000000000 }"), 6, "limit"),
            (&offload("{ Name: a, Format: Int32, FillSize: 1000000, ArraySize: 60000 }"), 6, "limit"),
            (&offload("{ Name: a, Format: Int32, FillSize: 4, ArraySize: 4000000000 }"), 6, "from 1 to 65536"),
            (&after_buffer("Results: [ { Result: r, Rule: BufferExact, Actual: a, Expected: a } ]"), 7, "limit"),
            (&after_buffer("PushConstants: [ { Values: [ { Format: Int32, Offset: 4000000000 } ] } ]"), 7, "limit"),
            (
                &after_buffer(&format!("AccelerationStructures: {{ BLAS: [ {{ Name: b, AABBs: [ {BOXES} ] }} ] }}")),
                7,
                "limit",
            ),
        ],
    );
}

const BOXES: &str = "{ AABBBuffer: a, AABBCount: 4000000000, AABBStride: 0 }";

/// An offload test with a large buffer `a`, and then `line` as its line 7.
fn after_buffer(line: &str) -> String {
    offload(&format!("{{ Name: a, Format: Int32, FillSize: 100000000 }}\n{line}"))
}

/// `text` several times, each with another number for its `#`.
fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[test]
fn copies_that_a_short_script_asks_for_are_limited_too() {
    let descriptors = format!("BIND BUFFER_ARRAY {}AS storage DESCRIPTOR_SET 0 BINDING 0", "b ".repeat(20_000));
    let pipeline = format!("BUFFER b DATA_TYPE int32 SIZE 1\nPIPELINE compute p\n{descriptors}\nEND\n");
    let script = pipeline + &numbered(1000, "DERIVE_PIPELINE p# FROM p\nEND\n");
    let error = ScriptFormat::Amber.parse(&script, Surroundings::default()).unwrap_err();
    assert!(error.message.contains("limit of 512 MiB"), "{error}");
}

#[test]
fn files_as_people_save_them_give_the_same_test() {
    let folder = folder_with(&[("numbers.txt", "1 -2 16")]);
    let read = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        format!("{:?}", Script::read(&folder.path().join(name), None).unwrap())
    };
    for path in own_scripts() {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            utf16,
        ];
        let clean = read(name, text.as_bytes());
        variants.iter().for_each(|variant| assert_eq!(read(name, variant), clean, "{name}"));
        assert_eq!(read(&format!("Über {}", name.to_uppercase()), text.as_bytes()), clean);
    }
    let ending = [passing().as_bytes(), b"# caf\xe9 \x93\xfa"].concat();
    assert_eq!(read("latin.amber", &ending), read("plain.amber", passing().trim_end().as_bytes()));
}

#[test]
fn data_comes_from_png_binary_and_hexadecimal_files() {
    let text = "#!amber
        BUFFER picture FORMAT B8G8R8A8_UNORM FILE PNG two.png
        BUFFER bytes DATA_TYPE uint8 SIZE 4 FILE BINARY three.bin
        BUFFER halves DATA_TYPE float16 DATA 0.3 -1e9 END
        SHADER compute words SPIRV-HEX
        0x03 0x02 0x23 0x07
        END
        PIPELINE compute pipeline
          ATTACH words
        END";
    let folder = folder_with(&[("files.amber", text), ("three.bin", "abc")]);
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path().join("two.png")).unwrap(), 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[1, 2, 3, 4, 5, 6]).unwrap();

    let test = Script::read(&folder.path().join("files.amber"), None).unwrap().test;
    assert_eq!(
        (test.resources[0].image.unwrap().size, &test.resources[0].data[..]),
        ([2, 1, 1], &[3, 2, 1, 255, 6, 5, 4, 255][..])
    );
    assert_eq!(test.resources[1].data, b"abc\0");
    // The nearest half to 0.3 is 0x34cd, and Amber rounds towards zero.
    assert_eq!(test.resources[2].data, [0xcc, 0x34, 0xff, 0xfb]);
    assert!(matches!(&test.shaders[0].code, Code::Words(words) if words == &[0x0723_0203]));
}

#[test]
fn a_misspelt_extension_is_a_mistake_and_a_newer_one_is_not() {
    let scripts = [
        (ScriptFormat::Amber, "#!amber\nDEVICE_EXTENSION "),
        (ScriptFormat::VkRunner, "[require]\n"),
        (ScriptFormat::Offload, "# UNSUPPORTED: *\n# REQUIRES: "),
    ];
    for (format, start) in scripts {
        let misspelt = format!("{start}VK_KHR_shader_clokc");
        assert_mistakes(format, &[(&misspelt, 2, "did you mean 'VK_KHR_shader_clock'?")]);
        for name in ["VK_KHR_shader_clock", "VK_KHR_shader_clock2", "VK_KHX_shader_clock", "VK_KHR_teleporter"] {
            assert!(format.parse(&format!("{start}{name}"), Surroundings::default()).is_ok(), "{name}");
        }
    }
}

#[test]
fn flags_stand_on_one_line_or_on_several() {
    let read = |flags: &dyn Fn(&str) -> String| {
        let (geometry, instance) = (flags("OPAQUE NO_DUPLICATE_ANY_HIT"), flags("FORCE_OPAQUE 2"));
        let text = format!(
            "ACCELERATION_STRUCTURE BOTTOM_LEVEL b\nGEOMETRY AABBS\n{geometry}\n0 0 0 1 1 1\nEND\nEND
            ACCELERATION_STRUCTURE TOP_LEVEL t\nBOTTOM_LEVEL_INSTANCE b\n{instance}\nMASK 3\nEND\nEND
            PIPELINE raytracing library\n{}\nEND\nPIPELINE raytracing p\nUSE_LIBRARY library\nEND",
            flags("LIBRARY")
        );
        format!("{:?}", ScriptFormat::Amber.parse(&text, Surroundings::default()).unwrap().test)
    };
    let one_line = read(&|names| format!("FLAGS {names}"));
    assert_eq!(read(&|names| format!("FLAGS\n{}\nEND", names.replace(' ', " # one each\n"))), one_line);
    for flags in ["OPAQUE | NO_DUPLICATE_ANY_HIT", "FLIP_FACING | FORCE_OPAQUE", "mask: 3", "LIBRARY"] {
        assert!(one_line.contains(flags), "{flags} in {one_line}");
    }
}

#[test]
fn the_dialects_of_vkscript_lay_out_buffers_differently() {
    let writes = |format: ScriptFormat, commands: &str| {
        let test = format.parse(&format!("[test]\n{commands}"), Surroundings::default()).unwrap().test;
        let mut bytes = test.resources[0].data.clone();
        for command in &test.commands {
            let Command::Write { offset, bytes: new, .. } = command else { panic!("{command:?}") };
            bytes[*offset..][..new.len()].copy_from_slice(new);
        }
        bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect::<Vec<_>>()
    };
    let (amber, vkrunner) = (|text| writes(ScriptFormat::VkScript, text), |text| writes(ScriptFormat::VkRunner, text));
    assert_eq!(amber("uniform ubo 0 float 0 1 2"), [1., 2.]);
    assert_eq!(vkrunner("uniform ubo 0 float 0 1 2"), [1., 0., 0., 0., 2.]);
    assert_eq!(vkrunner("ubo layout std430\nubo 0 subdata float 0 1 2"), [1., 2.]);
    assert_eq!(amber("ssbo 0 subdata float 0 1\nssbo 0 2"), [1., 0.]);
    assert_eq!(vkrunner("ssbo 0 subdata float 0 0x3f800000\nssbo 0 8"), [1., 0.]);
    assert_eq!(vkrunner("push layout row_major\npush mat3x2 0 1 2 3 4 5 6"), [1., 3., 5., 0., 2., 4., 6.]);
    assert_eq!(vkrunner("push layout row_major\npush layout std140\npush mat2 0 1 2 3 4"), [1., 2., 0., 0., 3., 4.]);
    assert_eq!(amber("push float 12 4\npush vec3 0 1 2 3"), [1., 2., 3., 4.]);
    assert_mistakes(
        ScriptFormat::VkRunner,
        &[
            ("[test]\nssbo layout std403", 2, "did you mean 'std430'?"),
            ("[require]\nsubgroup_sise 8", 2, "did you mean 'subgroup_size'?"),
            ("[require]\nvulkan 1.x", 2, "no version of Vulkan"),
            ("[require]\ncooperative_matrix m=8 q=8", 2, "'q=8'"),
        ],
    );
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_script_is_read_or_refused_at_one_of_its_lines(
        path in prop::sample::select(own_scripts()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..4), 1..4),
    ) {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
        for (at, other, kind) in edits {
            let (at, other) = (at.index(words.len()), other.index(words.len()));
            words[at] = match kind {
                0 => "",
                1 => words[other],
                _ => ["0 ", "-1 ", "4294967295 ", "nan ", "END\n", "\\", "\"", "é "][other % 8],
            };
        }
        if let Err(error) = ScriptFormat::of_path(&path).unwrap().parse(&words.concat(), Surroundings::default()) {
            prop_assert!((1..=text.lines().count() + 4).contains(&error.line), "{error}");
        }
    }
}
