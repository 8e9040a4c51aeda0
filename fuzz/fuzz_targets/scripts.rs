#![no_main]

use shaderproof_harness::formats::{ScriptFormat, Surroundings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for format in [ScriptFormat::Amber, ScriptFormat::VkScript, ScriptFormat::Offload] {
        // Without a folder, a script can read no file.
        let _ = format.parse(text, Surroundings::default());
    }
});
