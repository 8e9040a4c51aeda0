#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| shaderproof_fuzz::compile(data, shaderproof::Language::Hlsl));
