//! Lines of words, behind any kind of descriptor.

use ash::vk::DescriptorType;

use super::cells::{bytes_of, format_of};
use crate::program::atomic::Cell;
use crate::program::buffer::{BufferType, Form};
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Block, Expr, Type};
use crate::test::{Image, Resource, Scalar};

/// The words in a line.
pub const WIDTH: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Holder {
    StorageBuffer,
    UniformBuffer,
    /// HLSL's byte-address buffer.
    Bytes,
    UniformTexels,
    StorageTexels,
    SampledImage,
    StorageImage,
}

impl Holder {
    /// As in the names of tests.
    pub fn name(self) -> &'static str {
        [
            "storage-buffer",
            "uniform-buffer",
            "bytes",
            "uniform-texels",
            "storage-texels",
            "sampled-image",
            "storage-image",
        ][self as usize]
    }

    pub fn is_buffer(self) -> bool {
        matches!(self, Holder::StorageBuffer | Holder::UniformBuffer | Holder::Bytes)
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Holder::StorageBuffer | Holder::Bytes | Holder::StorageTexels | Holder::StorageImage)
    }

    fn shape(self) -> Shape {
        if matches!(self, Holder::SampledImage | Holder::StorageImage) { Shape::Flat } else { Shape::Buffer }
    }

    pub fn resource(self, name: &str, words: &[u32]) -> Resource {
        let (format, bytes) = (format_of(Scalar::U32), bytes_of(Scalar::U32, words.iter().map(|&word| word.into())));
        match self.shape() {
            _ if self.is_buffer() => Resource::buffer(name, words),
            Shape::Buffer => Resource::texel_buffer(name, format, bytes),
            _ => Resource::image(name, format, Image::flat(WIDTH, words.len() as u32 / WIDTH), bytes),
        }
    }
}

/// How a shader sees a [`Holder`].
#[derive(Clone)]
pub struct Sheet {
    name: &'static str,
    view: View,
}

#[derive(Clone)]
enum View {
    Buffer(BufferType),
    Texture(TextureType),
}

impl Sheet {
    /// Only a uniform buffer states its `lines`.
    pub fn new(holder: Holder, name: &'static str, lines: u32) -> Sheet {
        let buffer = |form| View::Buffer(BufferType::new(name, form, Access::ReadWrite));
        let texture =
            |usage| View::Texture(TextureType { channels: 1, ..TextureType::new(holder.shape(), Scalar::U32, usage) });
        let view = match holder {
            Holder::StorageBuffer => buffer(Form::Structured(Type::UINT)),
            Holder::UniformBuffer => buffer(Form::Uniform((lines * WIDTH / 4) as usize)),
            Holder::Bytes => buffer(Form::Bytes(Scalar::U32)),
            Holder::UniformTexels | Holder::SampledImage => texture(Usage::Sampled),
            _ => texture(Usage::Storage(Some(format_of(Scalar::U32)), Access::ReadWrite)),
        };
        Sheet { name, view }
    }

    pub fn handle(&self) -> Type {
        match &self.view {
            View::Buffer(buffer) => buffer.handle(),
            View::Texture(texture) => texture.handle(),
        }
    }

    pub fn descriptor_type(&self) -> DescriptorType {
        match &self.view {
            View::Buffer(buffer) => buffer.descriptor_type(),
            View::Texture(texture) => texture.descriptor_type(),
        }
    }

    /// The variable of a binding, whose type is [`Sheet::handle`] or an array of that.
    pub fn declare(&self, ty: Type, binding: u32) -> Expr {
        match &self.view {
            View::Buffer(buffer) => buffer.declare(self.name, ty, binding),
            View::Texture(texture) => texture.declare(self.name, ty, binding),
        }
    }

    pub fn cell(&self, handle: &Expr, line: &Expr, column: &Expr) -> Cell {
        let index = line * WIDTH + column;
        match &self.view {
            View::Buffer(buffer) => buffer.cell(handle, &index),
            View::Texture(texture) => {
                let at = if texture.shape == Shape::Flat { Expr::join([column, line]) } else { index };
                Cell::Texel(Box::new(texture.of(handle.clone())), at.to(Scalar::I32), None)
            }
        }
    }

    /// The number of words, as the descriptor tells it.
    pub fn measure(&self, block: &mut Block, handle: &Expr) -> Expr {
        let is_flat = matches!(self.view, View::Texture(TextureType { shape: Shape::Flat, .. }));
        let size = block.unset("size", &Type::vector(Scalar::U32, 1 + usize::from(is_flat)));
        block.run(match &self.view {
            View::Buffer(buffer) => buffer.measure(handle, &size),
            View::Texture(texture) => texture.of(handle.clone()).measure(None, &size),
        });
        if is_flat { size.part(0) * size.part(1) } else { size }
    }
}
