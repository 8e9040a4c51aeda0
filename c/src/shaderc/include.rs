//! Asks a client's callbacks for included files.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use shaderproof::{Include, IncludeKind, IncludeRequest};

use crate::raw;

/// `shaderc_include_result`
#[repr(C)]
pub struct IncludeResult {
    name: *const u8,
    name_length: usize,
    content: *const u8,
    content_length: usize,
    user_data: *mut c_void,
}

pub type Resolve = unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut IncludeResult;
pub type Release = unsafe extern "C" fn(*mut c_void, *mut IncludeResult);

/// `shaderc_include_type`
const RELATIVE: c_int = 0;
const STANDARD: c_int = 1;

#[derive(Clone, Copy, Default)]
pub struct Callbacks {
    pub resolve: Option<Resolve>,
    pub release: Option<Release>,
    pub user_data: *mut c_void,
}

pub struct Includer {
    callbacks: Callbacks,
    /// Each file's name as the client spelt it, which need not be UTF-8.
    spellings: HashMap<String, Vec<u8>>,
}

impl Includer {
    pub fn new(callbacks: Callbacks, source_name: &CStr) -> Self {
        let spellings = HashMap::from([(source_name.to_string_lossy().into(), source_name.to_bytes().into())]);
        Self { callbacks, spellings }
    }

    /// As in libshaderc, a `"name"` that is not found is asked for again as `<name>`.
    pub fn find(&mut self, request: &IncludeRequest) -> Result<Include, String> {
        match request.kind {
            IncludeKind::Angled => self.ask(request, STANDARD),
            IncludeKind::Quoted => {
                self.ask(request, RELATIVE).or_else(|reason| self.ask(request, STANDARD).map_err(|_| reason))
            }
        }
    }

    fn ask(&mut self, request: &IncludeRequest, kind: c_int) -> Result<Include, String> {
        let Callbacks { resolve, release, user_data } = self.callbacks;
        let resolve = resolve.ok_or("the options have no include callbacks")?;
        let includer = self.spellings.get(request.includer()).map_or(request.includer().as_bytes(), Vec::as_slice);
        let name = CString::new(request.written_name).map_err(|_| "the name holds a null character")?;
        let includer = raw::Buffer::new(includer);
        let answer = unsafe { resolve(user_data, name.as_ptr(), kind, includer.as_ptr(), request.includers.len()) };
        let result = unsafe { answer.as_ref() }.ok_or("the include callback gave no result")?;
        let spelling = unsafe { raw::slice(result.name, result.name_length) }.to_vec();
        let content = unsafe { raw::slice(result.content, result.content_length) }.to_vec();
        if let Some(release) = release {
            unsafe { release(user_data, answer) };
        }
        if spelling.is_empty() {
            return Err(String::from_utf8_lossy(&content).into_owned());
        }
        // Some clients count the terminator in a name's length.
        let name = String::from_utf8_lossy(&spelling).trim_end_matches('\0').to_owned();
        self.spellings.insert(name.clone(), spelling);
        Ok(Include::new(name, content))
    }
}
