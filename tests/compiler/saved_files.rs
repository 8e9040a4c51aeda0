//! Files as editors save them give the same module as the clean file.

use crate::support::{self, Folder, PROGRAM, assert_holds};

crate::tests!(
    every_encoding_gives_the_same_module,
    lines_count_the_same_with_any_line_end,
    unusual_paths_work,
    half_a_character_is_no_backslash
);

const MAIN: &str = "#version 450\n// NOTE\n#include \"x.h\"\nlayout(location = 0) out vec4 color; /* NOTE */\n\
    void main() { color = vec4(TINT); }\n";
const HEADER: &str = "// NOTE\n#define TINT \\\n 0.25\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace("NOTE", "é 𝄞").replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn with_comment(text: &str, comment: &[u8]) -> Vec<u8> {
    text.split("NOTE").map(str::as_bytes).collect::<Vec<_>>().join(comment)
}

fn every_encoding_gives_the_same_module() {
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 8] = [
        ("byte-order mark", |text| format!("\u{FEFF}{text}").into()),
        ("UTF-16 LE", |text| utf16(text, u16::to_le_bytes)),
        ("UTF-16 BE", |text| utf16(text, u16::to_be_bytes)),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("no final newline", |text| text.trim_end().into()),
        ("Latin-1", |text| with_comment(text, b"caf\xE9")),
        // The last character's second byte is a backslash.
        ("Shift-JIS", |text| with_comment(text, b"\x89\xC2\x94\x5C")),
    ];
    let folder = Folder::with(&[("a.frag", MAIN), ("x.h", HEADER)]);
    let clean = folder.succeed("glslc a.frag -o -").stdout_bytes;
    for (name, save) in forms {
        folder.write("a.frag", save(MAIN));
        folder.write("x.h", save(HEADER));
        let output = folder.run("glslc a.frag -o -");
        assert!(output.stdout_bytes == clean && output.stderr.is_empty(), "{name}: {}", output.stderr);
    }
}

fn lines_count_the_same_with_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let folder =
            Folder::with(&[("a.frag", &"#version 450\n#define A \\\n 1\n/*\n*/\n#error here\n".replace('\n', end))]);
        assert_holds(&folder.run("glslc -E a.frag").stderr, "a.frag:6: error: here\n");
    }
}

fn unusual_paths_work() {
    let main = MAIN.replace("x.h", "sub folder\\tëinte #1 $.h");
    let folder = Folder::with(&[("my shaders/A.FRAG", &main), ("my shaders/sub folder/tëinte #1 $.h", HEADER)]);
    let flags = ["glslc", "my shaders/A.FRAG", "-o", "ré sultat.spv", "-MD", "-MF", "d"];
    let output = support::run(folder.command(PROGRAM).args(flags), b"");
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert_holds(&folder.assembly("ré sultat.spv"), "OpEntryPoint Fragment");
    let rule = "ré\\ sultat.spv: my\\ shaders/A.FRAG my\\ shaders/sub\\ folder/tëinte\\ \\#1\\ $$.h\n";
    assert_eq!(folder.text("d"), rule);
}

fn half_a_character_is_no_backslash() {
    let folder = Folder::with(&[]);
    let text = "#if 0\n#pragma region NOTE\n#endif\n[note(\"NOTE\")] first // NOTE\nsecond // é\\\nthird\n";
    folder.write("a.hlsl", with_comment(text, b"\x95\x5C"));
    let output = folder.succeed("glslc -E a.hlsl").stdout;
    assert!(output.contains("first") && output.contains("second") && !output.contains("third"), "{output}");
}
