//! DXC's COM interfaces, for `-spirv`.

mod arguments;
mod blob;
mod com;
mod compiler;
mod ids;
mod include;
mod job;
mod result;
mod text;
mod utils;

use std::ffi::c_void;

use self::com::{Guid, HResult, Out, Unknown, give_as};

#[unsafe(no_mangle)]
unsafe extern "system" fn DxcCreateInstance(class: Option<&Guid>, interface: Option<&Guid>, out: Out) -> HResult {
    let make = || match *class.ok_or(HResult::POINTER)? {
        ids::CLASS_COMPILER => Ok(Unknown::new(compiler::Compiler)),
        ids::CLASS_UTILS => Ok(Unknown::new(utils::Utils)),
        ids::CLASS_ARGUMENTS => Ok(Unknown::new(arguments::Arguments::default())),
        _ => Err(HResult::UNKNOWN_CLASS),
    };
    unsafe { give_as(interface, out, make) }
}

/// Memory always comes from the system's allocator, which changes no result.
#[unsafe(no_mangle)]
unsafe extern "system" fn DxcCreateInstance2(
    _allocator: *mut c_void,
    class: Option<&Guid>,
    interface: Option<&Guid>,
    out: Out,
) -> HResult {
    unsafe { DxcCreateInstance(class, interface, out) }
}
