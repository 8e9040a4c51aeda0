//! Turns a file's bytes into text with `\n` line ends.

/// Reads UTF-8, or UTF-16 with a byte-order mark. Bytes of any other encoding become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}
