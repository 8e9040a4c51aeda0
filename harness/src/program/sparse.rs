//! Reads that also say whether their texels have memory.

use super::Model::Absent;
use super::sampling::{Level, Lookup};
use super::texture::Texture;
use super::{Builtin, Expr, Kind, Returns, Type};
use crate::test::Scalar;

const EXTENSION: &str = "GL_ARB_sparse_texture2";

/// Of the status that a read has left.
pub const IS_RESIDENT: Builtin =
    Builtin::new("sparseTexelsResidentARB(int($0))", "CheckAccessFullyMapped($0)", Returns::Each(Kind::Bool), Absent)
        .requiring(&[EXTENSION]);

#[derive(Clone, Copy, PartialEq)]
pub enum Read {
    Sample,
    /// Of the channel with this number.
    Gather(usize),
    /// At integer coordinates, and unless the image is for storage in an explicit level.
    Load,
}

impl Texture {
    /// A statement that reads a two-dimensional texture into `texel`, and sets the unsigned `status`.
    pub fn read_sparse(&self, read: Read, lookup: &Lookup, texel: &Expr, status: &Expr) -> Expr {
        let (mut call, texture) = self.start(Type::Void);
        call.extensions.push(EXTENSION);
        let no_offset = Expr::filled(&Type::vector(Scalar::I32, 2), 0);
        let [at, texel, status, offset] =
            [&lookup.at, texel, status, lookup.offsets.first().unwrap_or(&no_offset)].map(|it| call.operand(it));
        let mut listed = |exprs: &[Expr]| exprs.iter().map(|it| format!(", {}", call.operand(it))).collect::<String>();
        let (reference, none) = (listed(lookup.reference.as_slice()), String::new);
        // Where HLSL has a least level, that stands before the status.
        let (glsl_level, hlsl_level, explicit, bias, least) = match &lookup.level {
            Level::Implicit => ("", "", none(), none(), ", 0"),
            Level::Bias(bias) => ("", "Bias", none(), listed(std::slice::from_ref(bias)), ", 0"),
            Level::Explicit(level) => ("Lod", "Level", listed(std::slice::from_ref(level)), none(), ""),
            Level::Zero => ("Lod", "LevelZero", none(), none(), ""),
            Level::Gradients(gradients) => ("Grad", "Grad", listed(gradients), none(), ", 0"),
        };
        let compare = if reference.is_empty() { "" } else { "Cmp" };
        let (suffix, given) = if lookup.offsets.is_empty() { ("", none()) } else { ("Offset", format!(", {offset}")) };
        let (glsl, hlsl) = match read {
            Read::Sample => {
                let packed = if reference.is_empty() { at.clone() } else { format!("vec3({at}{reference})") };
                let zero = if matches!(lookup.level, Level::Zero) { ", 0.0" } else { "" };
                (
                    format!(
                        "Texture{glsl_level}{suffix}ARB({texture}, {packed}{explicit}{zero}{given}, {texel}{bias})"
                    ),
                    format!("Sample{compare}{hlsl_level}($1, {at}{reference}{bias}{explicit}, {offset}{least}"),
                )
            }
            Read::Gather(channel) => {
                let number = if reference.is_empty() { format!(", {channel}") } else { none() };
                let color = ["Red", "Green", "Blue", "Alpha"][channel];
                (
                    format!("TextureGather{suffix}ARB({texture}, {at}{reference}{given}, {texel}{number})"),
                    format!("Gather{compare}{color}($1, {at}{reference}, {offset}"),
                )
            }
            Read::Load if self.ty.is_storage() => {
                (format!("ImageLoadARB({texture}, {at}, {texel})"), format!("Load({at}"))
            }
            Read::Load => (
                format!("TexelFetch{suffix}ARB({texture}, {at}{explicit}{given}, {texel})"),
                format!("Load(int3({at}{explicit}), {offset}"),
            ),
        };
        call.finish(format!("{status} = uint(sparse{glsl})"), format!("{texel} = $0.{hlsl}, {status})"))
    }
}
