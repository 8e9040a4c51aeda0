//! `IDxcCompilerArgs`, and the flags that stand for the older calls' parameters.

use std::ffi::c_char;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::com::{Class, Guid, HResult, This, Vtable, vtable};
use super::ids;
use super::text::{Wide, from_wide, from_wide_list, to_wide};
use crate::raw;

/// `DxcDefine`
#[repr(C)]
pub struct Define {
    name: *const Wide,
    value: *const Wide,
}

unsafe fn define_flags(defines: *const Define, count: u32) -> Vec<String> {
    let flags = unsafe { raw::slice(defines, count as usize) }.iter().filter_map(|define| {
        let (name, value) = unsafe { (from_wide(define.name)?, from_wide(define.value)) };
        Some(["-D".into(), value.map_or_else(|| name.clone(), |value| format!("{name}={value}"))])
    });
    flags.flatten().collect()
}

/// The parameters that `BuildArguments` and the calls of `IDxcCompiler` share.
pub struct Parameters {
    pub source_name: *const Wide,
    pub entry_point: *const Wide,
    pub profile: *const Wide,
    pub words: (*const *const Wide, u32),
    pub defines: (*const Define, u32),
}

impl Parameters {
    /// An entry point or a profile that is given replaces the one among the words.
    pub unsafe fn to_flags(&self) -> Vec<String> {
        let [name, entry_point, profile] = [self.source_name, self.entry_point, self.profile]
            .map(|text| unsafe { from_wide(text) }.filter(|text| !text.is_empty()));
        let (mut flags, mut replaced) = (Vec::from_iter(name), Vec::new());
        for (flag, value) in [("-E", entry_point), ("-T", profile)] {
            if let Some(value) = value {
                flags.extend([flag.into(), value]);
                replaced.push(&flag[1..]);
            }
        }
        let mut words = unsafe { from_wide_list(self.words.0, self.words.1) }.into_iter();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix('-').or(word.strip_prefix('/').filter(|rest| !rest.contains(['/', '.'])));
            match flag.and_then(|flag| replaced.iter().find_map(|letter| flag.strip_prefix(letter))) {
                Some("") => _ = words.next(),
                Some(_) => {}
                None => flags.push(word),
            }
        }
        flags.extend(unsafe { define_flags(self.defines.0, self.defines.1) });
        flags
    }
}

#[derive(Default)]
struct List {
    words: Vec<Vec<Wide>>,
    /// What C sees of `words`.
    pointers: Vec<*const Wide>,
}

#[derive(Default)]
pub struct Arguments(Mutex<List>);

impl Arguments {
    fn list(&self) -> MutexGuard<'_, List> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, words: impl IntoIterator<Item = String>) -> HResult {
        let mut list = self.list();
        for word in words {
            let word = to_wide(&word);
            list.pointers.push(word.as_ptr());
            list.words.push(word);
        }
        HResult::OK
    }
}

impl Class for Arguments {
    const INTERFACES: &[(&[Guid], Vtable)] =
        &[(&[ids::ARGUMENTS], vtable![Arguments: words, count, add_wide, add_utf8, add_defines])];
}

extern "system" fn words(this: This<Arguments>) -> *const *const Wide {
    this.list().pointers.as_ptr()
}

extern "system" fn count(this: This<Arguments>) -> u32 {
    this.list().pointers.len() as u32
}

unsafe extern "system" fn add_wide(this: This<Arguments>, words: *const *const Wide, count: u32) -> HResult {
    this.add(unsafe { from_wide_list(words, count) })
}

unsafe extern "system" fn add_utf8(this: This<Arguments>, words: *const *const c_char, count: u32) -> HResult {
    this.add(unsafe { raw::slice(words, count as usize).iter().map(|&word| raw::string(word)) })
}

unsafe extern "system" fn add_defines(this: This<Arguments>, defines: *const Define, count: u32) -> HResult {
    this.add(unsafe { define_flags(defines, count) })
}
