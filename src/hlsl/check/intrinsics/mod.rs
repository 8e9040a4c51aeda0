//! HLSL's intrinsic functions. Each family matches on the name, so nothing is set up before a call.

mod atomic;
mod bits;
mod code;
mod math;
mod matrix;
mod rays;
mod vulkan;
mod wave;

use std::ops::RangeInclusive;

pub use atomic::{Atomic, store_original};
pub use code::{Builder, Values};
pub use rays::RayState;

use super::{Access, Call, Checked, Checker, Ty, Value};
use crate::base::List;
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprFlags, ExprId, ExprKind, Halt, StmtKind};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::types::Scalar;

/// The scalars that an intrinsic computes in. Arguments of other kinds are converted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Any,
    /// Booleans become `int`.
    Number,
    Integer,
    /// Floats of any width.
    Real,
    /// Floats of up to 32 bits.
    Float,
    Only(Base),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Any shape; the formula sees a matrix one row at a time.
    Rows,
    /// Any shape; the formula sees one scalar at a time.
    Components,
    /// Any shape, whole.
    Whole,
    /// A scalar or a vector.
    Vector,
    /// A vector of this size.
    Sized(u8),
}

type Formula = fn(&Builder, &[Value]) -> Value;

/// An intrinsic whose arguments all take one type.
#[derive(Clone, Copy)]
struct Uniform {
    arity: usize,
    domain: Domain,
    form: Form,
    formula: Formula,
}

impl Domain {
    fn admit(self, base: Base) -> Base {
        match (self, base.concrete()) {
            (Domain::Only(only), _) => only,
            (Domain::Number | Domain::Integer, Base::Bool) => Base::I32,
            (Domain::Integer, base) if base.is_float() => Base::U32,
            (Domain::Real | Domain::Float, base) if !base.is_float() => Base::F32,
            (Domain::Float, Base::F64) => Base::F32,
            (_, base) => base,
        }
    }
}

impl Value {
    pub fn computed(expr: ExprId, ty: Ty) -> Value {
        Value { expr, ty, access: Access::Computed }
    }
}

/// The base that stands for a shared scalar.
pub fn base_of(scalar: Scalar) -> Base {
    match scalar {
        Scalar::Bool => Base::Bool,
        Scalar::I16 => Base::I16,
        Scalar::U16 => Base::U16,
        Scalar::I32 => Base::I32,
        Scalar::I64 => Base::I64,
        Scalar::U64 => Base::U64,
        Scalar::F16 => Base::F16,
        Scalar::F32 => Base::F32,
        Scalar::F64 => Base::F64,
        _ => Base::U32,
    }
}

impl Checker<'_> {
    /// `None` if no intrinsic has the call's name.
    pub fn call_intrinsic(&mut self, call: &Call) -> Option<Checked<Value>> {
        let name = self.text(call.name);
        if let Some(uniform) = math::lookup(name).or_else(|| bits::lookup(name)).or_else(|| wave::lookup(name)) {
            // `asuint` also splits a double into two outputs.
            if name != "asuint" || call.arguments.len() != 3 {
                return Some(self.call_uniform(uniform, call));
            }
        }
        let name = name.to_owned();
        let families = [
            Self::math_intrinsic,
            Self::matrix_intrinsic,
            Self::bit_intrinsic,
            Self::control_intrinsic,
            Self::atomic_intrinsic,
            Self::wave_intrinsic,
            Self::ray_intrinsic,
            Self::vulkan_intrinsic,
            Self::legacy_sampling,
            Self::stage_intrinsic,
        ];
        families.into_iter().find_map(|family| family(self, &name, call).transpose())
    }

    fn call_uniform(&mut self, uniform: Uniform, call: &Call) -> Checked<Value> {
        self.expect_arguments(call, uniform.arity..=uniform.arity)?;
        let arguments = self.unify(call, call.arguments, uniform.domain, uniform.form)?;
        let code = self.code(call.span);
        let formula = |arguments: &[Value]| (uniform.formula)(&code, arguments);
        Ok(match uniform.form {
            Form::Rows => code.by_rows(&arguments, &formula),
            Form::Components => code.by_components(&arguments, &formula),
            _ => formula(&arguments),
        })
    }

    /// Converts `arguments` to the one type that suits them all.
    fn unify(&mut self, call: &Call, arguments: &[Value], domain: Domain, form: Form) -> Checked<Values> {
        for &argument in arguments {
            self.numeric_argument(call, argument)?;
        }
        let Numeric { base, shape } = self.common_type(arguments, call.span)?;
        let base = self.literal_base(base, arguments);
        let ty = match form {
            Form::Sized(size) => self.vector(domain.admit(base), size),
            Form::Vector if shape.is_true_matrix() => {
                let message = format!("`{}` takes scalars and vectors, not matrices", self.text(call.name));
                return self.fail(call.span, Code::BadArgument, message);
            }
            Form::Vector => self.vector(domain.admit(base), shape.count()),
            _ => self.numeric_type(domain.admit(base), shape),
        };
        arguments.iter().map(|&argument| self.convert(argument, ty)).collect()
    }

    /// Integer literals that an `int` cannot hold take a type that can.
    fn literal_base(&mut self, base: Base, arguments: &[Value]) -> Base {
        let values = || arguments.iter().filter_map(|&argument| self.integer_of(argument));
        match base {
            Base::LiteralInt if values().all(|value| i32::try_from(value).is_ok()) => base,
            Base::LiteralInt if values().all(|value| u32::try_from(value).is_ok()) => Base::U32,
            Base::LiteralInt => Base::I64,
            _ => base,
        }
    }

    pub fn numeric_argument(&mut self, call: &Call, argument: Value) -> Checked<Numeric> {
        if let Some(numeric) = self.numeric(argument.ty) {
            return Ok(numeric);
        }
        let message = format!("`{}` takes numbers here, not `{}`", self.text(call.name), self.type_name(argument.ty));
        self.fail(self.span_of(argument), Code::BadArgument, message)
    }

    pub fn expect_arguments(&mut self, call: &Call, counts: RangeInclusive<usize>) -> Checked<()> {
        if counts.contains(&call.arguments.len()) {
            return Ok(());
        }
        let wanted = match counts.into_inner() {
            (1, 1) => "1 argument".to_owned(),
            (least, most) if least == most => format!("{least} arguments"),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        let message = format!("`{}` takes {wanted} here, not {}", self.text(call.name), call.arguments.len());
        self.fail(call.span, Code::ArgumentCount, message)
    }

    /// The arguments of a call that takes exactly `N`.
    pub fn arguments<const N: usize>(&mut self, call: &Call) -> Checked<[Value; N]> {
        self.expect_arguments(call, N..=N)?;
        Ok(std::array::from_fn(|at| call.arguments[at]))
    }

    /// The arguments of a call that takes exactly these types.
    pub fn typed_arguments<const N: usize>(&mut self, call: &Call, types: [Ty; N]) -> Checked<[Value; N]> {
        let mut arguments = self.arguments::<N>(call)?;
        for (argument, ty) in arguments.iter_mut().zip(types) {
            *argument = self.convert(*argument, ty)?;
        }
        Ok(arguments)
    }

    pub fn convert_to_vector(&mut self, value: Value, base: Base, size: u8) -> Checked<Value> {
        let ty = self.vector(base, size);
        self.convert(value, ty)
    }

    fn control_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "select" => {
                let [condition, accept, reject] = self.arguments(call)?;
                self.select(condition, accept, reject, call.span)?
            }
            "clip" => {
                let [value] = self.arguments(call)?;
                let value = self.unify(call, &[value], Domain::Number, Form::Whole)?[0];
                let discard = self.halt(Halt::Discard, call);
                let code = self.code(call.span);
                code.when(math::any(&code, code.with(BinaryOp::Less, value, 0.0)), discard)
            }
            "NonUniformResourceIndex" => {
                let [index] = self.arguments(call)?;
                let index = self.unify(call, &[index], Domain::Any, Form::Whole)?[0];
                let copy = ExprKind::Construct(self.cx.expr_lists.add([index.expr]));
                let marked = self.node(copy, index.ty, call.span);
                self.cx.exprs[marked.expr].flags |= ExprFlags::NONUNIFORM;
                marked
            }
            _ if lacks_counterpart(name) => {
                return self.fail(call.span, Code::Unsupported, format!("Vulkan has no counterpart of `{name}`"));
            }
            _ => return Ok(None),
        }))
    }

    /// An expression that ends the invocation: the call of a function that only does so.
    fn halt(&mut self, halt: Halt, call: &Call) -> Value {
        let function = self.resources.generated.get(&call.name).copied().unwrap_or_else(|| {
            let statement = self.statement(StmtKind::Halt(halt), call.span);
            let body = self.statement(StmtKind::Block(vec![statement]), call.span);
            let name = self.text(call.name).to_owned();
            self.add_function(&name, Ty::VOID, Vec::new(), Some(body), call.span)
        });
        self.resources.generated.insert(call.name, function);
        self.node(ExprKind::Call { function, arguments: List::EMPTY }, Ty::VOID, call.span)
    }
}

fn lacks_counterpart(name: &str) -> bool {
    matches!(name, "abort" | "errorf" | "noise" | "GetRenderTargetSampleCount" | "GetRenderTargetSamplePosition")
}

/// The rows and columns of a shape. A vector is one row.
fn dimensions(shape: Shape) -> (u8, u8) {
    match shape {
        Shape::Matrix { rows, columns } => (rows, columns),
        _ => (1, shape.count()),
    }
}
