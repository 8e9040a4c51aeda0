//! Memory that invocations share: buffers, images, push constants and a workgroup's variables.

pub mod history;
pub mod ordering;
pub mod regions;

use self::history::History;
use super::value::{Origin, Value};

/// Indices into a test's memories. Its resources follow these.
pub const SHARED: usize = 0;
pub const PUSH_CONSTANTS: usize = 1;
pub const FIRST_RESOURCE: usize = 2;

/// Of one byte, as [`Value`] has it.
#[derive(Clone, Copy, Default)]
struct Shadow {
    origin: Origin,
    known: u8,
}

#[derive(Default)]
pub struct Memory {
    /// Of a resource.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Empty except for shared variables, since no undefined value may enter a resource.
    shadows: Vec<Shadow>,
    /// Kept during a command that may write to it.
    pub history: Option<History>,
}

impl Memory {
    pub fn new(name: &str, bytes: Vec<u8>) -> Memory {
        Memory { name: name.to_owned(), bytes, ..Memory::default() }
    }

    /// One that may hold undefined values.
    pub fn shadowed(size: usize) -> Memory {
        Memory { bytes: vec![0; size], shadows: vec![Shadow::default(); size], ..Memory::default() }
    }

    pub fn reset(&mut self, range: std::ops::Range<usize>, origin: Origin) {
        self.bytes[range.clone()].fill(0);
        self.shadows[range].fill(Shadow { origin, known: 0 });
    }

    #[inline]
    pub fn read(&self, offset: usize, size: usize) -> Value {
        let mut value = Value::new(match self.bytes[offset..offset + size] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
        });
        if let Some(shadows) = self.shadows.get(offset..offset + size) {
            let known = |shadow: &Shadow| if shadow.origin.is_defined() { u8::MAX } else { shadow.known };
            value.origin = shadows.iter().fold(Origin::DEFINED, |origin, shadow| origin.or(shadow.origin));
            if !value.is_defined() {
                value.known = shadows.iter().rev().fold(0, |high, shadow| high << 8 | u32::from(known(shadow)));
            }
        }
        value
    }

    #[inline]
    pub fn write(&mut self, offset: usize, size: usize, value: Value) {
        match &mut self.bytes[offset..offset + size] {
            bytes @ [_, _, _, _] => bytes.copy_from_slice(&(value.bits as u32).to_le_bytes()),
            bytes => bytes.copy_from_slice(&value.bits.to_le_bytes()[..size]),
        }
        if let Some(shadows) = self.shadows.get_mut(offset..offset + size) {
            for (shadow, known) in shadows.iter_mut().zip(u64::from(value.known).to_le_bytes()) {
                *shadow = Shadow { origin: if known == u8::MAX { Origin::DEFINED } else { value.origin }, known };
            }
        }
    }
}
