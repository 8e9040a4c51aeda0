//! Calls whose parameters stand for many types: cooperative matrices and vectors, and array conversions.

use spirv::{ComponentType, CooperativeMatrixOperands, CooperativeMatrixReduce, CooperativeMatrixUse};

use super::Call;
use crate::builtins::{Check, Recipe};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{ExprId, ExprKind};
use crate::target::Extension::{GL_EXT_cooperative_matrix_maintenance1, GL_NV_cooperative_matrix2};
use crate::types::{ArrayLength, Extent, Flags, Scalar, Storage, Type, TypeId};

const A: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixAKHR as u32);
const B: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixBKHR as u32);
const ACCUMULATOR: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixAccumulatorKHR as u32);

#[derive(Clone, Copy)]
struct Matrix {
    scalar: Scalar,
    scope: Extent,
    rows: Extent,
    columns: Extent,
    usage: Option<Extent>,
}

impl Matrix {
    /// SPIR-V must know the use before specialization. NVIDIA's first matrices have none.
    fn is_used_as(self, usage: Extent) -> bool {
        self.usage.is_none_or(|own| own == usage)
    }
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
            Check::MatrixArray => self.check_matrix_array(call),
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

    fn check_vector_product(&mut self, call: Call) -> Option<()> {
        let fits =
            matches!(self.cx.scalar_of(call.arguments[0])?, Scalar::I32 | Scalar::U32 | Scalar::F16 | Scalar::F32);
        self.require_argument(call, fits, "needs a result of 32-bit integers, or of 16 or 32-bit floats");
        let &[result, input, interpretation, .., rows, columns, _, _, _] = call.arguments else { return None };
        let has_length = |vector, length| match (self.cx.type_of(vector), self.cx.constant_integer(length)) {
            (Type::CooperativeVector { length: own, .. } | Type::LongVector { length: own, .. }, Some(length)) => {
                may_equal(own, Extent::Fixed(length as u32))
            }
            (Type::Vector(_, own), Some(length)) => i64::from(own) == length,
            _ => true,
        };
        let first_packed = ComponentType::SignedInt8PackedNV as i64;
        let may_be_packed =
            self.cx.constant_integer(interpretation).is_none_or(|it| (first_packed..=first_packed + 1).contains(&it));
        let fits = has_length(result, rows) && (may_be_packed || has_length(input, columns));
        self.require_argument(call, fits, "multiplies an M×K matrix by K components, and gives M");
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
        let uses = a.is_used_as(A) && b.is_used_as(B) && c.is_used_as(ACCUMULATOR);
        self.require_argument(call, uses, "takes an A matrix, a B matrix and an accumulator, in that order");
        let operands = self.cx.constant_integer(*call.arguments.get(3)?)?;
        let known = CooperativeMatrixOperands::from_bits(operands as u32).is_some();
        self.require_argument(call, known, "takes only the `gl_MatrixOperands` flags");
        Some(())
    }

    /// Whether a constructor may give a matrix this other use.
    pub(in crate::glsl::check) fn may_change_use(&self, from: Option<Extent>, to: Option<Extent>) -> bool {
        let maintenance = self.has(GL_EXT_cooperative_matrix_maintenance1);
        match from.zip(to) {
            Some((ACCUMULATOR, A | B)) => maintenance || self.has(GL_NV_cooperative_matrix2),
            Some((A | B, ACCUMULATOR)) => maintenance,
            _ => false,
        }
    }

    fn check_transpose(&mut self, call: Call) -> Option<()> {
        let (result, source) = (self.matrix(call.arguments[0])?, self.matrix(call.arguments[1])?);
        let fits = may_equal(result.rows, source.columns) && may_equal(result.columns, source.rows);
        self.require_argument(call, fits, "needs a result with the rows and columns swapped");
        self.require_argument(call, may_equal(result.scope, source.scope), "needs one scope");
        let may_give_a = call.function.recipe() == Recipe::MatrixTranspose;
        let uses = source.is_used_as(ACCUMULATOR) && (result.is_used_as(B) || may_give_a && result.is_used_as(A));
        let gives = if may_give_a { "an A or a B" } else { "a B" };
        self.require_argument(call, uses, format_args!("turns an accumulator into {gives} matrix"));
        Some(())
    }

    /// The result and parameter types of a function that is passed by name. The parameters must be `const in`.
    pub(super) fn callback(&mut self, call: Call, argument: ExprId) -> Option<(TypeId, Vec<TypeId>)> {
        let function = match self.cx.exprs[argument].kind {
            ExprKind::Call { function, arguments } if arguments.is_empty() => &self.cx.functions[function],
            _ => {
                self.bad_call(call, Code::BadArgument, "needs the name of a function");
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
        let (result, source) = (self.matrix(call.arguments[0])?, self.matrix(call.arguments[1])?);
        let are_accumulators = result.is_used_as(ACCUMULATOR) && source.is_used_as(ACCUMULATOR);
        self.require_argument(call, are_accumulators, "works on accumulators");
        self.require_argument(call, may_equal(result.scope, source.scope), "needs one scope");
        let is_half = |half, whole| match half {
            Extent::Fixed(half) => may_equal(Extent::Fixed(half.saturating_mul(2)), whole),
            Extent::Specialized { .. } => true,
        };
        let (fits, rule) =
            match CooperativeMatrixReduce::from_bits_retain(self.cx.constant_integer(call.arguments[2])? as u32) {
                CooperativeMatrixReduce::ROW => {
                    (may_equal(result.rows, source.rows), "needs a result with as many rows")
                }
                CooperativeMatrixReduce::COLUMN => {
                    (may_equal(result.columns, source.columns), "needs a result with as many columns")
                }
                CooperativeMatrixReduce::_2X2 => (
                    is_half(result.rows, source.rows) && is_half(result.columns, source.columns),
                    "needs a result with half the rows and half the columns",
                ),
                mask => (
                    mask == CooperativeMatrixReduce::ROW | CooperativeMatrixReduce::COLUMN,
                    "reduces rows, columns, both, or 2×2 squares",
                ),
            };
        self.require_argument(call, fits, rule);
        Some(())
    }

    fn check_per_element(&mut self, call: Call) -> Option<()> {
        let ty = self.cx.ty(call.arguments[0]);
        let same = call.arguments.iter().all(|&it| self.matrix(it).is_none() || self.cx.ty(it) == ty);
        self.require_argument(call, same, "needs matrices of one type");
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

    /// An array's scalar, and its length where that is fixed.
    pub(super) fn array_shape(&self, expr: ExprId) -> Option<(Scalar, Option<u32>)> {
        let Type::Array { element, length } = self.cx.type_of(expr) else { return None };
        let Type::Scalar(scalar) = self.cx.types[element] else { return None };
        let is_specialized = matches!(length, ArrayLength::Sized(Extent::Specialized { .. }));
        Some((scalar, self.cx.types.length(length).filter(|_| !is_specialized)))
    }

    fn check_array_conversion(&mut self, call: Call) -> Option<()> {
        let shapes = self.array_shape(call.arguments[0]).zip(self.array_shape(*call.arguments.last()?));
        self.require_argument(call, shapes.is_some(), "needs arrays of scalars");
        let ((from, from_length), (to, to_length)) = shapes?;
        let fits = [from, to].iter().all(|it| matches!(it, Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::F16));
        self.require_argument(call, fits, "needs arrays of `int`, `uint`, `float` or `float16_t`");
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

    /// Each invocation's array is a row of the matrix, or a column of a B matrix, perhaps packed into `uint`s.
    fn check_matrix_array(&mut self, call: Call) -> Option<()> {
        let matrix = call.arguments.iter().find_map(|&argument| self.matrix(argument))?;
        let shape = call.arguments.iter().find_map(|&argument| self.array_shape(argument));
        let fits = shape.is_some_and(|(scalar, _)| scalar == matrix.scalar || scalar == Scalar::U32);
        self.require_argument(call, fits, "needs an array of the matrix's components, or of `uint`");
        let (scalar, length) = shape.filter(|_| fits)?;
        let Extent::Fixed(count) = (if matrix.usage == Some(B) { matrix.rows } else { matrix.columns }) else {
            return None;
        };
        let wanted = u64::from(count) * u64::from(matrix.scalar.bits()) / u64::from(scalar.bits());
        self.require_argument(call, u64::from(length?) == wanted, format_args!("needs an array of {wanted} elements"));
        Some(())
    }

    fn check_saturated_conversion(&mut self, call: Call) -> Option<()> {
        let [result, source] = [0, 1].map(|at| self.cx.ty(call.arguments[at]));
        let to = self.cx.types.scalar_of(result).filter(|it| matches!(it, Scalar::FloatE5M2 | Scalar::FloatE4M3));
        self.require_argument(call, to.is_some(), "converts to an 8-bit float");
        let fits = match self.matrix(call.arguments[0]).zip(self.matrix(call.arguments[1])) {
            Some((to, from)) => {
                let extents = [(from.scope, to.scope), (from.rows, to.rows), (from.columns, to.columns)];
                from.scalar != to.scalar
                    && extents.into_iter().all(|(from, to)| may_equal(from, to))
                    && (from.usage == to.usage || self.may_change_use(from.usage, to.usage))
            }
            None => source != result && self.cx.types.with_scalar(source, to?) == result,
        };
        self.require_argument(call, fits, "needs a source of the same shape and another component type");
        Some(())
    }
}
