#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| -> libfuzzer_sys::Corpus {
    shaderproof_fuzz::compile(data, shaderproof::Language::Glsl)
});
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderproof_fuzz::mutate(data, size, max_size, seed)
});
