//! The operators of the typed tree. Each has one meaning, whatever the source language.

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum UnaryOp {
    Negate,
    /// Of each boolean component.
    Not,
    BitNot,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

/// Both operands have the same scalar, except in shifts. Unless a variant says otherwise, it works on each
/// component, matrices included, and either operand may be a scalar that stands for all components.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Has the divisor's sign: GLSL's `%`.
    Modulo,
    /// Has the dividend's sign: HLSL's `%`.
    Remainder,
    /// Linear algebra on floats, in SPIR-V's order: matrix by matrix, matrix by vector or vector by matrix.
    MatrixProduct,
    ShiftLeft,
    ShiftRight,
    /// Also on booleans, where both operands are always evaluated.
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    /// One boolean for two whole values of any type.
    AllEqual,
    AnyNotEqual,
    /// On scalar booleans. The right operand is evaluated only if it decides the result.
    LogicalAnd,
    LogicalOr,
    LogicalXor,
}

impl UnaryOp {
    /// Whether it stores to its operand.
    pub fn writes(self) -> bool {
        !matches!(self, UnaryOp::Negate | UnaryOp::Not | UnaryOp::BitNot)
    }
}

impl BinaryOp {
    /// Whether it gives one boolean for each component.
    pub fn compares_components(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
    }

    pub fn compares_whole_values(self) -> bool {
        matches!(self, BinaryOp::AllEqual | BinaryOp::AnyNotEqual)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::LogicalXor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }
}
