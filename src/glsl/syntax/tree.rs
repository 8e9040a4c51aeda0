//! The syntax tree. Nodes live in the arenas of a [`Tree`], and `tree[handle]` reads any of them.

use std::ops::Index;

use crate::base::{Arena, List, Lists, Name, define_id, limits};
use crate::consts::{BinaryOp, UnaryOp};
use crate::pp::Directive;
use crate::source::Span;
use crate::types::{Flags, Precision, Scalar, Type};

define_id!(ExprId);
define_id!(CallId);
define_id!(ConditionalId);
define_id!(StmtId);
define_id!(TypeSpecId);
define_id!(DeclarationId);

#[derive(Default, Debug)]
pub struct Tree {
    pub items: Vec<Item>,
    /// The end of the file.
    pub end: Span,
    pub directives: Vec<Directive>,
    pub exprs: Arena<ExprId, Expr>,
    pub calls: Arena<CallId, Call>,
    pub conditionals: Arena<ConditionalId, Conditional>,
    pub stmts: Arena<StmtId, Stmt>,
    pub types: Arena<TypeSpecId, TypeSpec>,
    pub declarations: Arena<DeclarationId, Declaration>,
    pub expr_lists: Lists<ExprId>,
    pub stmt_lists: Lists<StmtId>,
    pub arms: Lists<IfArm>,
    pub attributes: Lists<Attribute>,
    pub dimensions: Lists<Dimension>,
    pub qualifiers: Lists<Qualifier>,
    pub declarators: Lists<Declarator>,
}

impl Tree {
    /// Makes room for what this many tokens usually give, since growing would copy it.
    pub fn reserve(&mut self, tokens: usize) {
        self.exprs.reserve(tokens * 3 / 4);
        if tokens > limits::LONG_INPUT {
            self.expr_lists.reserve(tokens / 2);
            self.calls.reserve(tokens / 8);
            self.stmts.reserve(tokens / 6);
            self.types.reserve(tokens / 8);
            self.declarations.reserve(tokens / 8);
            self.declarators.reserve(tokens / 8);
        }
    }
}

macro_rules! index_by {
    ($($handle:ty => $field:ident: $output:ty,)*) => {$(
        impl Index<$handle> for Tree {
            type Output = $output;

            fn index(&self, handle: $handle) -> &$output {
                &self.$field[handle]
            }
        }
    )*};
}

index_by! {
    ExprId => exprs: Expr,
    CallId => calls: Call,
    ConditionalId => conditionals: Conditional,
    StmtId => stmts: Stmt,
    TypeSpecId => types: TypeSpec,
    DeclarationId => declarations: Declaration,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<IfArm> => arms: [IfArm],
    List<Attribute> => attributes: [Attribute],
    List<Dimension> => dimensions: [Dimension],
    List<Qualifier> => qualifiers: [Qualifier],
    List<Declarator> => declarators: [Declarator],
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Declaration(DeclarationId),
    /// An index into [`Tree::directives`].
    Directive(u32),
    /// A `;` that ends nothing.
    Semicolon(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// Parentheses leave no node. What is large stands in an arena of its own, to keep every node small.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The node's own token: the operator, `[`, `?`, `{`, the field's name, or the called name or type.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// The parser has reported it.
    Error,
    Name(Name),
    /// As spelled; `pp::number` reads it.
    Number(Name),
    Bool(bool),
    String(Name),
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Unary `+`.
    Plus(ExprId),
    /// The operator as written: `*` is `Multiply`, `%` is `Modulo`, `==` is `Equal` and `!=` is `NotEqual`.
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Comma {
        left: ExprId,
        right: ExprId,
    },
    Conditional(ConditionalId),
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// A member or a swizzle.
    Field {
        base: ExprId,
        name: Name,
    },
    Call(CallId),
    /// `(type) operand`, of `GL_NV_explicit_typecast`.
    Cast {
        ty: TypeSpecId,
        operand: ExprId,
    },
    /// `{ a, b }`, only as an initializer or inside another list. May be empty.
    List(List<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub struct Conditional {
    pub condition: ExprId,
    pub accept: ExprId,
    pub reject: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: List<ExprId>,
    /// The closing parenthesis.
    pub end: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A function, or the constructor of a structure or a buffer reference.
    Name(Name),
    /// `base.name(..)`.
    Method { base: ExprId, name: Name },
    /// A constructor whose type is a keyword or has dimensions: `vec2(..)`, `Light[2](..)`.
    Type(TypeSpecId),
    /// `nonuniformEXT(..)`.
    NonUniform,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The first token after any attributes.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// The parser has reported it.
    Error,
    Empty,
    /// An index into [`Tree::directives`]. Stands only in the list of a block or a switch.
    Directive(u32),
    Declaration(DeclarationId),
    Expr(ExprId),
    Block {
        body: List<StmtId>,
        /// It had a syntax error, so statements may be missing.
        damaged: bool,
    },
    /// `if`, then each `else if`.
    If {
        arms: List<IfArm>,
        otherwise: Option<StmtId>,
    },
    Switch {
        attributes: List<Attribute>,
        selector: ExprId,
        body: List<StmtId>,
    },
    /// `case` or `default`, wherever it was written.
    Case(Option<ExprId>),
    While {
        attributes: List<Attribute>,
        condition: Condition,
        body: StmtId,
    },
    DoWhile {
        attributes: List<Attribute>,
        body: StmtId,
        condition: ExprId,
    },
    /// `init` is `Empty`, `Expr`, `Declaration` or `Error`.
    For {
        attributes: List<Attribute>,
        init: StmtId,
        condition: Option<Condition>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    Demote,
    TerminateInvocation,
    /// `terminateRayEXT;`
    TerminateRay,
    /// `ignoreIntersectionEXT;`
    IgnoreIntersection,
}

#[derive(Clone, Copy, Debug)]
pub struct IfArm {
    pub attributes: List<Attribute>,
    pub condition: ExprId,
    pub body: StmtId,
    /// The `if` keyword.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expr(ExprId),
    /// One variable with an initializer.
    Declaration(DeclarationId),
}

/// `[[name(arguments)]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Ident,
    pub arguments: List<ExprId>,
}

#[derive(Clone, Debug)]
pub struct TypeSpec {
    pub kind: TypeKind,
    /// The type's name, or `struct`.
    pub name: Ident,
    /// Outermost first.
    pub dimensions: List<Dimension>,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// A keyword that is a whole type.
    Builtin(Type),
    /// A structure or a buffer reference, by its name.
    Named,
    Struct(Box<StructBody>),
    /// The members of a buffer reference that is defined where it is used, in a descriptor heap.
    InlineBlock(Vec<Variables>),
    /// `coopmat<float, ...>` and the like. `element` is the leading type argument.
    Generic {
        generic: Generic,
        element: Option<TypeSpecId>,
        arguments: List<ExprId>,
    },
    Spirv(Box<SpirvArguments>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Generic {
    CooperativeMatrix,
    /// `fcoopmatNV`, `icoopmatNV` or `ucoopmatNV`, by its 32-bit scalar.
    CooperativeMatrixNv(Scalar),
    CooperativeVector,
    LongVector,
    TensorLayout,
    TensorView,
    Tensor,
}

#[derive(Clone, Debug)]
pub struct StructBody {
    pub name: Option<Ident>,
    pub members: Vec<Variables>,
}

/// `[size]` or `[]`.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub size: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Variables(Variables),
    Function(Box<Function>),
    Block(Box<Block>),
    /// `precision highp float;`
    Precision {
        precision: Precision,
        ty: TypeSpecId,
        span: Span,
    },
    /// `layout(...) in;`, `invariant a, b;`, or a buffer reference's forward declaration.
    Qualifiers {
        qualifiers: List<Qualifier>,
        names: Vec<Ident>,
    },
    /// What the parser gave up on. It may have been meant to declare `names`.
    Error {
        names: Vec<Name>,
    },
}

/// A declaration of variables or of members, perhaps of none.
#[derive(Clone, Copy, Debug)]
pub struct Variables {
    pub qualifiers: List<Qualifier>,
    pub ty: TypeSpecId,
    pub declarators: List<Declarator>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub name: Ident,
    pub dimensions: List<Dimension>,
    /// The `=` and what follows it.
    pub initializer: Option<(Span, ExprId)>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub qualifiers: List<Qualifier>,
    pub name: Ident,
    pub members: Vec<Variables>,
    pub instance: Option<Declarator>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub attributes: List<Attribute>,
    pub qualifiers: List<Qualifier>,
    pub result: TypeSpecId,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    /// A trailing `...`.
    pub variadic: Option<Span>,
    /// The closing parenthesis.
    pub end: Span,
    /// A `Block`.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub qualifiers: List<Qualifier>,
    pub ty: TypeSpecId,
    /// Its initializer is a default argument.
    pub declarator: Option<Declarator>,
}

#[derive(Clone, Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    /// The keyword.
    pub word: Ident,
}

#[derive(Clone, Debug)]
pub enum QualifierKind {
    Storage(StorageWord),
    Precision(Precision),
    Flag(Flags),
    Layout(Vec<LayoutItem>),
    Subroutine,
    Spirv(SpirvQualifier, Box<SpirvArguments>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StorageWord {
    Const,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    TaskPayload,
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    CallableData,
    IncomingCallableData,
    HitObjectAttribute,
    TileImage,
    ResourceHeap,
    SamplerHeap,
}

#[derive(Clone, Copy, Debug)]
pub struct LayoutItem {
    pub name: Ident,
    pub value: Option<ExprId>,
    /// The value has no parentheses, which would leave no node.
    pub is_one_token: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SpirvQualifier {
    Instruction,
    ExecutionMode,
    ExecutionModeId,
    Decorate,
    DecorateId,
    DecorateString,
    StorageClass,
}

/// What stands in the parentheses after a `spirv_*` keyword.
#[derive(Clone, Debug, Default)]
pub struct SpirvArguments {
    /// `extensions = [..]`, `capabilities = [..]`, `set = ".."` and `id = ..`.
    pub named: Vec<(Ident, List<ExprId>)>,
    pub operands: Vec<SpirvOperand>,
}

#[derive(Clone, Copy, Debug)]
pub enum SpirvOperand {
    Expr(ExprId),
    /// `spirv_id expr`.
    Id(ExprId),
    Type(TypeSpecId),
}
