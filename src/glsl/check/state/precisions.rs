//! Precision qualifiers and their defaults.

use crate::base::HashMap;
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::hir::Context;
use crate::source::Span;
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

    pub fn set(&mut self, ty: Type, precision: Precision) {
        self.replaced.push((ty, self.current.insert(ty, precision)));
    }

    fn default_precision(&self, env: &Env, ty: TypeId) -> Precision {
        let Some(class) = precision_class(env.cx, ty).filter(|_| env.obeys_precision()) else { return Precision::None };
        if let Some(&precision) = self.current.get(&class) {
            return precision;
        }
        let is_basic = |image: Image| {
            let dims = [Dim::D2, Dim::Cube, Dim::External, Dim::ExternalYuv];
            dims.iter().any(|&dim| image == Image::new(ImageKind::Combined, dim, Scalar::F32))
        };
        match class {
            _ if !env.is_es() => Precision::High,
            Type::Image(image) if is_basic(image) => Precision::Low,
            Type::Image(_) | Type::Sampler { .. } => Precision::None,
            Type::Scalar(Scalar::F32) if env.stage == Stage::Fragment => Precision::None,
            Type::Scalar(_) if env.stage == Stage::Fragment => Precision::Medium,
            _ => Precision::High,
        }
    }

    /// The precision of a declaration of type `ty`, given the one that it names.
    pub fn resolve_precision(&mut self, env: &mut Env, written: Precision, ty: TypeId, span: Span) -> Precision {
        if !env.obeys_precision() || ty == TypeId::ERROR {
            return Precision::None;
        }
        let element = env.cx.types[env.cx.types.innermost(ty)];
        let is_cooperative = matches!(element, Type::CooperativeMatrix { .. } | Type::CooperativeVector { .. });
        let Some(class) = precision_class(env.cx, ty) else {
            if written != Precision::None && !is_cooperative {
                env.error(
                    span,
                    Code::BadPrecision,
                    format!("`{}` cannot have a precision qualifier", type_name(env.cx, ty)),
                )
                .note("only `float`, `int` and `uint` types, samplers and images can");
            }
            return Precision::None;
        };
        check_counter_precision(env, written, class, span);
        let precision = if written == Precision::None { self.default_precision(env, ty) } else { written };
        if precision == Precision::None && !is_cooperative {
            let named = if let Type::Scalar(_) = class { TypeId::F32 } else { env.cx.types.innermost(ty) };
            let name = type_name(env.cx, named);
            env.relaxable_error(span, Code::NoPrecision, format!("`{name}` has no default precision here"))
                .help(format!("add `precision mediump {name};` above, or qualify this declaration"));
            if !matches!(element, Type::Image(_) | Type::Sampler { .. }) {
                self.set(class, Precision::Medium);
            }
            return Precision::Medium;
        }
        precision
    }
}

/// The type whose `precision` statement applies to `ty`, if it has a precision at all.
pub fn precision_class(cx: &Context, ty: TypeId) -> Option<Type> {
    let element = cx.types.innermost(ty);
    match (cx.types[element], cx.types.scalar_of(element)) {
        (Type::Image(image @ Image { kind: ImageKind::Texture, .. }), _) => {
            Some(Type::Image(Image { kind: ImageKind::Combined, ..image }))
        }
        (opaque @ (Type::Image(_) | Type::Sampler { .. } | Type::AtomicCounter), _) => Some(opaque),
        (_, Some(Scalar::F32)) => Some(Type::Scalar(Scalar::F32)),
        (_, Some(Scalar::I32 | Scalar::U32)) => Some(Type::Scalar(Scalar::I32)),
        _ => None,
    }
}

pub fn check_counter_precision(env: &mut Env, precision: Precision, ty: Type, span: Span) {
    if precision.is_relaxed() && ty == Type::AtomicCounter {
        env.error(span, Code::BadPrecision, "an atomic counter is always `highp`");
    }
}
