//! Constructors.

use super::Arguments;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{ExprId, ExprKind, Opcode, Operand};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{ArrayLength, Extent, Image, ImageKind, Scalar, StructId, Type, TypeId};

/// The value, or what is wrong. An empty message has been reported.
type Built = Result<ExprId, String>;

impl Checker<'_> {
    pub(super) fn constructor(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        if self.cx.types.innermost(ty) == TypeId::ERROR || self.any_untyped(arguments) {
            return self.cx.error_expr(ty, span);
        }
        if matches!(self.cx.types[ty], Type::Array { .. }) {
            self.require_array_values(span, "an array constructor");
        }
        arguments.iter().for_each(|&argument| self.check_read(argument, span));
        self.build(ty, arguments, span).unwrap_or_else(|reason| {
            if !reason.is_empty() {
                let message = format!("cannot construct `{}`: {reason}", self.type_name(ty));
                self.fault(arguments, span, Code::BadConstructor, message);
            }
            self.stand_in(span)
        })
    }

    fn build(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Built {
        let &[first, ..] = arguments else { return Err("there are no arguments".into()) };
        let only = || if arguments.len() == 1 { Ok(first) } else { Err(String::from("it takes one argument")) };
        match self.cx.types[ty] {
            Type::Array { .. } => self.build_array(ty, arguments, span),
            Type::Struct(id) if self.cx.types[id].block.is_none() => self.build_struct(ty, id, arguments, span),
            Type::Scalar(Scalar::U64) | Type::Vector(Scalar::U32, 2) if self.is_handle(first) => {
                self.convert_handle(only()?, ty, ty, span)
            }
            Type::Reference(_) => self.convert_handle(only()?, ty, self.cx.ty(first), span),
            Type::Image(_) if arguments.len() == 1 && self.has(GL_ARB_bindless_texture) => {
                self.convert_handle(first, ty, self.cx.ty(first), span)
            }
            Type::Image(image) if image.kind == ImageKind::Combined => self.build_sampler(ty, image, arguments, span),
            Type::AccelerationStructure => self.build_acceleration_structure(ty, only()?, span),
            Type::CooperativeMatrix { scalar, .. } => self.build_cooperative_matrix(ty, scalar, only()?, span),
            _ => match self.cx.types.scalar_of(ty) {
                Some(scalar) => self.build_numbers(ty, scalar, arguments, span),
                None => Err("the type has no constructor".into()),
            },
        }
    }

    /// A scalar, vector or matrix, from the components of the arguments.
    fn build_numbers(&mut self, ty: TypeId, scalar: Scalar, arguments: &[ExprId], span: Span) -> Built {
        if let Type::Vector(Scalar::F32, size) = self.cx.types[ty]
            && arguments.len() == usize::from(size)
            && arguments.iter().all(|&argument| self.cx.ty(argument) == TypeId::F32)
        {
            let value = sema::construct(self.cx, ty, arguments, span);
            return Ok(self.share_precision(value));
        }
        self.check_component_count(ty, arguments, span)?;
        let needs_conversion =
            |&value: &ExprId| self.cx.scalar_of(value) != Some(scalar) && self.cx.constant(value).is_none();
        if scalar >= Scalar::FloatE2M1 && arguments.iter().any(needs_conversion) {
            return Err("only a constant can be converted to a microscaling float".into());
        }
        if self.cx.types.component_count(ty) > 1 && arguments.len() > 1 {
            self.require_arithmetic(span, "constructing a vector from several values", ty);
        }
        let mut converted = Arguments::new();
        for &argument in arguments {
            let from = self.cx.scalar_of(argument).unwrap_or(scalar);
            let argument = self.convert_by_constructor(argument, from, scalar, span)?;
            converted.push(argument);
        }
        if let ([value], [source]) = (&*converted, arguments)
            && value != source
            && self.cx.ty(*value) == ty
        {
            return Ok(*value);
        }
        let value = sema::construct(self.cx, ty, &converted, span);
        if let [only] = *arguments {
            self.place_constant_at(value, only);
        }
        Ok(self.share_precision(value))
    }

    /// A storage-only type passes through the 32-bit type of its family.
    fn convert_by_constructor(&mut self, value: ExprId, from: Scalar, to: Scalar, span: Span) -> Built {
        if from == to {
            return Ok(value);
        }
        let wide = |scalar: Scalar| {
            if scalar.is_float() { Scalar::F32 } else { Scalar::I32.to_integer(scalar.is_signed_integer()) }
        };
        if !self.has_arithmetic(to) && from != wide(to) {
            let from = if self.has_arithmetic(from) { from } else { wide(from) };
            let value = self.convert_scalar(value, from, span);
            let value = self.convert_by_constructor(value, from, wide(to), span)?;
            return Ok(self.convert_scalar(value, to, span));
        }
        if !self.converts_explicitly(from, to) {
            return Err(format!("there is no direct conversion from {}", self.quoted_type(value)));
        }
        Ok(self.convert_scalar(value, to, span))
    }

    fn check_component_count(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), String> {
        let (needed, mut given) = (self.cx.types.component_count(ty), 0);
        let mut specialized = has_specialized_length(self.cx.types[ty]);
        for (number, &argument) in (1..).zip(arguments) {
            match self.cx.type_of(argument) {
                Type::Matrix { .. } if matches!(self.cx.types[ty], Type::Matrix { .. }) => {
                    self.require_on_desktop(span, "constructing a matrix from a matrix", 120, &[]);
                    return if arguments.len() == 1 {
                        Ok(())
                    } else {
                        Err("a matrix must be the only argument".into())
                    };
                }
                Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } => {}
                Type::CooperativeVector { .. } if self.cx.types.scalar_of(ty) == Some(Scalar::Bool) => {
                    return Err("a cooperative vector cannot be converted to `bool`".into());
                }
                Type::CooperativeVector { .. }
                    if !matches!(self.cx.types[ty], Type::CooperativeVector { .. })
                        && !self.has(GL_EXT_long_vector) =>
                {
                    return Err("select the components of a cooperative vector with `[]`".into());
                }
                vector if has_specialized_length(vector) => {
                    if !places_specialized(self.cx.types[ty], vector, number, arguments.len()) {
                        return Err(format!("the length of argument {number} is not known before specialization"));
                    }
                    specialized = true;
                }
                Type::LongVector { .. } | Type::CooperativeVector { .. } => {}
                _ => {
                    return Err(format!(
                        "argument {number} is {}, which has no components",
                        self.quoted_type(argument)
                    ));
                }
            }
            if given >= needed && !specialized {
                let message = format!("`{}` is complete without argument {number}", self.type_name(ty));
                self.fault(arguments, self.cx.exprs[argument].span, Code::BadConstructor, message);
                return Err(String::new());
            }
            given += self.cx.types.component_count(self.cx.ty(argument));
        }
        let fills = matches!(*arguments, [only] if matches!(self.cx.type_of(only), Type::Scalar(_)));
        if !fills && given < needed && !specialized {
            return Err(format!("it needs {needed} components, but the arguments have {given}"));
        }
        Ok(())
    }

    fn build_array(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Built {
        let Type::Array { element, length } = self.cx.types[ty] else { return Err(String::new()) };
        let length = match length {
            ArrayLength::Sized(extent) if extent.value() as usize != arguments.len() => {
                return Err(format!("it needs {} arguments, but has {}", extent.value(), arguments.len()));
            }
            ArrayLength::Sized(_) => length,
            _ => ArrayLength::fixed(arguments.len() as u32),
        };
        let element = self.sized_like(element, self.cx.ty(arguments[0]));
        let ty = self.cx.types.array(element, length);
        self.build_aggregate(ty, arguments, &|_| element, span)
    }

    /// `ty`, with the lengths that it leaves open taken from `model`.
    pub(super) fn sized_like(&mut self, ty: TypeId, model: TypeId) -> TypeId {
        let model = self.completed_type(model);
        let (Type::Array { element, length }, Type::Array { element: inner, length: given @ ArrayLength::Sized(_) }) =
            (self.cx.types[ty], self.cx.types[model])
        else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.cx.types.array(element, if matches!(length, ArrayLength::Sized(_)) { length } else { given })
    }

    fn build_struct(&mut self, ty: TypeId, id: StructId, arguments: &[ExprId], span: Span) -> Built {
        let members: Vec<_> = self.cx.types[id].members.iter().map(|member| member.ty).collect();
        if members.len() != arguments.len() {
            return Err(format!("it has {} members, but there are {} arguments", members.len(), arguments.len()));
        }
        self.build_aggregate(ty, arguments, &|at| members[at], span)
    }

    fn build_aggregate(
        &mut self,
        ty: TypeId,
        arguments: &[ExprId],
        part: &dyn Fn(usize) -> TypeId,
        span: Span,
    ) -> Built {
        if self.is_fixed_opaque(ty) && !self.settings.glsl.relaxed_vulkan {
            return Err("it holds an opaque type".into());
        }
        self.require_arithmetic(span, "constructing a structure or an array", ty);
        let mut converted = Vec::with_capacity(arguments.len());
        for (at, &argument) in arguments.iter().enumerate() {
            let Some(value) = self.convert_implicitly(argument, part(at)) else {
                self.mismatch(argument, part(at), span, &format!("value {} of `{}`", at + 1, self.type_name(ty)));
                return Err(String::new());
            };
            converted.push(value);
        }
        let value = sema::construct(self.cx, ty, &converted, span);
        Ok(self.share_precision(value))
    }

    fn is_handle(&self, value: ExprId) -> bool {
        match self.cx.type_of(value) {
            Type::Image(_) => self.has(GL_ARB_bindless_texture),
            ty => matches!(ty, Type::Reference(_)),
        }
    }

    /// To or from a reference or a bindless texture. `other` is the type on the side that may be a number.
    fn convert_handle(&mut self, value: ExprId, ty: TypeId, other: TypeId, span: Span) -> Built {
        let source = self.cx.ty(value);
        let is_reference = [source, ty].into_iter().any(|ty| matches!(self.cx.types[ty], Type::Reference(_)));
        match self.cx.types[other] {
            _ if source == ty && self.cx.constant(value).is_none() => return Ok(self.copy_of(value, span)),
            Type::Vector(Scalar::U32, 2) if is_reference => {
                let feature = "a conversion between a reference and `uvec2`";
                self.require_extension(span, feature, &[GL_EXT_buffer_reference_uvec2]);
            }
            Type::Reference(_) | Type::Scalar(Scalar::U64) if is_reference => {}
            Type::Vector(Scalar::U32 | Scalar::I32, 2) | Type::Scalar(Scalar::U64) if !is_reference => {}
            _ => return Err(format!("an address is a `uint64_t` or a `uvec2`, not {}", self.quoted_type(value))),
        }
        Ok(self.convert_address(value, ty, span))
    }

    fn copy_of(&mut self, value: ExprId, span: Span) -> ExprId {
        sema::construct(self.cx, self.cx.ty(value), &[value], span)
    }

    fn build_sampler(&mut self, ty: TypeId, image: Image, arguments: &[ExprId], span: Span) -> Built {
        if !self.require_vulkan(span, "a sampler constructor") {
            return Err(String::new());
        }
        let &[texture, sampler] = arguments else { return Err("it takes a texture and a sampler".into()) };
        let plain = Image { kind: ImageKind::Texture, shadow: false, ..image };
        let wanted = self.with_automatic_sampler(Type::Image(plain));
        let wanted = self.cx.types.intern(wanted);
        if self.cx.ty(texture) != wanted {
            return Err(format!(
                "the first argument must be `{}`, not {}",
                self.type_name(wanted),
                self.quoted_type(texture)
            ));
        }
        if !matches!(self.cx.type_of(sampler), Type::Sampler { .. }) {
            return Err(format!("the second argument must be `sampler`, not {}", self.quoted_type(sampler)));
        }
        if self.settings.hlsl.auto_sampled_textures {
            return Ok(self.cx.add_expr(crate::hir::Expr { ty, ..self.cx.exprs[texture] }));
        }
        Ok(sema::construct(self.cx, ty, arguments, span))
    }

    /// A combined sampler is made only where a built-in function uses it.
    pub(super) fn forbid_sampler_constructor(&mut self, value: ExprId, span: Span) {
        if matches!(self.cx.exprs[value].kind, ExprKind::Construct(parts) if parts.len() == 2)
            && matches!(self.cx.type_of(value), Type::Image(_))
        {
            self.fault(
                &[value],
                span,
                Code::BadConstructor,
                "a sampler constructor must be the argument of a built-in function",
            )
            .help("pass the texture and the sampler separately");
        }
    }

    fn build_acceleration_structure(&mut self, ty: TypeId, address: ExprId, span: Span) -> Built {
        if !matches!(self.cx.type_of(address), Type::Scalar(Scalar::U64) | Type::Vector(Scalar::U32, 2)) {
            return Err(format!("an address is a `uint64_t` or a `uvec2`, not {}", self.quoted_type(address)));
        }
        self.require_extension(
            span,
            "an acceleration structure from an address",
            &[GL_EXT_ray_tracing, GL_EXT_ray_query],
        );
        let opcode = Opcode::Core(spirv::Op::ConvertUToAccelerationStructureKHR as u32);
        Ok(self.cx.instruction(opcode, vec![Operand::Value(address)], ty, span))
    }

    fn build_cooperative_matrix(&mut self, ty: TypeId, scalar: Scalar, value: ExprId, span: Span) -> Built {
        match (self.cx.type_of(value), self.cx.types[ty]) {
            (Type::Scalar(_), _) => {
                let value = sema::convert(self.cx, value, scalar, span);
                Ok(sema::construct(self.cx, ty, &[value], span))
            }
            _ if self.cx.ty(value) == ty => Ok(self.copy_of(value, span)),
            (
                Type::CooperativeMatrix { scalar: from, scope, rows, columns, usage },
                Type::CooperativeMatrix {
                    scope: new_scope,
                    rows: new_rows,
                    columns: new_columns,
                    usage: new_usage,
                    ..
                },
            ) => {
                let changes_use = usage != new_usage;
                // Two specialization expressions may be equal without being the same node.
                let agrees = |(old, new): (Extent, Extent)| match (old, new) {
                    (Extent::Fixed(old), Extent::Fixed(new)) => old == new,
                    _ => true,
                };
                let sizes = [(scope, new_scope), (rows, new_rows), (columns, new_columns)];
                if !sizes.into_iter().all(agrees) || (changes_use && !self.may_change_use(usage, new_usage)) {
                    return Err(format!("{} has another scope, size or use", self.quoted_type(value)));
                }
                if from == scalar {
                    let op = if changes_use { spirv::Op::CooperativeMatrixConvertNV } else { spirv::Op::Bitcast };
                    let opcode = Opcode::Core(op as u32);
                    return Ok(self.cx.instruction(opcode, vec![Operand::Value(value)], ty, span));
                }
                Ok(self.cx.expr(ExprKind::Convert(value), ty, span))
            }
            _ => Err("it takes a scalar or a cooperative matrix".into()),
        }
    }
}

/// Whether SPIR-V can put a `vector` of specialized length, argument `number` of `count`, into a `whole`.
fn places_specialized(whole: Type, vector: Type, number: usize, count: usize) -> bool {
    match (whole, vector) {
        _ if !has_specialized_length(whole) => number == count,
        (
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. },
            Type::LongVector { length: own, .. } | Type::CooperativeVector { length: own, .. },
        ) => count == 1 && length == own,
        _ => false,
    }
}

fn has_specialized_length(ty: Type) -> bool {
    matches!(ty, Type::LongVector { length, .. } | Type::CooperativeVector { length, .. }
        if matches!(length, Extent::Specialized { .. }))
}
