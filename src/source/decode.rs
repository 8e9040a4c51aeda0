//! Turns a file's bytes into text with `\n` line ends.

/// Reads UTF-8, or UTF-16 with a byte-order mark. Bytes of any other encoding become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    with_line_feeds(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// As [`decode`], without a copy for plain UTF-8.
pub fn decode_owned(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{FEFF}') => with_line_feeds(text),
        Ok(text) => decode(text.as_bytes()),
        Err(error) => decode(error.as_bytes()),
    }
}

fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
