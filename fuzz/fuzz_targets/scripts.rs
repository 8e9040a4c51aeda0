#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| shaderproof_harness::read_as_every_format(text));
