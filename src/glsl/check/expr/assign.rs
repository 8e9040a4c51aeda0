//! Assignments, and which places may be read and written.

use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::decl::Contents;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, Expr, ExprId, ExprKind, ModeFlags};
use crate::sema::{self, Root, WriteFault};
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::{Flags, Storage, Struct, Type, TypeId};

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (target, value) = (self.expression(target), self.expression(value));
        let ty = self.cx.ty(target);
        if matches!(self.cx.types[ty], Type::Array { .. } | Type::Struct(_)) {
            self.check_whole_value(target, "assigned", span);
            self.check_whole_copy(ty, "assigning a structure or an array", span);
        }
        self.check_write(target, span);
        self.check_read(value, span);
        let assignment = match op {
            Some(op) => self.compound_assignment(op, target, value, span),
            None => self.plain_assignment(target, value, span),
        };
        assignment.unwrap_or_else(|| self.poisoned(target))
    }

    /// Storage-only types are copied one scalar or vector at a time.
    pub fn check_whole_copy(&mut self, ty: TypeId, feature: &str, span: Span) {
        if matches!(self.cx.types[ty], Type::Array { .. } | Type::Struct(_)) {
            self.require_arithmetic(span, feature, ty);
        }
    }

    fn plain_assignment(&mut self, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
        let (ty, types) = (self.cx.ty(target), &self.cx.types);
        let obstacle = match types[ty] {
            Type::Array { length, .. } if types.length(length).is_none() => Some("an array without a size"),
            _ if types.innermost_struct(ty).is_some_and(|id| types[id].block.is_some()) => Some("a block"),
            _ => None,
        };
        if let Some(what) = obstacle {
            self.fault(&[target], span, Code::NotWritable, format!("{what} cannot be assigned as a whole"));
            return None;
        }
        let Some(value) = self.convert_implicitly(value, ty) else {
            let value = if self.cx.is_poisoned(target) { self.poisoned(value) } else { value };
            self.mismatch(value, ty, span, "the assigned value");
            return None;
        };
        Some(self.assign_node(None, target, value, span))
    }

    fn compound_assignment(&mut self, op: BinaryOp, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
        self.require_operator(op, span);
        if matches!((self.cx.type_of(target), self.cx.type_of(value)), (Type::Reference(_), Type::Scalar(_))) {
            let target = self.cx.once_place(target);
            if let Some(moved) = self.reference_arithmetic(op, target, value, span) {
                return Some(self.cx.assign(target, moved, span));
            }
        }
        let converted = match self.cx.scalar_of(target) {
            Some(scalar) if !op.is_shift() => self.convert_operand(value, scalar),
            _ => Some(value),
        };
        let ty = self.cx.ty(target);
        match converted.and_then(|value| self.operation(op, target, value)) {
            Some((op, _, value)) if sema::binary_type(self.cx, op, target, value) == ty => {
                Some(self.assign_node(Some(op), target, value, span))
            }
            _ => {
                self.wrong_operands(op, "=", target, value, span);
                None
            }
        }
    }

    fn assign_node(&mut self, op: Option<BinaryOp>, target: ExprId, value: ExprId, span: Span) -> ExprId {
        let Expr { ty, mut precision, .. } = self.cx.exprs[target];
        if op.is_none() {
            self.store_at_precision(value, precision);
        }
        if !op.is_some_and(BinaryOp::is_shift) {
            precision = precision.max(self.cx.exprs[value].precision);
        }
        let node = self.cx.add_expr(Expr { precision, ..Expr::new(ExprKind::Assign { op, target, value }, ty, span) });
        self.share_precision(node)
    }

    /// Whether `ty` holds a resource that cannot be copied. Bindless textures are handles, which can.
    pub(super) fn is_fixed_opaque(&mut self, ty: TypeId) -> bool {
        let mut fixed = Contents::OPAQUE;
        fixed.set(Contents::SAMPLER, !self.has(Extension::GL_ARB_bindless_texture));
        self.contents(ty).intersects(fixed)
    }

    /// Reports `place` unless it may be written.
    pub fn check_write(&mut self, place: ExprId, span: Span) {
        if self.any_untyped(&[place]) {
            return;
        }
        let reason = match sema::write_fault(self.cx, place) {
            Some(WriteFault::NotAPlace) => Some("it is not a variable or a part of one"),
            Some(WriteFault::RepeatedComponent) => Some("the swizzle names a component twice"),
            Some(WriteFault::Const) => Some("it is constant"),
            Some(WriteFault::ReadOnly) if self.allow_write_through_reference(place, span) => None,
            Some(WriteFault::ReadOnly) => Some("it is declared `readonly`"),
            Some(WriteFault::Storage(Storage::Input)) => Some("it is an input of the shader"),
            Some(WriteFault::Storage(Storage::ShaderRecord)) => Some("it is in a shader record"),
            Some(WriteFault::Storage(_)) => Some("it is a uniform"),
            None => self.stage_write_fault(place),
        };
        let Some(reason) = reason else { return };
        let message = format!("{} cannot be written: {reason}", self.place_name(place));
        let declaration = match sema::place_root(self.cx, place) {
            Some(Root::Variable(variable)) => self.cx.variables[variable].span,
            _ => Span::NONE,
        };
        let error = self.fault(&[place], span, Code::NotWritable, message);
        if !declaration.is_none() {
            error.label(declaration, "declared here");
        }
    }

    /// glslang allows a store through a `readonly` buffer reference, and real shaders make them. The block stops
    /// being `readonly`, since a driver may assume that such memory never changes.
    fn allow_write_through_reference(&mut self, place: ExprId, span: Span) -> bool {
        let Some(Root::Deref(reference)) = sema::place_root(self.cx, place) else { return false };
        let Type::Reference(id) = self.cx.type_of(reference) else { return false };
        let Struct { name, span: declaration, members, block } = &mut self.cx.types[id];
        for qualifiers in members.iter_mut().map(|member| &mut member.qualifiers).chain(block) {
            qualifiers.flags -= Flags::READONLY;
        }
        let (name, declaration) = (*name, *declaration);
        let message = format!("this writes to what `{}` declares `readonly`", self.text(name));
        self.warning(span, Code::NotWritable, message).label(declaration, "remove `readonly` here");
        true
    }

    fn stage_write_fault(&mut self, place: ExprId) -> Option<&'static str> {
        if self.is_fixed_opaque(self.cx.ty(place)) {
            return Some("its type is opaque");
        }
        let Root::Variable(variable) = sema::place_root(self.cx, place)? else { return None };
        let qualifiers = &self.cx.variables[variable].qualifiers;
        match qualifiers.storage {
            Storage::TaskPayload if self.stage == Stage::Mesh => Some("only a task shader writes the payload"),
            Storage::HitAttribute if self.stage != Stage::Intersection => {
                Some("only an intersection shader writes hit attributes")
            }
            Storage::Output
                if qualifiers.builtin == Some(spirv::BuiltIn::FragDepth)
                    && self.is_es()
                    && self.modes.flags.contains(ModeFlags::EARLY_FRAGMENT_TESTS) =>
            {
                Some("the shader asks for early fragment tests")
            }
            Storage::Output
                if self.stage == Stage::TessControl
                    && !qualifiers.flags.contains(Flags::PATCH)
                    && self.names_another_vertex(place) =>
            {
                Some("the index of a per-vertex output must be `gl_InvocationID`")
            }
            _ => None,
        }
    }

    fn names_another_vertex(&self, place: ExprId) -> bool {
        let variable = |value: ExprId| match self.cx.exprs[value].kind {
            ExprKind::Variable(variable) => Some(&self.cx.variables[variable]),
            _ => None,
        };
        sema::access_path(self.cx, place).any(|step| {
            matches!(self.cx.exprs[step].kind, ExprKind::Index { base, index } if variable(base).is_some()
                && variable(index).is_none_or(|index| index.qualifiers.builtin != Some(spirv::BuiltIn::InvocationId)))
        })
    }

    /// Reports `value` if it is a place that may not be read.
    #[inline]
    pub(super) fn check_read(&mut self, value: ExprId, span: Span) {
        let flags = sema::access_flags(self.cx, value);
        if flags.intersects(Flags::WRITEONLY | Flags::EXPLICIT_INTERPOLATION) {
            self.check_restricted_read(value, flags, span);
        }
    }

    fn check_restricted_read(&mut self, value: ExprId, flags: Flags, span: Span) {
        let reason = match self.cx.exprs[value].kind {
            _ if flags.contains(Flags::WRITEONLY) && !self.cx.type_of(value).is_opaque() => {
                "it is declared `writeonly`"
            }
            ExprKind::Variable(_) if flags.contains(Flags::EXPLICIT_INTERPOLATION) => {
                "only `interpolateAtVertexAMD` reads such an input"
            }
            _ => return,
        };
        let message = format!("{} cannot be read: {reason}", self.place_name(value));
        self.fault(&[value], span, Code::NotReadable, message);
    }
}
