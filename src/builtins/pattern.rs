//! Types with variables in them, as the tables write them.

use super::gate::{Conditions, Environment};
use super::table::Run;
use crate::target::{Resource, ResourceLimits};
use crate::types::{Dim, Image, ImageKind, Precision, Scalar};

#[derive(Clone, Copy)]
pub struct Pattern {
    pub element: Element,
    /// One, except in a matrix.
    pub columns: Size,
    pub rows: Size,
    /// Array dimensions, outermost first. Zero is any length, or an implicit one.
    pub lengths: [Option<Number>; 2],
    pub precision: Precision,
    pub words: Words,
}

impl Pattern {
    pub fn precision_in(&self, environment: &Environment) -> Precision {
        let in_vulkan = environment.holds(Conditions::VULKAN) && !self.words.contains(Words::ES_PRECISION);
        if environment.version.is_es() || in_vulkan { self.precision } else { Precision::None }
    }
}

#[derive(Clone, Copy)]
pub enum Element {
    Void,
    Scalar(Scalar),
    /// The row's scalar, and the integers of its width.
    T,
    Signed,
    Unsigned,
    /// The scalar of the image's texels.
    G,
    Image(Family, Sampled, Shapes),
    /// The type of the argument at this position.
    Argument(u8),
    Struct(Run),
    String,
    Counter,
    AccelerationStructure,
    RayQuery,
    HitObjectExt,
    HitObjectNv,
    // Each of the rest stands for many types, and takes the argument's own.
    Any,
    Rest,
    Function,
    Footprint,
    Coopmat,
    CoopmatNv,
    Coopvec,
    Tensor,
    TensorLayout,
    TensorView,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Fixed(u8),
    /// A scalar or any vector.
    N,
    /// Any vector.
    V,
    /// The columns and rows of a matrix.
    C,
    R,
    /// A sampling coordinate, and a projective one.
    P,
    Q,
    /// The image's dimensions.
    D,
    /// An integer coordinate.
    I,
    /// The answer to a size query.
    S,
    /// A sample: one component for a shadow sampler, else four.
    X,
}

#[derive(Clone, Copy)]
pub enum Number {
    Fixed(i32),
    Limit(Resource),
}

impl Number {
    pub fn value(self, limits: &ResourceLimits) -> i32 {
        match self {
            Number::Fixed(value) => value,
            Number::Limit(resource) => limits.get(resource),
        }
    }
}

bitflags::bitflags! {
    /// The qualifiers of a parameter or variable.
    #[derive(Clone, Copy, Debug)]
    pub struct Words: u32 {
        const IN = 1 << 0;
        const OUT = 1 << 1;
        const INOUT = 1 << 2;
        const UNIFORM = 1 << 3;
        /// A constant; for a parameter, its argument must be one.
        const CONST = 1 << 4;
        /// The argument's precision has no bearing on the operation's.
        const ASIDE = 1 << 5;
        const READONLY = 1 << 6;
        const WRITEONLY = 1 << 7;
        /// Counts only in a fragment shader.
        const FLAT = 1 << 8;
        /// Has no interpolation qualifier.
        const PLAIN = 1 << 9;
        const PATCH = 1 << 10;
        /// Counts only in the stages where an invocation may move to another subgroup.
        const VOLATILE = 1 << 11;
        const PERPRIMITIVE = 1 << 12;
        const PERVIEW = 1 << 13;
        /// The transpose of the SPIR-V built-in.
        const TRANSPOSED = 1 << 14;
        /// The low half of the SPIR-V built-in, which is a vector of four words.
        const MASK = 1 << 17;
        /// The argument is never converted.
        const EXACT = 1 << 18;
        /// Has no precision, even in ESSL.
        const NOP = 1 << 15;
        /// The precision counts in ESSL alone.
        const ES_PRECISION = 1 << 16;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Sampler,
    /// With or without a sampler.
    Texture,
    Image,
}

impl Family {
    pub fn kinds(self) -> &'static [ImageKind] {
        match self {
            Family::Sampler => &[ImageKind::Combined],
            Family::Texture => &[ImageKind::Combined, ImageKind::Texture],
            Family::Image => &[ImageKind::Storage],
        }
    }
}

/// The scalar of an image's texels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sampled {
    Float,
    Any,
    T,
}

macro_rules! shapes {
    ($($bit:literal $name:ident = $dim:ident $arrayed:literal $multisampled:literal $shadow:literal,)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, PartialEq, Eq)]
            pub struct Shapes: u32 {
                $(const $name = 1 << $bit;)*
            }
        }

        /// The dimension of each bit, and whether it is arrayed, multisampled and for shadows.
        const SHAPES: &[(Dim, bool, bool, bool)] = &[$((Dim::$dim, $arrayed, $multisampled, $shadow),)*];
    };
}

shapes! {
    0 S_2D = D2 false false false,
    1 S_1D = D1 false false false,
    2 S_3D = D3 false false false,
    3 S_CUBE = Cube false false false,
    4 S_2DRECT = Rect false false false,
    5 S_BUFFER = Buffer false false false,
    6 S_2DMS = D2 false true false,
    7 S_1DARRAY = D1 true false false,
    8 S_2DARRAY = D2 true false false,
    9 S_CUBEARRAY = Cube true false false,
    10 S_2DMSARRAY = D2 true true false,
    11 S_1DSHADOW = D1 false false true,
    12 S_2DSHADOW = D2 false false true,
    13 S_CUBESHADOW = Cube false false true,
    14 S_2DRECTSHADOW = Rect false false true,
    15 S_1DARRAYSHADOW = D1 true false true,
    16 S_2DARRAYSHADOW = D2 true false true,
    17 S_CUBEARRAYSHADOW = Cube true false true,
    18 S_SUBPASS = Subpass false false false,
    19 S_SUBPASSMS = Subpass false true false,
    20 S_ATTACHMENT = TileAttachment false false false,
    21 S_EXTERNALOES = External false false false,
    22 S_EXTERNAL2DY2YEXT = ExternalYuv false false false,
}

impl Shapes {
    /// Every image of these shapes with the given kind and scalar.
    pub fn images(self, kind: ImageKind, sampled: Scalar) -> impl Iterator<Item = Image> {
        let chosen = SHAPES.iter().enumerate().filter(move |(bit, _)| self.bits() >> bit & 1 != 0);
        chosen.map(move |(_, &(dim, arrayed, multisampled, shadow))| Image {
            arrayed,
            multisampled,
            shadow,
            ..Image::new(kind, dim, sampled)
        })
    }

    pub fn admit(self, image: Image) -> bool {
        self.images(image.kind, image.sampled).any(|shape| Image { format: image.format, ..shape } == image)
    }
}

/// Whether functions on such an image are declared in this version.
pub fn image_exists(image: Image, environment: &Environment) -> bool {
    let (desktop, es) = match image.dim {
        Dim::D1 | Dim::Rect => (110, 0),
        Dim::External | Dim::ExternalYuv => (0, 100),
        Dim::Buffer => (140, 310),
        Dim::Cube if image.arrayed => (130, 310),
        _ if image.multisampled && image.dim == Dim::D2 => {
            (140, if image.kind == ImageKind::Storage { 0 } else { 310 })
        }
        _ => (110, 100),
    };
    let scalar_exists = match image.sampled {
        Scalar::F16 => environment.version.at_least(450, 0) && image.dim != Dim::TileAttachment,
        Scalar::I64 | Scalar::U64 => {
            image.kind == ImageKind::Storage && !matches!(image.dim, Dim::Subpass | Dim::TileAttachment)
        }
        Scalar::I32 | Scalar::U32 => !image.shadow && !matches!(image.dim, Dim::External | Dim::ExternalYuv),
        _ => true,
    };
    let kind_exists = image.kind != ImageKind::Texture || (!image.shadow && environment.holds(Conditions::VULKAN));
    environment.version.at_least(desktop, es) && scalar_exists && kind_exists
}
