//! Programs of several GLSL files, under glslang's flags. Each `#version` in an input begins a file.

use fastrand::Rng;
use libfuzzer_sys::Corpus;
use shaderproof::{Options, Source, Stage};

const MAX_FILES: usize = 4;

/// Flags, and the environment that they mean to `spirv-val`.
const TARGETS: [(&str, &str); 7] = [
    ("-V", "vulkan1.0"),
    ("-V --target-env vulkan1.3", "vulkan1.3"),
    ("-V -R", "vulkan1.0"),
    ("-V -R --target-env vulkan1.2", "vulkan1.2"),
    ("-V -R --target-env vulkan1.4", "vulkan1.4"),
    ("-G", "opengl4.5"),
    ("-G --keep-uncalled", "opengl4.5"),
];

/// Their number shares no factor with that of the targets, so that all combinations occur.
const EXTRAS: [&str; 5] = ["", "-Os", "-g", "-O -l --lto", "--invert-y --nan-clamp --hlsl-offsets"];

/// Links the files in `data`, and panics if an invalid module comes out. Its length picks the flags.
pub fn compile_program(data: &[u8]) -> Corpus {
    let ((target, environment), extra) = (TARGETS[data.len() % TARGETS.len()], EXTRAS[data.len() % EXTRAS.len()]);
    let flags = format!("{target} {extra} --auto-map-bindings --auto-map-locations");
    let options = Options::from_glslang_flags(&Vec::from_iter(flags.split_whitespace())).unwrap();
    let text = String::from_utf8_lossy(data);
    let mut files: Vec<_> = split(&text).into_iter().map(|file| (crate::guess_stage(file), file.to_owned())).collect();
    chain_entry_points(&mut files);
    let source = |(index, (stage, file))| Source::new(format!("file{index}"), file).with_stage(stage);
    let result = shaderproof::compile_program(files.into_iter().enumerate().map(source).collect(), &options);
    crate::judge(result, &text, environment)
}

/// Makes one input of two: the files of `first`, and then a file of `second` or a copy of one of its own.
pub fn join(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    let (mut rng, [first, second]) = (Rng::with_seed(seed.into()), [first, second].map(String::from_utf8_lossy));
    let mut files = split(&first);
    // A copy shares all its declarations, so each later change to it is a near miss for the linker.
    let added = split(if rng.bool() { &first } else { &second });
    files.truncate(MAX_FILES - 1);
    files.extend(rng.choice(added));
    let joined = files.join("\n");
    out.get_mut(..joined.len()).map_or(0, |out| {
        out.copy_from_slice(joined.as_bytes());
        out.len()
    })
}

fn split(text: &str) -> Vec<&str> {
    let later = text.match_indices("#version").map(|(at, _)| at).skip(1).take(MAX_FILES - 1);
    let bounds: Vec<_> = [0].into_iter().chain(later).chain([text.len()]).collect();
    bounds.array_windows().map(|&[start, end]| &text[start..end]).collect()
}

/// A stage has one `main`. Those of its later files get other names, and the first calls them.
fn chain_entry_points(files: &mut [(Stage, String)]) {
    for later in 1..files.len() {
        let stage = files[later].0;
        let Some(first) = files[..later].iter().position(|file| file.0 == stage) else { continue };
        files[later].1 = files[later].1.replace("void main(", &format!("void main{later}("));
        if let Some((before, rest)) = files[first].1.split_once("void main(")
            && let Some((head, body)) = rest.split_once('{')
        {
            files[first].1 = format!("{before}void main{later}(); void main({head}{{ main{later}(); {body}");
        }
    }
}
