//! As much of COM as DXC uses: counted objects with several interfaces, and references to anyone's objects.

use std::ffi::{c_ulong, c_void};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use super::ids;
use crate::raw;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

impl Guid {
    pub const fn new(id: u128) -> Self {
        Self((id >> 96) as u32, (id >> 80) as u16, (id >> 64) as u16, (id as u64).to_be_bytes())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct HResult(pub u32);

impl HResult {
    pub const OK: Self = Self(0);
    pub const NOT_IMPLEMENTED: Self = Self(0x8000_4001);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const POINTER: Self = Self(0x8000_4003);
    pub const FAIL: Self = Self(0x8000_4005);
    pub const UNEXPECTED: Self = Self(0x8000_ffff);
    pub const UNKNOWN_CLASS: Self = Self(0x8004_0154);
    pub const FILE_NOT_FOUND: Self = Self(0x8007_0002);
    pub const ACCESS_DENIED: Self = Self(0x8007_0005);
    pub const OUT_OF_MEMORY: Self = Self(0x8007_000e);
    pub const INVALID_ARGUMENT: Self = Self(0x8007_0057);

    pub fn succeeded(self) -> bool {
        self.0 >> 31 == 0
    }
}

/// `BOOL` in memory, which DXC's headers make one byte wide outside Windows.
#[cfg(windows)]
pub type Bool = i32;
#[cfg(not(windows))]
pub type Bool = u8;

/// Where a method leaves a new reference.
pub type Out = *mut *mut c_void;

/// An interface's methods in order, `IUnknown`'s first.
pub type Vtable = &'static [*const ()];

/// Makes the [`Vtable`] of a class from the methods that follow `IUnknown`'s.
macro_rules! vtable {
    ($class:ty: $($method:path),* $(,)?) => {
        &[
            $crate::dxc::com::query_interface::<$class> as *const (),
            $crate::dxc::com::add_ref::<$class> as *const (),
            $crate::dxc::com::release::<$class> as *const (),
            $($method as *const (),)*
        ]
    };
}
pub(super) use vtable;

pub trait Class: Sized + 'static {
    /// Each table, with the interfaces that it or its first part stands for. The first is the object's `IUnknown`.
    const INTERFACES: &'static [(&'static [Guid], Vtable)];

    /// Whether this object has one of its class's interfaces.
    fn has(&self, _: &Guid) -> bool {
        true
    }
}

struct Object<T> {
    faces: Vec<Face<T>>,
    references: AtomicU32,
    value: T,
}

/// What an interface pointer points to.
#[repr(C)]
pub struct Face<T> {
    vtable: *const *const (),
    object: *mut Object<T>,
}

/// The first parameter of our methods.
#[repr(transparent)]
pub struct This<T>(NonNull<Face<T>>);

impl<T> This<T> {
    fn object(&self) -> &Object<T> {
        // Only C makes a `This`, from a face of an object that it holds a reference to.
        unsafe { &*self.0.as_ref().object }
    }
}

impl<T> Deref for This<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object().value
    }
}

pub unsafe extern "system" fn query_interface<T: Class>(this: This<T>, id: Option<&Guid>, out: Out) -> HResult {
    let find = || {
        let id = id.ok_or(HResult::POINTER)?;
        let index = T::INTERFACES.iter().position(|(ids, _)| *id == ids::UNKNOWN || ids.contains(id) && this.has(id));
        let face = &this.object().faces[index.ok_or(HResult::NO_INTERFACE)?];
        this.object().references.fetch_add(1, Ordering::Relaxed);
        Ok(Unknown(NonNull::from(face).cast()))
    };
    unsafe { give(out, find) }
}

pub extern "system" fn add_ref<T>(this: This<T>) -> c_ulong {
    c_ulong::from(this.object().references.fetch_add(1, Ordering::Relaxed) + 1)
}

pub unsafe extern "system" fn release<T>(this: This<T>) -> c_ulong {
    let object = unsafe { this.0.as_ref() }.object;
    let left = unsafe { &(*object).references }.fetch_sub(1, Ordering::AcqRel) - 1;
    if left == 0 {
        drop(unsafe { Box::from_raw(object) });
    }
    c_ulong::from(left)
}

/// One counted reference to an object of ours or of the client's.
#[repr(transparent)]
pub struct Unknown(NonNull<c_void>);

/// An interface pointer that the caller lends, or null.
#[repr(transparent)]
pub struct Lent(Option<NonNull<c_void>>);

impl Lent {
    /// Leaves the count alone, since many handlers live on the stack and count nothing.
    pub fn get(&self) -> Option<ManuallyDrop<Unknown>> {
        self.0.map(|pointer| ManuallyDrop::new(Unknown(pointer)))
    }

    pub fn required(&self) -> Result<ManuallyDrop<Unknown>, HResult> {
        self.get().ok_or(HResult::POINTER)
    }
}

/// Calls a method of an [`Unknown`] by its index in the table, which must have this signature.
macro_rules! call {
    ($object:expr, $index:expr, fn($($argument:expr => $type:ty),*) -> $result:ty) => {{
        type Method = unsafe extern "system" fn(*mut std::ffi::c_void $(, $type)*) -> $result;
        let this = $object.as_ptr();
        this.cast::<*const Method>().read().add($index).read()(this $(, $argument)*)
    }};
}
pub(super) use call;

impl Unknown {
    pub fn new<T: Class>(value: T) -> Self {
        let object = Box::into_raw(Box::new(Object { faces: Vec::new(), references: AtomicU32::new(1), value }));
        // Nothing else knows the object yet, and its faces never move again.
        let faces = unsafe { &mut (*object).faces };
        faces.extend(T::INTERFACES.iter().map(|(_, vtable)| Face { vtable: vtable.as_ptr(), object }));
        Self(NonNull::from(&faces[0]).cast())
    }

    /// Takes the reference that `method` leaves, if it succeeds.
    pub unsafe fn receive(method: impl FnOnce(Out) -> HResult) -> Result<Self, HResult> {
        let mut pointer = null_mut();
        let status = method(&raw mut pointer);
        if status.succeeded() { NonNull::new(pointer).map(Self).ok_or(HResult::POINTER) } else { Err(status) }
    }

    pub fn as_ptr(&self) -> *mut c_void {
        self.0.as_ptr()
    }

    pub fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).as_ptr()
    }

    pub fn query(&self, id: &Guid) -> Result<Self, HResult> {
        unsafe { Self::receive(|out| call!(self, 0, fn(id => *const Guid, out => Out) -> HResult)) }
    }
}

impl Clone for Unknown {
    fn clone(&self) -> Self {
        unsafe { call!(self, 1, fn() -> u32) };
        Self(self.0)
    }
}

impl Drop for Unknown {
    fn drop(&mut self) {
        unsafe { call!(self, 2, fn() -> u32) };
    }
}

/// The body of a method that hands out what `make` gives. After a failure or a panic, `out` holds null.
pub unsafe fn give(out: Out, make: impl FnOnce() -> Result<Unknown, HResult>) -> HResult {
    if out.is_null() {
        return HResult::POINTER;
    }
    let (status, pointer) = match raw::catch_panic(make).unwrap_or(Err(HResult::UNEXPECTED)) {
        Ok(object) => (HResult::OK, object.into_raw()),
        Err(status) => (status, null_mut()),
    };
    unsafe { out.write(pointer) };
    status
}

/// As [`give`], through the interface that the caller names.
pub unsafe fn give_as(id: Option<&Guid>, out: Out, make: impl FnOnce() -> Result<Unknown, HResult>) -> HResult {
    unsafe { give(out, || make()?.query(id.ok_or(HResult::POINTER)?)) }
}

/// Memory that the caller frees with `CoTaskMemFree`, which outside Windows is `free`.
pub fn task_memory(size: usize) -> *mut u8 {
    #[cfg_attr(windows, link(name = "ole32"))]
    unsafe extern "system" {
        #[cfg_attr(windows, link_name = "CoTaskMemAlloc")]
        safe fn malloc(size: usize) -> *mut c_void;
    }
    malloc(size).cast()
}
