//! Textures, samplers, storage images and texel buffers, with their loads, stores and queries.

use ash::vk;

use super::{Access, Declaration, Expr, Opaque, Printer, Spelled, Type, Variable};
use crate::test::{Format, Numeric, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    Line,
    LineArray,
    Flat,
    FlatArray,
    Volume,
    Cube,
    CubeArray,
    Multisampled,
    MultisampledArray,
    Buffer,
}

/// For each shape: its word in the names of tests, and how both languages end the name of its type.
const SHAPE_NAMES: [(&str, &str); 10] = [
    ("1d", "1D"),
    ("1d-array", "1DArray"),
    ("2d", "2D"),
    ("2d-array", "2DArray"),
    ("3d", "3D"),
    ("cube", "Cube"),
    ("cube-array", "CubeArray"),
    ("2d-ms", "2DMS"),
    ("2d-ms-array", "2DMSArray"),
    ("buffer", "Buffer"),
];

impl Shape {
    /// As in the names of tests.
    pub fn name(self) -> &'static str {
        SHAPE_NAMES[self as usize].0
    }

    pub(super) fn suffix(self) -> &'static str {
        SHAPE_NAMES[self as usize].1
    }

    /// The sides of one layer or face.
    pub fn dimensions(self) -> usize {
        match self {
            Shape::Line | Shape::LineArray | Shape::Buffer => 1,
            Shape::Volume => 3,
            _ => 2,
        }
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Shape::Cube | Shape::CubeArray)
    }

    pub fn is_array(self) -> bool {
        matches!(self, Shape::LineArray | Shape::FlatArray | Shape::CubeArray | Shape::MultisampledArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Shape::Multisampled | Shape::MultisampledArray)
    }

    /// The components of a coordinate for sampling, with the layer.
    pub fn coordinates(self) -> usize {
        self.dimensions() + usize::from(self.is_cube()) + usize::from(self.is_array())
    }

    /// A buffer has none.
    pub fn view(self) -> Option<vk::ImageViewType> {
        Some(match self {
            Shape::Line => vk::ImageViewType::TYPE_1D,
            Shape::LineArray => vk::ImageViewType::TYPE_1D_ARRAY,
            Shape::Flat | Shape::Multisampled => vk::ImageViewType::TYPE_2D,
            Shape::FlatArray | Shape::MultisampledArray => vk::ImageViewType::TYPE_2D_ARRAY,
            Shape::Volume => vk::ImageViewType::TYPE_3D,
            Shape::Cube => vk::ImageViewType::CUBE,
            Shape::CubeArray => vk::ImageViewType::CUBE_ARRAY,
            Shape::Buffer => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Usage {
    /// A texture apart from its sampler, or a uniform texel buffer.
    Sampled,
    /// With its sampler in one descriptor. HLSL still needs a [`sampler`], at the same binding.
    Combined,
    /// With the format that the shader declares, if any. HLSL has no cubes of this usage.
    Storage(Option<Format>, Access),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct TextureType {
    pub shape: Shape,
    /// A texel is a vector of `channels` such numbers.
    pub scalar: Scalar,
    pub channels: usize,
    pub usage: Usage,
    /// Whether it is sampled with a depth reference.
    pub compares: bool,
}

/// A value of a [`TextureType`], such as a variable, an element or a parameter, ready for an operation.
#[derive(Clone)]
pub struct Texture {
    pub ty: TextureType,
    pub image: Expr,
    pub sampler: Option<Expr>,
    /// Marks the pair that GLSL makes of the two as `nonuniformEXT`.
    pub is_nonuniform: bool,
}

impl TextureType {
    /// Of four channels.
    pub fn new(shape: Shape, scalar: Scalar, usage: Usage) -> TextureType {
        TextureType { shape, scalar, channels: 4, usage, compares: false }
    }

    pub fn texel(self) -> Type {
        Type::vector(self.scalar, self.channels)
    }

    /// For parameters and locals.
    pub fn handle(self) -> Type {
        let noun = match self.usage {
            Usage::Sampled => "texture",
            Usage::Combined => "sampler",
            Usage::Storage(..) => "image",
        };
        let (_, scalar) = self.scalar_names();
        let texel = if self.channels == 1 { scalar.to_owned() } else { format!("{scalar}{}", self.channels) };
        let texture = if self.shape == Shape::Buffer { "" } else { "Texture" };
        let hlsl = format!("{}{texture}{}<{texel}>", if self.is_storage() { "RW" } else { "" }, self.shape.suffix());
        let wide = &["GL_EXT_shader_image_int64", "GL_EXT_shader_explicit_arithmetic_types"];
        let extensions: &[_] = if self.scalar.size() == 8 { wide } else { &[] };
        Type::opaque(Opaque { glsl: self.glsl_name(noun), hlsl, extensions })
    }

    pub fn descriptor_type(self) -> vk::DescriptorType {
        match (self.usage, self.shape) {
            (Usage::Storage(..), Shape::Buffer) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            (_, Shape::Buffer) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            (Usage::Storage(..), _) => vk::DescriptorType::STORAGE_IMAGE,
            (Usage::Sampled, _) => vk::DescriptorType::SAMPLED_IMAGE,
            (Usage::Combined, _) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }

    /// One descriptor, in set 0.
    pub fn bind(self, name: &str, binding: u32) -> Texture {
        self.of(self.declare(name, self.handle(), binding))
    }

    /// The variable of a binding, whose type is [`TextureType::handle`] or an array of that.
    pub fn declare(self, name: &str, ty: Type, binding: u32) -> Expr {
        Expr::declared(name, ty, Descriptor { binding, texture: Some(self) })
    }

    pub fn of(self, image: Expr) -> Texture {
        Texture { ty: self, image, sampler: None, is_nonuniform: false }
    }

    pub fn is_storage(self) -> bool {
        matches!(self.usage, Usage::Storage(..))
    }

    pub fn has_levels(self) -> bool {
        !self.is_storage() && !self.shape.is_multisampled() && self.shape != Shape::Buffer
    }

    /// What GLSL's types begin with, and HLSL's name.
    fn scalar_names(self) -> (&'static str, &'static str) {
        match self.scalar {
            Scalar::F32 => ("", "float"),
            Scalar::I32 => ("i", "int"),
            Scalar::U32 => ("u", "uint"),
            Scalar::I64 => ("i64", "int64_t"),
            Scalar::U64 => ("u64", "uint64_t"),
            scalar => panic!("no texture holds {scalar:?}"),
        }
    }

    pub(super) fn glsl_name(self, noun: &str) -> String {
        let shadow = if self.compares && noun == "sampler" { "Shadow" } else { "" };
        format!("{}{noun}{}{shadow}", self.scalar_names().0, self.shape.suffix())
    }
}

pub fn sampler_type(compares: bool) -> Type {
    let (glsl, hlsl) = if compares { ("samplerShadow", "SamplerComparisonState") } else { ("sampler", "SamplerState") };
    Type::opaque(Opaque { glsl: glsl.to_owned(), hlsl: hlsl.to_owned(), extensions: &[] })
}

/// The variable of a binding in set 0, whose type is a [`sampler_type`] or an array of one.
pub fn sampler(name: &str, ty: Type, binding: u32) -> Expr {
    Expr::declared(name, ty, Descriptor { binding, texture: None })
}

/// Of a texture, or else of a sampler.
struct Descriptor {
    binding: u32,
    texture: Option<TextureType>,
}

impl Declaration for Descriptor {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        if matches!(variable.ty, Type::Array(_, None)) {
            printer.extension("GL_EXT_nonuniform_qualifier");
        }
        let (binding, declarator) = (self.binding, printer.declarator(&variable.ty, &variable.name));
        let Some(Usage::Storage(format, access)) = self.texture.map(|texture| texture.usage) else {
            let register = if self.texture.is_some() { 't' } else { 's' };
            return printer.global(printer.pick(
                format!("layout(binding = {binding}) uniform {declarator};"),
                format!("{declarator} : register({register}{binding});"),
            ));
        };
        if format.is_none() {
            printer.extension("GL_EXT_shader_image_load_formatted");
        }
        let name = format.map(|format| format_name(format, printer.is_glsl()));
        let qualifier = access.qualifier(printer);
        printer.global(if printer.is_glsl() {
            let format = name.map_or(String::new(), |name| format!(", {name}"));
            format!("layout(binding = {binding}{format}) {qualifier}uniform {declarator};")
        } else {
            let format = name.as_deref().unwrap_or("unknown");
            format!("[[vk::image_format(\"{format}\")]] {qualifier}{declarator} : register(u{binding});")
        });
    }
}

/// As in GLSL's layouts, or in HLSL's attribute.
fn format_name(format: Format, is_glsl: bool) -> String {
    let suffix = match format.numeric() {
        Numeric::Snorm => "_snorm",
        Numeric::Sfloat => "f",
        Numeric::Sint => "i",
        Numeric::Uint => "ui",
        _ => "",
    };
    let name = match format.name() {
        "B10G11R11_UFLOAT_PACK32" => if is_glsl { "r11f_g11f_b10f" } else { "r11g11b10f" }.to_owned(),
        _ if format.is_packed() => format!("rgb10_a2{suffix}"),
        _ => format!("{}{}{suffix}", &"rgba"[..format.components().len()], format.components()[0].bits),
    };
    if is_glsl { name } else { name.replace('_', "") }
}

impl Texture {
    pub fn with_sampler(self, sampler: Expr) -> Texture {
        Texture { sampler: Some(sampler), ..self }
    }

    /// An operation that has its first operands, and how GLSL names the texture in it.
    pub(super) fn start(&self, result: Type) -> (Spelled, String) {
        let mut call = Spelled::new(result);
        let image = call.operand(&self.image);
        let name = match (self.sampler.as_ref().map(|sampler| call.operand(sampler)), self.ty.usage) {
            (Some(sampler), Usage::Sampled) if self.is_nonuniform => {
                call.extensions.push("GL_EXT_nonuniform_qualifier");
                format!("nonuniformEXT({}({image}, {sampler}))", self.ty.glsl_name("sampler"))
            }
            (Some(sampler), Usage::Sampled) => format!("{}({image}, {sampler})", self.ty.glsl_name("sampler")),
            (None, Usage::Sampled) if self.ty.shape != Shape::Buffer => {
                call.extensions.push("GL_EXT_samplerless_texture_functions");
                image
            }
            _ => image,
        };
        (call, name)
    }

    /// What cuts GLSL's four channels down to a texel.
    pub(super) fn glsl_channels(&self) -> &'static str {
        if self.ty.channels == 4 { "" } else { &".xyz"[..=self.ty.channels] }
    }

    /// The texel at signed coordinates. `plane` is the level or the sample, for a texture that has either.
    pub fn load(&self, at: &Expr, plane: Option<Expr>, offset: Option<Expr>) -> Expr {
        let (mut call, texture) = self.start(self.ty.texel());
        let given: Vec<_> = [Some(at), plane.as_ref(), offset.as_ref()].into_iter().flatten().collect();
        let mut arguments: Vec<_> = given.into_iter().map(|expr| call.operand(expr)).collect();
        let function = match offset {
            _ if self.ty.is_storage() => "imageLoad",
            Some(_) => "texelFetchOffset",
            None => "texelFetch",
        };
        let glsl = format!("{function}({texture}, {}){}", arguments.join(", "), self.glsl_channels());
        if self.ty.has_levels() {
            let level = arguments.remove(1);
            arguments[0] = format!("int{}({}, {level})", at.ty.components() + 1, arguments[0]);
        }
        call.finish(glsl, format!("$0.Load({})", arguments.join(", ")))
    }

    /// As [`Texture::load`], through HLSL's subscripts.
    pub fn subscript(&self, at: &Expr, plane: Option<Expr>) -> Expr {
        let (mut call, texture) = self.start(self.ty.texel());
        let (at, function) = (call.operand(at), if self.ty.is_storage() { "imageLoad" } else { "texelFetch" });
        let channels = self.glsl_channels();
        let Some(plane) = plane.map(|plane| call.operand(&plane)) else {
            let level = if self.ty.has_levels() { ", 0" } else { "" };
            return call.finish(format!("{function}({texture}, {at}{level}){channels}"), format!("$0[{at}]"));
        };
        let planes = if self.ty.has_levels() { "mips" } else { "sample" };
        call.finish(format!("{function}({texture}, {at}, {plane}){channels}"), format!("$0.{planes}[{plane}][{at}]"))
    }

    /// A statement.
    pub fn store(&self, at: &Expr, sample: Option<Expr>, texel: &Expr) -> Expr {
        assert_eq!(texel.ty, self.ty.texel());
        let (mut call, image) = self.start(Type::Void);
        let padding = (self.ty.channels..4).map(|_| Expr::constant(self.ty.scalar, 0));
        let padded = call.operand(&Expr::join(std::iter::once(texel.clone()).chain(padding)));
        let (at, texel) = (call.operand(at), call.operand(texel));
        let (argument, subscript) = (sample.map(|sample| call.operand(&sample)))
            .map_or_else(Default::default, |sample| (format!("{sample}, "), format!(".sample[{sample}]")));
        call.finish(format!("imageStore({image}, {at}, {argument}{padded})"), format!("$0{subscript}[{at}] = {texel}"))
    }

    /// How many numbers [`Texture::measure`] gives.
    pub fn measure_count(&self, with_level: bool) -> usize {
        let shape = self.ty.shape;
        shape.dimensions() + usize::from(shape.is_array()) + usize::from(with_level || shape.is_multisampled())
    }

    /// A statement that fills `place` with the sides and the length of an array. The number of samples follows them,
    /// or with a `level` that of the levels.
    pub fn measure(&self, level: Option<Expr>, place: &Expr) -> Expr {
        assert_eq!(place.ty, Type::vector(Scalar::U32, self.measure_count(level.is_some())));
        let (mut call, texture) = self.start(Type::Void);
        if (self.ty.usage, self.ty.shape) == (Usage::Sampled, Shape::Buffer) {
            call.extensions.push("GL_EXT_samplerless_texture_functions");
        }
        let prefix = if self.ty.is_storage() { "image" } else { "texture" };
        let level = level.map(|level| call.operand(&level));
        let numbers = match &level {
            Some(level) => format!("textureSize({texture}, {level}), textureQueryLevels({texture})"),
            None if self.ty.has_levels() => format!("textureSize({texture}, 0)"),
            None if self.ty.shape.is_multisampled() => format!("{prefix}Size({texture}), {prefix}Samples({texture})"),
            None => format!("{prefix}Size({texture})"),
        };
        let outputs = place.scalars().into_iter().map(|part| call.operand(&part));
        let hlsl = format!("$0.GetDimensions({})", level.into_iter().chain(outputs).collect::<Vec<_>>().join(", "));
        let count = place.ty.components();
        let ty = if count == 1 { "uint".to_owned() } else { format!("uvec{count}") };
        let glsl = format!("{} = {ty}({numbers})", call.operand(place));
        call.finish(glsl, hlsl)
    }
}
