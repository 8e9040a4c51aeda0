//! Array dimensions, implicit lengths, and the arrays of inputs and outputs that a layout sizes.

use super::super::{Checker, ast};
use super::{Contents, Symbol};
use crate::base::{List, Name};
use crate::diag::Code;
use crate::hir::{Primitive, VariableId};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{ArrayLength, Extent, Flags, Qualifiers, Storage, Type, TypeId};

fn vertex_count(primitive: Primitive) -> Option<u32> {
    match primitive {
        Primitive::Points => Some(1),
        Primitive::Lines => Some(2),
        Primitive::Triangles => Some(3),
        Primitive::LinesAdjacency => Some(4),
        Primitive::TrianglesAdjacency => Some(6),
        _ => None,
    }
}

impl Checker<'_> {
    /// `element` in arrays of these dimensions.
    pub(super) fn with_dimensions(&mut self, element: TypeId, dimensions: List<ast::Dimension>) -> TypeId {
        let tree = self.tree;
        let Some(first) = tree[dimensions].first() else { return element };
        if dimensions.len() > 1 || self.is_array(element) {
            self.require(first.span, "an array of arrays", 430, 310, &[]);
        }
        let lengths: smallvec::SmallVec<[_; 2]> =
            tree[dimensions].iter().map(|&dimension| self.dimension(dimension)).collect();
        let mut ty = element;
        for &length in lengths.iter().rev() {
            if ty != TypeId::ERROR {
                ty = self.cx.types.array(ty, length);
                ty = self.within_depth_limit(ty, first.span);
            }
        }
        ty
    }

    fn dimension(&mut self, dimension: ast::Dimension) -> ArrayLength {
        let Some(size) = dimension.size else { return ArrayLength::Implicit(self.cx.types.add_implicit()) };
        match self.extent(size) {
            Some(Extent::Specialized { expr, default: 0 }) if self.is_derived(expr) => {
                ArrayLength::Sized(Extent::Specialized { expr, default: 1 })
            }
            Some(extent) if extent.value() == 0 => {
                self.error(dimension.span, Code::BadArraySize, "an array needs at least one element");
                ArrayLength::fixed(1)
            }
            extent => extent.map_or(ArrayLength::fixed(1), ArrayLength::Sized),
        }
    }

    /// In `float[] a, b;` each name has its own length.
    pub(super) fn with_own_implicit_lengths(&mut self, ty: TypeId) -> TypeId {
        let Type::Array { element, mut length } = self.cx.types[ty] else { return ty };
        if let ArrayLength::Implicit(_) = length {
            length = ArrayLength::Implicit(self.cx.types.add_implicit());
        }
        let element = self.with_own_implicit_lengths(element);
        self.cx.types.array(element, length)
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.cx.types[ty], Type::Array { .. })
    }

    /// Outermost first.
    pub(super) fn dimensions_of(&self, mut ty: TypeId) -> impl Iterator<Item = ArrayLength> {
        std::iter::from_fn(move || {
            let Type::Array { element, length } = self.cx.types[ty] else { return None };
            ty = element;
            Some(length)
        })
    }

    /// The length of the outermost dimension, where `ty` is an array and that is known.
    pub(super) fn outer_length(&self, ty: TypeId) -> Option<u32> {
        self.cx.types.length(self.dimensions_of(ty).next()?)
    }

    pub(super) fn has_unsized_dimension(&self, ty: TypeId) -> bool {
        self.dimensions_of(ty).any(|length| self.cx.types.length(length).is_none())
    }

    /// The elements in all dimensions together. An unknown length counts as 1.
    pub(super) fn element_count(&self, ty: TypeId) -> u32 {
        self.dimensions_of(ty).fold(1, |count, length| count.saturating_mul(self.cx.types.length(length).unwrap_or(1)))
    }

    /// What came with arrays as first-class values.
    pub(super) fn require_array_objects(&mut self, span: Span, feature: &str) {
        self.require(span, feature, 120, 300, if self.is_es() { &[] } else { &[GL_3DL_array_objects] });
    }

    pub(super) fn require_sized(&mut self, ty: TypeId, span: Span, what: &str) {
        if self.has_unsized_dimension(ty) {
            self.error(span, Code::UnsizedArray, format!("an array that is {what} needs a size"));
        }
    }

    /// Which dimensions of a declaration without an initializer may be left open, or be specialized.
    pub(super) fn check_dimensions(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span, ends_block: bool) {
        let Type::Array { element, .. } = self.cx.types[ty] else { return };
        let is_specialized = |length| matches!(length, ArrayLength::Sized(Extent::Specialized { .. }));
        let is_own_memory =
            matches!(qualifiers.storage, Storage::Local | Storage::Private | Storage::Shared | Storage::Const);
        if self.has_unsized_dimension(element) {
            self.error(span, Code::UnsizedArray, "only the first dimension of an array can be without a size");
        } else if !is_own_memory && self.dimensions_of(element).any(is_specialized) {
            self.error(
                span,
                Code::BadArraySize,
                "only the first dimension of this array can be a specialization constant",
            );
        }
        let runs_to_end = ends_block
            && (matches!(qualifiers.storage, Storage::Buffer | Storage::ShaderRecord)
                || qualifiers.storage == Storage::Uniform && self.has(GL_EXT_uniform_buffer_unsized_array));
        let is_per_vertex = qualifiers.is_arrayed_io(self.stage)
            || self.stage == Stage::TessEvaluation && qualifiers.storage == Storage::Output;
        let is_descriptor_array = self.has(GL_EXT_nonuniform_qualifier)
            && !self.declarations.in_members
            && matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer)
            && self.contents(ty).intersects(Contents::RESOURCE | Contents::STRUCT);
        if self.is_es() && self.outer_length(ty).is_none() && !(runs_to_end || is_per_vertex || is_descriptor_array) {
            self.error(span, Code::UnsizedArray, "this array needs a size")
                .note("in ESSL only an initializer, a layout or the end of a buffer can give an array its size");
        }
    }

    /// Gives an array without a size its length. Expressions that already name the array share it.
    pub(super) fn set_length(&mut self, symbol: Symbol, new: ArrayLength) {
        let Some((&mut ty, _)) = self.parts_mut(symbol) else { return };
        let Type::Array { element, length } = self.cx.types[ty] else { return };
        if let ArrayLength::Implicit(id) = length {
            self.cx.types[id].length = self.cx.types.length(new);
        }
        let sized = self.cx.types.array(element, new);
        if let Some((ty, _)) = self.parts_mut(symbol) {
            *ty = sized;
        }
    }

    /// `float a[]; float a[4];`
    pub(super) fn redeclare_array(&mut self, name: ast::Ident, earlier: Symbol, ty: TypeId) {
        let Some((&mut old, _)) = self.parts_mut(earlier) else { return };
        let (Type::Array { element: old_element, length: old_length }, Type::Array { element, length }) =
            (self.cx.types[old], self.cx.types[ty])
        else {
            return self.report_redefinition(name, earlier);
        };
        let is_per_vertex = matches!(earlier, Symbol::Variable(variable) if self.is_per_vertex_array(variable));
        let (old_size, size) = (self.cx.types.length(old_length), self.cx.types.length(length));
        if element != old_element {
            let message = format!(
                "`{}` was declared as `{}`, so its elements cannot change",
                self.text(name.name),
                self.type_name(old)
            );
            self.error(name.span, Code::BadRedeclaration, message);
        } else if old_size.is_some() {
            if !is_per_vertex || size != old_size {
                self.error(name.span, Code::BadRedeclaration, format!("`{}` already has a size", self.text(name.name)));
            }
        } else if let Some(size) = size {
            self.check_builtin_array_limit(name.name, size, name.span);
            if let ArrayLength::Implicit(id) = old_length
                && self.cx.types[id].used > size
            {
                let message =
                    format!("element {} is already in use, so the size cannot be {size}", self.cx.types[id].used - 1);
                self.error(name.span, Code::BadRedeclaration, message);
            }
            self.set_length(earlier, length);
            if is_per_vertex && let Symbol::Variable(variable) = earlier {
                self.fit_per_vertex_array(variable, name.span);
            }
        }
    }

    pub(super) fn check_builtin_array_limit(&mut self, name: Name, size: u32, span: Span) {
        let (resource, constant) = match self.text(name) {
            "gl_TexCoord" => (Resource::MaxTextureCoords, "gl_MaxTextureCoords"),
            "gl_ClipDistance" | "gl_ClipDistancePerViewNV" => (Resource::MaxClipDistances, "gl_MaxClipDistances"),
            "gl_CullDistance" | "gl_CullDistancePerViewNV" => (Resource::MaxCullDistances, "gl_MaxCullDistances"),
            _ => return,
        };
        self.check_limit(span, "the size of this array", size, resource, constant);
    }

    /// Whether `value` is at most the limit that the shader knows as `constant`.
    pub(super) fn check_limit(
        &mut self,
        span: Span,
        what: &str,
        value: u32,
        resource: Resource,
        constant: &str,
    ) -> bool {
        let limit = self.settings.limits.get(resource);
        let fits = i64::from(value) <= i64::from(limit);
        if !fits {
            self.error(span, Code::ResourceLimit, format!("{what} is {value}, but {constant} is {limit}"));
        }
        fits
    }

    /// Whether a layout gives this array of inputs or outputs its length.
    pub fn is_per_vertex_array(&self, variable: VariableId) -> bool {
        let variable = &self.cx.variables[variable];
        self.is_array(variable.ty)
            && variable.qualifiers.is_arrayed_io(self.stage)
            && !self.is_patch_input(&variable.qualifiers)
    }

    /// Whether it has one element for each vertex that a patch can have.
    fn is_patch_input(&self, qualifiers: &Qualifiers) -> bool {
        matches!(self.stage, Stage::TessControl | Stage::TessEvaluation)
            && qualifiers.storage == Storage::Input
            && !qualifiers.flags.contains(Flags::PATCH)
    }

    /// Sizes a new array of inputs or outputs as far as the stage and the layouts so far say.
    pub(super) fn size_io_array(&mut self, variable: VariableId, span: Span) {
        let ty = self.cx.variables[variable].ty;
        if self.is_per_vertex_array(variable) {
            self.declarations.per_vertex_arrays.push(variable);
            self.fit_per_vertex_array(variable, span);
        } else if self.is_array(ty) && self.is_patch_input(&self.cx.variables[variable].qualifiers) {
            let most = self.settings.limits.get(Resource::MaxPatchVertices).max(1) as u32;
            if self.outer_length(ty).is_some_and(|length| length != most) {
                self.error(
                    span,
                    Code::BadArraySize,
                    format!("a tessellation input has gl_MaxPatchVertices ({most}) elements"),
                )
                .help("leave the size out: `[]`");
            }
            self.set_length(Symbol::Variable(variable), ArrayLength::fixed(most));
        }
    }

    /// For a layout that has just been declared.
    pub(super) fn fit_per_vertex_arrays(&mut self, span: Span) {
        for index in 0..self.declarations.per_vertex_arrays.len() {
            self.fit_per_vertex_array(self.declarations.per_vertex_arrays[index], span);
        }
    }

    pub(super) fn fit_per_vertex_array(&mut self, variable: VariableId, span: Span) {
        let Some((wanted, source)) = self.per_vertex_length(variable) else { return };
        let declared = &self.cx.variables[variable];
        let (name, place) = (declared.name, declared.span);
        let used = match self.dimensions_of(declared.ty).next() {
            Some(ArrayLength::Implicit(id)) => self.cx.types[id].used,
            _ => 0,
        };
        let message = match self.outer_length(declared.ty) {
            None if used > wanted => {
                format!("element {} of `{}` is in use, but {source} gives it {wanted}", used - 1, self.text(name))
            }
            None => return self.set_length(Symbol::Variable(variable), ArrayLength::fixed(wanted)),
            Some(length) if length == wanted || self.stage == Stage::Fragment && length < wanted => return,
            // There a geometry shader may be given patches of any size.
            Some(_) if self.stage == Stage::Geometry && self.has(GL_NV_gpu_shader5) && !self.is_spirv() => return,
            Some(length) => format!("`{}` has {length} elements, but {source} gives it {wanted}", self.text(name)),
        };
        let diagnostic = self.error(span, Code::BadArraySize, message);
        if place != span && !place.is_none() {
            diagnostic.label(place, "declared here");
        }
    }

    fn per_vertex_length(&self, variable: VariableId) -> Option<(u32, &'static str)> {
        let (variable, modes) = (&self.cx.variables[variable], &self.modes);
        let name = self.text(variable.name);
        let length = match self.stage {
            Stage::Geometry => (vertex_count(modes.input_primitive?)?, "the input primitive"),
            Stage::Fragment => (3, "a triangle"),
            Stage::TessControl => (modes.vertices?, "`layout(vertices)`"),
            _ if name == "gl_PrimitiveIndicesNV" => {
                (modes.primitives?.saturating_mul(vertex_count(modes.output_primitive?)?), "`layout(max_primitives)`")
            }
            _ if variable.qualifiers.flags.contains(Flags::PER_PRIMITIVE) || name.starts_with("gl_Primitive") => {
                (modes.primitives?, "`layout(max_primitives)`")
            }
            _ => (modes.vertices?, "`layout(max_vertices)`"),
        };
        Some(length).filter(|&(length, _)| length > 0)
    }

    /// A `perviewNV` output has a dimension for the views, inside any for the vertices.
    pub(super) fn size_view_dimension(&mut self, ty: TypeId, is_member: bool, span: Span) -> TypeId {
        let views = self.settings.limits.get(Resource::MaxMeshViewCountNV).max(1) as u32;
        match self.cx.types[ty] {
            Type::Array { element, length } if !is_member => {
                let element = self.size_view_dimension(element, true, span);
                self.cx.types.array(element, length)
            }
            Type::Array { element, length } => {
                if self.cx.types.length(length).is_some_and(|length| length != views) {
                    self.error(
                        span,
                        Code::BadArraySize,
                        format!("a `perviewNV` output has gl_MaxMeshViewCountNV ({views}) views"),
                    );
                }
                self.cx.types.array(element, ArrayLength::fixed(views))
            }
            _ => {
                self.error(span, Code::BadArraySize, "a `perviewNV` output needs an array dimension for the views");
                ty
            }
        }
    }
}
