//! Reading and writing single texels, and asking a texture for its size.

use super::object::Texture;
use super::types::sampled_scalar;
use super::{ObjectKind, Textures, Usage};
use crate::consts;
use crate::diag::Code;
use crate::hir::{AtomicTarget, BinaryOp, ExprKind, ImageAccess, ImageAction, ImageQuery, Level, Operation};
use crate::hlsl::check::intrinsics::{Builder, base_of};
use crate::hlsl::check::{Call, Checked, Proxy, Tree, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::sema;
use crate::source::Span;
use crate::types::{ArrayLength, Dim};

/// Direct3D's standard sample positions for 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 31] = [
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

/// One texel of a writable texture.
#[derive(Clone, Copy, Debug)]
pub struct Texel {
    image: Value,
    coordinate: Value,
    sample: Option<Value>,
}

impl Texel {
    pub fn target(self) -> AtomicTarget {
        let sample = self.sample.map(|sample| sample.expr);
        AtomicTarget::Texel { image: self.image.expr, coordinate: self.coordinate.expr, sample }
    }
}

impl Builder<'_, '_> {
    pub(super) fn access_image(&self, access: ImageAccess<Value>, ty: Ty) -> Value {
        self.operation(Operation::Image(access.map(|operand| operand.expr)), ty)
    }

    /// Gives the residency code and the texel.
    pub(super) fn access_sparse_image(&self, access: ImageAccess<Value>, ty: Ty) -> (Value, Value) {
        let pair = self.tree().object_types().pair_type(Ty::UINT, ty);
        let results = self.once(self.access_image(ImageAccess { sparse: true, ..access }, pair));
        let field = |at| self.tree().field(results, at, self.span);
        (field(0), field(1))
    }

    /// Gives the texel. The residency code goes to `status`, if the call has that output.
    pub(super) fn read_image(&self, access: ImageAccess<Value>, ty: Ty, status: Option<Value>) -> Value {
        let Some(status) = status else { return self.access_image(access, ty) };
        let (residency, texel) = self.access_sparse_image(access, ty);
        self.sequence(&[self.assign(status, residency), texel])
    }

    pub(super) fn query_image(&self, image: Value, query: ImageQuery<Value>, ty: Ty) -> Value {
        self.operation(Operation::Query { query: query.map(|operand| operand.expr), image: image.expr }, ty)
    }
}

impl Tree<'_> {
    pub(super) fn element_of(&self, texture: Value) -> Ty {
        self.object(texture.ty).map_or(Ty::FLOAT, |object| object.element)
    }

    /// The base of a texture's element, and the base that the device reads it as.
    pub(super) fn texel_bases(&self, texture: Value) -> (Base, Base) {
        let base = self.texel_of(self.element_of(texture)).map_or(Base::F32, |texel| texel.base);
        (base, if base.scalar() == sampled_scalar(base) { base } else { base_of(sampled_scalar(base)) })
    }
}

impl Textures<'_, '_> {
    /// The four components that the device gives, as the texture's element.
    pub(super) fn as_element(&mut self, texture: Value, texel: Value, span: Span) -> Checked<Value> {
        let element = self.tree.element_of(texture);
        let size = self.tree.leaf_count(element) as u8;
        let texel = self.tree.code(span).slice(texel, 0..size);
        if self.tree.numeric(element).is_some() {
            return self.tree.cast(texel, element, span);
        }
        let components = self.tree.components(texel);
        self.tree.assemble(element, &components, span)
    }

    pub fn texture_method(
        &mut self,
        texture: Value,
        shape: Texture,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "SubpassLoad" if shape.dim == Dim::Subpass => {
                self.tree.expect_arguments(call, shape.multisampled.into()..=shape.multisampled.into())?;
                let sample =
                    call.arguments.first().map(|&sample| self.tree.convert_argument(sample, Ty::INT)).transpose()?;
                let here = self.tree.vector(Base::I32, 2);
                let here = self.tree.number(here, 0.0, call.span);
                self.read_texel(texture, shape, here, sample, None, call.span)?
            }
            _ if shape.dim == Dim::Subpass => return Ok(None),
            "Load" if shape.dim != Dim::Cube => self.load(texture, shape, call)?,
            "GetDimensions" => self.texture_dimensions(texture, shape, call)?,
            "GetSamplePosition" if shape.multisampled => self.sample_position(texture, call)?,
            _ if shape.is_sampled() => return self.sampling_method(texture, shape, name, call),
            _ => return Ok(None),
        }))
    }

    /// `slice` is the mip level or the sample, for a texture that has them.
    fn read_texel(
        &mut self,
        texture: Value,
        shape: Texture,
        coordinate: Value,
        slice: Option<Value>,
        status: Option<Value>,
        span: Span,
    ) -> Checked<Value> {
        let ty = self.tree.vector(self.tree.texel_bases(texture).1, 4);
        let mut access = ImageAccess::new(ImageAction::Load, texture, coordinate);
        if shape.multisampled {
            access.sample = slice;
        } else {
            access.level = slice.map_or(Level::Implicit, Level::Explicit);
        }
        let texel = self.tree.code(span).read_image(access, ty, status);
        self.as_element(texture, texel, span)
    }

    fn load(&mut self, texture: Value, shape: Texture, call: &Call) -> Checked<Value> {
        let required = 1 + usize::from(shape.multisampled);
        let takes_offset = shape.usage == Usage::Read && shape.dim != Dim::Buffer;
        self.tree.expect_arguments(call, required..=required + usize::from(takes_offset) + 1)?;
        let size = shape.coordinates();
        // glslang also takes a location without its mip level.
        let lacks_level =
            !self.tree.is_dxc() && size > 1 && self.tree.leaf_count(call.arguments[0].ty) == usize::from(size);
        let has_level = shape.is_sampled() && !lacks_level;
        let mut coordinate = self.tree.convert_to_vector(call.arguments[0], Base::I32, size + u8::from(has_level))?;
        let mut slice =
            shape.multisampled.then(|| self.tree.convert_argument(call.arguments[1], Ty::INT)).transpose()?;
        let mut rest = call.arguments[required..].iter().copied();
        let offset = if takes_offset { rest.next() } else { None };
        let offset =
            offset.map(|offset| self.tree.convert_to_vector(offset, Base::I32, shape.dim.coordinates())).transpose()?;
        let code = self.tree.code(call.span);
        if has_level {
            let location = code.once(coordinate);
            (coordinate, slice) = (code.slice(location, 0..size), Some(code.element(location, size)));
        } else if shape.is_sampled() {
            slice = Some(code.number(Ty::INT, 0.0));
        }
        // Adding the offset works for any offset, constant or not.
        if let Some(offset) = offset {
            let offset = if shape.arrayed { code.join(&[offset, code.number(Ty::INT, 0.0)]) } else { offset };
            coordinate = code.add(coordinate, offset);
        }
        self.read_texel(texture, shape, coordinate, slice, rest.next(), call.span)
    }

    /// `texture[index]`, in the mip level or sample `slice`.
    pub fn texel_at(
        &mut self,
        texture: Value,
        shape: Texture,
        index: Value,
        slice: Option<Value>,
        span: Span,
    ) -> Checked<Value> {
        if matches!(shape.dim, Dim::Cube | Dim::Subpass) {
            return self.tree.fail(
                span,
                Code::NotIndexable,
                format!("a `{}` cannot be indexed", self.tree.type_name(texture.ty)),
            );
        }
        if self.tree.is_dxc() && self.tree.leaf_count(index.ty) != usize::from(shape.coordinates()) {
            let (count, given) = (shape.coordinates(), self.tree.type_name(index.ty));
            return self.tree.fail(
                span,
                Code::BadArgument,
                format!("this resource's subscript has {count} components, unlike `{given}`"),
            );
        }
        let coordinate = self.tree.convert_to_vector(index, Base::I32, shape.coordinates())?;
        let slice = slice.or_else(|| (shape.is_sampled() || shape.multisampled).then(|| self.tree.int(0, span)));
        if shape.usage == Usage::Read {
            return self.read_texel(texture, shape, coordinate, slice, None, span);
        }
        let is_place = sema::place_root(self.tree.cx, texture.expr).is_some();
        let image = if is_place { self.tree.once_place(texture) } else { self.tree.once(texture) };
        let texel =
            Texel { image, coordinate: self.tree.once(coordinate), sample: slice.map(|sample| self.tree.once(sample)) };
        let read = self.read_texel(image, shape, texel.coordinate, texel.sample, None, span)?;
        Ok(self.tree.proxy(read, Proxy::Texel(texel)))
    }

    /// A subscript of `texture.mips` or `texture.sample`. The first is kept in a sequence before the texture.
    pub fn index_slices(
        &mut self,
        slices: Value,
        texture: Ty,
        chosen: bool,
        index: Value,
        span: Span,
    ) -> Checked<Value> {
        if !chosen {
            let slice = self.tree.convert_argument(index, Ty::INT)?;
            let ty = self.tree.object_of(ObjectKind::Slices { chosen: true }, texture, 0);
            return Ok(Value::computed(self.tree.cx.sequence(&[slice.expr, slices.expr], span), ty));
        }
        if let ExprKind::Sequence(parts) = self.tree.cx.exprs[slices.expr].kind
            && let [slice, image] = self.tree.cx.expr_lists[parts]
            && let Some(ObjectKind::Texture(shape)) = self.tree.object(texture).map(|object| object.kind)
        {
            return self.texel_at(
                Value::computed(image, texture),
                shape,
                index,
                Some(Value::computed(slice, Ty::INT)),
                span,
            );
        }
        self.tree.fail(span, Code::NotIndexable, "`mips` and `sample` need both their subscripts at once")
    }

    /// Writes `value`, which has the texture's element type, and gives it.
    pub fn store_texel(&mut self, texel: Texel, value: Value, span: Span) -> Checked<Value> {
        let value = self.tree.once(value);
        let (_, base) = self.tree.texel_bases(texel.image);
        let is_vector = self.tree.numeric(value.ty).is_some_and(|numeric| !numeric.shape.is_true_matrix());
        let mut parts = if is_vector { vec![value] } else { self.tree.flatten(value)? };
        let size = self.tree.leaf_count(value.ty);
        let code = self.tree.code(span);
        parts.iter_mut().for_each(|part| *part = code.to(code.as_vector(*part), base));
        // A texel needs as many components as the image's format, which an attribute may have widened.
        parts.extend((size..4).map(|_| code.number(code.vector_type(base, 1), 0.0)));
        let write = ImageAccess::new(ImageAction::Store(code.join(&parts)), texel.image, texel.coordinate);
        Ok(code.sequence(&[code.access_image(ImageAccess { sample: texel.sample, ..write }, Ty::VOID), value]))
    }

    fn texture_dimensions(&mut self, texture: Value, shape: Texture, call: &Call) -> Checked<Value> {
        let size = if shape.dim == Dim::Cube { shape.coordinates() - 1 } else { shape.coordinates() };
        let takes_level = shape.is_sampled() && call.arguments.len() > size.into();
        let count = usize::from(size) + usize::from(shape.multisampled) + 2 * usize::from(takes_level);
        self.tree.expect_arguments(call, count..=count)?;
        let level = if takes_level {
            self.tree.convert_argument(call.arguments[0], Ty::UINT)?
        } else {
            self.tree.uint(0, call.span)
        };
        let code = self.tree.code(call.span);
        let (image, ty) = (code.once(texture), code.vector_type(Base::U32, size));
        let extent = code.query_image(image, ImageQuery::Size(shape.is_sampled().then_some(level)), ty);
        let mut answers = code.components(extent);
        if takes_level || shape.multisampled {
            let query = if takes_level { ImageQuery::Levels } else { ImageQuery::Samples };
            answers.push(code.query_image(image, query, Ty::UINT));
        }
        let outputs = &call.arguments[usize::from(takes_level)..];
        let mut steps: Vec<_> =
            outputs.iter().zip(answers).map(|(&output, answer)| code.assign(output, answer)).collect();
        steps.push(code.sequence(&[]));
        Ok(code.sequence(&steps))
    }

    /// Vulkan's standard sample locations are Direct3D's, and no instruction asks for them.
    fn sample_position(&mut self, texture: Value, call: &Call) -> Checked<Value> {
        let [sample] = self.tree.typed_arguments(call, [Ty::UINT])?;
        let position = self.tree.vector(Base::F32, 2);
        let table = self.tree.array(position, ArrayLength::fixed(SAMPLE_POSITIONS.len() as u32));
        let values: Vec<_> =
            SAMPLE_POSITIONS.as_flattened().iter().map(|&at| consts::Value::Float(f64::from(at) / 16.0)).collect();
        let table = self.tree.constant(table, &values, call.span);
        let code = self.tree.code(call.span);
        let (sample, count) = (code.once(sample), code.once(code.query_image(texture, ImageQuery::Samples, Ty::UINT)));
        let is_known = code.binary(
            BinaryOp::BitAnd,
            code.binary(BinaryOp::Less, sample, count),
            code.with(BinaryOp::LessEqual, count, 16.0),
        );
        Ok(code.index(
            table,
            code.select(is_known, code.add(code.with(BinaryOp::Subtract, count, 1.0), sample), code.uint(0)),
        ))
    }
}
