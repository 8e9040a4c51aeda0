//! `shaderc_compilation_result_t`

use std::ffi::c_char;
use std::ptr::null;

use shaderproof::{Diagnostic, Error, Severity};

use crate::raw::Buffer;

/// The values of `shaderc_compilation_status` that can occur. Bindings such as shaderc-rs panic at the later ones.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResultObject = 4,
    InvalidAssembly = 5,
}

pub struct CompilationResult {
    status: Status,
    output: Buffer,
    messages: Buffer,
    warnings: usize,
    errors: usize,
}

impl CompilationResult {
    pub fn new(status: Status, output: &[u8], diagnostics: &[Diagnostic]) -> Self {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        let lines: String = diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
        let messages = Buffer::new(lines.replace('\0', " ").as_bytes());
        Self { status, output: Buffer::new(output), messages, warnings: diagnostics.len() - errors, errors }
    }

    /// A failure that lies in no line of the shader.
    pub fn refusal(status: Status, message: &str) -> Self {
        Self {
            messages: Buffer::new(format!("error: {message}\n").as_bytes()),
            errors: 1,
            ..Self::new(status, &[], &[])
        }
    }
}

impl From<Error> for CompilationResult {
    fn from(error: Error) -> Self {
        let lacks_stage = error.diagnostics().iter().all(|diagnostic| {
            diagnostic.severity != Severity::Error
                || diagnostic.code == "unknown-stage" && diagnostic.location.is_none()
        });
        Self::new(if lacks_stage { Status::InvalidStage } else { Status::CompilationError }, &[], error.diagnostics())
    }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_release(_: Option<Box<CompilationResult>>) {}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_compilation_status(result: Option<&CompilationResult>) -> Status {
    result.map_or(Status::NullResultObject, |result| result.status)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_length(result: Option<&CompilationResult>) -> usize {
    result.map_or(0, |result| result.output.length())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_bytes(result: Option<&CompilationResult>) -> *const c_char {
    result.filter(|result| result.status == Status::Success).map_or(null(), |result| result.output.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_warnings(result: Option<&CompilationResult>) -> usize {
    result.map_or(0, |result| result.warnings)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_errors(result: Option<&CompilationResult>) -> usize {
    result.map_or(0, |result| result.errors)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_error_message(result: Option<&CompilationResult>) -> *const c_char {
    result.map_or(c"".as_ptr(), |result| result.messages.as_ptr())
}
