//! A pointer is the number of a region in its high bits, and an offset in its low ones. An element of an array of
//! descriptors is a region, so that indexing is an addition everywhere.

use std::rc::Rc;

use super::ordering::{Class, Scope};
use crate::backend::reference::texture::View;
use crate::test::{ResourceId, Sampler};

const OFFSET_BITS: u32 = 40;

/// What to add to a pointer for the next region.
pub const REGION_STRIDE: u64 = 1 << OFFSET_BITS;

/// This bit puts a pointer beyond the end of any buffer.
pub const BEYOND: u64 = REGION_STRIDE >> 1;

/// The fixed regions. The first is that of null pointers. Each resource has one for its device address.
pub const REGISTERS: usize = 1;
pub const SHARED: usize = 2;
pub const PUSH_CONSTANTS: usize = 3;
pub const FIRST_ADDRESSED: usize = 4;

pub fn pointer(region: usize, offset: u64) -> u64 {
    region as u64 * REGION_STRIDE + offset
}

#[inline]
pub fn split(pointer: u64) -> (usize, u64) {
    ((pointer >> OFFSET_BITS) as usize, pointer & (REGION_STRIDE - 1))
}

pub fn address_of(resource: ResourceId) -> u64 {
    pointer(FIRST_ADDRESSED + resource.0, 0)
}

/// An image or sampler in a register is the region of the image, and above it that of the sampler.
pub const SAMPLER_SHIFT: u64 = 32;

#[derive(Clone, Default)]
pub struct Region {
    /// An index into the test's memories; `None` where nothing is bound.
    pub memory: Option<usize>,
    pub start: usize,
    pub size: usize,
    pub class: Class,
    pub is_writable: bool,
    /// Whether its variable is decorated `NonWritable`, and whether `NonReadable`.
    pub is_read_only: bool,
    pub is_write_only: bool,
    /// An access beyond its end reads zeros and writes nothing.
    pub is_robust: bool,
    /// The index of a descriptor in its array.
    pub element: Option<u32>,
    /// What the decorations of an image's variable give to all its accesses.
    pub coherence: Scope,
    pub view: Option<Rc<View>>,
    pub sampler: Option<Sampler>,
}
