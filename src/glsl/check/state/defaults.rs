//! The layouts that declarations such as `layout(std140) uniform;` make the default for later ones.

use crate::glsl::check::env::Env;
use crate::target::Stage;
use crate::types::{Layout, MatrixOrder, Packing, Qualifiers, Storage};

#[derive(Default)]
pub struct Defaults {
    /// For uniform, buffer and shared blocks.
    blocks: [(Option<Packing>, MatrixOrder); 3],
    stream: u32,
    xfb_buffer: u32,
}

fn block_kind(storage: Storage) -> Option<usize> {
    [Storage::Uniform, Storage::Buffer, Storage::Shared].iter().position(|&kind| kind == storage)
}

impl Defaults {
    /// Takes what `layout` names, and keeps the rest.
    pub fn set(&mut self, storage: Storage, layout: &Layout) {
        if let Some(kind) = block_kind(storage) {
            let (packing, order) = &mut self.blocks[kind];
            (*packing, *order) = (layout.packing.or(*packing), layout.matrix_order.unwrap_or(*order));
        } else if storage == Storage::Output {
            self.stream = layout.stream.unwrap_or(self.stream);
            self.xfb_buffer = layout.xfb_buffer.unwrap_or(self.xfb_buffer);
        }
    }

    pub fn xfb_buffer(&self) -> u32 {
        self.xfb_buffer
    }

    /// The packing and matrix order of a block that names none.
    pub fn block_defaults(&self, env: &Env, storage: Storage) -> Option<(Packing, MatrixOrder)> {
        let (packing, order) = self.blocks[block_kind(storage)?];
        let initial = match storage {
            Storage::Uniform | Storage::Buffer if !env.is_spirv() => Packing::Shared,
            Storage::Uniform => Packing::Std140,
            _ => Packing::Std430,
        };
        Some((packing.unwrap_or(initial), order))
    }

    /// Gives an output the current stream and feedback buffer, unless it names its own.
    pub fn inherit_output_defaults(&self, env: &Env, qualifiers: &mut Qualifiers) {
        let defaults = &self;
        if qualifiers.storage != Storage::Output {
            return;
        }
        if env.stage == Stage::Geometry {
            qualifiers.layout_mut().stream.get_or_insert(defaults.stream);
        }
        if qualifiers.layout().xfb_offset.or(qualifiers.layout().xfb_stride).is_some() {
            qualifiers.layout_mut().xfb_buffer.get_or_insert(defaults.xfb_buffer);
        }
    }
}
