#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let words: Vec<u32> = data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let _ = shaderproof::disassemble(&words);
});
