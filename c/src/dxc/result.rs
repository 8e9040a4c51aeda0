//! `IDxcResult` and `IDxcOperationResult`.

use std::ptr::null_mut;

use super::blob::Blob;
use super::com::{Class, Guid, HResult, Out, This, Unknown, Vtable, give_as, vtable};
use super::ids;
use crate::raw;

/// The values of `DXC_OUT_KIND` that can occur.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    None = 0,
    Object = 1,
    Errors = 2,
    Disassembly = 5,
    Hlsl = 6,
    Text = 7,
    Remarks = 11,
}

pub struct Output {
    pub kind: Kind,
    pub blob: Unknown,
    /// The file that the flags name for it.
    pub name: Option<String>,
}

pub struct CallResult {
    pub status: HResult,
    pub primary: Kind,
    pub outputs: Vec<Output>,
}

impl CallResult {
    /// A failure that lies in no line of the shader.
    pub fn refusal(status: HResult, message: &str) -> Self {
        let errors = Output { kind: Kind::Errors, blob: Blob::utf8(&format!("error: {message}\n")), name: None };
        Self { status, primary: Kind::None, outputs: vec![errors] }
    }

    fn find(&self, kind: u32) -> Option<&Output> {
        self.outputs.iter().find(|output| output.kind as u32 == kind)
    }

    /// An absent output is null, and no failure.
    unsafe fn give_or_null(&self, kind: Kind, out: Out) -> HResult {
        if out.is_null() {
            return HResult::POINTER;
        }
        unsafe { out.write(self.find(kind as u32).map_or(null_mut(), |output| output.blob.clone().into_raw())) };
        HResult::OK
    }
}

impl Class for CallResult {
    const INTERFACES: &[(&[Guid], Vtable)] = &[(
        &[ids::OPERATION_RESULT, ids::RESULT],
        vtable![CallResult: status, primary, errors, has_output, output, output_count, kind_at, primary_kind],
    )];
}

unsafe extern "system" fn status(this: This<CallResult>, out: *mut HResult) -> HResult {
    unsafe { raw::put(out, this.status) };
    if out.is_null() { HResult::POINTER } else { HResult::OK }
}

unsafe extern "system" fn primary(this: This<CallResult>, out: Out) -> HResult {
    unsafe { this.give_or_null(this.primary, out) }
}

unsafe extern "system" fn errors(this: This<CallResult>, out: Out) -> HResult {
    unsafe { this.give_or_null(Kind::Errors, out) }
}

/// A whole register, which reads the same for either width of `BOOL`.
extern "system" fn has_output(this: This<CallResult>, kind: u32) -> u32 {
    this.find(kind).is_some().into()
}

unsafe extern "system" fn output(this: This<CallResult>, kind: u32, id: Option<&Guid>, out: Out, name: Out) -> HResult {
    let found = this.find(kind).ok_or(HResult::INVALID_ARGUMENT);
    // A caller may want only the name.
    let status = if out.is_null() {
        found.err().unwrap_or(HResult::OK)
    } else {
        unsafe { give_as(id, out, || Ok(found?.blob.clone())) }
    };
    if !name.is_null() {
        let text = found.ok().filter(|_| status.succeeded()).and_then(|output| output.name.as_ref());
        unsafe { name.write(text.map_or(null_mut(), |text| Blob::wide(text).into_raw())) };
    }
    status
}

extern "system" fn output_count(this: This<CallResult>) -> u32 {
    this.outputs.len() as u32
}

extern "system" fn kind_at(this: This<CallResult>, index: u32) -> u32 {
    this.outputs.get(index as usize).map_or(Kind::None, |output| output.kind) as u32
}

extern "system" fn primary_kind(this: This<CallResult>) -> u32 {
    this.primary as u32
}
