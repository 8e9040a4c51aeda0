//! `Gather*` and `GatherCmp*`.

use spirv::Op;

use super::Textures;
use super::object::Texture;
use crate::consts;
use crate::diag::Code;
use crate::hir::{ImageAccess, ImageAction};
use crate::hlsl::check::intrinsics::Builder;
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::types::{ArrayLength, Dim};

/// Where each component of a gather lies in its footprint.
const FOOTPRINT: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];
/// The component at the footprint's origin, which is the one that `ConstOffsets` takes.
const ORIGIN: u8 = 3;
/// The gather offsets that every device with `shaderImageGatherExtended` allows.
const PORTABLE_OFFSETS: std::ops::RangeInclusive<i64> = -8..=7;

impl Textures<'_, '_> {
    /// `suffix` is what follows `Gather` in the method's name.
    pub(super) fn gather_method(
        &mut self,
        texture: Value,
        shape: Texture,
        suffix: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        let comparing = suffix.strip_prefix("Cmp");
        let channel = match comparing.unwrap_or(suffix) {
            _ if !matches!(shape.dim, Dim::D2 | Dim::Cube) => return Ok(None),
            "" | "Red" => 0,

            // The raw bits of a view with one unsigned channel are that channel.
            "Raw" if comparing.is_none() && self.is_raw_view(texture, shape) => 0,
            "Green" => 1,
            "Blue" => 2,
            "Alpha" => 3,
            _ => return Ok(None),
        };
        if comparing.is_some() && channel != 0 {
            return self.tree.fail(call.span, Code::Unsupported, "Vulkan compares only the red channel in a gather");
        }
        let sampling = self.combine(texture, shape, Some(comparing.is_some()), call)?;
        let required = 1 + usize::from(comparing.is_some());
        let offset_count = match sampling.rest.len().saturating_sub(required) {
            _ if shape.dim == Dim::Cube => 0,
            0 => 0,
            1 | 2 => 1,
            _ => 4,
        };
        let least = sampling.taken + required + offset_count;
        self.tree.expect_arguments(call, least..=least + 1)?;
        let coordinate = self.tree.convert_to_vector(sampling.rest[0], Base::F32, shape.coordinates())?;
        let component = comparing.is_none().then(|| self.tree.int(channel, call.span));
        let mut access = ImageAccess::new(ImageAction::Gather(component), sampling.combined, coordinate);
        access.reference = comparing.map(|_| self.tree.convert_argument(sampling.rest[1], Ty::FLOAT)).transpose()?;
        let (offsets, status) =
            (&sampling.rest[required..][..offset_count], sampling.rest.get(required + offset_count).copied());
        let (base, sampled) = self.tree.texel_bases(texture);
        let ty = self.tree.vector(sampled, 4);
        let gathered = if offsets.len() < 4 {
            access.offset = offsets.first().map(|&offset| self.texel_offset(offset, shape)).transpose()?.flatten();
            self.tree.code(call.span).read_image(access, ty, status)
        } else {
            let offsets = offsets.iter().map(|&offset| self.tree.convert_to_vector(offset, Base::I32, 2));
            let (offsets, at_origin) =
                (offsets.collect::<Checked<Vec<_>>>()?, self.tree.settings.hlsl.glsl_gather_offsets);
            access.offsets = self.constant_offsets(&offsets, at_origin, call);
            let code = self.tree.code(call.span);
            match access.offsets {
                Some(_) => code.read_image(access, ty, status),
                None => gather_each(&code, access, ty, &offsets, at_origin, status),
            }
        };
        Ok(Some(self.tree.with_base(gathered, if comparing.is_some() { Base::F32 } else { base })))
    }

    fn is_raw_view(&self, texture: Value, shape: Texture) -> bool {
        let element = self.tree.numeric(self.tree.element_of(texture));
        shape.dim == Dim::D2
            && element.is_some_and(|it| it.shape.count() == 1 && matches!(it.base, Base::U16 | Base::U32))
    }

    /// The `ConstOffsets` that pick the same four texels, if the offsets are constants that stay in range.
    fn constant_offsets(&mut self, offsets: &[Value], at_origin: bool, call: &Call) -> Option<Value> {
        let mut values = Vec::with_capacity(8);
        for (&offset, corner) in offsets.iter().zip(FOOTPRINT) {
            for (value, step) in self.tree.constant_of(offset)?.iter().zip(corner) {
                let moved = value.as_i64() + if at_origin { 0 } else { step };
                values.push((at_origin || PORTABLE_OFFSETS.contains(&moved)).then_some(consts::Value::Int(moved))?);
            }
        }
        let ty = self.tree.array(offsets[0].ty, ArrayLength::fixed(4));
        Some(self.tree.constant(ty, &values, call.span))
    }
}

/// One gather for each offset. Direct3D takes component k of the k-th; GLSL takes the origin of each.
fn gather_each(
    code: &Builder,
    access: ImageAccess<Value>,
    ty: Ty,
    offsets: &[Value],
    at_origin: bool,
    status: Option<Value>,
) -> Value {
    let access = access.map(|operand| code.once(operand));
    let (mut components, mut residencies) = (Vec::with_capacity(4), Vec::new());
    for (at, &offset) in (0..).zip(offsets) {
        let access = ImageAccess { offset: Some(offset), ..access };
        let texels = if status.is_some() {
            let (residency, texels) = code.access_sparse_image(access, ty);
            residencies.push(residency);
            texels
        } else {
            code.access_image(access, ty)
        };
        components.push(code.element(texels, if at_origin { ORIGIN } else { at }));
    }
    // A residency code is opaque, so the status is the code of the first gather that missed.
    let first_miss = |later, own| code.select(code.core(Op::ImageSparseTexelsResident, &[own], Ty::BOOL), later, own);
    match status.zip(residencies.into_iter().rev().reduce(first_miss)) {
        Some((status, residency)) => code.sequence(&[code.assign(status, residency), code.join(&components)]),
        None => code.join(&components),
    }
}
