//! The shape of a texture, image or combined sampler.

use super::Scalar;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Image {
    pub kind: ImageKind,
    pub dim: Dim,
    /// The scalar of a texel.
    pub sampled: Scalar,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
    /// Set where the format is part of the type, as in HLSL. GLSL's is in the variable's layout, which wins.
    pub format: Option<spirv::ImageFormat>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ImageKind {
    /// `sampler2D`: a texture with its sampler.
    Combined,
    /// `texture2D`, `Texture2D`.
    Texture,
    /// `image2D`, `RWTexture2D`; also subpass inputs and tile attachments.
    Storage,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dim {
    D1,
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
    Subpass,
    TileAttachment,
    /// `samplerExternalOES`.
    External,
    /// `__samplerExternal2DY2YEXT`.
    ExternalYuv,
}

impl Image {
    pub const fn new(kind: ImageKind, dim: Dim, sampled: Scalar) -> Self {
        Self { kind, dim, sampled, arrayed: false, multisampled: false, shadow: false, format: None }
    }
}

impl Dim {
    /// Components of a sampling coordinate, the array layer aside.
    pub fn coordinates(self) -> u8 {
        match self {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D3 | Dim::Cube => 3,
            _ => 2,
        }
    }
}
