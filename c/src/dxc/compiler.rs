//! `IDxcCompiler3`, the older `IDxcCompiler` and `IDxcCompiler2`, and the three `IDxcVersionInfo`.

use std::ptr::{null, null_mut};

use super::arguments::{Define, Parameters};
use super::com::{Class, Guid, HResult, Lent, Out, This, Unknown, Vtable, give, give_as, task_memory, vtable};
use super::result::{CallResult, Kind, Output};
use super::text::{self, Wide};
use super::{blob, ids, job};
use crate::raw;

pub struct Compiler;

impl Class for Compiler {
    const INTERFACES: &[(&[Guid], Vtable)] = &[
        (&[ids::COMPILER_3], vtable![Compiler: compile, disassemble]),
        (
            &[ids::COMPILER, ids::COMPILER_2],
            vtable![Compiler: compile_blob, preprocess_blob, disassemble_blob, compile_blob_with_debug],
        ),
        (&[ids::VERSION_INFO, ids::VERSION_INFO_2], vtable![Compiler: version, version_flags, commit]),
        (&[ids::VERSION_INFO_3], vtable![Compiler: version_string]),
    ];
}

/// `DxcBuffer`
#[repr(C)]
struct Buffer {
    start: *const u8,
    size: usize,
    code_page: u32,
}

unsafe extern "system" fn compile(
    _: This<Compiler>,
    source: Option<&Buffer>,
    words: *const *const Wide,
    count: u32,
    handler: Lent,
    id: Option<&Guid>,
    out: Out,
) -> HResult {
    unsafe {
        give_as(id, out, || {
            let source = source.ok_or(HResult::INVALID_ARGUMENT)?;
            let text = text::decode(raw::slice(source.start, source.size), source.code_page);
            Ok(Unknown::new(job::compile(text, &text::from_wide_list(words, count), handler.get().as_deref())))
        })
    }
}

unsafe extern "system" fn disassemble(
    _: This<Compiler>,
    module: Option<&Buffer>,
    id: Option<&Guid>,
    out: Out,
) -> HResult {
    let make = || {
        let module = module.ok_or(HResult::INVALID_ARGUMENT)?;
        Ok(Unknown::new(match job::disassemble(unsafe { raw::slice(module.start, module.size) }) {
            Ok(blob) => {
                let outputs = vec![Output { kind: Kind::Disassembly, blob, name: None }];
                CallResult { status: HResult::OK, primary: Kind::Disassembly, outputs }
            }
            Err(message) => CallResult::refusal(HResult::FAIL, &message),
        }))
    };
    unsafe { give_as(id, out, make) }
}

unsafe fn run_on_blob(source: Lent, parameters: &Parameters, mode: Option<&str>, handler: Lent, out: Out) -> HResult {
    unsafe {
        give(out, || {
            let (text, mut flags) = (blob::text_of(&*source.required()?), parameters.to_flags());
            flags.extend(mode.map(String::from));
            Ok(Unknown::new(job::compile(text, &flags, handler.get().as_deref())))
        })
    }
}

unsafe extern "system" fn compile_blob(
    _: This<Compiler>,
    source: Lent,
    source_name: *const Wide,
    entry_point: *const Wide,
    profile: *const Wide,
    words: *const *const Wide,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    handler: Lent,
    out: Out,
) -> HResult {
    let (words, defines) = ((words, word_count), (defines, define_count));
    unsafe {
        run_on_blob(source, &Parameters { source_name, entry_point, profile, words, defines }, None, handler, out)
    }
}

unsafe extern "system" fn preprocess_blob(
    _: This<Compiler>,
    source: Lent,
    source_name: *const Wide,
    words: *const *const Wide,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    handler: Lent,
    out: Out,
) -> HResult {
    let (words, defines) = ((words, word_count), (defines, define_count));
    let parameters = Parameters { source_name, entry_point: null(), profile: null(), words, defines };
    unsafe { run_on_blob(source, &parameters, Some("-P"), handler, out) }
}

unsafe extern "system" fn disassemble_blob(_: This<Compiler>, module: Lent, out: Out) -> HResult {
    unsafe { give(out, || job::disassemble(blob::bytes_of(&*module.required()?)).map_err(|_| HResult::FAIL)) }
}

/// SPIR-V holds its own debug information, so, as in DXC, there is no separate blob.
unsafe extern "system" fn compile_blob_with_debug(
    this: This<Compiler>,
    source: Lent,
    name: *const Wide,
    entry_point: *const Wide,
    profile: *const Wide,
    words: *const *const Wide,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    handler: Lent,
    out: Out,
    debug_name: *mut *mut Wide,
    debug_blob: Out,
) -> HResult {
    unsafe {
        raw::put(debug_name, null_mut());
        raw::put(debug_blob, null_mut());
        compile_blob(this, source, name, entry_point, profile, words, word_count, defines, define_count, handler, out)
    }
}

/// The version of DXC whose behaviour the library follows.
unsafe extern "system" fn version(_: This<Compiler>, major: *mut u32, minor: *mut u32) -> HResult {
    unsafe {
        raw::put(major, 1);
        raw::put(minor, 8);
    }
    HResult::OK
}

unsafe extern "system" fn version_flags(_: This<Compiler>, flags: *mut u32) -> HResult {
    unsafe { raw::put(flags, 0) };
    HResult::OK
}

unsafe extern "system" fn commit(this: This<Compiler>, count: *mut u32, hash: *mut *mut u8) -> HResult {
    unsafe {
        raw::put(count, 0);
        version_string(this, hash)
    }
}

/// Engines put this in the keys of their shader caches, so it must differ from DXC's and between our versions.
unsafe extern "system" fn version_string(_: This<Compiler>, out: *mut *mut u8) -> HResult {
    const TEXT: &str = concat!("shaderproof-", env!("CARGO_PKG_VERSION"), "\0");
    if out.is_null() {
        return HResult::POINTER;
    }
    let copy = task_memory(TEXT.len());
    unsafe { out.write(copy) };
    if copy.is_null() {
        return HResult::OUT_OF_MEMORY;
    }
    unsafe { copy.copy_from_nonoverlapping(TEXT.as_ptr(), TEXT.len()) };
    HResult::OK
}
