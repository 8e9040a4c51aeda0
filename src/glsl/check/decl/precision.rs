//! Precision qualifiers and their defaults.

use super::super::{Checker, ast};
use crate::base::HashMap;
use crate::diag::Code;
use crate::source::Span;
use crate::target::Extension::GL_NV_desktop_lowp_mediump;
use crate::target::Stage;
use crate::types::{Dim, Image, ImageKind, Precision, Scalar, Type, TypeId};

/// What the `precision` statements in scope have set.
#[derive(Default)]
pub struct Precisions {
    current: HashMap<Type, Precision>,
    /// What each statement replaced.
    replaced: Vec<(Type, Option<Precision>)>,
    /// The length of `replaced` when each scope opened.
    marks: Vec<usize>,
}

impl Precisions {
    pub fn push(&mut self) {
        self.marks.push(self.replaced.len());
    }

    pub fn pop(&mut self) {
        let mark = self.marks.pop().unwrap_or(0);
        for (ty, earlier) in self.replaced.drain(mark..).rev() {
            match earlier {
                Some(precision) => self.current.insert(ty, precision),
                None => self.current.remove(&ty),
            };
        }
    }

    fn set(&mut self, ty: Type, precision: Precision) {
        self.replaced.push((ty, self.current.insert(ty, precision)));
    }
}

impl Checker<'_> {
    /// Desktop OpenGL accepts precision qualifiers, but gives them no meaning.
    pub fn obeys_precision(&self) -> bool {
        self.is_es() || self.is_vulkan() || self.has(GL_NV_desktop_lowp_mediump)
    }

    /// The type whose `precision` statement applies to `ty`, if it has a precision at all.
    fn precision_class(&self, ty: TypeId) -> Option<Type> {
        let element = self.cx.types.innermost(ty);
        match (self.cx.types[element], self.cx.types.scalar_of(element)) {
            (Type::Image(image @ Image { kind: ImageKind::Texture, .. }), _) => {
                Some(Type::Image(Image { kind: ImageKind::Combined, ..image }))
            }
            (opaque @ (Type::Image(_) | Type::Sampler { .. } | Type::AtomicCounter), _) => Some(opaque),
            (_, Some(Scalar::F32)) => Some(Type::Scalar(Scalar::F32)),
            (_, Some(Scalar::I32 | Scalar::U32)) => Some(Type::Scalar(Scalar::I32)),
            _ => None,
        }
    }

    pub fn default_precision(&self, ty: TypeId) -> Precision {
        let Some(class) = self.precision_class(ty).filter(|_| self.obeys_precision()) else { return Precision::None };
        if let Some(&precision) = self.declarations.precisions.current.get(&class) {
            return precision;
        }
        let is_basic = |image: Image| {
            let dims = [Dim::D2, Dim::Cube, Dim::External, Dim::ExternalYuv];
            dims.iter().any(|&dim| image == Image::new(ImageKind::Combined, dim, Scalar::F32))
        };
        match class {
            _ if !self.is_es() => Precision::High,
            Type::Image(image) if is_basic(image) => Precision::Low,
            Type::Image(_) | Type::Sampler { .. } => Precision::None,
            Type::Scalar(Scalar::F32) if self.stage == Stage::Fragment => Precision::None,
            Type::Scalar(_) if self.stage == Stage::Fragment => Precision::Medium,
            _ => Precision::High,
        }
    }

    /// The precision of a declaration of type `ty`, given the one that it names.
    pub(super) fn resolve_precision(&mut self, written: Precision, ty: TypeId, span: Span) -> Precision {
        if !self.obeys_precision() || ty == TypeId::ERROR {
            return Precision::None;
        }
        let element = self.cx.types[self.cx.types.innermost(ty)];
        let is_cooperative = matches!(element, Type::CooperativeMatrix { .. } | Type::CooperativeVector { .. });
        let Some(class) = self.precision_class(ty) else {
            if written != Precision::None && !is_cooperative {
                self.error(
                    span,
                    Code::BadPrecision,
                    format!("`{}` cannot have a precision qualifier", self.type_name(ty)),
                )
                .note("only `float`, `int` and `uint` types, samplers and images can");
            }
            return Precision::None;
        };
        self.check_counter_precision(written, class, span);
        let precision = if written == Precision::None { self.default_precision(ty) } else { written };
        if precision == Precision::None && !is_cooperative {
            let named = if let Type::Scalar(_) = class { TypeId::F32 } else { self.cx.types.innermost(ty) };
            let name = self.type_name(named);
            self.relaxable_error(span, Code::NoPrecision, format!("`{name}` has no default precision here"))
                .help(format!("add `precision mediump {name};` above, or qualify this declaration"));
            if !matches!(element, Type::Image(_) | Type::Sampler { .. }) {
                self.declarations.precisions.set(class, Precision::Medium);
            }
            return Precision::Medium;
        }
        precision
    }

    fn check_counter_precision(&mut self, precision: Precision, ty: Type, span: Span) {
        if precision.is_relaxed() && ty == Type::AtomicCounter {
            self.error(span, Code::BadPrecision, "an atomic counter is always `highp`");
        }
    }

    pub(super) fn precision_statement(&mut self, precision: Precision, spec: ast::TypeSpecId, span: Span) {
        let ty = self.resolve_type(spec);
        match self.cx.types[ty] {
            Type::Error => {}
            Type::AtomicCounter => self.check_counter_precision(precision, Type::AtomicCounter, span),
            Type::Image(_) | Type::Sampler { .. } | Type::Scalar(Scalar::F32 | Scalar::I32)
                if let Some(class) = self.precision_class(ty) =>
            {
                self.declarations.precisions.set(class, precision);
            }
            _ => {
                self.error(
                    span,
                    Code::BadPrecision,
                    format!("`{}` cannot be given a default precision", self.type_name(ty)),
                )
                .help("name `float`, `int`, or a sampler or image type");
            }
        }
    }
}
