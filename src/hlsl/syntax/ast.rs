//! The syntax tree. Nothing in it is resolved, so that a template can be checked again for each instance.

use crate::base::Name;
use crate::consts::{BinaryOp, UnaryOp};
use crate::source::Span;
use crate::types::MatrixOrder;

#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// `a::b<c>::d`.
#[derive(Debug)]
pub struct Path {
    /// Begins with `::`.
    pub absolute: bool,
    pub qualifiers: Vec<Segment>,
    pub last: Segment,
}

#[derive(Debug)]
pub struct Segment {
    pub ident: Ident,
    pub arguments: Option<Vec<TemplateArgument>>,
}

#[derive(Debug)]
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

#[derive(Debug)]
pub struct TypeSpecifier {
    pub modifiers: Modifiers,
    pub kind: TypeKind,
    /// What `#pragma pack_matrix` says where this stands, in SPIR-V's sense.
    pub pack_matrix: Option<MatrixOrder>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Named(Path),
    Record(Box<Record>),
    Enum(Box<Enum>),
    /// `decltype(value)`.
    Of(Box<Expr>),
}

/// A type without a declared name, as in a cast.
#[derive(Debug)]
pub struct TypeName {
    pub specifier: TypeSpecifier,
    pub dimensions: Vec<Dimension>,
}

#[derive(Debug)]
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
    pub owner: Option<Box<Path>>,
    /// The arguments that this definition specializes a template for.
    pub specialization: Option<Vec<TemplateArgument>>,
    pub is_interface: bool,
    pub bases: Vec<Base>,
    /// `None` for a forward declaration.
    pub members: Option<Vec<Item>>,
}

#[derive(Debug)]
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
    Variables(Variables),
    /// `typedef`, or `using name = type`.
    Typedef(Variables),
    Function(Box<Function>),
    Buffer(Box<Buffer>),
    Namespace(Ident, Vec<Item>),
    /// `namespace name = path;`
    NamespaceAlias(Ident, Path),
    UsingNamespace(Path),
    Using(Path),
    Template(Box<Template>),
    StaticAssert {
        condition: Expr,
        message: Option<Name>,
    },
    /// One declaration of both functions and variables. It is empty for text that declares nothing.
    Group(Vec<Item>),
}

#[derive(Debug)]
pub struct Variables {
    pub attributes: Vec<Attribute>,
    pub specifier: TypeSpecifier,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Declarator {
    /// Empty for an unnamed parameter or bit-field.
    pub ident: Ident,
    /// The `S` of `S::name`, where a member is defined outside its structure.
    pub owner: Option<Box<Path>>,
    /// The arguments that this definition specializes a template for.
    pub specialization: Option<Vec<TemplateArgument>>,
    pub dimensions: Vec<Dimension>,
    /// Boxed, since most declarators have none.
    pub annotations: Option<Box<Annotations>>,
    pub bit_width: Option<Box<Expr>>,
    pub initializer: Option<Expr>,
}

#[derive(Debug)]
pub struct Function {
    pub attributes: Vec<Attribute>,
    pub result: TypeSpecifier,
    /// The name (`operator+` for an operator), the result's array dimensions and its semantic.
    pub declarator: Declarator,
    /// `operator T()`, where `result` is the `T`.
    pub is_conversion: bool,
    pub is_const: bool,
    pub parameters: Vec<Parameter>,
    pub body: Option<Block>,
}

#[derive(Debug)]
pub struct Parameter {
    pub attributes: Vec<Attribute>,
    pub specifier: TypeSpecifier,
    pub declarator: Declarator,
}

/// A `cbuffer` or `tbuffer`.
#[derive(Debug)]
pub struct Buffer {
    pub attributes: Vec<Attribute>,
    pub modifiers: Modifiers,
    pub is_texture_buffer: bool,
    /// Empty for an anonymous one.
    pub ident: Ident,
    pub annotations: Annotations,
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

#[derive(Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Debug)]
pub struct Stmt {
    pub attributes: Vec<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Empty,
    Block(Block),
    Expr(Expr),
    Item(Box<Item>),
    /// `if`, then each `else if`.
    If {
        arms: Vec<IfArm>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch {
        selector: Box<Condition>,
        body: Vec<Stmt>,
    },
    /// `None` for `default`.
    Case(Option<Expr>),
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

#[derive(Debug)]
pub enum Condition {
    Expr(Expr),
    /// One initialized variable, whose value is tested.
    Declaration(Box<Variables>),
}

#[derive(Debug)]
pub struct IfArm {
    /// Those after `else`; the first arm's are the statement's.
    pub attributes: Vec<Attribute>,
    pub condition: Condition,
    pub body: Stmt,
    pub span: Span,
}

#[derive(Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub init: Option<Stmt>,
    pub condition: Option<Condition>,
    pub step: Option<Expr>,
    pub body: Stmt,
}

pub use crate::hir::LoopForm;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// For an operator, the operator's own token.
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// As spelled.
    Number(Name),
    Bool(bool),
    Character(u32),
    String(Name),
    /// A name without qualifiers or template arguments.
    Name(Name),
    Path(Box<Path>),
    /// `None` is unary plus.
    Unary(Option<UnaryOp>, Box<Expr>),
    /// Operators applied from left to right: flat, so that a long sum is no deep tree.
    Chain(Box<Expr>, Vec<Operation>),
    Assign {
        op: Option<BinaryOp>,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    /// The condition and the two sides.
    Conditional(Box<[Expr; 3]>),
    Comma(Vec<Expr>),
    Cast(Box<TypeName>, Box<Expr>),
    /// `type(arguments)`.
    Construct(Box<TypeSpecifier>, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Box<Path>),
    SizeOf(Box<TemplateArgument>),
    /// `{ a, b }`.
    List(Vec<Expr>),
}

#[derive(Debug)]
pub struct Operation {
    pub op: BinaryOp,
    pub span: Span,
    pub right: Expr,
}
