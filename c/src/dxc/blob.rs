//! `IDxcBlob`, `IDxcBlobEncoding`, `IDxcBlobUtf8` and `IDxcBlobWide`.

use std::ffi::c_void;
use std::io::ErrorKind;

use super::com::{Bool, Class, Guid, HResult, This, Unknown, Vtable, call, vtable};
use super::{ids, text};
use crate::raw::{self, Buffer};

/// What keeps a blob's bytes alive.
pub enum Owner {
    Client,
    Blob {
        _parent: Unknown,
    },
    Library {
        _buffer: Buffer,
    },
    /// An `IMalloc`, and the block that it must free.
    Allocator(Unknown, *const c_void),
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Owner::Allocator(allocator, block) = self {
            unsafe { call!(allocator, 5, fn(*block => *const c_void) -> ()) };
        }
    }
}

pub struct Blob {
    start: *const c_void,
    size: usize,
    code_page: Option<u32>,
    /// The text ends with a terminator of this size, or is empty, and so is a string.
    terminator: Option<usize>,
    _owner: Owner,
}

impl Blob {
    /// A blob of `bytes` in place. They must live as long as `owner`.
    pub unsafe fn view(bytes: &[u8], code_page: Option<u32>, owner: Owner) -> Unknown {
        let bytes = code_page.map_or(bytes, |page| text::without_mark(bytes, page));
        let is_string =
            |&size: &usize| bytes.is_empty() || bytes.len().is_multiple_of(size) && bytes.ends_with(&[0; 4][..size]);
        let terminator = code_page.and_then(text::terminator_size).filter(is_string);
        let start = bytes.as_ptr().cast();
        Unknown::new(Blob { start, size: bytes.len(), code_page, terminator, _owner: owner })
    }

    pub fn copy(bytes: &[u8], code_page: Option<u32>) -> Unknown {
        let bytes = code_page.map_or(bytes, |page| text::without_mark(bytes, page));
        Self::owning(Buffer::new(bytes), code_page, None)
    }

    /// A copy that gains a terminator, if it is text and lacks one.
    pub fn terminated(bytes: &[u8], code_page: u32) -> Unknown {
        let Some(size) = text::terminator_size(code_page) else { return Self::copy(bytes, Some(code_page)) };
        let mut bytes = text::without_mark(bytes, code_page).to_vec();
        bytes.resize(bytes.len().next_multiple_of(size), 0);
        if !bytes.is_empty() && !bytes.ends_with(&[0; 4][..size]) {
            bytes.resize(bytes.len() + size, 0);
        }
        Self::owning(Buffer::new(&bytes), Some(code_page), Some(size))
    }

    fn owning(mut buffer: Buffer, code_page: Option<u32>, terminator: Option<usize>) -> Unknown {
        let (start, size) = (buffer.as_mut_ptr(), buffer.length());
        Unknown::new(Blob { start, size, code_page, terminator, _owner: Owner::Library { _buffer: buffer } })
    }

    pub fn utf8(text: &str) -> Unknown {
        Self::terminated(text.as_bytes(), text::UTF8)
    }

    pub fn wide(text: &str) -> Unknown {
        let units = if text.is_empty() { Vec::new() } else { text::to_wide(text) };
        Self::terminated(bytemuck::cast_slice(&units), text::WIDE)
    }

    pub fn load(path: &str, code_page: Option<u32>) -> Result<Unknown, HResult> {
        match shaderproof::cli::embedded::read_file(path.as_ref()).map_err(|error| error.kind()) {
            Ok(bytes) => Ok(Self::copy(&bytes, code_page)),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) => {
                Err(HResult::FILE_NOT_FOUND)
            }
            Err(ErrorKind::PermissionDenied) => Err(HResult::ACCESS_DENIED),
            Err(_) => Err(HResult::FAIL),
        }
    }
}

impl Class for Blob {
    const INTERFACES: &[(&[Guid], Vtable)] = &[(
        &[ids::BLOB, ids::BLOB_ENCODING, ids::BLOB_UTF8, ids::BLOB_WIDE],
        vtable![Blob: pointer, size, encoding, string, string_length],
    )];

    fn has(&self, id: &Guid) -> bool {
        match *id {
            ids::BLOB_UTF8 => self.terminator.is_some() && self.code_page == Some(text::UTF8),
            ids::BLOB_WIDE => self.terminator.is_some() && self.code_page == Some(text::WIDE),
            _ => true,
        }
    }
}

/// Null for an empty blob, as in DXC: programs test it to learn whether there are messages.
extern "system" fn pointer(this: This<Blob>) -> *const c_void {
    if this.size == 0 { std::ptr::null() } else { this.start }
}

extern "system" fn string(this: This<Blob>) -> *const c_void {
    static EMPTY: u32 = 0;
    if this.size == 0 { (&raw const EMPTY).cast() } else { this.start }
}

extern "system" fn size(this: This<Blob>) -> usize {
    this.size
}

unsafe extern "system" fn encoding(this: This<Blob>, known: *mut Bool, code_page: *mut u32) -> HResult {
    unsafe {
        raw::put(known, this.code_page.is_some().into());
        raw::put(code_page, this.code_page.unwrap_or(text::UNSPECIFIED));
    }
    HResult::OK
}

extern "system" fn string_length(this: This<Blob>) -> usize {
    this.terminator.map_or(0, |unit| (this.size / unit).saturating_sub(1))
}

/// The bytes of any `IDxcBlob`, the client's own too.
pub unsafe fn bytes_of(blob: &Unknown) -> &[u8] {
    unsafe { raw::slice(call!(blob, 3, fn() -> *const u8), call!(blob, 4, fn() -> usize)) }
}

pub unsafe fn text_of(blob: &Unknown) -> String {
    // Four bytes, since a client's own declarations may make `BOOL` that wide on any system.
    let (mut known, mut code_page) = (0u32, text::UNSPECIFIED);
    if let Ok(encoded) = blob.query(&ids::BLOB_ENCODING) {
        unsafe { call!(encoded, 5, fn(&raw mut known => *mut u32, &raw mut code_page => *mut u32) -> HResult) };
    }
    text::decode(unsafe { bytes_of(blob) }, if known == 0 { text::UNSPECIFIED } else { code_page })
}
