//! Types with arguments: cooperative matrices and vectors, long vectors, and tensors.

use crate::base::{List, limits};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::hir::Context;
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{Extent, Scalar, SpirvType, Type, TypeId, TypeOperand};
use ast::Generic;

pub const MOST_TENSOR_DIMENSIONS: u32 = 5;

fn usage(generic: Generic) -> &'static str {
    match generic {
        Generic::CooperativeMatrix => "<type, scope, rows, columns, use>",
        Generic::CooperativeMatrixNv(_) => "<bits, scope, rows, columns>",
        Generic::CooperativeVector | Generic::LongVector => "<type, components>",
        Generic::TensorLayout => "<dimensions, clamp mode>",
        Generic::TensorView => "<dimensions, has dimensions, permutation...>",
        Generic::Tensor => "<type, rank>",
    }
}

/// The scalar that a `spirv_type` spells out, if it does.
fn spelled_scalar(ty: &SpirvType) -> Option<Scalar> {
    use Scalar::*;
    let has_bits = |bits| move |scalar: &Scalar| scalar.bits() == bits;
    match (spirv::Op::from_u32(ty.opcode)?, &ty.operands[..]) {
        (spirv::Op::TypeFloat, &[TypeOperand::Literal(bits)]) => [F16, F32, F64].into_iter().find(has_bits(bits)),
        (spirv::Op::TypeInt, &[TypeOperand::Literal(bits), TypeOperand::Literal(signed)]) => {
            Some([U8, U16, U32, U64].into_iter().find(has_bits(bits))?.to_integer(signed != 0))
        }
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn generic_type(
        &mut self,
        generic: Generic,
        element: Option<ast::TypeSpecId>,
        arguments: List<ast::ExprId>,
        word: ast::Ident,
    ) -> TypeId {
        let (tree, span) = (self.tree, word.span);
        let (has_element, counts) = match generic {
            Generic::CooperativeMatrix => (true, 4..=4),
            Generic::CooperativeMatrixNv(_) => (false, 4..=4),
            Generic::CooperativeVector | Generic::LongVector | Generic::Tensor => (true, 1..=1),
            Generic::TensorLayout => (false, 1..=2),
            Generic::TensorView => (false, 1..=2 + MOST_TENSOR_DIMENSIONS as usize),
        };
        if element.is_some() != has_element || !counts.contains(&arguments.len()) {
            let name = self.env.text(word.name);
            let (message, help) =
                (format!("`{name}` has the wrong arguments"), format!("write `{name}{}`", usage(generic)));
            self.env.error(span, Code::BadTypeArgument, message).help(help);
            return TypeId::ERROR;
        }
        let arguments = &tree[arguments];
        let ty = match (generic, element) {
            (Generic::CooperativeMatrixNv(kind), _) => self.cooperative_matrix_nv(kind, arguments, span),
            (Generic::TensorLayout, _) => self.tensor_layout(arguments, span),
            (_, Some(element)) => self.type_with_element(generic, element, arguments, span),
            (_, None) => self.tensor_view(arguments, span),
        };
        ty.unwrap_or(TypeId::ERROR)
    }

    /// SPIR-V wants these in 32 bits.
    fn type_number_argument(&mut self, argument: ast::ExprId) -> Option<Extent> {
        Some(match self.extent(argument)? {
            Extent::Specialized { expr, default } if self.env.cx.scalar_of(expr).is_some_and(|it| it.bits() != 32) => {
                let word = sema::convert(self.env.cx, expr, Scalar::U32, self.tree[argument].span);
                self.extents.extent_of(self.env.cx, word, default)
            }
            extent => extent,
        })
    }

    fn positive_extent(&mut self, argument: ast::ExprId, what: &str) -> Option<Extent> {
        let extent = self.type_number_argument(argument)?;
        if extent == Extent::Fixed(0) {
            self.env.error(self.tree[argument].span, Code::BadTypeArgument, format!("{what} must be at least 1"));
            return None;
        }
        Some(extent)
    }

    fn type_with_element(
        &mut self,
        generic: Generic,
        element: ast::TypeSpecId,
        arguments: &[ast::ExprId],
        span: Span,
    ) -> Option<TypeId> {
        let element = self.resolve_type(element);
        let takes_bool = matches!(generic, Generic::LongVector | Generic::Tensor);
        let scalar = match self.env.cx.types[element] {
            Type::Scalar(scalar) if scalar != Scalar::Bool || takes_bool => scalar,
            Type::Spirv(id) if let Some(scalar) = spelled_scalar(&self.env.cx.types[id]) => scalar,
            Type::Error => return None,
            _ => {
                let kinds = if takes_bool { "a scalar" } else { "an integer or floating-point scalar" };
                self.env.error(
                    span,
                    Code::BadTypeArgument,
                    format!("the component type must be {kinds}, not `{}`", type_name(self.env.cx, element)),
                );
                return None;
            }
        };
        if generic == Generic::CooperativeMatrix {
            let usage = self.type_number_argument(arguments[3])?;
            if matches!(usage, Extent::Fixed(3..)) {
                self.env.error(
                    span,
                    Code::BadTypeArgument,
                    "the use must be `gl_MatrixUseA`, `gl_MatrixUseB` or `gl_MatrixUseAccumulator`",
                );
            }
            return self.cooperative_matrix(scalar, arguments, Some(usage));
        }
        let length = self.positive_extent(
            arguments[0],
            if generic == Generic::Tensor { "the rank" } else { "the number of components" },
        )?;
        if length.value() as usize > limits::VECTOR_COMPONENTS {
            let message = format!("this is larger than the limit of {} components", limits::VECTOR_COMPONENTS);
            self.env.error(self.tree[arguments[0]].span, Code::Limit, message);
            return None;
        }
        Some(match (generic, length) {
            (Generic::Tensor, _) => {
                require_tensor_element(self.env, element, scalar, span);
                opaque_spirv_type(
                    self.env.cx,
                    spirv::Op::TypeTensorARM,
                    vec![TypeOperand::Type(element), TypeOperand::Number(length)],
                )
            }
            (Generic::CooperativeVector, _) => self.env.cx.types.intern(Type::CooperativeVector { scalar, length }),
            (_, Extent::Fixed(size @ 2..=4)) => self.env.cx.types.vector(scalar, size as u8),
            _ => self.env.cx.types.intern(Type::LongVector { scalar, length }),
        })
    }

    fn cooperative_matrix(
        &mut self,
        scalar: Scalar,
        arguments: &[ast::ExprId],
        usage: Option<Extent>,
    ) -> Option<TypeId> {
        let scope = self.type_number_argument(arguments[0])?;
        let rows = self.positive_extent(arguments[1], "the number of rows")?;
        let columns = self.positive_extent(arguments[2], "the number of columns")?;
        Some(self.env.cx.types.intern(Type::CooperativeMatrix { scalar, scope, rows, columns, usage }))
    }

    fn cooperative_matrix_nv(&mut self, kind: Scalar, arguments: &[ast::ExprId], span: Span) -> Option<TypeId> {
        let choices = match kind {
            Scalar::I32 => [Scalar::I8, Scalar::I16, Scalar::I32],
            Scalar::U32 => [Scalar::U8, Scalar::U16, Scalar::U32],
            _ => [Scalar::F16, Scalar::F32, Scalar::F64],
        };
        let bits = self.type_number_argument(arguments[0])?;
        let Some(scalar) = choices.into_iter().find(|scalar| bits == Extent::Fixed(scalar.bits())) else {
            let [small, medium, large] = choices.map(Scalar::bits);
            self.env.error(
                span,
                Code::BadTypeArgument,
                format!("the components must have {small}, {medium} or {large} bits"),
            );
            return None;
        };
        self.cooperative_matrix(scalar, &arguments[1..], None)
    }

    fn tensor_dimensions(&mut self, argument: ast::ExprId, span: Span) -> Option<Extent> {
        let dimensions = self.positive_extent(argument, "the number of dimensions")?;
        if dimensions.value() > MOST_TENSOR_DIMENSIONS {
            self.env.error(
                span,
                Code::BadTypeArgument,
                format!("a tensor has at most {MOST_TENSOR_DIMENSIONS} dimensions"),
            );
            return None;
        }
        Some(dimensions)
    }

    fn tensor_layout(&mut self, arguments: &[ast::ExprId], span: Span) -> Option<TypeId> {
        let dimensions = self.tensor_dimensions(arguments[0], span)?;
        let clamp = arguments.get(1).map_or(Some(Extent::Fixed(0)), |&argument| self.type_number_argument(argument))?;
        Some(addressing_type(
            self.env,
            spirv::Op::TypeTensorLayoutNV,
            [dimensions, clamp].map(TypeOperand::Number).into(),
            span,
        ))
    }

    fn tensor_view(&mut self, arguments: &[ast::ExprId], span: Span) -> Option<TypeId> {
        let dimensions = self.tensor_dimensions(arguments[0], span)?;
        let has_dimensions = match arguments.get(1).map(|&argument| self.expression(argument)) {
            None => TypeOperand::Bool(false),
            Some(value) if let Some(&[constant]) = self.env.cx.constant_values(value) => {
                TypeOperand::Bool(constant.as_bool())
            }
            Some(value) if self.env.cx.is_specialized(value) && self.env.cx.ty(value) == TypeId::BOOL => {
                TypeOperand::Constant(self.extents.canonical(self.env.cx, value))
            }
            Some(_) => {
                self.env.error(span, Code::BadTypeArgument, "the second argument must be a constant `bool`");
                return None;
            }
        };
        let mut operands = vec![TypeOperand::Number(dimensions), has_dimensions];
        for position in 0..dimensions.value() {
            let given = arguments.get(position as usize + 2);
            operands.push(TypeOperand::Number(
                given.map_or(Some(Extent::Fixed(position)), |&argument| self.type_number_argument(argument))?,
            ));
        }
        Some(addressing_type(self.env, spirv::Op::TypeTensorViewNV, operands, span))
    }
}

fn require_tensor_element(env: &mut Env, element: TypeId, scalar: Scalar, span: Span) {
    if env.contents(element).contains(Contents::EXOTIC_FLOAT) {
        let extension = match scalar {
            Scalar::FloatE5M2 => GL_ARM_tensors_float_e5m2,
            Scalar::FloatE4M3 => GL_ARM_tensors_float_e4m3,
            _ => GL_ARM_tensors_bfloat16,
        };
        env.require_extension(span, format!("a tensor of `{}`", type_name(env.cx, element)), &[extension]);
    }
}

/// A tensor layout or view, whether it is spelled out or a call creates it.
pub fn addressing_type(env: &mut Env, op: spirv::Op, operands: Vec<TypeOperand>, span: Span) -> TypeId {
    let fixed = |operand: &TypeOperand| match *operand {
        TypeOperand::Number(Extent::Fixed(number)) => Some(number),
        _ => None,
    };
    if fixed(&operands[1]).is_some_and(|mode| spirv::TensorClampMode::from_u32(mode).is_none()) {
        env.error(
            span,
            Code::BadTypeArgument,
            "the clamp mode must be one of the `gl_CooperativeMatrixClampMode` values",
        );
    }
    let axes: Vec<u32> = operands[2..].iter().filter_map(fixed).collect();
    let is_wrong = |(at, axis): (usize, &u32)| *axis as usize >= operands.len() - 2 || axes[..at].contains(axis);
    if axes.iter().enumerate().any(is_wrong) {
        env.error(span, Code::BadTypeArgument, "the permutation must name each dimension once");
    }
    opaque_spirv_type(env.cx, op, operands)
}

fn opaque_spirv_type(cx: &mut Context, opcode: spirv::Op, operands: Vec<TypeOperand>) -> TypeId {
    cx.types.spirv_type(SpirvType { opcode: opcode as u32, operands, size_and_alignment: None })
}
