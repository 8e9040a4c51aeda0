#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| -> libfuzzer_sys::Corpus { shaderproof_fuzz::compile_program(data) });
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderproof_fuzz::mutate(data, size, max_size, seed)
});
libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    shaderproof_fuzz::join(first, second, out, seed)
});
