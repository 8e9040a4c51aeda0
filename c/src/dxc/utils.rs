//! `IDxcUtils` and the older `IDxcLibrary`.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::arguments::{Arguments, Define, Parameters};
use super::blob::{self, Blob, Owner};
use super::com::{Class, Guid, HResult, Lent, Out, This, Unknown, Vtable, give, vtable};
use super::ids;
use super::include::DefaultHandler;
use super::text::{self, Wide};
use crate::raw;

pub struct Utils;

impl Class for Utils {
    const INTERFACES: &[(&[Guid], Vtable)] = &[
        (
            &[ids::UTILS],
            vtable![Utils: part_of, pinned, moved, copied, load_file, stream, default_handler, as_utf8, as_wide,
                container_part, reflection, build_arguments, pdb_contents],
        ),
        (
            &[ids::LIBRARY],
            vtable![Utils: set_allocator, part_of, load_file, pinned, copied, moved, default_handler, stream, as_utf8,
                as_wide],
        ),
    ];
}

type Me = This<Utils>;

unsafe extern "system" fn part_of(_: Me, parent: Lent, offset: u32, length: u32, out: Out) -> HResult {
    unsafe {
        give(out, || {
            let parent = parent.required()?;
            let bytes = blob::bytes_of(&parent).get(offset as usize..).and_then(|rest| rest.get(..length as usize));
            Ok(Blob::view(
                bytes.ok_or(HResult::INVALID_ARGUMENT)?,
                None,
                Owner::Blob { _parent: Unknown::clone(&parent) },
            ))
        })
    }
}

unsafe extern "system" fn pinned(_: Me, start: *const u8, size: u32, code_page: u32, out: Out) -> HResult {
    unsafe { give(out, || Ok(Blob::view(raw::slice(start, size as usize), Some(code_page), Owner::Client))) }
}

unsafe extern "system" fn moved(
    _: Me,
    start: *const u8,
    allocator: Lent,
    size: u32,
    code_page: u32,
    out: Out,
) -> HResult {
    unsafe {
        give(out, || {
            let owner = Owner::Allocator(Unknown::clone(&*allocator.required()?), start.cast());
            Ok(Blob::view(raw::slice(start, size as usize), Some(code_page), owner))
        })
    }
}

unsafe extern "system" fn copied(_: Me, start: *const u8, size: u32, code_page: u32, out: Out) -> HResult {
    unsafe { give(out, || Ok(Blob::terminated(raw::slice(start, size as usize), code_page))) }
}

unsafe extern "system" fn load_file(_: Me, path: *const Wide, code_page: Option<&u32>, out: Out) -> HResult {
    unsafe { give(out, || Blob::load(&text::from_wide(path).ok_or(HResult::POINTER)?, code_page.copied())) }
}

unsafe extern "system" fn default_handler(_: Me, out: Out) -> HResult {
    unsafe { give(out, || Ok(Unknown::new(DefaultHandler))) }
}

unsafe extern "system" fn as_utf8(_: Me, blob: Lent, out: Out) -> HResult {
    unsafe { give(out, || Ok(Blob::utf8(&blob::text_of(&*blob.required()?)))) }
}

unsafe extern "system" fn as_wide(_: Me, blob: Lent, out: Out) -> HResult {
    unsafe { give(out, || Ok(Blob::wide(&blob::text_of(&*blob.required()?)))) }
}

unsafe extern "system" fn build_arguments(
    _: Me,
    source_name: *const Wide,
    entry_point: *const Wide,
    profile: *const Wide,
    words: *const *const Wide,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    out: Out,
) -> HResult {
    let (words, defines) = ((words, word_count), (defines, define_count));
    let make = || {
        let arguments = Arguments::default();
        arguments.add(unsafe { Parameters { source_name, entry_point, profile, words, defines }.to_flags() });
        Ok(Unknown::new(arguments))
    };
    unsafe { give(out, make) }
}

// The rest concern DXIL, streams and allocators, and are refused.

unsafe fn refuse(outs: &[Out]) -> HResult {
    outs.iter().for_each(|&out| unsafe { raw::put(out, null_mut()) });
    HResult::NOT_IMPLEMENTED
}

extern "system" fn set_allocator(_: Me, _allocator: Lent) -> HResult {
    HResult::NOT_IMPLEMENTED
}

unsafe extern "system" fn stream(_: Me, _blob: Lent, out: Out) -> HResult {
    unsafe { refuse(&[out]) }
}

unsafe extern "system" fn container_part(
    _: Me,
    _shader: *const c_void,
    _part: u32,
    out: Out,
    size: *mut u32,
) -> HResult {
    unsafe {
        raw::put(size, 0);
        refuse(&[out])
    }
}

unsafe extern "system" fn reflection(_: Me, _shader: *const c_void, _id: *const Guid, out: Out) -> HResult {
    unsafe { refuse(&[out]) }
}

unsafe extern "system" fn pdb_contents(_: Me, _pdb: Lent, hash: Out, container: Out) -> HResult {
    unsafe { refuse(&[hash, container]) }
}
