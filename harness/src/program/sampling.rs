//! Reads of a texture through a sampler.

use super::texture::{Shape, Texture};
use super::{Expr, Spelled, Type};
use crate::test::Scalar;

#[derive(Clone)]
pub enum Level {
    Implicit,
    Bias(Expr),
    Explicit(Expr),
    /// HLSL has a method of its own for comparing there.
    Zero,
    Gradients([Expr; 2]),
}

/// The operands of a read.
#[derive(Clone)]
pub struct Lookup {
    /// With the layer.
    pub at: Expr,
    /// A gather has none.
    pub level: Level,
    pub reference: Option<Expr>,
    /// None or one, or for a gather also four.
    pub offsets: Vec<Expr>,
    /// What GLSL's projection divides the coordinates and the reference by.
    pub divisor: Option<Expr>,
    pub least_level: Option<Expr>,
}

impl Lookup {
    pub fn new(at: Expr, level: Level) -> Lookup {
        Lookup { at, level, reference: None, offsets: Vec::new(), divisor: None, least_level: None }
    }

    /// GLSL packs the reference and the divisor into the coordinates, where there is room.
    fn glsl_coordinates(&self) -> Vec<Expr> {
        let size = self.at.ty.components();
        if size == 4 {
            return [&self.at].into_iter().chain(&self.reference).cloned().collect();
        }
        let gap = (size == 1 && self.reference.is_some()).then(|| 0f32.into());
        vec![Expr::join([&self.at].into_iter().chain(&gap).chain(&self.reference).chain(&self.divisor))]
    }
}

fn operands<'a>(call: &mut Spelled, exprs: impl IntoIterator<Item = &'a Expr>) -> String {
    exprs.into_iter().map(|expr| call.operand(expr)).collect::<Vec<_>>().join(", ")
}

impl Texture {
    /// A texel, or with a reference the share of the comparisons that hold.
    pub fn sample(&self, lookup: &Lookup) -> Expr {
        let Lookup { at, level, reference, offsets, divisor, least_level } = lookup;
        let (mut call, texture) = self.start(if reference.is_some() { Type::FLOAT } else { self.ty.texel() });
        let (glsl_level, hlsl_level, explicit, bias) = match level {
            Level::Implicit => ("", "", Vec::new(), None),
            Level::Bias(bias) => ("", "Bias", Vec::new(), Some(bias)),
            Level::Explicit(level) => ("Lod", "Level", vec![level.clone()], None),
            Level::Zero => ("Lod", "Level", vec![0f32.into()], None),
            Level::Gradients(gradients) => ("Grad", "Grad", gradients.to_vec(), None),
        };
        let word = |applies: bool, word| if applies { word } else { "" };
        if least_level.is_some() {
            call.extensions.push("GL_ARB_sparse_texture_clamp");
        }
        let is_core = match self.ty.shape {
            Shape::FlatArray | Shape::CubeArray => glsl_level != "Lod" && bias.is_none(),
            shape => glsl_level != "Lod" || shape != Shape::Cube,
        };
        if reference.is_some() && !is_core {
            call.extensions.push("GL_EXT_texture_shadow_lod");
        }
        let coordinates = lookup.glsl_coordinates();
        let glsl = format!(
            "texture{}{glsl_level}{}{}({texture}, {}){}",
            word(divisor.is_some(), "Proj"),
            word(!offsets.is_empty(), "Offset"),
            word(least_level.is_some(), "ClampARB"),
            operands(&mut call, coordinates.iter().chain(&explicit).chain(offsets).chain(least_level).chain(bias)),
            word(reference.is_none(), self.glsl_channels()),
        );
        if divisor.is_some() {
            return call.finish(glsl, String::new());
        }
        let (hlsl_level, explicit) = match level {
            Level::Zero if reference.is_some() => ("LevelZero", Vec::new()),
            _ => (hlsl_level, explicit),
        };
        // An offset stands before the least level, wherever there can be one.
        let is_needed = offsets.is_empty() && least_level.is_some() && !self.ty.shape.is_cube();
        let no_offset = is_needed.then(|| Expr::filled(&Type::vector(Scalar::I32, self.ty.shape.dimensions()), 0));
        let arguments = [at].into_iter().chain(reference).chain(bias).chain(&explicit).chain(offsets);
        let arguments = operands(&mut call, arguments.chain(&no_offset).chain(least_level));
        call.finish(glsl, format!("$0.Sample{}{hlsl_level}($1, {arguments})", word(reference.is_some(), "Cmp")))
    }

    /// One channel of four texels. Without a `channel`, it is the form that means red.
    pub fn gather(&self, channel: Option<usize>, lookup: &Lookup) -> Expr {
        let Lookup { at, reference, offsets, .. } = lookup;
        let (mut call, texture) = self.start(Type::vector(self.ty.scalar, 4));
        let (suffix, offset) = match &offsets[..] {
            [] => ("", None),
            [offset] => ("Offset", Some(offset.clone())),
            four => ("Offsets", Some(Expr::construct(&four[0].ty.array(4), four))),
        };
        let number = channel.filter(|_| reference.is_none()).map(|channel| Expr::from(channel as i32));
        let glsl = operands(&mut call, [at].into_iter().chain(reference).chain(&offset).chain(&number));
        let hlsl = operands(&mut call, [at].into_iter().chain(reference).chain(offsets));
        // HLSL takes four offsets only with a channel.
        let color =
            channel.or((offsets.len() == 4).then_some(0)).map_or("", |it| ["Red", "Green", "Blue", "Alpha"][it]);
        let compare = if reference.is_some() { "Cmp" } else { "" };
        call.finish(
            format!("textureGather{suffix}({texture}, {glsl})"),
            format!("$0.Gather{compare}{color}($1, {hlsl})"),
        )
    }

    /// The level that would be read at coordinates without a layer, and the level of detail before it is clamped.
    pub fn query_level(&self, at: &Expr) -> Expr {
        let (mut call, texture) = self.start(Type::vector(Scalar::F32, 2));
        let at = call.operand(at);
        call.finish(
            format!("textureQueryLod({texture}, {at})"),
            format!("float2($0.CalculateLevelOfDetail($1, {at}), $0.CalculateLevelOfDetailUnclamped($1, {at}))"),
        )
    }
}
