#![no_main]

use shaderproof::{HlslFlavor, Include, Options, Source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut options = Options::new();
    // Every include is the input's second half.
    let half = data[data.len() / 2..].to_vec();
    options.set_include_callback(move |request| Ok(Include::new(request.name, half.clone())));
    options.set_hlsl_flavor(if data.len().is_multiple_of(2) { HlslFlavor::Dxc } else { HlslFlavor::Glslang });
    for name in ["fuzz.frag", "fuzz.frag.hlsl"] {
        let _ = shaderproof::preprocess(Source::new(name, data), &options);
    }
});
