//! What both interfaces need at the border with C.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a panic into a message, since it must not unwind into C.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("shaderproof has an internal fault: {}", text.unwrap_or("no details"))
    })
}

/// A null pointer gives an empty slice.
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

pub unsafe fn c_str<'a>(start: *const c_char) -> Option<&'a CStr> {
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}

/// A null pointer gives an empty string.
pub unsafe fn string(start: *const c_char) -> String {
    unsafe { c_str(start) }.unwrap_or_default().to_string_lossy().into_owned()
}

/// Writes a result that the caller may have declined with a null pointer.
pub unsafe fn put<T>(place: *mut T, value: T) {
    if !place.is_null() {
        unsafe { place.write(value) };
    }
}

/// Bytes that C can also read as SPIR-V words, or as a string of any width: they are aligned, and zeros follow them.
pub struct Buffer {
    words: Vec<u32>,
    length: usize,
}

impl Buffer {
    pub fn new(bytes: &[u8]) -> Self {
        let mut words = vec![0; bytes.len().div_ceil(4) + 1];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, length: bytes.len() }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.words.as_ptr().cast()
    }

    pub fn as_mut_ptr(&mut self) -> *mut c_void {
        self.words.as_mut_ptr().cast()
    }
}
