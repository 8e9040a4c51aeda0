//! HLSL's intrinsic functions. Each is a row of a static table, so nothing is set up before a call.

mod atomic;
mod bits;
mod calls;
mod code;
mod constants;
mod control;
mod hit_objects;
mod math;
mod matrix;
mod methods;
mod ray_queries;
mod rays;
mod signature;
mod stages;
mod table;
mod vulkan;
mod wave;

use super::entry::{self, StageIo};

pub use atomic::{Atomic, store_original};
pub use code::{Builder, Values};
pub use math::{all, any};
pub use table::names;

use super::{Access, Checker, Tree, Ty, Value};
use crate::base::{HashMap, HashSet, Name};
use crate::hir::{ExprId, FunctionId, VariableId};
use crate::hlsl::numeric::{Base, Shape};
use crate::types::{Scalar, Storage};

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
    /// The rows of each name that has been called, with and without `using namespace dx`.
    forms: HashMap<(Name, bool), &'static [table::Intrinsic]>,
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

/// The rows and columns of a shape. A vector is one row.
fn dimensions(shape: Shape) -> (u8, u8) {
    match shape {
        Shape::Matrix { rows, columns } => (rows, columns),
        _ => (1, shape.count()),
    }
}
