//! `Sample*`, `CalculateLevelOfDetail*`, and Direct3D 9's `tex*` functions.

use super::object::Texture;
use super::{ObjectKind, Textures};
use crate::diag::Code;
use crate::hir::{self, BinaryOp, ExprKind, ImageAccess, ImageAction, ImageQuery};
use crate::hlsl::check::{Call, Checked, Reported, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::source::Span;
use crate::target::Stage;
use crate::types::Dim;

/// How a method chooses its mip level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Implicit,
    Bias,
    Explicit,
    Zero,
    Gradients,
}

impl Level {
    fn argument_count(self) -> usize {
        match self {
            Level::Implicit | Level::Zero => 0,
            Level::Bias | Level::Explicit => 1,
            Level::Gradients => 2,
        }
    }
}

/// The forms of Direct3D 9's `tex*` functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legacy {
    Plain,
    Gradients,
    Projected,
    Biased,
    Explicit,
}

/// A texture with its sampler, and the arguments after the sampler.
pub(super) struct Sampling<'c> {
    pub texture: Value,
    pub shape: Texture,
    pub combined: Value,
    /// The arguments before `rest`: 1 for a sampler, or 0.
    pub taken: usize,
    pub rest: &'c [Value],
}

impl Textures<'_, '_> {
    pub(super) fn sampling_method(
        &mut self,
        texture: Value,
        shape: Texture,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        if let Some(suffix) = name.strip_prefix("Gather") {
            return self.gather_method(texture, shape, suffix, call);
        }
        if let Some(suffix @ ("" | "Unclamped")) = name.strip_prefix("CalculateLevelOfDetail") {
            let sampling = self.combine(texture, shape, None, call)?;
            self.tree.expect_arguments(call, sampling.taken + 1..=sampling.taken + 1)?;
            let coordinate = self.tree.convert_to_vector(sampling.rest[0], Base::F32, shape.dim.coordinates())?;
            let code = self.tree.code(call.span);
            let levels = code.query_image(
                sampling.combined,
                ImageQuery::LevelOfDetail(coordinate),
                code.vector_type(Base::F32, 2),
            );
            return Ok(Some(code.element(levels, u8::from(!suffix.is_empty()))));
        }
        let Some(suffix) = name.strip_prefix("Sample") else { return Ok(None) };
        let comparing = suffix.strip_prefix("Cmp");
        let level = match comparing.unwrap_or(suffix) {
            "" => Level::Implicit,
            "Bias" => Level::Bias,
            "Level" => Level::Explicit,
            "LevelZero" if comparing.is_some() => Level::Zero,
            "Grad" => Level::Gradients,
            _ => return Ok(None),
        };
        if comparing.is_some() && shape.dim == Dim::D3 {
            return Ok(None);
        }
        let sampling = self.combine(texture, shape, Some(comparing.is_some()), call)?;
        self.sample(&sampling, comparing.is_some(), level, call).map(Some)
    }

    /// Joins a texture with the call's sampler. `compares` is whether that must be a comparison sampler.
    pub(super) fn combine<'c>(
        &mut self,
        texture: Value,
        shape: Texture,
        compares: Option<bool>,
        call: &Call<'c>,
    ) -> Checked<Sampling<'c>> {
        if shape.combined {
            let taken = usize::from(self.tree.settings.hlsl.auto_sampled_textures).min(call.arguments.len());
            return Ok(Sampling { texture, shape, combined: texture, taken, rest: &call.arguments[taken..] });
        }
        self.tree.expect_arguments(call, 2..=usize::MAX)?;
        let wanted = self.tree.plain_object(ObjectKind::Sampler { comparison: compares == Some(true) });
        let sampler = match self.tree.object(call.arguments[0].ty).map(|object| object.kind) {
            Some(ObjectKind::Sampler { comparison: true }) if compares == Some(false) && self.tree.is_dxc() => {
                return self.tree.fail(
                    call.span,
                    Code::BadArgument,
                    "only a comparison takes a `SamplerComparisonState`",
                );
            }
            Some(ObjectKind::Sampler { comparison }) if comparison || compares != Some(true) => call.arguments[0],
            Some(ObjectKind::Sampler { .. }) => {
                return self.tree.fail(call.span, Code::BadArgument, "a comparison needs a `SamplerComparisonState`");
            }
            _ => self.tree.convert(call.arguments[0], wanted)?,
        };
        let ty = self.tree.object_of(
            ObjectKind::Texture(Texture { combined: true, ..shape }),
            self.tree.element_of(texture),
            0,
        );
        let parts = self.tree.cx.expr_lists.add([texture.expr, sampler.expr]);
        let combined = self.tree.node(ExprKind::Construct(parts), ty, call.span);
        Ok(Sampling { texture, shape, combined, taken: 1, rest: &call.arguments[1..] })
    }

    /// Whether derivatives choose the mip level. In a stage without them, glslang takes the base level and DXC refuses.
    fn has_derivatives(&self) -> bool {
        self.tree.stage.is_none_or(|stage| stage == Stage::Fragment || self.tree.is_dxc())
    }

    fn sample(&mut self, sampling: &Sampling, compares: bool, level: Level, call: &Call) -> Checked<Value> {
        let Sampling { texture, shape, combined, taken, rest } = *sampling;
        let (has_offset, has_clamp) = (shape.dim != Dim::Cube, !matches!(level, Level::Explicit | Level::Zero));
        let required = 1 + usize::from(compares) + level.argument_count();
        self.tree.expect_arguments(
            call,
            taken + required..=taken + required + usize::from(has_offset) + usize::from(has_clamp) + 1,
        )?;
        let action = ImageAction::Sample { projective: false, derivatives: self.has_derivatives() };
        let coordinate = self.tree.convert_to_vector(rest[0], Base::F32, shape.coordinates())?;
        let mut access = ImageAccess::new(action, combined, coordinate);
        access.reference = compares.then(|| self.tree.convert_argument(rest[1], Ty::FLOAT)).transpose()?;
        access.level = self.level(level, shape, &rest[1 + usize::from(compares)..required], call.span)?;
        let mut optional = rest[required..].iter().copied();
        if has_offset && let Some(offset) = optional.next() {
            access.offset = self.texel_offset(offset, shape)?;
        }
        if has_clamp && let Some(clamp) = optional.next() {
            access.min_level = Some(self.tree.convert_argument(clamp, Ty::FLOAT)?);
        }
        let ty = self.tree.vector(self.tree.texel_bases(texture).1, if compares { 1 } else { 4 });
        let result = self.tree.code(call.span).read_image(access, ty, optional.next());
        if compares { Ok(self.tree.with_base(result, Base::F32)) } else { self.as_element(texture, result, call.span) }
    }

    fn level(&mut self, level: Level, shape: Texture, arguments: &[Value], span: Span) -> Checked<hir::Level<Value>> {
        let mut argument = |at: usize| match level {
            Level::Gradients => self.tree.convert_to_vector(arguments[at], Base::F32, shape.dim.coordinates()),
            _ => self.tree.convert_argument(arguments[at], Ty::FLOAT),
        };
        Ok(match level {
            Level::Implicit => hir::Level::Implicit,
            Level::Bias => hir::Level::Bias(argument(0)?),
            Level::Explicit => hir::Level::Explicit(argument(0)?),
            Level::Gradients => hir::Level::Gradients(argument(0)?, argument(1)?),
            Level::Zero => hir::Level::Explicit(self.tree.number(Ty::FLOAT, 0.0, span)),
        })
    }

    /// `None` for an offset that is known to be zero.
    pub(super) fn texel_offset(&mut self, offset: Value, shape: Texture) -> Checked<Option<Value>> {
        let offset = self.tree.convert_to_vector(offset, Base::I32, shape.dim.coordinates())?;
        let is_zero = self.tree.constant_of(offset).is_some_and(|values| values.iter().all(|value| !value.as_bool()));
        Ok((!is_zero).then_some(offset))
    }

    /// `tex2D` and its relatives. Those that take a `float4` find the bias, level or divisor in its `w`.
    pub fn legacy_sampling(&mut self, dim: Dim, form: Legacy, call: &Call) -> Checked<Value> {
        let level = match form {
            Legacy::Plain | Legacy::Projected => Level::Implicit,
            Legacy::Gradients => Level::Gradients,
            Legacy::Biased => Level::Bias,
            Legacy::Explicit => Level::Explicit,
        };
        let texture = call.arguments[0];
        let shape = match self.tree.object(texture.ty).map(|object| object.kind) {
            Some(ObjectKind::Texture(shape)) if shape.combined && shape.dim == dim && !shape.arrayed => shape,
            _ => {
                let message = format!(
                    "`{}` takes a Direct3D 9 sampler of its dimension, not `{}`",
                    self.tree.text(call.name),
                    self.tree.type_name(texture.ty)
                );
                self.tree
                    .error(call.span, Code::BadArgument, message)
                    .help("glslang's flags need --hlsl-dx9-compatible for these samplers");
                return Err(Reported);
            }
        };
        let mut rest = call.arguments[1..].to_vec();
        if !matches!(form, Legacy::Plain | Legacy::Gradients) {
            let packed = self.tree.convert_to_vector(rest[0], Base::F32, 4)?;
            let code = self.tree.code(call.span);
            let packed = code.once(packed);
            let (coordinate, last) = (code.slice(packed, 0..dim.coordinates()), code.element(packed, 3));
            rest = if form == Legacy::Projected {
                vec![code.binary(BinaryOp::Divide, coordinate, last)]
            } else {
                vec![coordinate, last]
            };
        }
        let sampling = Sampling { texture, shape, combined: texture, taken: 0, rest: &rest };
        self.sample(&sampling, false, level, &Call { arguments: &rest, ..*call })
    }
}
