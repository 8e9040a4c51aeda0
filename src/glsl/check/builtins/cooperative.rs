//! Calls whose parameters stand for many types: cooperative matrices and vectors, tensors and array conversions.

use spirv::{Op, TensorOperands};

use super::Call;
use crate::builtins::{Check, Recipe};
use crate::glsl::check::Checker;
use crate::hir::{ExprId, ExprKind};
use crate::target::Extension;
use crate::types::{ArrayLength, Extent, Flags, Scalar, SpirvType, Storage, Type, TypeId, TypeOperand};

const MOST_DIMENSIONS: u32 = 5;

#[derive(Clone, Copy)]
struct Matrix {
    scalar: Scalar,
    scope: Extent,
    rows: Extent,
    columns: Extent,
    usage: Option<Extent>,
}

/// Whether two numbers are equal, or may be once they are specialized.
fn may_equal(a: Extent, b: Extent) -> bool {
    !matches!((a, b), (Extent::Fixed(a), Extent::Fixed(b)) if a != b)
}

impl Checker<'_> {
    pub(super) fn check_cooperative_call(&mut self, call: Call) {
        match call.function.check() {
            Check::MatrixMulAdd => self.check_matrix_product(call),
            Check::MatrixTranspose => self.check_transpose(call),
            Check::MatrixReduce => self.check_reduce(call),
            Check::PerElement => self.check_per_element(call),
            Check::TensorAddressing => self.check_decoders(call),
            Check::PerDimension => self.check_per_dimension(call),
            Check::ArrayBitcast | Check::SubArray => self.check_array_conversion(call),
            Check::VectorProduct => self.check_vector_product(call),
            Check::OuterProduct => self.require_same_scalar(call),
            Check::TensorAccess => self.check_tensor_access(call),
            Check::TensorSize => self.check_tensor_size(call),
            Check::SaturatedConvert => self.check_saturated_conversion(call),
            _ => None,
        };
    }

    fn matrix(&self, expr: ExprId) -> Option<Matrix> {
        let Type::CooperativeMatrix { scalar, scope, rows, columns, usage } = self.cx.type_of(expr) else {
            return None;
        };
        Some(Matrix { scalar, scope, rows, columns, usage })
    }

    fn type_operand(&self, expr: ExprId, index: usize) -> Option<TypeOperand> {
        let Type::Spirv(id) = self.cx.type_of(expr) else { return None };
        self.cx.types[id].operands.get(index).copied()
    }

    fn type_number(&self, expr: ExprId, index: usize) -> Option<u32> {
        if let TypeOperand::Number(Extent::Fixed(number)) = self.type_operand(expr, index)? {
            Some(number)
        } else {
            None
        }
    }

    fn check_vector_product(&mut self, call: Call) -> Option<()> {
        let fits =
            matches!(self.cx.scalar_of(call.arguments[0])?, Scalar::I32 | Scalar::U32 | Scalar::F16 | Scalar::F32);
        self.require_argument(call, fits, "needs a result of 32-bit integers, or of 16 or 32-bit floats");
        Some(())
    }

    fn require_same_scalar(&mut self, call: Call) -> Option<()> {
        let same = self.cx.scalar_of(call.arguments[0])? == self.cx.scalar_of(call.arguments[1])?;
        self.require_argument(call, same, "needs the same component type in its first two arguments");
        Some(())
    }

    fn constant_id(&self, extent: Extent) -> Option<u32> {
        let Extent::Specialized { expr, .. } = extent else { return None };
        let ExprKind::Variable(variable) = self.cx.exprs[expr].kind else { return None };
        self.cx.variables[variable].qualifiers.layout().constant_id
    }

    fn check_matrix_product(&mut self, call: Call) -> Option<()> {
        let [a, b, c] = [0, 1, 2].map(|at| self.matrix(call.arguments[at]));
        let (a, b, c) = (a?, b?, c?);
        // Two specialization constants are set apart, so sizes that must agree have to be the same one.
        let id = |extent| self.constant_id(extent);
        let fits = |(x, y)| may_equal(x, y) && id(x).zip(id(y)).is_none_or(|(x, y)| x == y);
        let sizes = [(a.columns, b.rows), (a.rows, c.rows), (b.columns, c.columns)];
        self.require_argument(
            call,
            sizes.into_iter().all(fits),
            "multiplies an M×K by a K×N matrix and adds an M×N one",
        );
        self.require_argument(call, may_equal(a.scope, b.scope) && may_equal(a.scope, c.scope), "needs one scope");
        let used_as = |matrix: Matrix, usage| matrix.usage.is_none_or(|own| may_equal(own, Extent::Fixed(usage)));
        let uses = used_as(a, 0) && used_as(b, 1) && used_as(c, 2);
        self.require_argument(call, uses, "takes an A matrix, a B matrix and an accumulator, in that order");
        Some(())
    }

    fn check_transpose(&mut self, call: Call) -> Option<()> {
        let (result, source) = (self.matrix(call.arguments[0])?, self.matrix(call.arguments[1])?);
        let fits = may_equal(result.rows, source.columns) && may_equal(result.columns, source.rows);
        self.require_argument(call, fits, "needs a result with the rows and columns swapped");
        Some(())
    }

    /// The result and parameter types of a function that is passed by name. The parameters must be `const in`.
    fn callback(&mut self, call: Call, argument: ExprId) -> Option<(TypeId, Vec<TypeId>)> {
        let function = match self.cx.exprs[argument].kind {
            ExprKind::Call { function, arguments } if arguments.is_empty() => &self.cx.functions[function],
            _ => {
                self.bad_call(call, "bad-argument", "needs the name of a function");
                return None;
            }
        };
        let parameters = function.parameters.iter().map(|&parameter| &self.cx.variables[parameter]);
        let by_value = parameters
            .clone()
            .all(|it| it.qualifiers.storage == Storage::ParamIn && it.qualifiers.flags.contains(Flags::CONST));
        let signature = (function.result, parameters.map(|parameter| parameter.ty).collect());
        self.require_argument(call, by_value, "needs a function whose parameters are all `const in`");
        Some(signature)
    }

    fn check_reduce(&mut self, call: Call) -> Option<()> {
        self.require_same_scalar(call);
        let component = self.cx.types.element(self.cx.ty(call.arguments[1]))?;
        let fits = self.callback(call, call.arguments[3])? == (component, vec![component; 2]);
        self.require_argument(call, fits, "needs a function that combines two components into one");
        Some(())
    }

    fn check_per_element(&mut self, call: Call) -> Option<()> {
        self.require_same_scalar(call);
        let component = self.cx.types.element(self.cx.ty(call.arguments[1]))?;
        let mut wanted = vec![TypeId::U32, TypeId::U32, component];
        for &further in &call.arguments[3..] {
            let ty = self.cx.ty(further);
            wanted.push(self.matrix(further).map_or(ty, |matrix| self.cx.types.scalar(matrix.scalar)));
        }
        let fits = self.callback(call, call.arguments[2])? == (component, wanted);
        let rule = "needs a function that takes the row, the column, a component and each further argument, and returns a component";
        self.require_argument(call, fits, rule);
        Some(())
    }

    fn check_decoders(&mut self, call: Call) -> Option<()> {
        let scalar = self.matrix(call.arguments[0])?.scalar;
        let dimensions = self.type_number(call.arguments[3], 0)?;
        let coordinate = self.cx.types.array(TypeId::U32, ArrayLength::fixed(dimensions));
        let decoders: Vec<_> = call.arguments.iter().filter(|&&it| self.cx.ty(it) == TypeId::VOID).collect();
        for (index, &decoder) in decoders.into_iter().enumerate() {
            let (result, parameters) = self.callback(call, decoder)?;
            let takes = matches!(parameters[..], [block, a, b]
                if matches!(self.cx.types[block], Type::Reference(_)) && a == coordinate && b == coordinate);
            let rule = format_args!("needs a function that takes a buffer reference and two `uint[{dimensions}]`");
            self.require_argument(call, takes, rule);
            if index == 0 {
                let returns = self.cx.types[result] == Type::Scalar(scalar);
                self.require_argument(call, returns, "needs a function that returns a component of the matrix");
                continue;
            }
            let extension = Extension::GL_NV_cooperative_matrix_decode_vector;
            self.require_extension(call.span, "a function that decodes a vector", &[extension]);
            let is_vector = self.cx.types.scalar_of(result) == Some(scalar)
                && matches!(self.cx.types.component_count(result), 2 | 4 | 8);
            self.require_argument(call, is_vector, "needs a second function that returns 2, 4 or 8 components");
        }
        Some(())
    }

    fn check_per_dimension(&mut self, call: Call) -> Option<()> {
        let each = if call.function.opcode(None) == Op::TensorLayoutSliceNV as u32 { 2 } else { 1 };
        let wanted = self.type_number(call.arguments[0], 0)? as usize * each;
        self.require_argument(
            call,
            call.arguments.len() == 1 + wanted,
            format_args!("needs {wanted} numbers for this tensor"),
        );
        Some(())
    }

    /// The tensor layout or view whose parameters are the call's arguments.
    pub(super) fn created_type(&mut self, call: Call) -> TypeId {
        let Some(dimensions) =
            self.cx.constant_integer(call.arguments[0]).filter(|count| (1..=MOST_DIMENSIONS.into()).contains(count))
        else {
            self.bad_call(call, "bad-argument", format_args!("takes from 1 to {MOST_DIMENSIONS} dimensions"));
            return TypeId::ERROR;
        };
        let is_view = call.function.check() == Check::CreateTensorView;
        let mut operands = vec![TypeOperand::Number(Extent::Fixed(dimensions as u32))];
        if is_view {
            operands.push(TypeOperand::Bool(false));
            operands.extend((0..dimensions as u32).map(|axis| TypeOperand::Number(Extent::Fixed(axis))));
        } else {
            operands.push(TypeOperand::Number(Extent::Fixed(0)));
        }
        self.require_argument(call, call.arguments.len() <= operands.len(), "takes one axis for each dimension");
        for (operand, &argument) in operands.iter_mut().zip(call.arguments) {
            let Some(value) = self.cx.default_value(argument) else { continue };
            *operand = match operand {
                TypeOperand::Bool(_) => TypeOperand::Bool(self.cx.constants[value][0].as_bool()),
                _ => TypeOperand::Number(self.extent_of(argument, self.cx.constants[value][0].as_u64() as u32)),
            };
        }
        let opcode = if is_view { Op::TypeTensorViewNV } else { Op::TypeTensorLayoutNV } as u32;
        self.cx.types.spirv_type(SpirvType { opcode, operands, size_and_alignment: None })
    }

    /// An array's scalar, and its length where that is fixed.
    fn array_shape(&self, expr: ExprId) -> Option<(Scalar, Option<u32>)> {
        let Type::Array { element, length } = self.cx.type_of(expr) else { return None };
        let Type::Scalar(scalar) = self.cx.types[element] else { return None };
        let is_specialized = matches!(length, ArrayLength::Sized(Extent::Specialized { .. }));
        Some((scalar, self.cx.types.length(length).filter(|_| !is_specialized)))
    }

    fn check_array_conversion(&mut self, call: Call) -> Option<()> {
        let shapes = self.array_shape(call.arguments[0]).zip(self.array_shape(*call.arguments.last()?));
        self.require_argument(call, shapes.is_some(), "needs arrays of scalars");
        let ((from, from_length), (to, to_length)) = shapes?;
        let [from_bits, to_bits] =
            [(from, from_length?), (to, to_length?)].map(|(it, n)| i64::from(it.bits()) * i64::from(n));
        if call.function.check() == Check::ArrayBitcast {
            self.require_argument(call, from_bits == to_bits, "needs arrays of the same size in bytes");
        } else {
            let skipped = self.cx.constant_integer(call.arguments[1]).unwrap_or(0) * i64::from(from.bits());
            self.require_argument(
                call,
                from == to && skipped + to_bits <= from_bits,
                "needs a result that is a part of the source",
            );
        }
        Some(())
    }

    fn check_tensor_access(&mut self, call: Call) -> Option<()> {
        let &[tensor, coordinates, data, ref rest @ ..] = call.arguments else { return None };
        let TypeOperand::Type(element) = self.type_operand(tensor, 0)? else { return None };
        let rank = self.type_number(tensor, 1)?;
        let has_rank = self.array_shape(coordinates)?.1 == Some(rank);
        self.require_argument(call, has_rank, format_args!("needs {rank} coordinates for this tensor"));
        let holds_elements = self.cx.ty(data) == element
            || matches!(self.cx.type_of(data), Type::Array { element: own, .. } if own == element);
        self.require_argument(call, holds_elements, "needs one of the tensor's elements, or an array of them");
        let (&operands, further) = rest.split_first()?;
        let operands = TensorOperands::from_bits_retain(self.cx.constant_integer(operands)? as u32);
        let known = TensorOperands::NONTEMPORAL_ARM | TensorOperands::OUT_OF_BOUNDS_VALUE_ARM;
        self.require_argument(call, known.contains(operands), "takes only the `gl_TensorOperands` flags");
        if operands.contains(TensorOperands::OUT_OF_BOUNDS_VALUE_ARM) {
            self.require_argument(call, call.function.recipe() == Recipe::TensorRead, "takes no out-of-bounds value");
            let fits =
                matches!(*further, [value] if self.cx.ty(value) == element && self.cx.is_constant_expression(value));
            self.require_argument(call, fits, "needs a constant of the element type as the out-of-bounds value");
        }
        Some(())
    }

    fn check_tensor_size(&mut self, call: Call) -> Option<()> {
        let (rank, axis) = (self.type_number(call.arguments[0], 1)?, self.cx.constant_integer(call.arguments[1])?);
        self.require_argument(call, axis < rank.into(), format_args!("is given axis {axis}, but the rank is {rank}"));
        Some(())
    }

    fn check_saturated_conversion(&mut self, call: Call) -> Option<()> {
        let [result, source] = [0, 1].map(|at| self.cx.ty(call.arguments[at]));
        let to = self.cx.types.scalar_of(result).filter(|it| matches!(it, Scalar::FloatE5M2 | Scalar::FloatE4M3));
        self.require_argument(call, to.is_some(), "converts to an 8-bit float");
        let fits = source != result && self.cx.types.with_scalar(source, to?) == result;
        self.require_argument(call, fits, "needs a source of the same shape and another component type");
        Some(())
    }
}
