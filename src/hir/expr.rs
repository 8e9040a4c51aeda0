//! Expressions.

use super::{BinaryOp, ExprId, FunctionId, InstructionId, OperationId, UnaryOp, VariableId};
use crate::base::{List, Name};
use crate::builtins;
use crate::consts::Constant;
use crate::source::Span;
use crate::types::{Precision, TypeId};

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    /// For an operator, the operator's own token.
    pub span: Span,
    pub precision: Precision,
    pub flags: ExprFlags,
    /// The longest path down to a leaf. [`Context::add_expr`](super::Context::add_expr) sets it.
    pub height: u16,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: TypeId, span: Span) -> Self {
        Self { kind, ty, span, precision: Precision::None, flags: ExprFlags::empty(), height: 0 }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct ExprFlags: u8 {
        /// Made only of constants and specialization constants, by operations that `OpSpecConstantOp` has.
        const SPECIALIZED = 1 << 0;
        /// Non-uniform by the language's rules. `nonuniformEXT` and `NonUniformResourceIndex` are a copying
        /// [`ExprKind::Construct`] with this flag.
        const NONUNIFORM = 1 << 1;
        /// A stand-in for something that had an error, or made from one.
        const POISONED = 1 << 2;
    }
}

/// A *place* is `Variable`, `Deref`, `OncePlace`, or `Index`, `Member` or `Swizzle` of a place.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    Constant(Constant),
    String(Name),
    /// A local needs no `Declare`: a checker's temporaries are just used.
    Variable(VariableId),
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    /// With `op`, `target = target op value` with the target evaluated once.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    /// The same shape with another scalar; also between a reference and another one, `uint64_t` or `uvec2`.
    Convert(ExprId),
    /// GLSL's constructors, with arguments that already have the result's scalar. One scalar fills a vector or a
    /// matrix's diagonal; one matrix resizes to a matrix; otherwise components are taken in order and any rest is
    /// dropped. A structure or array takes one argument for each member. A combined sampler takes a texture and
    /// a sampler. One argument of the result's own type is a copy.
    Construct(List<ExprId>),
    /// Of an array, matrix, vector or cooperative type.
    Index {
        base: ExprId,
        index: ExprId,
    },
    Member {
        base: ExprId,
        index: u32,
    },
    Swizzle {
        base: ExprId,
        components: Swizzle,
    },
    /// Evaluates only the chosen side. The condition is a scalar.
    Conditional {
        condition: ExprId,
        accept: ExprId,
        reject: ExprId,
    },
    /// Evaluates each in order and gives the last.
    Sequence(List<ExprId>),
    /// Each argument has its parameter's type; one for an `out` or `inout` parameter is a place.
    Call {
        function: FunctionId,
        arguments: List<ExprId>,
    },
    /// A GLSL built-in function, with arguments converted to the chosen overload's parameters.
    Builtin {
        function: builtins::FunctionId,
        arguments: List<ExprId>,
    },
    /// An image access, atomic operation, barrier or subgroup operation.
    Operation(OperationId),
    /// One SPIR-V instruction, whose result has this expression's type.
    Instruction(InstructionId),
    /// `.length()` of a run-time array, a cooperative type, or an array that is sized later.
    Length(ExprId),
    /// The `Type::Handle` of a place that is a block.
    AddressOf(ExprId),
    /// The block that a `Type::Handle` or `Type::Reference` names.
    Deref(ExprId),
    /// Lets one value be used several times: it is evaluated where a statement first reaches this node, and later
    /// uses of the same node in that statement repeat the result. Reach it first outside any conditional side.
    Once(ExprId),
    /// As `Once`, for a place: its indices are evaluated once, and each use reads or writes it anew.
    OncePlace(ExprId),
}

/// One to four components of a scalar or vector, or of a matrix as `column * rows + row`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Swizzle {
    components: [u8; 4],
    len: u8,
}

impl Swizzle {
    /// Takes the first four.
    pub fn new(components: impl IntoIterator<Item = u8>) -> Self {
        let mut swizzle = Self { components: [0; 4], len: 0 };
        for (slot, component) in swizzle.components.iter_mut().zip(components) {
            *slot = component;
            swizzle.len += 1;
        }
        swizzle
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.components[..self.len.into()]
    }
}

/// The capabilities and extensions that the grammar asks for are declared without being named here.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// Without the result type and id.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Opcode {
    Core(u32),
    /// An instruction of `GLSL.std.450`.
    Glsl(u32),
    /// An instruction of the named set.
    Extended {
        set: Name,
        number: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Value(ExprId),
    /// A pointer to a place. A place that has no address, such as a swizzle, is copied in and out.
    Pointer(ExprId),
    Literal(u32),
    /// The id of a 32-bit unsigned constant, such as a scope.
    Number(u32),
}
