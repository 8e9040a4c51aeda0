//! A small image of any shape, with an invocation for each texel.

use crate::program::texture::{Shape, Texture, TextureType};
use crate::program::{Expr, Program, Type};
use crate::suite::table::{Table, binding};
use crate::test::{Binding, Format, Image, Resource, ResourceId, Scalar, Test};

#[derive(Clone, Copy)]
pub struct Grid {
    pub shape: Shape,
    pub format: Format,
    /// For a buffer, that of a line.
    pub image: Image,
}

impl Grid {
    /// Its sides differ, so that no two coordinates can change places unnoticed.
    pub fn new(shape: Shape, format: Format) -> Grid {
        let sides = if shape.is_cube() { [2, 2, 1] } else { [5, 3, 2] };
        let size = std::array::from_fn(|axis| if axis < shape.dimensions() { sides[axis] } else { 1 });
        let image = Image::new(shape.view().unwrap_or(ash::vk::ImageViewType::TYPE_1D), size);
        let (layers, samples) = (if shape.is_array() { 2 } else { 1 }, if shape.is_multisampled() { 4 } else { 1 });
        Grid { shape, format, image: Image { layers: image.layers * layers, samples, ..image } }
    }

    /// Each sample counts.
    pub fn texels(self) -> usize {
        self.image.texels_before(1) * self.image.samples as usize
    }

    pub fn compute(self) -> (Table, Program) {
        let width = self.image.size[0];
        Table::compute(self.texels() as u32 / width, width)
    }

    pub fn workgroups(self) -> u32 {
        self.texels() as u32 / self.image.size[0]
    }

    /// The coordinates of a texel, whose last is the layer or the face.
    pub fn coordinates(self, texel: usize) -> Vec<i32> {
        let layers = (self.shape.is_array() || self.shape.is_cube()).then_some(&self.image.layers);
        let mut rest = texel as u32 / self.image.samples;
        let coordinate = |&side: &u32| {
            let index = rest % side;
            rest /= side;
            index as i32
        };
        self.image.size[..self.shape.dimensions()].iter().chain(layers).map(coordinate).collect()
    }

    /// The coordinates, and the sample if there are several, of the texel that `texel` gives for each row.
    pub fn address(self, table: &mut Table, texel: impl Fn(usize) -> usize) -> (Expr, Option<Expr>) {
        let ty = Type::vector(Scalar::I32, self.coordinates(0).len());
        let at = table.input(&ty, |row| self.coordinates(texel(row)).into_iter().map(Into::into).collect());
        let samples = self.image.samples;
        (at, (samples > 1).then(|| table.numbers(|row| texel(row) as u32 % samples).to(Scalar::I32)))
    }

    /// It is filled up with zeros.
    pub fn add_to(self, test: &mut Test, name: &str, mut data: Vec<u8>) -> ResourceId {
        test.add_resource(if self.shape == Shape::Buffer {
            data.resize(self.texels() * self.format.texel_size(), 0);
            Resource::texel_buffer(name, self.format, data)
        } else {
            Resource::image(name, self.format, self.image, data)
        })
    }
}

/// A resource's variable, and the descriptor for it.
pub fn bind(ty: TextureType, name: &str, number: u32, resource: ResourceId) -> (Texture, Binding) {
    (ty.bind(name, number), binding(number, ty.descriptor_type(), resource))
}
