//! Turns a file's bytes into text with `\n` line ends.

/// Reads UTF-8, or UTF-16 with a byte-order mark. Bytes of any other encoding become U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] => utf16(&bytes[2..], u16::from_le_bytes),
        [0xFE, 0xFF, ..] => utf16(&bytes[2..], u16::from_be_bytes),
        _ => {
            if bytes.starts_with(b"\xEF\xBB\xBF") {
                bytes.drain(..3);
            }
            String::from_utf8(bytes).unwrap_or_else(|error| legacy(error.into_bytes()))
        }
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The second byte of a Shift-JIS character may be `\`, which must not join a comment to the next line.
fn legacy(mut bytes: Vec<u8>) -> String {
    let mut after_lead = false;
    for byte in &mut bytes {
        if after_lead && *byte == b'\\' {
            *byte = 0xFF;
        }
        after_lead = !after_lead && matches!(*byte, 0x81..=0x9F | 0xE0..=0xFC);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
