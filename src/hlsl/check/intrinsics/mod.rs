//! HLSL's intrinsic functions. Each family matches on the name, so nothing is set up before a call.

mod atomic;
mod bits;
mod code;
mod math;
mod matrix;
mod methods;
mod rays;
mod vulkan;
mod wave;

use super::entry::{self, StageIo};

pub use atomic::{Atomic, store_original};
pub use code::{Builder, Values};
pub use math::{all, any};

use super::{Access, Call, Checked, Checker, Tree, Ty, Value};
use crate::base::{HashMap, HashSet, List, Name};
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprFlags, ExprId, ExprKind, FunctionId, Halt, StmtKind, VariableId};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::types::{Scalar, Storage};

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

#[derive(Default)]
pub struct State {
    /// The functions that stand for intrinsics, by the intrinsic's name.
    generated: HashMap<Name, FunctionId>,
    /// The variables through which payloads and attributes leave a shader, with their locations.
    outgoing: HashMap<(Storage, Ty), (VariableId, u32)>,
    /// The parameters that are the destinations of atomic operations.
    atomic_parameters: Vec<VariableId>,
    /// The functions that use a rasterizer-ordered view; `None` for a global's initializer.
    ordered_accesses: HashSet<Option<FunctionId>>,
}

impl State {
    /// Notes that an instruction needs the caller's own variable, if `variable` is a parameter.
    pub fn needs_address(&mut self, variable: VariableId) {
        self.atomic_parameters.push(variable);
    }

    pub fn ordered_accesses(&self) -> &HashSet<Option<FunctionId>> {
        &self.ordered_accesses
    }
}

/// Checks the calls of intrinsics and of built-in methods.
pub struct Intrinsics<'c, 'a> {
    tree: &'c mut Tree<'a>,
    state: &'c mut State,
    stage_io: &'c mut entry::State,
}

impl<'a> Checker<'a> {
    pub fn intrinsics(&mut self) -> Intrinsics<'_, 'a> {
        Intrinsics { tree: &mut self.tree, state: &mut self.intrinsics, stage_io: &mut self.stage_io }
    }
}

impl<'a> Intrinsics<'_, 'a> {
    fn stage_io(&mut self) -> StageIo<'_, 'a> {
        StageIo::new(self.tree, self.stage_io)
    }
}

impl Intrinsics<'_, '_> {
    /// `None` if no intrinsic has the call's name.
    pub fn call_intrinsic(&mut self, call: &Call) -> Option<Checked<Value>> {
        let name = self.tree.text(call.name);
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
            |this: &mut Self, name: &str, call: &Call| this.tree.textures().legacy_sampling(name, call),
            |this: &mut Self, name: &str, call: &Call| this.stage_io().stage_intrinsic(name, call),
        ];
        families.into_iter().find_map(|family| family(self, &name, call).transpose())
    }

    fn call_uniform(&mut self, uniform: Uniform, call: &Call) -> Checked<Value> {
        self.tree.expect_arguments(call, uniform.arity..=uniform.arity)?;
        let arguments = self.unify(call, call.arguments, uniform.domain, uniform.form)?;
        let code = self.tree.code(call.span);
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
            self.tree.numeric_argument(call, argument)?;
        }
        let Numeric { base, shape } = self.tree.common_type(arguments, call.span)?;
        let base = self.literal_base(base, arguments);
        let ty = match form {
            Form::Sized(size) => self.tree.vector(domain.admit(base), size),
            Form::Vector if shape.is_true_matrix() => {
                let message = format!("`{}` takes scalars and vectors, not matrices", self.tree.text(call.name));
                return self.tree.fail(call.span, Code::BadArgument, message);
            }
            Form::Vector => self.tree.vector(domain.admit(base), shape.count()),
            _ => self.tree.numeric_type(domain.admit(base), shape),
        };
        arguments.iter().map(|&argument| self.tree.convert(argument, ty)).collect()
    }

    /// Integer literals that an `int` cannot hold take a type that can.
    fn literal_base(&mut self, base: Base, arguments: &[Value]) -> Base {
        let values = || arguments.iter().filter_map(|&argument| self.tree.integer_of(argument));
        match base {
            Base::LiteralInt if values().all(|value| i32::try_from(value).is_ok()) => base,
            Base::LiteralInt if values().all(|value| u32::try_from(value).is_ok()) => Base::U32,
            Base::LiteralInt => Base::I64,
            _ => base,
        }
    }

    fn control_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "select" => {
                let [condition, accept, reject] = self.tree.arguments(call)?;
                self.tree.select(condition, accept, reject, call.span)?
            }
            "clip" => {
                let [value] = self.tree.arguments(call)?;
                let value = self.unify(call, &[value], Domain::Number, Form::Whole)?[0];
                let discard = self.halt(Halt::Discard, call);
                let code = self.tree.code(call.span);
                code.when(math::any(&code, code.with(BinaryOp::Less, value, 0.0)), discard)
            }
            "NonUniformResourceIndex" => {
                let [index] = self.tree.arguments(call)?;
                let index = self.unify(call, &[index], Domain::Any, Form::Whole)?[0];
                let copy = ExprKind::Construct(self.tree.cx.expr_lists.add([index.expr]));
                let marked = self.tree.node(copy, index.ty, call.span);
                self.tree.cx.exprs[marked.expr].flags |= ExprFlags::NONUNIFORM;
                marked
            }
            _ if lacks_counterpart(name) => {
                return self.tree.fail(call.span, Code::Unsupported, format!("Vulkan has no counterpart of `{name}`"));
            }
            _ => return Ok(None),
        }))
    }

    /// An expression that ends the invocation: the call of a function that only does so.
    fn halt(&mut self, halt: Halt, call: &Call) -> Value {
        let function = self.state.generated.get(&call.name).copied().unwrap_or_else(|| {
            let statement = self.tree.statement(StmtKind::Halt(halt), call.span);
            let body = self.tree.statement(StmtKind::Block(vec![statement]), call.span);
            let name = self.tree.text(call.name).to_owned();
            self.tree.add_function(&name, Ty::VOID, Vec::new(), Some(body), call.span)
        });
        self.state.generated.insert(call.name, function);
        self.tree.node(ExprKind::Call { function, arguments: List::EMPTY }, Ty::VOID, call.span)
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
