//! The host writes a command line and a shader into one buffer, and finds the module or the messages in its place.

use std::sync::Mutex;

use shaderproof::{Error, Include, Options, Source};

static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Makes the buffer this long, keeping its content, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    let mut buffer = BUFFER.lock().unwrap();
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

/// Gives the length of the module, or the negated length of the messages.
#[unsafe(no_mangle)]
extern "C" fn compile() -> isize {
    let mut buffer = BUFFER.lock().unwrap();
    let (line, text) = buffer.split_at(buffer.iter().position(|&byte| byte == b'\n').unwrap());
    let (sign, output) = match module(str::from_utf8(line).unwrap(), text[1..].to_vec()) {
        Ok(module) => (1, module),
        Err(error) => (-1, error.to_string().into_bytes()),
    };
    *buffer = output;
    sign * buffer.len().cast_signed()
}

/// The line's last word names the shader. Any `#include` gives the shader itself.
fn module(line: &str, text: Vec<u8>) -> Result<Vec<u8>, Error> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut options = match words[0] {
        "glslc" => Options::from_glslc_flags(&words[1..]),
        "dxc" => Options::from_dxc_flags(&words[1..]),
        _ => Options::from_glslang_flags(&words),
    }?;
    let source = Source::new(words[words.len() - 1], text.clone());
    options.set_include_callback(move |request| Ok(Include::new(request.name, text.clone())));
    Ok(shaderproof::compile(source, &options)?.to_bytes())
}
