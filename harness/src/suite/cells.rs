//! An array of numbers, in any kind of memory that invocations share.

use ash::vk::DescriptorType;

use super::table::binding;
use crate::program::address::Pointee;
use crate::program::atomic::Cell;
use crate::program::buffer::{BufferType, Form};
use crate::program::ordering::Class;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Expr, Shared, Type};
use crate::test::{Binding, Command, Format, Image, Resource, ResourceId, Scalar, Test, Value};

/// Every device that has multisampled storage images has them with so many samples.
const SAMPLES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Shared,
    Buffer,
    /// Components of vectors, in arrays, in a buffer's structures.
    Member,
    /// HLSL's byte-address buffer.
    Bytes,
    Address,
    Image(Shape),
}

impl Place {
    pub const FLAT: Place = Place::Image(Shape::Flat);
    pub const TEXELS: Place = Place::Image(Shape::Buffer);

    /// As in the names of tests.
    pub fn name(self) -> String {
        if let Place::Image(shape) = self {
            format!("image-{}", shape.name())
        } else {
            format!("{self:?}").to_lowercase()
        }
    }

    pub fn class(self) -> Class {
        match self {
            Place::Shared => Class::Shared,
            Place::Image(_) => Class::Image,
            _ => Class::Buffer,
        }
    }

    /// Whether only a shader can fill it and read it.
    pub fn is_hidden(self) -> bool {
        self == Place::Shared || matches!(self, Place::Image(shape) if shape.is_multisampled())
    }
}

#[derive(Clone)]
pub struct Cells {
    name: &'static str,
    place: Place,
    scalar: Scalar,
    count: usize,
    access: Access,
    binding: u32,
}

/// The format of one channel.
pub fn format_of(scalar: Scalar) -> Format {
    let numeric = if scalar.is_float() { "SFLOAT" } else { ["UINT", "SINT"][usize::from(scalar.is_signed())] };
    Format::named(&format!("R{}_{numeric}", 8 * scalar.size()))
}

pub fn bytes_of(scalar: Scalar, values: impl IntoIterator<Item = Value>) -> Vec<u8> {
    values.into_iter().flat_map(|value| scalar.to_bits(value).to_le_bytes().into_iter().take(scalar.size())).collect()
}

/// A buffer that holds the device addresses of `targets`.
pub fn addresses(test: &mut Test, name: &str, targets: &[ResourceId]) -> ResourceId {
    let to = test.add_resource(Resource::buffer(name, &vec![0u64; targets.len()]));
    test.commands.extend(targets.iter().enumerate().map(|(at, &of)| Command::WriteAddress { of, to, offset: 8 * at }));
    to
}

impl Cells {
    pub fn new(name: &'static str, place: Place, scalar: Scalar, count: usize, binding: u32) -> Cells {
        Cells { name, place, scalar, count: count.next_multiple_of(4), access: Access::ReadWrite, binding }
    }

    pub fn with_access(self, access: Access) -> Cells {
        Cells { access, ..self }
    }

    fn texture(&self, shape: Shape) -> TextureType {
        let usage = Usage::Storage(Some(format_of(self.scalar)), self.access);
        TextureType { channels: 1, ..TextureType::new(shape, self.scalar, usage) }
    }

    fn buffer(&self) -> BufferType {
        let pairs = Type::vector(self.scalar, 2).array(2);
        let (form, access) = match self.place {
            Place::Member => (Form::Structured(Type::structure("Item", [("pairs", pairs)])), self.access),
            Place::Bytes => (Form::Bytes(self.scalar), self.access),
            Place::Address => (Form::Structured(Type::scalar(Scalar::U64)), Access::Read),
            _ => (Form::Structured(Type::scalar(self.scalar)), self.access),
        };
        BufferType::new(self.name, form, access)
    }

    /// The extent of each coordinate of an image. The layers and faces are the last.
    fn extents(&self, shape: Shape) -> Vec<u32> {
        let texels = (self.count as u32).div_ceil(if shape.is_multisampled() { SAMPLES } else { 1 });
        let side = if shape == Shape::Cube { (texels / 6).isqrt() + 1 } else { 8 };
        let mut extents = vec![side; shape.dimensions() + usize::from(shape.is_array() || shape.is_cube()) - 1];
        let last = texels.div_ceil(extents.iter().product());
        extents.push(last.next_multiple_of(if shape.is_cube() { 6 } else { 1 }));
        extents
    }

    /// The global variable.
    pub fn variable(&self) -> Expr {
        match self.place {
            Place::Shared => Expr::declared(self.name, Type::scalar(self.scalar).array(self.count), Shared),
            Place::Image(shape) => self.texture(shape).bind(self.name, self.binding).image,
            _ => self.buffer().declare(self.name, self.buffer().handle(), self.binding),
        }
    }

    pub fn at(&self, index: impl Into<Expr>) -> Cell {
        self.through(&self.variable(), &index.into())
    }

    /// With another name for the variable, such as a parameter.
    pub fn through(&self, variable: &Expr, index: &Expr) -> Cell {
        match self.place {
            Place::Shared => Cell::Place(variable.at(index)),
            Place::Buffer | Place::Bytes => self.buffer().cell(variable, index),
            Place::Member => {
                let item = self.buffer().elements(variable).at(index / 4u32);
                Cell::Place(item.member("pairs").at(index / 2u32 % 2u32).at(index % 2u32))
            }
            Place::Address => {
                let (size, base) = (self.scalar.size(), self.buffer().elements(variable).at(0));
                let pointee = Pointee { access: self.access, ..Pointee::new(&Type::scalar(self.scalar), size) };
                Cell::Place(pointee.at(&(base + (index * size as u32).to(Scalar::U64))))
            }
            Place::Image(shape) => {
                let (extents, mut stride) = (self.extents(shape), 1);
                let mut coordinate = |extent: u32| {
                    stride *= extent;
                    (index % stride / (stride / extent)).to(Scalar::I32)
                };
                let at = Expr::join(extents.into_iter().map(&mut coordinate).collect::<Vec<_>>());
                let sample = shape.is_multisampled().then(|| coordinate(SAMPLES));
                Cell::Texel(Box::new(self.texture(shape).of(variable.clone())), at, sample)
            }
        }
    }

    fn resource(&self, mut data: Vec<u8>) -> Resource {
        data.resize(self.count * self.scalar.size(), 0);
        let Place::Image(shape) = self.place else { return Resource::buffer(self.name, &data) };
        let Some(view) = shape.view() else { return Resource::texel_buffer(self.name, format_of(self.scalar), data) };
        let extents = self.extents(shape);
        let (sides, layers) = extents.split_at(shape.dimensions());
        let image = Image::new(view, std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)));
        let (samples, data) = if shape.is_multisampled() { (SAMPLES, Vec::new()) } else { (1, data) };
        Resource::image(
            self.name,
            format_of(self.scalar),
            Image { samples, layers: layers.iter().product(), ..image },
            data,
        )
    }

    /// Adds the resource, which begins with `values` and then zeros. Shared memory has none.
    pub fn add_to(&self, test: &mut Test, values: &[Value]) -> Option<(ResourceId, Binding)> {
        let kind = match self.place {
            Place::Shared => return None,
            Place::Image(shape) => self.texture(shape).descriptor_type(),
            _ => DescriptorType::STORAGE_BUFFER,
        };
        let resource = test.add_resource(self.resource(bytes_of(self.scalar, values.iter().copied())));
        let name = format!("{}_address", self.name);
        let bound = if self.place == Place::Address { addresses(test, &name, &[resource]) } else { resource };
        Some((resource, binding(self.binding, kind, bound)))
    }
}
