//! Code pages and wide strings.

use crate::raw;

/// Binary data, or text that says by a byte-order mark what it is.
pub const UNSPECIFIED: u32 = 0;
pub const UTF8: u32 = 65001;
const UTF16: u32 = 1200;
const UTF16_BIG_ENDIAN: u32 = 1201;
const UTF32: u32 = 12000;
const UTF32_BIG_ENDIAN: u32 = 12001;
pub const WIDE: u32 = if cfg!(windows) { UTF16 } else { UTF32 };

/// `wchar_t`
#[cfg(windows)]
pub type Wide = u16;
#[cfg(not(windows))]
pub type Wide = u32;

/// UTF-32's mark begins with UTF-16's, so it comes first.
const MARKS: [(u32, &[u8]); 5] = [
    (UTF8, b"\xef\xbb\xbf"),
    (UTF32, b"\xff\xfe\0\0"),
    (UTF32_BIG_ENDIAN, b"\0\0\xfe\xff"),
    (UTF16, b"\xff\xfe"),
    (UTF16_BIG_ENDIAN, b"\xfe\xff"),
];

/// Drops the byte-order mark of this code page.
pub fn without_mark(bytes: &[u8], code_page: u32) -> &[u8] {
    let mark = MARKS.iter().find(|(page, _)| *page == code_page);
    mark.and_then(|(_, mark)| bytes.strip_prefix(*mark)).unwrap_or(bytes)
}

/// The size of the terminator, in the two code pages whose blobs can be strings.
pub fn terminator_size(code_page: u32) -> Option<usize> {
    [(UTF8, 1), (WIDE, size_of::<Wide>())].into_iter().find_map(|(page, size)| (page == code_page).then_some(size))
}

/// The text, without terminators. A mark wins over the code page, since programs claim one for files they never looked at.
/// Other code pages are read as UTF-8, which is right for the ASCII that code is written in.
pub fn decode(bytes: &[u8], code_page: u32) -> String {
    let marked = MARKS.iter().find_map(|(page, mark)| Some((*page, bytes.strip_prefix(*mark)?)));
    let (code_page, bytes) = marked.unwrap_or((code_page, bytes));
    let utf16 = |read: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&unit| read(unit)).collect::<Vec<_>>())
    };
    let utf32 = |read: fn([u8; 4]) -> u32| {
        let units = bytes.as_chunks().0.iter();
        units.map(|&unit| char::from_u32(read(unit)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    let mut text = match code_page {
        UTF16 => utf16(u16::from_le_bytes),
        UTF16_BIG_ENDIAN => utf16(u16::from_be_bytes),
        UTF32 => utf32(u32::from_le_bytes),
        UTF32_BIG_ENDIAN => utf32(u32::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.truncate(text.trim_end_matches('\0').len());
    text
}

/// With a terminator.
pub fn to_wide(text: &str) -> Vec<Wide> {
    #[cfg(windows)]
    let units = text.encode_utf16();
    #[cfg(not(windows))]
    let units = text.chars().map(u32::from);
    units.chain([0]).collect()
}

/// `None` for a null pointer.
pub unsafe fn from_wide(start: *const Wide) -> Option<String> {
    if start.is_null() {
        return None;
    }
    let length = (0..).take_while(|&at| unsafe { start.add(at).read() } != 0).count();
    Some(decode(bytemuck::cast_slice(unsafe { raw::slice(start, length) }), WIDE))
}

/// Null pointers in the list are passed over.
pub unsafe fn from_wide_list(list: *const *const Wide, count: u32) -> Vec<String> {
    unsafe { raw::slice(list, count as usize).iter().filter_map(|&word| from_wide(word)).collect() }
}
