//! Array dimensions, implicit lengths, and the arrays of inputs and outputs that a layout sizes.

use super::types::within_depth_limit;
use crate::base::{List, Name};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::expr::first_default;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::extents::is_derived;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::symbols::{Symbol, parts_mut, report_redefinition};
use crate::glsl::syntax as ast;
use crate::hir::{Context, VariableId};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{ArrayLength, Extent, Flags, Qualifiers, Storage, Type, TypeId};

impl Checker<'_> {
    /// `element` in arrays of these dimensions.
    pub(super) fn with_dimensions(&mut self, element: TypeId, dimensions: List<ast::Dimension>) -> TypeId {
        let tree = self.tree;
        let Some(first) = tree[dimensions].first() else { return element };
        if dimensions.len() > 1 || is_array(self.env.cx, element) {
            self.env.require(first.span, "an array of arrays", 430, 310, &[]);
        }
        let lengths: smallvec::SmallVec<[_; 2]> =
            tree[dimensions].iter().map(|&dimension| self.dimension(dimension)).collect();
        let mut ty = element;
        for &length in lengths.iter().rev() {
            if ty != TypeId::ERROR {
                ty = self.env.cx.types.array(ty, length);
                ty = within_depth_limit(self.env, ty, first.span);
            }
        }
        ty
    }

    fn dimension(&mut self, dimension: ast::Dimension) -> ArrayLength {
        let Some(size) = dimension.size else { return ArrayLength::Implicit(self.env.cx.types.add_implicit()) };
        match self.extent(size) {
            Some(Extent::Specialized { expr, default: 0 }) if is_derived(self.env.cx, expr) => {
                ArrayLength::Sized(Extent::Specialized { expr, default: 1 })
            }
            Some(extent) if extent.value() == 0 => {
                self.env.error(dimension.span, Code::BadArraySize, "an array needs at least one element");
                ArrayLength::fixed(1)
            }
            extent => extent.map_or(ArrayLength::fixed(1), ArrayLength::Sized),
        }
    }

    /// Which dimensions of a declaration without an initializer may be left open, or be specialized.
    pub(super) fn check_dimensions(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span, ends_block: bool) {
        let Type::Array { element, .. } = self.env.cx.types[ty] else { return };
        let is_specialized = |length| matches!(length, ArrayLength::Sized(Extent::Specialized { .. }));
        let is_own_memory =
            matches!(qualifiers.storage, Storage::Local | Storage::Private | Storage::Shared | Storage::Const);
        if has_unsized_dimension(self.env.cx, element) {
            self.env.error(span, Code::UnsizedArray, "only the first dimension of an array can be without a size");
        } else if !is_own_memory && dimensions_of(self.env.cx, element).any(is_specialized) {
            self.env.error(
                span,
                Code::BadArraySize,
                "only the first dimension of this array can be a specialization constant",
            );
        }
        let runs_to_end = ends_block
            && (matches!(qualifiers.storage, Storage::Buffer | Storage::ShaderRecord)
                || qualifiers.storage == Storage::Uniform && self.env.has(GL_EXT_uniform_buffer_unsized_array));
        let is_per_vertex = qualifiers.is_arrayed_io(self.env.stage)
            || self.env.stage == Stage::TessEvaluation && qualifiers.storage == Storage::Output;
        let is_descriptor_array = self.env.has(GL_EXT_nonuniform_qualifier)
            && !self.in_members
            && matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer)
            && self.env.contents(ty).intersects(Contents::RESOURCE | Contents::STRUCT);
        if self.env.is_es()
            && outer_length(self.env.cx, ty).is_none()
            && !(runs_to_end || is_per_vertex || is_descriptor_array)
        {
            self.env
                .error(span, Code::UnsizedArray, "this array needs a size")
                .note("in ESSL only an initializer, a layout or the end of a buffer can give an array its size");
        }
    }

    /// A number in a type: a constant integer, or one that depends on specialization constants.
    pub fn extent(&mut self, syntax: ast::ExprId) -> Option<Extent> {
        let (expr, span) = (self.size_expression(syntax), self.tree[syntax].span);
        let is_integer = matches!(self.env.cx.type_of(expr), Type::Scalar(scalar) if scalar.is_integer());
        if !is_integer || !self.env.cx.is_constant_expression(expr) {
            self.env.fault(&[expr], span, Code::NotConstant, "a size must be a constant integer");
            return None;
        }
        let mut number = first_default(self.env.cx, expr).map_or(1, |value| value.as_i64());
        if number < 0 && is_derived(self.env.cx, expr) {
            number = 1;
        }
        let Some(value) = i32::try_from(number).ok().and_then(|value| u32::try_from(value).ok()) else {
            self.env.fault(&[expr], span, Code::BadArraySize, format!("a size cannot be {number}"));
            return None;
        };
        Some(self.extents.extent_of(self.env.cx, expr, value))
    }
}

/// In `float[] a, b;` each name has its own length.
pub fn with_own_implicit_lengths(cx: &mut Context, ty: TypeId) -> TypeId {
    let Type::Array { element, mut length } = cx.types[ty] else { return ty };
    if let ArrayLength::Implicit(_) = length {
        length = ArrayLength::Implicit(cx.types.add_implicit());
    }
    let element = with_own_implicit_lengths(cx, element);
    cx.types.array(element, length)
}

pub fn is_array(cx: &Context, ty: TypeId) -> bool {
    matches!(cx.types[ty], Type::Array { .. })
}

/// Outermost first.
pub fn dimensions_of(cx: &Context, mut ty: TypeId) -> impl Iterator<Item = ArrayLength> {
    std::iter::from_fn(move || {
        let Type::Array { element, length } = cx.types[ty] else { return None };
        ty = element;
        Some(length)
    })
}

/// The length of the outermost dimension, where `ty` is an array and that is known.
pub fn outer_length(cx: &Context, ty: TypeId) -> Option<u32> {
    cx.types.length(dimensions_of(cx, ty).next()?)
}

pub fn has_unsized_dimension(cx: &Context, ty: TypeId) -> bool {
    dimensions_of(cx, ty).any(|length| cx.types.length(length).is_none())
}

/// The elements in all dimensions together. An unknown length counts as 1.
pub fn element_count(cx: &Context, ty: TypeId) -> u32 {
    dimensions_of(cx, ty).fold(1, |count, length| count.saturating_mul(cx.types.length(length).unwrap_or(1)))
}

pub fn require_sized(env: &mut Env, ty: TypeId, span: Span, what: &str) {
    if has_unsized_dimension(env.cx, ty) {
        env.error(span, Code::UnsizedArray, format!("an array that is {what} needs a size"));
    }
}

/// Gives an array without a size its length. Expressions that already name the array share it.
pub fn set_length(cx: &mut Context, symbol: Symbol, new: ArrayLength) {
    let Some((&mut ty, _)) = parts_mut(cx, symbol) else { return };
    let Type::Array { element, length } = cx.types[ty] else { return };
    if let ArrayLength::Implicit(id) = length {
        cx.types[id].length = cx.types.length(new);
    }
    let sized = cx.types.array(element, new);
    if let Some((ty, _)) = parts_mut(cx, symbol) {
        *ty = sized;
    }
}

/// `float a[]; float a[4];`
pub fn redeclare_array(env: &mut Env, modes: &StageModes, name: ast::Ident, earlier: Symbol, ty: TypeId) {
    let Some((&mut old, _)) = parts_mut(env.cx, earlier) else { return };
    let (Type::Array { element: old_element, length: old_length }, Type::Array { element, length }) =
        (env.cx.types[old], env.cx.types[ty])
    else {
        return report_redefinition(env, name, earlier);
    };
    let is_per_vertex = matches!(earlier, Symbol::Variable(variable) if is_per_vertex_array(env, variable));
    let (old_size, size) = (env.cx.types.length(old_length), env.cx.types.length(length));
    if element != old_element {
        let message = format!(
            "`{}` was declared as `{}`, so its elements cannot change",
            env.text(name.name),
            type_name(env.cx, old)
        );
        env.error(name.span, Code::BadRedeclaration, message);
    } else if old_size.is_some() {
        if !is_per_vertex || size != old_size {
            env.error(name.span, Code::BadRedeclaration, format!("`{}` already has a size", env.text(name.name)));
        }
    } else if let Some(size) = size {
        check_builtin_array_limit(env, name.name, size, name.span);
        if let ArrayLength::Implicit(id) = old_length
            && env.cx.types[id].used > size
        {
            let message =
                format!("element {} is already in use, so the size cannot be {size}", env.cx.types[id].used - 1);
            env.error(name.span, Code::BadRedeclaration, message);
        }
        set_length(env.cx, earlier, length);
        if is_per_vertex && let Symbol::Variable(variable) = earlier {
            fit_per_vertex_array(env, modes, variable, name.span);
        }
    }
}

pub fn check_builtin_array_limit(env: &mut Env, name: Name, size: u32, span: Span) {
    let (resource, constant) = match env.text(name) {
        "gl_TexCoord" => (Resource::MaxTextureCoords, "gl_MaxTextureCoords"),
        "gl_ClipDistance" | "gl_ClipDistancePerViewNV" => (Resource::MaxClipDistances, "gl_MaxClipDistances"),
        "gl_CullDistance" | "gl_CullDistancePerViewNV" => (Resource::MaxCullDistances, "gl_MaxCullDistances"),
        _ => return,
    };
    env.check_limit(span, "the size of this array", size, resource, constant);
}

/// Whether a layout gives this array of inputs or outputs its length.
pub fn is_per_vertex_array(env: &Env, variable: VariableId) -> bool {
    let variable = &env.cx.variables[variable];
    is_array(env.cx, variable.ty)
        && variable.qualifiers.is_arrayed_io(env.stage)
        && !is_patch_input(env, &variable.qualifiers)
}

/// Whether it has one element for each vertex that a patch can have.
pub fn is_patch_input(env: &Env, qualifiers: &Qualifiers) -> bool {
    matches!(env.stage, Stage::TessControl | Stage::TessEvaluation)
        && qualifiers.storage == Storage::Input
        && !qualifiers.flags.contains(Flags::PATCH)
}

pub fn fit_per_vertex_array(env: &mut Env, modes: &StageModes, variable: VariableId, span: Span) {
    let Some((wanted, source)) = modes.per_vertex_length(env, variable) else { return };
    let declared = &env.cx.variables[variable];
    let (name, place) = (declared.name, declared.span);
    let used = match dimensions_of(env.cx, declared.ty).next() {
        Some(ArrayLength::Implicit(id)) => env.cx.types[id].used,
        _ => 0,
    };
    let message = match outer_length(env.cx, declared.ty) {
        None if used > wanted => {
            format!("element {} of `{}` is in use, but {source} gives it {wanted}", used - 1, env.text(name))
        }
        None => return set_length(env.cx, Symbol::Variable(variable), ArrayLength::fixed(wanted)),
        Some(length) if length == wanted || env.stage == Stage::Fragment && length < wanted => return,
        // There a geometry shader may be given patches of any size.
        Some(_) if env.stage == Stage::Geometry && env.has(GL_NV_gpu_shader5) && !env.is_spirv() => return,
        Some(length) => format!("`{}` has {length} elements, but {source} gives it {wanted}", env.text(name)),
    };
    let diagnostic = env.error(span, Code::BadArraySize, message);
    if place != span && !place.is_none() {
        diagnostic.label(place, "declared here");
    }
}

/// A `perviewNV` output has a dimension for the views, inside any for the vertices.
pub fn size_view_dimension(env: &mut Env, ty: TypeId, is_member: bool, span: Span) -> TypeId {
    let views = env.settings.limits.get(Resource::MaxMeshViewCountNV).max(1) as u32;
    match env.cx.types[ty] {
        Type::Array { element, length } if !is_member => {
            let element = size_view_dimension(env, element, true, span);
            env.cx.types.array(element, length)
        }
        Type::Array { element, length } => {
            if env.cx.types.length(length).is_some_and(|length| length != views) {
                env.error(
                    span,
                    Code::BadArraySize,
                    format!("a `perviewNV` output has gl_MaxMeshViewCountNV ({views}) views"),
                );
            }
            env.cx.types.array(element, ArrayLength::fixed(views))
        }
        _ => {
            env.error(span, Code::BadArraySize, "a `perviewNV` output needs an array dimension for the views");
            ty
        }
    }
}
