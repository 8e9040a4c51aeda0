//! The nodes of the syntax tree. Nothing in it is resolved, so that a template can be checked again for each instance.
//!
//! Nodes refer to each other by handles into a [`Tree`]. Only the few that declare types and scopes own their parts.

pub use super::tree::Tree;
use crate::base::{List, Name, define_id};
use crate::consts::{BinaryOp, UnaryOp};
use crate::source::Span;
use crate::types::MatrixOrder;

define_id!(ExprId);
define_id!(StmtId);
define_id!(LoopId);
define_id!(ItemId);
define_id!(VariablesId);
define_id!(FunctionId);
define_id!(RecordId);
define_id!(EnumId);
define_id!(AnnotationsId);
define_id!(PathId);
define_id!(SpecifierId);
define_id!(TypeNameId);
define_id!(ArgumentId);

#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// `a::b<c>::d`.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    /// Begins with `::`.
    pub absolute: bool,
    pub qualifiers: List<Segment>,
    pub last: Segment,
}

/// A [`Path`] in the room of a handle. [`Tree::path`] spells it out.
#[derive(Clone, Copy, Debug)]
pub enum Reference {
    /// A lone name, at the span of the node that holds this.
    Name(Name),
    Path(PathId),
}

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub ident: Ident,
    pub arguments: Option<List<TemplateArgument>>,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateArgument {
    Type(TypeName),
    Value(Expr),
}

bitflags::bitflags! {
    /// The keywords before a type.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Modifiers: u64 {
        const STATIC = 1 << 0;
        const CONST = 1 << 1;
        const UNIFORM = 1 << 2;
        const EXTERN = 1 << 3;
        const SHARED = 1 << 4;
        const GROUPSHARED = 1 << 5;
        const VOLATILE = 1 << 6;
        const PRECISE = 1 << 7;
        const INLINE = 1 << 8;
        const EXPORT = 1 << 9;
        const IN = 1 << 10;
        const OUT = 1 << 11;
        const ROW_MAJOR = 1 << 12;
        const COLUMN_MAJOR = 1 << 13;
        const SNORM = 1 << 14;
        const UNORM = 1 << 15;
        const UNSIGNED = 1 << 16;
        const SIGNED = 1 << 17;
        const LINEAR = 1 << 18;
        const CENTROID = 1 << 19;
        const NOINTERPOLATION = 1 << 20;
        const NOPERSPECTIVE = 1 << 21;
        const SAMPLE = 1 << 22;
        const CENTER = 1 << 23;
        const GLOBALLYCOHERENT = 1 << 24;
        const POINT = 1 << 25;
        const LINE = 1 << 26;
        const TRIANGLE = 1 << 27;
        const LINEADJ = 1 << 28;
        const TRIANGLEADJ = 1 << 29;
        const VERTICES = 1 << 30;
        const INDICES = 1 << 31;
        const PRIMITIVES = 1 << 32;
        const PAYLOAD = 1 << 33;

        const INOUT = Self::IN.bits() | Self::OUT.bits();
    }
}

/// `[name(arguments)]` or `[[namespace::name(arguments)]]`.
///
/// An entry of glslang's `layout(name = value)` is an attribute in the namespace `layout`.
#[derive(Debug)]
pub struct Attribute {
    pub namespace: Option<Name>,
    /// In lower case.
    pub name: Name,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

/// What follows colons after a declared name.
#[derive(Debug, Default)]
pub struct Annotations {
    pub semantic: Option<Ident>,
    pub registers: Vec<Register>,
    /// The subscripts of the registers.
    pub subscripts: Vec<Expr>,
    pub packoffset: Option<PackOffset>,
    /// The entries of glslang's `: layout(...)`.
    pub layout: Vec<Attribute>,
}

/// `register(profile, t3[2], space1)`.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub profile: Option<Ident>,
    /// The letter in lower case and the number.
    pub slot: Option<(char, u32)>,
    /// Among [`Annotations::subscripts`]. glslang adds it to the number, and DXC ignores it.
    pub subscript: Option<usize>,
    pub space: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct PackOffset {
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier {
    pub modifiers: Modifiers,
    pub kind: TypeKind,
    /// What `#pragma pack_matrix` says where this stands, in SPIR-V's sense.
    pub pack_matrix: Option<MatrixOrder>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    Named(Reference),
    Record(RecordId),
    Enum(EnumId),
    /// `decltype(value)`.
    Of(ExprId),
}

/// A type without a declared name, as in a cast.
#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    pub specifier: TypeSpecifier,
    pub dimensions: List<Dimension>,
}

#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub length: Option<Expr>,
    pub span: Span,
}

/// A `struct`, `class` or `interface`.
#[derive(Debug)]
pub struct Record {
    /// Empty for an anonymous one.
    pub ident: Ident,
    /// The `N` of `struct N::name`.
    pub owner: Option<PathId>,
    /// The arguments that this definition specializes a template for.
    pub specialization: Option<List<TemplateArgument>>,
    pub is_interface: bool,
    pub bases: Vec<Base>,
    /// `None` for a forward declaration.
    pub members: Option<Vec<Item>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Base {
    pub path: Path,
    /// It names a template's parameter, so its members need a qualifier or `this`.
    pub is_dependent: bool,
}

#[derive(Debug)]
pub struct Enum {
    pub ident: Ident,
    /// `enum class`.
    pub scoped: bool,
    pub underlying: Option<TypeSpecifier>,
    pub enumerators: Vec<(Ident, Option<Expr>)>,
}

/// A declaration in a file, namespace, structure, buffer or block.
#[derive(Debug)]
pub enum Item {
    Variables(VariablesId),
    /// `typedef`, or `using name = type`.
    Typedef(VariablesId),
    Function(FunctionId),
    Buffer(Box<Buffer>),
    Namespace(Ident, Vec<Item>),
    /// `namespace name = path;`
    NamespaceAlias(Ident, PathId),
    UsingNamespace(PathId),
    Using(PathId),
    Template(Box<Template>),
    StaticAssert {
        condition: ExprId,
        message: Option<Name>,
    },
    /// One declaration of both functions and variables. It is empty for text that declares nothing.
    Group(Vec<Item>),
}

#[derive(Clone, Copy, Debug)]
pub struct Variables {
    pub attributes: List<Attribute>,
    pub specifier: TypeSpecifier,
    pub declarators: List<Declarator>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    /// Empty for an unnamed parameter or bit-field.
    pub ident: Ident,
    /// The `S` of `S::name`, where a member is defined outside its structure.
    pub owner: Option<PathId>,
    /// The arguments that this definition specializes a template for.
    pub specialization: Option<List<TemplateArgument>>,
    pub dimensions: List<Dimension>,
    pub annotations: Option<AnnotationsId>,
    pub bit_width: Option<ExprId>,
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub attributes: List<Attribute>,
    pub result: TypeSpecifier,
    /// The name (`operator+` for an operator), the result's array dimensions and its semantic.
    pub declarator: Declarator,
    /// `operator T()`, where `result` is the `T`.
    pub is_conversion: bool,
    pub is_const: bool,
    pub parameters: List<Parameter>,
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub attributes: List<Attribute>,
    pub specifier: TypeSpecifier,
    pub declarator: Declarator,
}

/// A `cbuffer` or `tbuffer`.
#[derive(Debug)]
pub struct Buffer {
    pub attributes: List<Attribute>,
    pub modifiers: Modifiers,
    pub is_texture_buffer: bool,
    /// Empty for an anonymous one.
    pub ident: Ident,
    pub annotations: Option<AnnotationsId>,
    pub members: Vec<Item>,
}

#[derive(Debug)]
pub struct Template {
    pub parameters: Vec<TemplateParameter>,
    pub item: Item,
    pub span: Span,
}

#[derive(Debug)]
pub struct TemplateParameter {
    pub ident: Ident,
    pub kind: ParameterKind,
    pub default: Option<TemplateArgument>,
}

#[derive(Debug)]
pub enum ParameterKind {
    Type,
    Value(TypeSpecifier),
    Template,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub statements: List<Stmt>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub attributes: List<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Empty,
    Block(Block),
    Expr(ExprId),
    Item(ItemId),
    /// `if`, then each `else if`.
    If {
        arms: List<IfArm>,
        otherwise: Option<StmtId>,
    },
    Loop(LoopId),
    Switch {
        selector: Condition,
        body: List<Stmt>,
    },
    /// `None` for `default`.
    Case(Option<ExprId>),
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expr(ExprId),
    /// One initialized variable, whose value is tested.
    Declaration(VariablesId),
}

#[derive(Clone, Copy, Debug)]
pub struct IfArm {
    /// Those after `else`; the first arm's are the statement's.
    pub attributes: List<Attribute>,
    pub condition: Condition,
    pub body: Stmt,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub init: Option<Stmt>,
    pub condition: Option<Condition>,
    pub step: Option<Expr>,
    pub body: Stmt,
}

pub use crate::hir::LoopForm;

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// For an operator, the operator's own token.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// As spelled.
    Number(Name),
    Bool(bool),
    Character(u32),
    String(Name),
    /// A name without qualifiers or template arguments.
    Name(Name),
    Path(PathId),
    /// `None` is unary plus.
    Unary(Option<UnaryOp>, ExprId),
    /// Operators applied from left to right: flat, so that a long sum is no deep tree.
    Chain(ExprId, List<Operation>),
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    /// The condition and the two sides.
    Conditional([ExprId; 3]),
    /// A callee in parentheses is a list of one, since they turn argument-dependent lookup off.
    Comma(List<Expr>),
    Cast(TypeNameId, ExprId),
    /// `type(arguments)`.
    Construct(SpecifierId, List<Expr>),
    Call(ExprId, List<Expr>),
    Index(ExprId, ExprId),
    Member(ExprId, Reference),
    SizeOf(ArgumentId),
    /// `{ a, b }`.
    List(List<Expr>),
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub op: BinaryOp,
    pub span: Span,
    pub right: Expr,
}

impl TemplateArgument {
    pub fn span(&self) -> Span {
        match self {
            TemplateArgument::Type(name) => name.specifier.span,
            TemplateArgument::Value(value) => value.span,
        }
    }
}

impl Path {
    pub fn of(ident: Ident) -> Path {
        Path { absolute: false, qualifiers: List::EMPTY, last: Segment { ident, arguments: None } }
    }

    pub fn is_qualified(&self) -> bool {
        self.absolute || !self.qualifiers.is_empty()
    }
}

impl Declarator {
    pub fn of(ident: Ident) -> Self {
        let (owner, specialization, annotations, bit_width, initializer) = Default::default();
        Self { ident, owner, specialization, dimensions: List::EMPTY, annotations, bit_width, initializer }
    }
}
